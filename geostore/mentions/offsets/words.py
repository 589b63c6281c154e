"""The words of offsets, in English, Spanish, Portuguese, French, German and Italian, as a table for the grammar.

Case and accents do not matter. A word may have several roles, but only one value. To add a language, add its words.
"""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from geostore.text.hashing import table_of
from geostore.text.tokens import phrase_keys

MILE_KM = 1.609344
OPENER_BITS = 14

# Roles with a value.
HEADING = 1 << 0  # degrees from north
UNIT = 1 << 1  # km
AMOUNT = 1 << 2
FRACTION = 1 << 3
TIMES = 1 << 4  # multiplies the amount before it
# Roles without one.
LINK = 1 << 5  # leads from a heading or a distance to its place
FILLER = 1 << 6
ROAD = 1 << 7
AIR = 1 << 8
BETWEEN = 1 << 9
HALFWAY = 1 << 10
AND = 1 << 11
OR = 1 << 12
ARTICLE = 1 << 13
PREPOSITION = 1 << 14  # what follows it is not the object of an earlier link
FEATURE = 1 << 15  # a heading before it tells which one, and leads nowhere: "N slope"
# Notes on words that have another role.
SHORT = 1 << 16  # an abbreviation, so a period after it ends nothing
LETTERS = 1 << 17  # a heading by its initials
EVERYDAY = 1 << 18  # a heading that is also an everyday word
HAS_O = 1 << 19  # a heading whose O is west in the Romance languages, as valued here, and east in German
ROMANCE = 1 << 20
GERMANIC = 1 << 21
VAGUE = 1 << 22
MAY_BE_MILES = 1 << 23
TOWARDS = 1 << 24  # stands before a heading: "al sur"
THE = 1 << 25

_INITIALS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_HEADINGS = {
    0: "north northern northward northwards norte nord norden nördlich nördl. nte. nth.",
    22.5: "northnortheast nornoreste nornordeste nordnordost nordnordöstlich",
    45: "northeast northeastern noreste nordeste nordest nordost nordosten nordöstlich nordöstl.",
    67.5: "eastnortheast estenoreste ostnordost ostnordöstlich",
    90: "east eastern eastward eastwards este leste est oriente ost osten östlich östl. ote.",
    112.5: "eastsoutheast estesureste ostsüdost ostsüdöstlich",
    135: "southeast southeastern sureste sudeste sueste sudest südost südosten südöstlich südöstl.",
    157.5: "southsoutheast sursureste sudsudeste südsüdost südsüdöstlich",
    180: "south southern southward southwards sur sul sud süden südlich südl. sth.",
    202.5: "southsouthwest sursuroeste sudsudoeste südsüdwest südsüdwestlich",
    225: "southwest southwestern suroeste sudoeste sudouest sudovest südwest südwesten südwestlich südwestl.",
    247.5: "westsouthwest oestesuroeste westsüdwest westsüdwestlich",
    270: "west western westward westwards oeste poniente ouest ovest westen westlich westl.",
    292.5: "westnorthwest oestenoroeste westnordwest westnordwestlich",
    315: "northwest northwestern noroeste nordouest nordovest nordwest nordwesten nordwestlich nordwestl.",
    337.5: "northnorthwest nornoroeste nordnordwest nordnordwestlich",
}
_UNITS = {
    1.0: "km. kms. kilometre kilometres kilometer kilometers kilometern kilómetro kilómetros quilômetro quilômetros "
    "klm. chilometri",
    MILE_KM: "mi. mis. mls. mile miles meile meilen milla millas milha milhas milles",
    1.852: "nmi.",
    0.001: "m. mts. metre metres meter meters metern metro metros metri",
    0.0003048: "ft. foot feet pies pés pieds fuß",
    0.0009144: "yd. yds. yard yards",
}
_COUNTING = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen",
    "un dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince",
    "um dois três quatro cinco seis sete oito nove dez onze doze treze catorze quinze",
    "une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze",
    "ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn",
)
_TENS = (
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "veinte treinta cuarenta cincuenta",
    "vinte trinta quarenta cinquenta",
    "vingt trente quarante cinquante",
    "zwanzig dreißig vierzig fünfzig",
)
_AMOUNTS = {1: "una uma eine einen", 1.5: "anderthalb", 2: "duas"}
_VAGUE_AMOUNTS = {
    2: "couple",
    4: "few several some pocos varios algunos poucos alguns quelques plusieurs wenige einige",
}
_FRACTIONS = {
    1 / 2: "half medio media meio meia demi halbe halben halber",
    1 / 3: "third thirds",
    1 / 4: "quarter quarters fourth fourths cuarto quart viertel",
    1 / 10: "tenth tenths",
}
_UMLAUTS = str.maketrans({"ö": "oe", "ü": "ue"})  # as typed on a keyboard without them
_TIMES = {100: "hundred cien cem cent hundert", 1_000: "thousand", 1.150779: "nautical naut."}
_ROLES = {
    LINK: "of from fr. off outside past beyond above below up down upstream downstream along "
    "von vom ab der des de del desde da do du d depuis di",
    FILLER: "to the due by via on in as then about approx. approximately ca. c. circa some roughly just line flies "
    "al a au ao el l en em por par vers hacia aprox. aproximadamente unos cerca environ env. etwa rund im nach "
    "línea linha ligne vol direction dirección direção richtung",
    ROAD: "road rd. roads highway hwy. trail river driving carretera camino estrada rodovia route straße",
    AIR: "air airline aerial straight direct linear crow recta reta aire droite oiseau luftlinie",
    BETWEEN: "between betw. btwn. btw. entre zwischen zw.",
    HALFWAY: "halfway midway way medio meio mitad camino caminho chemin mittig",
    AND: "and y e et und",
    OR: "or to bis ou",
    ARTICLE: "a an",
    PREPOSITION: "on in at near along by with and or to from but between en sobre por con y em na com sur près "
    "dans avec et bei am an im auf mit und jct. junction",
    FEATURE: "side slope slopes facing end shore bank edge corner face fork branch flank rim boundary wall aspect",
    EVERYDAY: "est este sur nte ote nth sth",
    ROMANCE: "de del desde da do du d di al au ao a l",
    GERMANIC: "von vom ab der im nach",
    MAY_BE_MILES: "m",
    TOWARDS: "al au ao a el l",
    THE: "the",
}


class Words(NamedTuple):
    table: np.ndarray  # from a token's key to its entry. The last entry, with no role, serves every other word
    roles: np.ndarray
    values: np.ndarray
    openers: np.ndarray  # by a key's highest bits: whether it may be a word at which an offset is first noticed


@cache
def words() -> Words:
    written, roles, values = zip(*_entries(), strict=True)
    role_of: dict[int, int] = defaultdict(int)
    value_of: dict[int, float] = {}
    for key, word, role, value in zip(phrase_keys(written).tolist(), written, roles, values, strict=True):
        role_of[key] |= role | SHORT * word.endswith(".")
        if value is not None:
            value_of.setdefault(key, value)
    keys, all_roles = np.array(list(role_of), np.uint64), np.array([*role_of.values(), 0])
    openers = np.zeros(1 << OPENER_BITS, np.bool_)
    openers[keys[all_roles[:-1] & (HEADING | UNIT | BETWEEN) > 0] >> np.uint64(64 - OPENER_BITS)] = True
    return Words(table_of(keys), all_roles, np.array([*(value_of.get(key, 0.0) for key in role_of), 0.0]), openers)


def _entries() -> list[tuple[str, int, float | None]]:
    entries: list[tuple[str, int, float | None]] = []
    for point, initials in enumerate(_INITIALS.split()):
        entries.append((f"{initials}.", HEADING | LETTERS, point * 22.5))
        if "w" in initials:
            entries.append((f"{initials.replace('w', 'o')}.", HEADING | LETTERS | HAS_O, point * 22.5))
    valued: dict[int, dict] = {HEADING: _HEADINGS, UNIT: _UNITS, AMOUNT: _AMOUNTS, AMOUNT | VAGUE: _VAGUE_AMOUNTS}
    for role, table in (valued | {FRACTION: _FRACTIONS, TIMES: _TIMES}).items():
        entries += [(word, role, value) for value, listed in table.items() for word in listed.split()]
    entries += [(word.translate(_UMLAUTS), role, value) for word, role, value in entries if set(word) & set("öü")]
    entries += [(word, AMOUNT, value) for listed in _COUNTING for value, word in enumerate(listed.split(), 1)]
    entries += [(word, AMOUNT, tens * 10) for listed in _TENS for tens, word in enumerate(listed.split(), 2)]
    return entries + [(word, role, None) for role, listed in _ROLES.items() for word in listed.split()]

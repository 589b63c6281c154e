"""Further ways to write a place's name: adjectives, inflections and abbreviations."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from opencc import OpenCC

# Endings that make an adjective, a word for an inhabitant or another case of a name, by language.
_ENDINGS = {
    "en": "n an ian ean ese ish i ans ians",
    "de": "s er ische ischen ischer isches anische anischen esische esischen",
    "es": "ano ana anos anas iano iana eno ena enos enas ense enses es esa eses esas i o a os as",
    "pt": "ano ana anos anas iano iana ense enses es esa eses esas eiro eira eiros eiras",
    "fr": "ien ienne iens ais aise ain aine ains ois oise",
    "it": "ano ana ani ane ese esi",
    "nl": "se aanse",
    "pl": "i ii ie u skie ski ska skim skiej",
    "ru": "е и ы у а ии ской ский ская ском ского",
}
TOWN_ENDINGS = "s er n an ian"
_CYRILLIC_CASES = "е ы у а и"
_FINAL_VOWELS = re.compile("(?:ien|ia|ия|[aeoyаяь])$")

# How newspapers in the United States shorten the states' names, where it differs from the postal code.
PRESS_ABBREVIATIONS = {
    "US-AL": "Ala", "US-AZ": "Ariz", "US-AR": "Ark", "US-CA": "Calif", "US-CO": "Colo", "US-CT": "Conn",
    "US-DE": "Del", "US-FL": "Fla", "US-GA": "Ga", "US-IL": "Ill", "US-IN": "Ind", "US-KS": "Kan",
    "US-KY": "Ky", "US-LA": "La", "US-MD": "Md", "US-MA": "Mass", "US-MI": "Mich", "US-MN": "Minn",
    "US-MS": "Miss", "US-MO": "Mo", "US-MT": "Mont", "US-NE": "Neb", "US-NV": "Nev", "US-OK": "Okla",
    "US-OR": "Ore", "US-PA": "Pa", "US-TN": "Tenn", "US-TX": "Tex", "US-VT": "Vt", "US-VA": "Va",
    "US-WA": "Wash", "US-WI": "Wis", "US-WY": "Wyo",
}  # fmt: skip
# The older forms of post offices and government printers, which archives and specimen labels keep.
OLDER_ABBREVIATIONS = {
    "US-CA": ["Cal"], "US-ID": ["Ida"], "US-KS": ["Kans"], "US-NE": ["Nebr"], "US-NM": ["N.Mex", "N.M"],
    "US-ND": ["N.Dak"], "US-OR": ["Oreg"], "US-PA": ["Penn", "Penna"], "US-SD": ["S.Dak"], "US-WI": ["Wisc"],
    "CA-NL": ["Nfld"], "CA-QC": ["P.Q"],
}  # fmt: skip
COUNTRIES_THAT_ABBREVIATE = frozenset({"US", "CA", "AU", "BR"})  # their addresses carry the region's code
COUNTRY_ABBREVIATIONS = {
    "US": ("US", "USA", "EUA", "EE.UU", "EEUU", "США"), "GB": ("UK",), "AE": ("UAE", "ОАЭ"), "NZ": ("NZ",),
    "CD": ("DRC",), "CN": ("PRC", "КНР"), "PG": ("PNG",), "KP": ("DPRK", "КНДР"), "RU": ("РФ",), "DE": ("BRD", "ФРГ"),
}  # fmt: skip

# GeoNames labels nearly every town as English writes it. These are the exceptions among well-known ones.
ENGLISH_NAMES = {
    "Köln": "Cologne", "Hannover": "Hanover", "Sevilla": "Seville", "Gent": "Ghent", "Brugge": "Bruges",
    "Antwerpen": "Antwerp", "Oostende": "Ostend", "Dunkerque": "Dunkirk", "Göteborg": "Gothenburg", "Genova": "Genoa",
    "Padova": "Padua", "Mantova": "Mantua", "Siracusa": "Syracuse", "Luzern": "Lucerne", "Genève": "Geneva",
    "Irákleion": "Heraklion", "Pátra": "Patras", "Makkah": "Mecca", "Madinah": "Medina", "Ar Raqqah": "Raqqa",
    "Ḩamāh": "Hama", "Misratah": "Misrata", "Al Ḩudaydah": "Hodeidah", "Al Fallūjah": "Fallujah",
    "Zaporizhzhya": "Zaporizhzhia", "Mykolayiv": "Mykolaiv", "Vinnytsya": "Vinnytsia", "Québec": "Quebec City",
}  # fmt: skip

# Further ways to write a landform's name in Latin letters, by its type. The first is the usual English one.
LANDFORM_FORMS = {
    "lake": ("Lake {}", "{} Lake", "Lago {}", "Lago de {}", "Lago di {}", "Lac {}", "Lac de {}", "{}see", "Danau {}"),
    "river": ("{} River", "River {}", "Río {}", "Fleuve {}", "Fiume {}", "{} Valley", "Sungai {}"),
    "range": ("{} Mountains", "{} Range", "Montes {}", "Monts {}", "Monti {}"),
    "mountain": ("Mount {}", "Monte {}", "Mont {}", "Volcán {}", "Vulcão {}", "{} Volcano", "Gunung {}"),
    "desert": ("{} Desert", "Desierto de {}", "Desierto del {}", "Deserto do {}", "Deserto de {}", "Désert du {}",
               "Wüste {}"),
    "island": ("{} Island", "Isle of {}", "Isla de {}", "Ilha de {}", "Île de {}", "Insel {}", "Pulau {}"),
    "park": ("{} National Park", "{} NP", "{} Natl Park", "{} Nat Park", "Parque Nacional {}", "Parque Nacional de {}",
             "Parc national de {}", "Nationalpark {}", "{} Nationalpark", "Parco nazionale {}", "Taman Nasional {}"),
}  # fmt: skip

# Words that are written in full or short in any name. A period after a short one does not change a name's key.
_SHORT_WORDS = {
    "Saint": ("St",), "St": ("Saint",), "Sainte": ("Ste",), "Ste": ("Sainte",), "Sankt": ("St",), "Sint": ("St",),
    "Santa": ("Sta",), "Santo": ("Sto",), "Mount": ("Mt",), "Mt": ("Mount",), "Fort": ("Ft",), "Ft": ("Fort",),
    "Port": ("Pt",), "Point": ("Pt",), "Puerto": ("Pto",), "Ciudad": ("Cd",), "Heights": ("Hts",),
    "Junction": ("Jct",), "Township": ("Twp",), "County": ("Co", "Cty"), "Parish": ("Par",), "Mountain": ("Mtn",),
    "Mountains": ("Mts", "Mtns"),
}  # fmt: skip
_SHORT_WORD = re.compile(rf"\b({'|'.join(_SHORT_WORDS)})\b\.?")
_UNSPACED_UNIT = re.compile(
    "(?<=..)(?:维吾尔自治区|壮族自治区|回族自治区|自治区|大区|地区|[省市州县縣区區府県郡邦시군도])$"
)
_QUALIFIER = re.compile(r" *[(\[,/].*| (?:am|an der|im|in der|ob der|vor der|bei|aan den?|upon|on) .*|-(?:up)?on-.*")
_SECOND_PART = re.compile("(?<=.{5})(?:[- ](?:sur|en|les?|la|de|del|do|da|dos|das|di|nad|na)[- ].*| City)$")
_GENERIC_WORD_USES = 40
_SIDE = re.compile("(?i)[- ](?:nord|sud|est|ouest|norte|sur|sul|oriental|occidental|north|south|east|west)$")


def derived(name: str, endings: str) -> Iterator[str]:
    for stem in {name, _FINAL_VOWELS.sub("", name)}:
        if len(stem) >= 4:
            yield from (stem + ending for ending in endings.split())


def derived_in(language: str, name: str) -> Iterator[str]:
    return derived(name, _ENDINGS.get(language, ""))


def in_other_cases(name: str) -> Iterator[str]:
    """A Cyrillic name as it is inflected. Any other has none."""
    return derived(name, _CYRILLIC_CASES * ("а" <= name[-1] <= "я"))


def abbreviated(name: str) -> list[str]:
    """Such as "St-Brieuc" for "Saint-Brieuc", "Saint Louis" for "St. Louis" and "Cherry Co" for "Cherry County"."""
    forms = [name]
    for match in reversed(list(_SHORT_WORD.finditer(name))):
        start, end = match.span()
        if end - start < len(name):
            forms += [form[:start] + other + form[end:] for form in forms for other in _SHORT_WORDS[match[1]]]
    return forms[1:]


def unqualified(name: str) -> str:
    """Without the words that only tell it from its namesakes: "Frankfurt" for "Frankfurt am Main"."""
    return _QUALIFIER.sub("", name)


def first_part(name: str) -> str:
    """What a well-known town with a long name is called for short: "Jerez" for "Jerez de la Frontera"."""
    return _SECOND_PART.sub("", name)


def in_chinese_scripts(names: list[str]) -> list[list[str]]:
    """The names in simplified characters, and in traditional ones."""
    return [OpenCC(direction).convert("\n".join(names)).split("\n") for direction in ("t2s", "s2t")]


def is_latin(name: str) -> bool:
    return name[0] < "\u0370" or "\u1e00" <= name[0] <= "\u20ff"


def is_transcription(name: str) -> bool:
    """In another script than Latin, a name is no nickname but how that script writes it. Short ones are often words."""
    return not is_latin(name) and len(name) >= (3 if name[0] >= "\u3400" else 5)


def without_unit(name: str) -> str:
    """A Chinese, Japanese or Korean name without its closing "province" or "city"."""
    return _UNSPACED_UNIT.sub("", name)


def generic_words(names: Iterable[str]) -> set[str]:
    """Words such as "County" and "Provincia", known by how many areas' names they open or close."""
    uses = Counter(word for name in names if " " in name for word in {name.split()[0], name.split()[-1]})
    parts_of_names = "the san santa santo são sao saint st. new nova novo north south east west la el al rio río"
    frequent = {word.lower() for word, count in uses.items() if count >= _GENERIC_WORD_USES}
    return frequent - set(parts_of_names.split()) | {"of", "de", "di", "do", "du", "da", "del"}


def bare(name: str, generic: set[str]) -> str:
    words = without_unit(_SIDE.sub("", _QUALIFIER.sub("", name))).split()
    while len(words) > 1 and words[0].lower() in generic:
        del words[0]
    while len(words) > 1 and words[-1].lower() in generic:
        del words[-1]
    return " ".join(words)

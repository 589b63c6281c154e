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
COUNTRIES_THAT_ABBREVIATE = frozenset({"US", "CA", "AU", "BR"})  # their addresses carry the region's code
COUNTRY_ABBREVIATIONS = {"US": ("US", "USA", "EUA"), "GB": ("UK",), "AE": ("UAE",), "NZ": ("NZ",), "CD": ("DRC",)}

_SHORTENED = {"Saint ": "St ", "St. ": "Saint ", "Sankt ": "St ", "Mount ": "Mt ", "Fort ": "Ft "}
_UNSPACED_UNIT = re.compile(
    "(?<=..)(?:维吾尔自治区|壮族自治区|回族自治区|自治区|大区|地区|[省市州县縣区區府県郡邦시군도])$"
)
_QUALIFIER = re.compile(r" *[(\[,/].*| (?:am|an der|im|ob der|upon|on) .*")
_GENERIC_WORD_USES = 40
_SIDE = re.compile("(?i)[- ](?:nord|sud|est|ouest|norte|sur|sul|oriental|occidental|north|south|east|west)$")
_CHINESE_SCRIPTS = OpenCC("t2s"), OpenCC("s2t")


def derived(name: str, endings: str) -> Iterator[str]:
    for stem in {name, _FINAL_VOWELS.sub("", name)}:
        if len(stem) >= 4:
            yield from (stem + ending for ending in endings.split())


def derived_in(language: str, name: str) -> Iterator[str]:
    return derived(name, _ENDINGS.get(language, ""))


def in_other_cases(name: str) -> Iterator[str]:
    """A Cyrillic name as it is inflected. Any other has none."""
    return derived(name, _CYRILLIC_CASES * ("а" <= name[-1] <= "я"))


def shortened(name: str) -> Iterator[str]:
    """Such as "St Albans" for "Saint Albans", and "Frankfurt" for "Frankfurt am Main"."""
    for prefix, other in _SHORTENED.items():
        if name.startswith(prefix):
            yield other + name.removeprefix(prefix)
    if (plain := _QUALIFIER.sub("", name)) != name:
        yield plain


def in_other_chinese_script(names: Iterable[str]) -> list[str]:
    chinese = [name for name in names if "\u3400" <= name[0] <= "\u9fff"]
    return [other for name in chinese for script in _CHINESE_SCRIPTS if (other := script.convert(name)) != name]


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

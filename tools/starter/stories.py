"""Made-up news and posts, in which other places are named beside the one where it happened."""

import re
import tomllib
from functools import cache
from pathlib import Path

import numpy as np

from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import REGION
from tools.starter.place_phrases import IN_PROSE, Phrase, place_phrase
from tools.starter.towns import country_of, draw_country, draw_town, first_city, label, usual_town

LANGUAGES = {"en": 0.76, "de": 0.06, "es": 0.06, "fr": 0.06, "pt": 0.06}
KINDS = {"bare": 0.08, "headline": 0.25, "happened": 0.35, "together": 0.22, "nowhere": 0.1}
LOCAL_SHARE = 0.12  # of stories that are written for neighbours: they name nearby towns, and no region
DATELINE_SHARE = 0.15


def story(town: int, rng: np.random.Generator) -> Phrase:
    language = _patterns()[_draw(LANGUAGES, rng)]
    kind, is_local = _draw(KINDS, rng), rng.random() < LOCAL_SHARE
    is_local &= kind in ("happened", "together")
    place, point = place_phrase(town, {"{town}": 1} if is_local else IN_PROSE, rng, careful=not is_local)
    teller = _Teller(language, town, rng)
    if kind == "nowhere":
        return Phrase(_Teller(_patterns()["en"], town, rng).fill(kind, ""), np.full(3, np.nan))
    if kind == "bare":
        return Phrase(place, point)
    if kind == "headline":
        text = teller.fill(kind, place)
        return Phrase(text.title() if rng.random() < 0.4 and place == place.title() else text, point)
    sentences = [teller.fill(kind, place)]
    for _ in range(rng.geometric(0.55) - 1):
        sentences.append(
            teller.fill(("elsewhere", "elsewhere", "filler", "happened")[rng.integers(4)], place.split(",")[0])
        )
    for _ in range(rng.integers(1, 4) * is_local):
        sentences.append(teller.fill("happened", label(teller.neighbour())))
    if rng.random() < 0.2:
        rng.shuffle(sentences)
    if rng.random() < DATELINE_SHARE:
        is_filed_there = rng.random() < 0.5
        office = place if is_filed_there else label(teller.capital() if rng.random() < 0.7 else teller.city())
        if is_filed_there and rng.random() < 0.7:
            sentences[0] = teller.fill("filler", place)
        name, comma, area = office.partition(",")
        agency = f" ({teller.choose(language['agency'])})" * (rng.random() < 0.7)
        sentences[0] = f"{name.upper()}{comma}{area}{agency} {teller.choose(['-', '--', '—'])} {sentences[0]}"
    return Phrase(". ".join(sentences) + "." * (rng.random() < 0.8), point)


class _Teller:
    """Fills in the patterns of one language, for a story in one town."""

    def __init__(self, language: dict[str, list[str]], town: int, rng: np.random.Generator) -> None:
        self._language, self._town, self._rng = language, town, rng

    def fill(self, kind: str, place: str) -> str:
        text = re.sub(r"\[(.*?)]", lambda choice: self.choose(choice[1].split("|")), self.choose(self._language[kind]))
        while "{" in text:
            text = re.sub(r"{(\w+)}", lambda slot: place if slot[1] == "place" else self._word(slot[1]), text)
        text = " ".join(text.split())
        return text[:1].upper() + text[1:]

    def choose(self, options: list[str]) -> str:
        return options[self._rng.integers(len(options))]

    def city(self) -> int:
        return draw_town(self._rng, 1.4, (country_of(self._town) or None) if self._rng.random() < 0.6 else None)

    def capital(self) -> int:
        country = country_of(self._town) if self._rng.random() < 0.4 else country_of(draw_town(self._rng, 1.4))
        return first_city(country or draw_country(self._rng))

    def neighbour(self) -> int:
        places = built_in().places
        options = [draw_town(self._rng, 0.7, int(places.areas[self._town, REGION]) or None) for _ in range(6)]
        return options[np.argmax(places.points[options] @ places.points[self._town])]

    def _word(self, slot: str) -> str:
        if slot in self._language:
            return self.choose(self._language[slot])
        draw, most = {
            "city": (self.city, 1),
            "name": (lambda: usual_town(self._rng), 1),
            "cities": (self.city, 3),
            "capital": (self.capital, 1),
            "capitals": (self.capital, 2),
            "countries": (lambda: draw_country(self._rng), 5),
        }[slot]
        *others, last = dict.fromkeys(label(draw()) for _ in range(self._rng.integers(most) + 1))
        return f"{', '.join(others)} {self._language['and'][0]} {last}" if others else last


def _draw(shares: dict[str, float], rng: np.random.Generator) -> str:
    return list(shares)[np.searchsorted(np.cumsum(list(shares.values())[:-1]), rng.random())]


@cache
def _patterns() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

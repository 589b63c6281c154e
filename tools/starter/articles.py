"""Geotagged articles, and other kinds of text made from them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from geostore.files.options import ReadOptions
from geostore.files.reading import open_source
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import COUNTRY
from geostore.grids.sphere import EARTH_KM, lat_lon, unit_vectors
from geostore.mentions.tagging import tag
from geostore.text.tokens import CAPITAL, Tokens, tokenise
from tools.starter.reports import report
from tools.starter.stories import story
from tools.starter.towns import usual_town

FARTHEST_TOWN_KM = 40


class Articles(NamedTuple):
    texts: np.ndarray
    lat: np.ndarray
    lon: np.ndarray

    @property
    def points(self) -> np.ndarray:
        return unit_vectors(self.lat, self.lon).astype(np.float32)

    def take(self, rows: np.ndarray) -> "Articles":
        return Articles(*(column[rows] for column in self))


class Style(NamedTuple):
    """The share of texts that become each of these."""

    passages: float = 0.0  # a few sentences without the title and the lead
    notes: float = 0.0  # the lead sentence with one or two of its place names left
    lower_case: float = 0.0
    reports: float = 0.0  # see `reports`
    stories: float = 0.0  # see `stories`
    moved: float = 0.0  # the share of those two that move to a town that people write about


def joined_articles(several: list[Articles]) -> Articles:
    return Articles(*map(np.concatenate, zip(*several, strict=True)))


def read_articles(path: Path) -> Articles:
    with open_source(path, ReadOptions()) as source:
        rows = [row for batch in source.batches() for row in batch if row.lat is not None]
    texts = np.array([f"{row.title}\n{row.text}".strip() for row in rows], object)
    return Articles(texts, np.array([row.lat for row in rows]), np.array([row.lon for row in rows]))


def balanced_order(articles: Articles, rng: np.random.Generator) -> np.ndarray:
    """A random order in which countries with few articles come early, so that no country sets the rules."""
    country = built_in().areas_at(articles.points)[:, COUNTRY]
    return np.argsort(rng.exponential(size=len(country)) * np.bincount(country)[country] ** 0.6)


def restyle(articles: Articles, style: Style, rng: np.random.Generator) -> Articles:
    texts, points = articles.texts.copy(), articles.points
    nearest, town_km = built_in().borders.nearest_towns(points)
    for i, text in enumerate(texts):
        sentences, made_up = text.replace(".\n", ". ").split(". "), rng.random()
        if made_up < style.reports + style.stories:
            town = usual_town(rng) if rng.random() < style.moved or town_km[i] > FARTHEST_TOWN_KM else int(nearest[i])
            if made_up < style.reports:
                filler = without_capitals(". ".join(sentences[rng.integers(len(sentences)) :][:3]))
                text, points[i] = report(filler, town, rng)
            else:
                text, points[i] = story(town, rng)
        elif rng.random() < style.notes:
            text = _note(sentences[0].partition("\n")[2], rng)
        elif rng.random() < style.passages and len(sentences) > 2:
            first = rng.integers(1, len(sentences) - 1)
            text = ". ".join(sentences[first : first + rng.integers(2, 9)])
        if rng.random() < style.lower_case:
            text = (text.capitalize, text.upper, text.lower)[np.searchsorted([0.1, 0.3], rng.random())]()
        texts[i] = text
    return Articles(texts, *lat_lon(points))


def echo(articles: Articles, rng: np.random.Generator) -> Articles:
    """Other texts about the same sites: with some words left out, or only the opening words amid other prose."""
    texts, points = articles.texts.copy(), articles.points
    for i, words in enumerate(text.split() for text in articles.texts):
        if rng.random() < 0.5:
            kept = rng.random(len(words)) < rng.uniform(0.6, 1.2)
            texts[i] = " ".join(word for word, keep in zip(words, kept, strict=True) if keep)
        else:
            other = articles.texts[rng.integers(len(texts))]
            filler = without_capitals(other[rng.integers(len(other) + 1) :][:200]).split()[: rng.integers(4, 25)]
            filler.insert(rng.integers(len(filler) + 1), " ".join(words[: rng.integers(2, 4)]))
            texts[i] = " ".join(filler)
        points[i] += rng.normal(0, rng.lognormal(-1.5, 1.2) / EARTH_KM, 3)
    return Articles(texts, *lat_lon(points))


def _note(sentence: str, rng: np.random.Generator) -> str:
    tokens = tokenise([sentence.partition(" is ")[2] or sentence.partition(" ist ")[2] or sentence])
    spans = tag(tokens, built_in())
    dropped = rng.permutation(np.flatnonzero(spans.place > 0.5))[rng.integers(1, 3) :]
    return _cut(tokens, spans.first[dropped], spans.last[dropped])


def without_capitals(text: str) -> str:
    tokens = tokenise([text])
    capitalised = np.flatnonzero(tokens.flags & CAPITAL)
    return _cut(tokens, capitalised, capitalised).strip().capitalize()


def _cut(tokens: Tokens, firsts: np.ndarray, lasts: np.ndarray) -> str:
    kept = np.ones(len(tokens.data), bool)
    for first, last in zip(firsts, lasts, strict=True):
        kept[tokens.spans[first, 0] : tokens.spans[last, 1] + 1] = False
    return bytes(tokens.data[kept]).decode("utf-8", "ignore")

"""Rebuilds the starter that ships in the package, from geotagged Wikipedia articles.

    python -m tools.build_starter ARTICLES...

Each file is one language edition, in any format that `geostore add` reads. The starter must serve collections of
every size and kind, so it is fitted on many made-up ones: with none to tens of thousands of examples, of the world
or of one region, of whole articles or of passages, in their own letter case or in small letters.
"""

import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays, flatten, pack
from geostore.files.options import ReadOptions
from geostore.files.reading import open_source
from geostore.grids.sphere import arc_km, unit_vectors
from geostore.methods.folds import joined
from geostore.methods.learnt import Learnt, nothing_learnt
from geostore.methods.method import COVERAGE, HeldOut
from geostore.methods.model import compile_corpus, token_batches
from geostore.methods.nodes import branches, fit_nodes
from geostore.methods.ranked import cues
from geostore.methods.ranked.candidates import FEATURES
from geostore.methods.ranked.method import STARTER_PATH, Ranked
from geostore.methods.ranked.mixture import best_points
from geostore.methods.ranked.network import Network, Schedule, fit, random_network
from geostore.methods.ranked.ranker import beliefs_reached, believe, fit_ranker
from geostore.methods.ranked.readings import READING_FEATURES
from geostore.methods.ranked.sources import Sources, no_sources
from geostore.methods.ranked.wording import MENTION_FEATURES
from geostore.methods.segments import next_generation
from geostore.methods.settings import Settings
from geostore.methods.workspace import Examples
from geostore.places.gazetteer import built_in
from geostore.places.tables import COUNTRY
from geostore.text.tokens import tokenise
from geostore.text.vectors import stack

HIDDEN = {"mention": 16, "reading": 16, "ranker": 64}
INPUTS = {"mention": MENTION_FEATURES, "reading": READING_FEATURES, "ranker": FEATURES}
FEWEST_SIGHTINGS = 8  # a rarer cue would remember single articles


class Articles(NamedTuple):
    texts: np.ndarray
    lat: np.ndarray
    lon: np.ndarray

    @property
    def points(self) -> np.ndarray:
        return unit_vectors(self.lat, self.lon).astype(np.float32)

    def take(self, rows: np.ndarray) -> "Articles":
        return Articles(*(column[rows] for column in self))


class Collection(NamedTuple):
    arrays: Arrays
    tests: Articles
    examples: int

    def sources(self, starter: Arrays) -> Sources:
        return Sources(Learnt(Settings(), self.arrays), {**self.arrays, **starter}, built_in())

    def batches(self) -> Iterator[tuple]:
        points, start = self.tests.points, 0
        for tokens in token_batches(self.tests.texts.tolist()):
            yield tokens, points[start : start + len(tokens.starts) - 1]
            start += len(tokens.starts) - 1


def read_articles(path: str) -> Articles:
    with open_source(path, ReadOptions()) as source:
        rows = [row for batch in source.batches() for row in batch if row.lat is not None]
    texts = np.array([f"{row.title}\n{row.text}" for row in rows], object)
    return Articles(texts, np.array([row.lat for row in rows]), np.array([row.lon for row in rows]))


def restyle(articles: Articles, passages: float, lower: float, rng: np.random.Generator) -> Articles:
    """Make this share of the texts a passage without the title and lead, and that share lower case."""
    texts = articles.texts.copy()
    for i, text in enumerate(texts):
        sentences = text.replace(".\n", ". ").split(". ")
        if rng.random() < passages and len(sentences) > 2:
            first = rng.integers(1, len(sentences) - 1)
            text = ". ".join(sentences[first : first + rng.integers(2, 9)])
        texts[i] = text.lower() if rng.random() < lower else text
    return articles._replace(texts=texts)


def balanced_order(articles: Articles, rng: np.random.Generator) -> np.ndarray:
    """A random order in which countries with few articles come early, so that no country sets the rules."""
    country = built_in().areas_at(articles.points)[:, COUNTRY]
    return np.argsort(rng.exponential(size=len(country)) * np.bincount(country)[country] ** 0.6)


def collection(examples: Articles, tests: Articles) -> Collection:
    count = len(examples.texts)
    if not count:
        return Collection({**nothing_learnt(), **no_sources()}, tests, 0)
    keys = np.arange(count)
    added = Examples(keys, keys, *examples, np.zeros(count), np.zeros(count, bool))
    corpus, _ = next_generation(Settings(), None, [added], keys[:0], partial(Ranked.observe, places=None))
    return Collection(compile_corpus(corpus, list(fit_nodes(corpus, branches(corpus)))), tests, count)


def made_up_collections(edition: Articles, tested: np.ndarray, rng: np.random.Generator) -> Iterator[Collection]:
    """`tested` marks the articles that may be tests. Examples are any of the others that a collection leaves."""

    def make(pool: np.ndarray, examples: int, tests: int, passages: float, lower: float = 0.0) -> Collection:
        test_rows = pool[tested[pool]][:tests]
        example_rows = pool[~np.isin(pool, test_rows)][:examples]
        return collection(*(restyle(edition.take(rows), passages, lower, rng) for rows in (example_rows, test_rows)))

    size = len(tested)
    yield make(rng.permutation(size), size, size // 12, 0.05)
    yield make(rng.permutation(size), size // 3, size // 20, 0.7)
    for examples in (0, 0, 0, 5, 40, 200, 800, 800, 3000, 3000, 8000):
        for passages, lower, share in ((0.0, 0.0, 1), (1.0, 0.0, 1), (0.5, 1.0, 0.4)):
            if examples < size // 2:
                yield make(balanced_order(edition, rng), examples, int(share * min(1000, size // 12)), passages, lower)
    for centre in edition.points[balanced_order(edition, rng)[: size // 1000]]:
        distances_km = arc_km(edition.points, centre)
        nearest = np.argsort(distances_km)[: int(np.exp(rng.uniform(np.log(100), np.log(4000))))]
        yield make(rng.permutation(nearest), len(nearest), min(len(nearest) // 4, 400), rng.choice([0.0, 1.0]))


def prior_cues(editions: list[Articles], rng: np.random.Generator) -> Arrays:
    blocks = []
    for edition in editions:
        sample = edition.take(balanced_order(edition, rng)[: len(edition.texts) * 2 // 3])
        for styled in (sample, restyle(sample.take(np.arange(len(sample.texts) // 2)), 0.5, 1.0, rng)):
            for rows in np.array_split(np.arange(len(styled.texts)), len(styled.texts) // 2000 + 1):
                blocks.append(cues.observe_cues(tokenise(styled.texts[rows]), styled.take(rows).points, built_in()))
    observations = stack(blocks)
    keys, counts = cues.tally(observations, np.ones(len(observations.starts) - 1, np.float32))
    common = counts[:, 0] >= FEWEST_SIGHTINGS
    return {"prior_cue_keys": keys[common], "prior_cue_counts": counts[common].astype(np.float32)}


def fit_probabilities(
    start: Network, samples: list[tuple[np.ndarray, np.ndarray]], rng: np.random.Generator
) -> Network:
    features, targets = map(np.concatenate, zip(*samples, strict=True))

    def loss(batch: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        return (1 / (1 + np.exp(-outputs.clip(-30, 30))) - targets[batch]) * np.float32([1, 2])

    return fit(start, features, np.arange(len(features)), loss, Schedule(12_000, 512, 0.01, 1e-6), rng)


def mention_samples(collections: list[Collection], starter: Arrays, rng: np.random.Generator) -> Iterator[tuple]:
    for made_up in collections:
        sources = made_up.sources(starter)
        for tokens, points in made_up.batches():
            mentions, _, features = sources.mentions(tokens)
            sizes = np.diff(mentions.starts)
            kept = rng.random(len(features)) < 20 / sizes.repeat(sizes)  # long articles do not outweigh short ones
            yield (
                features[kept],
                cues.name_outcomes(built_in(), mentions.names[kept], points.repeat(sizes, axis=0)[kept]),
            )


def reading_samples(collections: list[Collection], starter: Arrays, rng: np.random.Generator) -> Iterator[tuple]:
    for made_up in collections:
        sources = made_up.sources(starter)
        for tokens, points in made_up.batches():
            readings = sources.hear(tokens).readings
            kept = rng.random(len(readings.places)) < 0.5
            truth = points.repeat(np.diff(readings.starts), axis=0)
            yield readings.features[kept], cues.outcomes(built_in().places, readings.places[kept], truth[kept])


def held_out(collections: list[Collection], starter: Arrays) -> HeldOut:
    findings = []
    for made_up in collections:
        sources = made_up.sources(starter)
        for tokens, _ in made_up.batches():
            points, features = sources.candidates(sources.hear(tokens).evidence)
            findings.append({"points": points, "features": features})
    truth = np.concatenate([made_up.tests.points for made_up in collections])
    return HeldOut(truth, np.empty(0), np.ones(len(truth), np.float32), np.empty(0), joined(findings))


def build_starter(editions: list[Articles]) -> Arrays:
    rng = np.random.default_rng(0)
    networks = {name: random_network(INPUTS[name], HIDDEN[name], 2, rng) for name in HIDDEN}
    tested = [rng.random(len(edition.texts)) < 0.5 for edition in editions]
    # While the networks are fitted, the cues come only from articles that are never tests.
    prior = prior_cues([edition.take(~mask) for edition, mask in zip(editions, tested, strict=True)], rng)

    def starter() -> Arrays:
        return {**prior, **{k: v for name, network in networks.items() for k, v in flatten(name, network).items()}}

    collections = [made for pair in zip(editions, tested, strict=True) for made in made_up_collections(*pair, rng)]
    networks["mention"] = fit_probabilities(
        networks["mention"], list(mention_samples(collections, starter(), rng)), rng
    )
    networks["reading"] = fit_probabilities(
        networks["reading"], list(reading_samples(collections, starter(), rng)), rng
    )
    tests = held_out(collections, starter())
    rows = np.flatnonzero(tests.findings["points"].any(axis=(1, 2)))
    networks["ranker"] = fit_ranker(networks["ranker"], tests, rows, Schedule(20_000, 64, 0.005, 2e-5), seed=0)

    tests = held_out([made_up for made_up in collections if not made_up.examples], starter())
    mixture = believe(networks["ranker"], tests.findings["points"], tests.findings["features"])
    belief = np.nanquantile(beliefs_reached(mixture, best_points(mixture), tests.points), COVERAGE)
    prior = prior_cues(editions, rng)
    return {**starter(), "radius_belief": np.array(belief)}


if __name__ == "__main__":
    STARTER_PATH.write_bytes(pack(build_starter([read_articles(path) for path in sys.argv[1:]])))

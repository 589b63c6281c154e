"""Collections of every size and kind, made up from the corpora. Each has examples, and tests to fit the starter on."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays
from geostore.gazetteer.gazetteer import built_in
from geostore.grids.sphere import arc_km, lat_lon
from geostore.methods.fitted_model import FittedModel
from geostore.methods.model import compile_corpus, token_batches
from geostore.methods.ranked.batch import Batch, Knowledge
from geostore.methods.ranked.method import Ranked, without_examples
from geostore.methods.settings import Settings
from geostore.methods.training.segments import next_generation
from geostore.methods.training.workspace import Examples
from geostore.methods.tree.nodes import branches, fit_nodes
from tools.starter.articles import Articles, Style, balanced_order, echo, joined_articles, restyle, without_capitals
from tools.starter.reports import row

FOREIGN_SHARE = 0.25
ECHO_EVERY = 10  # one test in this many retells an example, as a second report of one event does
SIZES = (0, 0, 0, 1, 3, 10, 30, 200, 800, 800, 3000, 6000)
STORIES = Style(stories=1, moved=1, lower_case=0.12)
REPORTS = Style(reports=1, moved=0.5, lower_case=0.12)
WIKIPEDIA_STYLES = {  # each with how many tests it gets
    Style(): 1000,
    Style(passages=1): 900,
    Style(notes=1): 100,
    Style(passages=0.5, notes=0.1, lower_case=1): 200,
    REPORTS: 900,
}
REGIONAL_STYLES = (Style(), Style(1, 0.05), Style(1, 0.05), Style(reports=1), Style(stories=1), Style(0.5, reports=0.4))


class Collection(NamedTuple):
    kind: str
    arrays: Arrays
    tests: Articles
    examples: int
    foreign: bool = False  # it is read as if in a language of which the starter knows no word
    areas: np.ndarray | None = None  # that each test's row names

    def batches(self, starter: Arrays) -> Iterator[tuple[Batch, np.ndarray]]:
        """The tests, with their true points, which are NaN for a text that has no place."""
        arrays = {**self.arrays, **starter}
        if self.foreign:
            wordless = np.isin(starter["prior_cue_keys"], starter["shape_cue_keys"])
            arrays |= {name: starter[name][wordless] for name in ("prior_cue_keys", "prior_cue_counts")}
        fitted = FittedModel(Settings(without=("lore",) * self.foreign), self.arrays)
        knowledge, points, start = Knowledge(fitted, arrays, built_in()), self.tests.points, 0
        for tokens in token_batches(self.tests.texts.tolist()):
            areas = None if self.areas is None else self.areas[start : start + len(tokens.starts) - 1]
            batch = Batch(knowledge, tokens, areas=areas)
            batch.may_be_placeless = False  # the networks learn where a text is, given that it is somewhere
            yield batch, points[start : start + batch.size]
            start += batch.size


class Corpus(NamedTuple):
    """`tested` marks the articles that may be tests. Examples are any of the others that a collection leaves."""

    name: str
    articles: Articles
    tested: np.ndarray
    rng: np.random.Generator

    def collection(self, pool: np.ndarray, examples: int, tests: int, style: Style) -> Collection:
        rng, test_rows = self.rng, pool[self.tested[pool]][:tests]
        example_rows = pool[~np.isin(pool, test_rows)][:examples]
        learnt, unseen = (restyle(self.articles.take(rows), style, rng) for rows in (example_rows, test_rows))
        retold = rng.integers(len(learnt.texts) or 1, size=min(tests // ECHO_EVERY, 8 * len(learnt.texts)))
        kind = "stories" if style.stories else "reports" if style.reports else self.name
        made = made_from(kind, learnt, joined_articles([unseen, echo(learnt.take(retold), rng)]))
        return made._replace(foreign=examples < 10_000 and rng.random() < FOREIGN_SHARE)

    def of_every_size(self, tests: int, style: Style) -> Iterator[Collection]:
        for examples in (examples for examples in SIZES if examples < 0.8 * len(self.tested)):
            own_tests = min(tests // (2 if 0 < examples < 20 else 1), len(self.tested) // 5)
            yield self.collection(balanced_order(self.articles, self.rng), examples, own_tests, style)

    def of_regions(self, count: int, styles: tuple[Style, ...]) -> Iterator[Collection]:
        rng, points = self.rng, self.articles.points
        for centre in points[balanced_order(self.articles, rng)[:count]]:
            nearest = np.argsort(arc_km(points, centre))[: int(np.exp(rng.uniform(np.log(100), np.log(4000))))]
            examples, style = int(np.exp(rng.uniform(0, np.log(3000)))), styles[rng.integers(len(styles))]
            yield self.collection(rng.permutation(nearest), examples, min(len(nearest) // 4, 200), style)


def from_wikipedia(edition: Corpus) -> Iterator[Collection]:
    size = len(edition.tested)
    yield edition.collection(edition.rng.permutation(size), size, size // 5, Style(0.03, 0.01))
    yield edition.collection(edition.rng.permutation(size), size // 3, size // 20, Style(0.7, 0.1))
    for style, tests in WIKIPEDIA_STYLES.items():
        yield from edition.of_every_size(tests, style)
    yield from edition.of_regions(size // 350, REGIONAL_STYLES)


def from_events(events: Corpus) -> Iterator[Collection]:
    yield from events.of_every_size(1400, Style())
    yield from events.of_every_size(400, Style(passages=1, lower_case=0.15))
    yield from events.of_regions(len(events.tested) // 200, (Style(), Style(passages=0.7)))


def from_stories(edition: Corpus) -> Iterator[Collection]:
    for examples, tests in ((0, 40_000), (0, 6000), (1, 1500), (5, 1500), (30, 1500), (300, 1500), (3000, 1500)):
        rows = edition.rng.integers(len(edition.tested), size=examples + tests)
        stories = restyle(edition.articles.take(rows), STORIES, edition.rng)
        made = made_from("stories", stories.take(np.arange(examples)), stories.take(np.arange(examples, len(rows))))
        yield made._replace(foreign=tests == 6000)


def from_rows(edition: Corpus) -> Iterator[Collection]:
    for examples, tests in ((0, 10_000), (30, 1500), (500, 2000), (2000, 2000)):
        fillers = edition.rng.choice(edition.articles.texts, examples + tests)
        phrases, areas = zip(*(row(without_capitals(text[:200]), edition.rng) for text in fillers), strict=True)
        texts, points = zip(*phrases, strict=True)
        rows = Articles(np.array(texts, object), *lat_lon(np.array(points)))
        made = made_from("rows", rows.take(np.arange(examples)), rows.take(np.arange(examples, len(texts))))
        yield made._replace(areas=np.array(areas[examples:], np.int32))


def made_from(kind: str, examples: Articles, tests: Articles) -> Collection:
    examples = examples.take(np.isfinite(examples.lat))
    count = len(examples.texts)
    if not count:
        return Collection(kind, without_examples(), tests, 0)
    observe = partial(Ranked.observe, places=None)
    corpus, _ = next_generation(Settings(), None, [Examples.numbered(*examples)], np.empty(0, int), observe)
    return Collection(kind, compile_corpus(corpus, list(fit_nodes(corpus, branches(corpus)))), tests, count)

"""Collections of every size and kind, made up from one edition of Wikipedia."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays
from geostore.gazetteer.gazetteer import built_in
from geostore.grids.sphere import arc_km
from geostore.methods.fitted_model import FittedModel
from geostore.methods.model import compile_corpus, token_batches
from geostore.methods.ranked.batch import Knowledge
from geostore.methods.ranked.method import Ranked, without_examples
from geostore.methods.settings import Settings
from geostore.methods.training.segments import next_generation
from geostore.methods.training.workspace import Examples
from geostore.methods.tree.nodes import branches, fit_nodes
from geostore.text.tokens import Tokens
from tools.articles import Articles, Style, balanced_order, echo, restyle

FOREIGN_SHARE = 0.3
ECHO_EVERY = 10  # one test in this many retells an example, as a second report of one event does
SIZES = (0, 0, 0, 0, 1, 4, 12, 40, 200, 800, 800, 3000, 3000, 8000)
STYLES = {  # each with how many tests it gets
    Style(): 1.0,
    Style(passages=1): 1.0,
    Style(notes=1): 0.25,
    Style(reports=1, namesakes=0.25, cities=0.2): 0.7,
    Style(passages=0.5, notes=0.1, reports=0.4, namesakes=0.2, cities=0.2, lower_case=1): 0.5,
}


class Collection(NamedTuple):
    arrays: Arrays
    tests: Articles
    examples: int
    foreign: bool = False  # it is read as if in a language of which the starter knows no word

    def knowledge(self, starter: Arrays) -> Knowledge:
        arrays = {**self.arrays, **starter}
        if self.foreign:
            wordless = np.isin(starter["prior_cue_keys"], starter["shape_cue_keys"])
            arrays |= {name: starter[name][wordless] for name in ("prior_cue_keys", "prior_cue_counts")}
        return Knowledge(FittedModel(Settings(without=("lore",) * self.foreign), self.arrays), arrays, built_in())

    def batches(self) -> Iterator[tuple[Tokens, np.ndarray]]:
        points, start = self.tests.points, 0
        for tokens in token_batches(self.tests.texts.tolist()):
            yield tokens, points[start : start + len(tokens.starts) - 1]
            start += len(tokens.starts) - 1


def made_up_collections(edition: Articles, tested: np.ndarray, rng: np.random.Generator) -> Iterator[Collection]:
    """`tested` marks the articles that may be tests. Examples are any of the others that a collection leaves."""

    def make(pool: np.ndarray, examples: int, tests: int, style: Style) -> Collection:
        test_rows = pool[tested[pool]][:tests]
        example_rows = pool[~np.isin(pool, test_rows)][:examples]
        learnt, unseen = (restyle(edition.take(rows), style, rng) for rows in (example_rows, test_rows))
        echoes = echo(learnt.take(rng.integers(len(learnt.texts) or 1, size=bool(examples) * tests // ECHO_EVERY)), rng)
        made = _collection(learnt, Articles(*map(np.concatenate, zip(unseen, echoes, strict=True))))
        return made._replace(foreign=examples < 10_000 and rng.random() < FOREIGN_SHARE)

    size, points = len(tested), edition.points
    yield make(rng.permutation(size), size, size // 7, Style(0.03, 0.01, reports=0.02))
    yield make(rng.permutation(size), size // 2, size // 7, Style())
    yield make(rng.permutation(size), size // 3, size // 20, Style(0.7, 0.1))
    for examples in (examples for examples in SIZES if examples < size // 2):
        for style, share in STYLES.items():
            yield make(
                balanced_order(edition, rng),
                examples,
                int(share * min(700 if 0 < examples < 20 else 1800, size // 8)),
                style,
            )
    for centre in points[balanced_order(edition, rng)[: size // 400]]:
        nearest = np.argsort(arc_km(points, centre))[: int(np.exp(rng.uniform(np.log(100), np.log(5000))))]
        examples, style = (
            int(np.exp(rng.uniform(np.log(10), np.log(3000)))),
            Style(rng.choice([0, 1, 1]), 0.05, reports=0.1),
        )
        yield make(rng.permutation(nearest), examples, min(len(nearest) // 4, 300), style)


def _collection(examples: Articles, tests: Articles) -> Collection:
    count = len(examples.texts)
    if not count:
        return Collection(without_examples(), tests, 0)
    observe = partial(Ranked.observe, places=None)
    corpus, _ = next_generation(Settings(), None, [Examples.numbered(*examples)], np.empty(0, int), observe)
    return Collection(compile_corpus(corpus, list(fit_nodes(corpus, branches(corpus)))), tests, count)

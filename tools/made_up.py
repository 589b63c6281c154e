"""Collections of every size and kind, made up from one edition of Wikipedia."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays
from geostore.grids.sphere import arc_km
from geostore.methods.learnt import Learnt, nothing_learnt
from geostore.methods.model import compile_corpus, token_batches
from geostore.methods.nodes import branches, fit_nodes
from geostore.methods.ranked.method import Ranked
from geostore.methods.ranked.sources import Sources
from geostore.methods.ranked.survey import no_survey
from geostore.methods.segments import next_generation
from geostore.methods.settings import Settings
from geostore.methods.workspace import Examples
from geostore.places.gazetteer import built_in
from geostore.text.tokens import Tokens
from tools.articles import Articles, Style, balanced_order, restyle

SIZES = (0, 0, 0, 0, 5, 40, 200, 800, 800, 3000, 3000, 8000)
STYLES = {Style(): 1.0, Style(passages=1): 1.0, Style(notes=1): 0.6, Style(0.5, 0.3, lower_case=1): 0.4}


class Collection(NamedTuple):
    arrays: Arrays
    tests: Articles
    examples: int

    def sources(self, starter: Arrays) -> Sources:
        return Sources(Learnt(Settings(), self.arrays), {**self.arrays, **starter}, built_in())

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
        return _collection(*(restyle(edition.take(rows), style, rng) for rows in (example_rows, test_rows)))

    size, points = len(tested), edition.points
    yield make(rng.permutation(size), size, size // 12, Style(0.05, 0.03))
    yield make(rng.permutation(size), size // 3, size // 20, Style(0.7, 0.1))
    for examples in (examples for examples in SIZES if examples < size // 2):
        for style, share in STYLES.items():
            yield make(balanced_order(edition, rng), examples, int(share * min(1200, size // 10)), style)
    for centre in points[balanced_order(edition, rng)[: size // 400]]:
        nearest = np.argsort(arc_km(points, centre))[: int(np.exp(rng.uniform(np.log(100), np.log(5000))))]
        examples, style = int(np.exp(rng.uniform(np.log(10), np.log(3000)))), Style(rng.choice([0, 1, 1]), 0.15)
        yield make(rng.permutation(nearest), examples, min(len(nearest) // 4, 300), style)


def _collection(examples: Articles, tests: Articles) -> Collection:
    count = len(examples.texts)
    if not count:
        return Collection({**nothing_learnt(), **no_survey()}, tests, 0)
    keys = np.arange(count)
    added = Examples(keys, keys, *examples, np.zeros(count), np.zeros(count, bool))
    corpus, _ = next_generation(Settings(), None, [added], keys[:0], partial(Ranked.observe, places=None))
    return Collection(compile_corpus(corpus, list(fit_nodes(corpus, branches(corpus)))), tests, count)

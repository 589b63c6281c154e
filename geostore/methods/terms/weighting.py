"""How much each term counts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from geostore.methods.terms.locality import term_locality
from geostore.methods.terms.spread import geographic_spread
from geostore.text.vectors import Rows

_ICF_NSIDE = 64


class TermUse(NamedTuple):
    """What weights are worked out from."""

    rarity: np.ndarray  # each term's inverse document frequency
    postings: Callable[[], Rows]  # gives each term's examples, which is costly
    points: np.ndarray  # each example's unit vector, in spatial order


class Weighting(NamedTuple):
    weights: Callable[[TermUse], np.ndarray]
    logarithmic: bool = True  # counts become log2(1 + count)
    unit_length: bool = True


def _by_rarity(use: TermUse) -> np.ndarray:
    return use.rarity


def _by_rarity_among_cells(use: TermUse) -> np.ndarray:
    from scipy import sparse

    from geostore.grids.healpix import Healpix

    occupied, cell = np.unique(Healpix((_ICF_NSIDE,), {}).paths(use.points)[:, 0], return_inverse=True)
    postings = use.postings()
    columns = cell[postings.columns]
    cells = sparse.csr_array((np.ones(len(columns), bool), columns, postings.starts.copy()))
    cells.sum_duplicates()
    # Kept just above zero, so that a collection within one cell still has terms.
    return use.rarity * np.log2(np.maximum(len(occupied) / np.maximum(np.diff(cells.indptr), 1), 1.05))


def _by_rarity_and_locality(use: TermUse) -> np.ndarray:
    return use.rarity * np.sqrt(term_locality(use.postings(), use.points).locality)


def _by_rarity_and_spread(use: TermUse) -> np.ndarray:
    return use.rarity / np.sqrt(1 + geographic_spread(use.postings(), use.points))


def _by_rarity_unless_spread(use: TermUse) -> np.ndarray:
    """Drops the terms that are more scattered than a term of one example."""
    return use.rarity * (geographic_spread(use.postings(), use.points) <= 1)


def _equally(use: TermUse) -> np.ndarray:
    return np.ones_like(use.rarity)


TFIDF = Weighting(_by_rarity)
TFIDF_ICF = Weighting(_by_rarity_among_cells)
LOCAL = Weighting(_by_rarity_and_locality)
SPREAD = Weighting(_by_rarity_and_spread)
SPREAD_SELECTION = Weighting(_by_rarity_unless_spread)
COUNTS = Weighting(_equally, logarithmic=False, unit_length=False)

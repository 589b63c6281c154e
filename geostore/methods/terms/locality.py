"""Where each term is used."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel
from geostore.grids.sphere import EARTH_KM
from geostore.text.vectors import Rows

_SAMPLE = 32  # examples looked at for one term
_REGIONAL_KM, _CLOSE_KM = 50.0, 3.0


class TermLocality(NamedTuple):
    locality: np.ndarray  # the share of a term's examples in the region around its densest one
    tightness: np.ndarray  # the share that is close to it
    densest: np.ndarray  # that example, or -1 for a term that none has


@kernel
def term_locality(postings: Rows, points: np.ndarray) -> TermLocality:
    """Shares are shrunk where examples are few. Postings are in spatial order, so a stride is a fair sample."""
    terms = len(postings.starts) - 1
    found = TermLocality(np.zeros(terms, np.float32), np.zeros(terms, np.float32), np.full(terms, -1, np.int32))
    x, y, z = np.empty(_SAMPLE, np.float32), np.empty(_SAMPLE, np.float32), np.empty(_SAMPLE, np.float32)
    one, regional, close = (
        np.float32(1),
        np.float32((EARTH_KM / _REGIONAL_KM) ** 2),
        np.float32((EARTH_KM / _CLOSE_KM) ** 2),
    )
    for term in range(terms):
        first, uses = postings.starts[term], postings.starts[term + 1] - postings.starts[term]
        size, best = min(uses, _SAMPLE), np.float32(0)
        for i in range(size):
            example = postings.columns[first + i * uses // size]
            x[i], y[i], z[i] = points[example, 0], points[example, 1], points[example, 2]
        for i in range(size):
            wide, tight = np.float32(0), np.float32(0)
            for j in range(size):
                squared = (x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2 + (z[i] - z[j]) ** 2
                wide += one / (one + squared * regional)
                tight += one / (one + squared * close)
            if wide + tight > best:
                best, found.densest[term] = wide + tight, postings.columns[first + i * uses // size]
                found.locality[term], found.tightness[term] = (wide - 0.6) / (size + 0.5), (tight - 0.8) / (size + 0.5)
    return found

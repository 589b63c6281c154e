"""A model's out-of-fold errors, and whether one model is clearly worse than another."""

from typing import NamedTuple

import numpy as np

from geostore.arrays import gather
from geostore.methods.training.workspace import ModelParts

ERRORS = "errors"

_FEWEST_SHARED = 30
_CLEARLY_WORSE_RATIO, _CLEARLY_WORSE_DEVIATIONS = 1.15, 3.0


class Errors(NamedTuple):
    keys: np.ndarray
    revisions: np.ndarray
    error_km: np.ndarray


class Comparison(NamedTuple):
    """On the examples that both models scored. The figures are None if there are none."""

    shared: int
    median_km_a: float | None
    median_km_b: float | None
    mean_km_a: float | None
    mean_km_b: float | None
    clearly_worse: bool  # b is


def read_errors(parts: ModelParts) -> Errors:
    return gather(Errors, ERRORS, parts.read(ERRORS))


def compare_models(parts_a: ModelParts, parts_b: ModelParts) -> Comparison:
    """Clearly worse: the geometric mean of the errors is 15% higher, and chance does not explain it."""
    a, b = read_errors(parts_a), read_errors(parts_b)
    _, in_a, in_b = np.intersect1d(a.keys, b.keys, return_indices=True)
    unchanged = a.revisions[in_a] == b.revisions[in_b]
    km_a, km_b = a.error_km[in_a[unchanged]], b.error_km[in_b[unchanged]]
    if not len(km_a):
        return Comparison(0, None, None, None, None, False)
    growth = np.log1p(km_b) - np.log1p(km_a)
    noise = _CLEARLY_WORSE_DEVIATIONS * growth.std() / np.sqrt(len(growth))
    worse = len(growth) >= _FEWEST_SHARED and growth.mean() > max(np.log(_CLEARLY_WORSE_RATIO), noise)
    median_a, median_b, mean_a, mean_b = (round(float(f(km)), 2) for f in (np.median, np.mean) for km in (km_a, km_b))
    return Comparison(len(growth), median_a, median_b, mean_a, mean_b, bool(worse))

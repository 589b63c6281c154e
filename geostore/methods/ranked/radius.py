"""A mixture and its answer go in, and a calibrated radius comes out.

The radius is the circle that holds a certain share of the mixture's probability, called the level. A level of 0.9
would do if the ranker were exactly right about itself. It is measured on held-out examples instead, and separately
for each band of radius, since wide radii that always hold would hide small ones that often fail.
"""

from typing import NamedTuple

import numpy as np

from geostore.grids.sphere import EARTH_KM, chord_to_arc_km
from geostore.methods.method import CONFIDENCE_KM, COVERAGE, RADIUS_BANDS_KM
from geostore.methods.ranked.mixture import Mixture, probabilities_within, radii_km, widened

BANDS = len(RADIUS_BANDS_KM) + 1

_PRIOR_EXAMPLES = 40  # how many examples the starter's own levels count as
_LOWEST_LEVEL = 0.87
_MARGIN, _MARGIN_EXAMPLES, _MARGIN_FADES_KM = 0.45, 60, (30, 300)
# An answer says something if it is this likely to be within one of these distances: a town's surroundings, or a
# continent, or else the place that it names. More is asked the less else shows that its text has a place.
_TELLING_KM = (160.0, 2500.0)
_TELLING = np.array([(0.6, 0.9), (0.4, 0.65), (0.1, 0.3)])
NO_GROUNDS, BY_NAMES, BY_COLLECTION = range(3)
_WHOLE_WORLD_KM = 15_000.0


class Uncertainty(NamedTuple):
    radius_km: np.ndarray
    median_km: np.ndarray
    confidence: np.ndarray
    says_nothing: np.ndarray


class Spread:
    """The probability around each answer. Where a text is confined, none of it lies beyond `reach_km`."""

    def __init__(self, mixture: Mixture, least_km: np.ndarray, answers: np.ndarray, reach_km: np.ndarray | None = None):
        self._mixture, self._answers = widened(mixture, least_km), answers
        self._possible = 1.0 if reach_km is None else probabilities_within(self._mixture, answers, reach_km) + 1e-9
        nearest = np.einsum("tkc,tk->tc", mixture.points[..., ::2].astype(float), answers).argmax(axis=1)
        self._least_km = least_km[np.arange(len(answers)), nearest]

    def within(self, km: np.ndarray | float) -> np.ndarray:
        km = np.full(len(self._answers), km, float)
        return np.minimum(probabilities_within(self._mixture, self._answers, km) / self._possible, 1)

    def bands(self) -> np.ndarray:
        return np.sum([self.within(km) < COVERAGE for km in RADIUS_BANDS_KM], axis=0)

    def levels_needed(self, truth: np.ndarray) -> np.ndarray:
        """The lowest level at which each radius would take in its true point."""
        error_km = np.linalg.norm(self._answers - truth, axis=1) * EARTH_KM
        return self.within(error_km) * (error_km > self._least_km)

    def uncertainty(self, levels: np.ndarray, grounds: np.ndarray | int) -> Uncertainty:
        """`grounds` is why each text is taken to have a place: NO_GROUNDS, BY_NAMES or BY_COLLECTION."""
        radius_km, median_km = (
            chord_to_arc_km(radii_km(self._mixture, self._answers, level * self._possible))
            for level in (levels[self.bands()], np.full(len(self._answers), 0.5))
        )
        reached = np.column_stack([self.within(np.maximum(km, 1.5 * self._least_km)) for km in _TELLING_KM])
        grounds = np.where(radius_km < _WHOLE_WORLD_KM, grounds, np.minimum(grounds, BY_NAMES))
        says_nothing = (reached < _TELLING[grounds]).all(axis=1)
        return Uncertainty(np.maximum(radius_km, self._least_km), median_km, self.within(CONFIDENCE_KM), says_nothing)


def widened_for_unknown_texts(radius_km: np.ndarray, examples: int) -> np.ndarray:
    """Until examples show otherwise, a named town may be only the nearest one, so small radii get a margin."""
    margin = _MARGIN * _MARGIN_EXAMPLES / (_MARGIN_EXAMPLES + examples)
    return radius_km * np.interp(np.log(radius_km), np.log(_MARGIN_FADES_KM), [1 + margin, 1])


def calibrate_levels(needed: np.ndarray, bands: np.ndarray, weights: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Each band's level, from the levels that held-out examples needed. With few of them, it stays near the prior."""
    levels = prior.copy()
    for band in np.unique(bands):
        own, count = bands == band, weights[bands == band].sum()
        # Somewhat above the goal, by the standard error, so that a radius from few examples errs on the wide side.
        aim = min(COVERAGE + 0.005 + 0.6 * np.sqrt(COVERAGE * (1 - COVERAGE) / count), 1.0)
        level = np.quantile(needed[own], aim, weights=weights[own], method="inverted_cdf")
        levels[band] += (level - prior[band]) * count / (count + _PRIOR_EXAMPLES)
    return levels.clip(_LOWEST_LEVEL)

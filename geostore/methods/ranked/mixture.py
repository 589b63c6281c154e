"""The ranker's outputs go in, and a probability for every point on Earth comes out, as a mixture.

Each candidate has two components, so that it can mean "at this town, or else anywhere in its country". A component
has a probability and a spread s, and the truth lies beyond r from it with probability (1 + r² / s²)⁻². That tail is
heavy, as the errors of geocoding are, and any circle's probability has a closed form. Distances are chords, in km.
"""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.grids.sphere import EARTH_KM
from geostore.methods.method import ALTERNATIVES

OUTPUTS = 4  # of the ranker for a candidate: each component's score and spread

_USUAL_SPREADS_KM = np.array([3.0, 100.0], np.float32)
_LEAST_SPREAD_KM, _GREATEST_SPREAD_KM = 0.02, 9000.0
_SPREAD_GAIN = 2.0  # of the network's output, on the logarithm of the spread
_FAINTEST_ALTERNATIVE, _NEAREST_ALTERNATIVE_KM = 0.01, 1.0
_SAME_PLACE_KM = 50.0  # however vague a candidate is, farther away than this it is another place
_TYPICAL = np.float32(0.4)  # the median squared distance from a candidate, in squared spreads
_NINE_TENTHS_SPREADS = np.float32((10**0.5 - 1) ** 0.5)
_ONE = np.float32(1)


class Mixture(NamedTuple):
    points: np.ndarray  # texts by (x, y, z) by components
    beliefs: np.ndarray  # zero for the candidates that only pad
    squared_spreads: np.ndarray


def mixture_of(points: np.ndarray, outputs: np.ndarray) -> Mixture:
    """From the candidates' points, and texts by candidates by OUTPUTS."""
    usual_km = np.tile(_USUAL_SPREADS_KM, points.shape[2])
    points, outputs = points.repeat(2, axis=2), outputs.reshape(len(points), len(usual_km), 2)
    scores = np.where((points != 0).any(axis=1), outputs[..., 0], np.float32(-1e9))
    odds = np.exp((scores - scores.max(axis=1, keepdims=True)).clip(-40)) * (scores > -1e9)
    spreads = usual_km * np.exp(_SPREAD_GAIN * outputs[..., 1].clip(-10, 10))
    squared_spreads = np.minimum(spreads, _GREATEST_SPREAD_KM) ** 2 + _LEAST_SPREAD_KM**2
    return Mixture(points, odds / (odds.sum(axis=1, keepdims=True) + 1e-30), squared_spreads)


def likelihood_gradient(mixture: Mixture, truth: np.ndarray) -> np.ndarray:
    """Of the negative log likelihood of the true points, with respect to the ranker's outputs."""
    squared_km = ((mixture.points - truth[:, :, None]) ** 2).sum(axis=1) * EARTH_KM**2
    spreads = mixture.squared_spreads
    shares = mixture.beliefs * (spreads / (spreads + squared_km)) ** 2 / (spreads + squared_km) + 1e-37
    shares *= (mixture.beliefs > 0) / shares.sum(axis=1, keepdims=True)
    widening = (
        2 * _SPREAD_GAIN * (2 * squared_km - spreads) / (squared_km + spreads) * (1 - _LEAST_SPREAD_KM**2 / spreads)
    )
    widening *= (spreads < _GREATEST_SPREAD_KM**2) | (widening < 0)
    return np.stack([mixture.beliefs - shares, -shares * widening], axis=-1).astype(np.float32)


def widened(mixture: Mixture, least_km: np.ndarray) -> Mixture:
    """No component holds nine tenths of its probability within less than its candidate's `least_km`."""
    least = np.square(least_km / _NINE_TENTHS_SPREADS).repeat(2, axis=1)
    return mixture._replace(squared_spreads=np.maximum(mixture.squared_spreads, least))


@part
def _measure(points: np.ndarray, x: float, y: float, z: float, squared_km: np.ndarray) -> None:
    for c in range(len(squared_km)):
        squared = (points[0, c] - np.float32(x)) ** 2 + (points[1, c] - np.float32(y)) ** 2
        squared_km[c] = (squared + (points[2, c] - np.float32(z)) ** 2) * np.float32(EARTH_KM**2)


@part
def _probability_within(beliefs: np.ndarray, spreads: np.ndarray, squared_km: np.ndarray, radius_km: float) -> float:
    total, squared = np.float32(0), np.float32(radius_km * radius_km)
    for c in range(len(beliefs)):
        excess = squared - squared_km[c] - spreads[c]
        inverse = _ONE / np.sqrt(excess * excess + np.float32(4) * squared * spreads[c])
        core = (spreads[c] * inverse) * (squared * inverse) * ((spreads[c] + spreads[c] + excess) * inverse)
        total += beliefs[c] * ((_ONE + excess * inverse) / np.float32(2) + core)
    return float(total)


@kernel
def best_points(mixture: Mixture) -> np.ndarray:
    """The point of least expected square root of the distance, which may lie between candidates. NaN if none."""
    found = np.full((len(mixture.beliefs), 3), np.nan, np.float32)
    squared_km = np.empty(mixture.beliefs.shape[1], np.float32)
    for text in range(len(found)):
        points, beliefs, spreads = mixture.points[text], mixture.beliefs[text], mixture.squared_spreads[text]
        best, least = -1, np.float32(np.inf)
        for a in range(len(beliefs)):
            if beliefs[a] > 0.02:
                _measure(points, points[0, a], points[1, a], points[2, a], squared_km)
                risk = np.float32(0)
                for c in range(len(beliefs)):
                    risk += beliefs[c] * np.sqrt(np.sqrt(squared_km[c] + _TYPICAL * spreads[c]))
                if risk < least:
                    best, least = a, risk
        if best < 0:
            continue
        x, y, z = float(points[0, best]), float(points[1, best]), float(points[2, best])
        for _ in range(4):
            _measure(points, x, y, z, squared_km)
            x = y = z = 0.0
            for c in range(len(beliefs)):
                root = np.sqrt(np.sqrt(squared_km[c] + _TYPICAL * spreads[c]))
                pull = np.float64(beliefs[c] / (root * root * root))
                x, y, z = x + pull * points[0, c], y + pull * points[1, c], z + pull * points[2, c]
            length = np.sqrt(x * x + y * y + z * z)
            x, y, z = x / length, y / length, z / length
        found[text, 0], found[text, 1], found[text, 2] = x, y, z
    return found


@kernel
def radii_km(mixture: Mixture, centres: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The radius of the circle around each centre that holds this much belief."""
    found, squared_km = np.empty(len(centres)), np.empty(mixture.beliefs.shape[1], np.float32)
    for text in range(len(centres)):
        _measure(mixture.points[text], centres[text, 0], centres[text, 1], centres[text, 2], squared_km)
        low, high = _LEAST_SPREAD_KM, 2 * EARTH_KM
        for _ in range(12):
            middle = np.sqrt(low * high)
            inside = _probability_within(mixture.beliefs[text], mixture.squared_spreads[text], squared_km, middle)
            low, high = (middle, high) if inside < probabilities[text] else (low, middle)
        found[text] = high
    return found


@kernel
def probabilities_within(mixture: Mixture, centres: np.ndarray, radius_km: np.ndarray) -> np.ndarray:
    found, squared_km = np.empty(len(centres)), np.empty(mixture.beliefs.shape[1], np.float32)
    for text in range(len(centres)):
        _measure(mixture.points[text], centres[text, 0], centres[text, 1], centres[text, 2], squared_km)
        found[text] = _probability_within(
            mixture.beliefs[text], mixture.squared_spreads[text], squared_km, radius_km[text]
        )
    return found


@kernel
def alternatives(mixture: Mixture, centres: np.ndarray) -> np.ndarray:
    """The likeliest candidates that are apart from the answer and each other, with the belief of those around them."""
    found = np.full((len(centres), ALTERNATIVES, 4), np.nan, np.float32)
    left, squared_km = np.empty(mixture.beliefs.shape[1], np.float32), np.empty(mixture.beliefs.shape[1], np.float32)
    for text in range(len(centres)):
        points, spreads, count = mixture.points[text], mixture.squared_spreads[text], 0
        x, y, z, reach = centres[text, 0], centres[text, 1], centres[text, 2], np.float32(_NEAREST_ALTERNATIVE_KM**2)
        for c in range(len(left)):
            left[c] = mixture.beliefs[text, c]
        for turn in range(ALTERNATIVES + 1):
            _measure(points, x, y, z, squared_km)
            gathered, best = np.float32(0), 0
            for c in range(len(left)):
                if squared_km[c] <= max(reach, min(2 * spreads[c], _SAME_PLACE_KM**2)):
                    gathered, left[c] = gathered + left[c], 0
            if turn and gathered >= _FAINTEST_ALTERNATIVE:
                at = count
                while at and found[text, at - 1, 3] < gathered:
                    for k in range(4):
                        found[text, at, k] = found[text, at - 1, k]
                    at -= 1
                found[text, at, 0], found[text, at, 1], found[text, at, 2], found[text, at, 3] = x, y, z, gathered
                count += 1
            for c in range(len(left)):
                best = c if left[c] > left[best] else best
            x, y, z = points[0, best], points[1, best], points[2, best]
            apart = (x - centres[text, 0]) ** 2 + (y - centres[text, 1]) ** 2 + (z - centres[text, 2]) ** 2
            reach = np.float32(max(_NEAREST_ALTERNATIVE_KM**2, apart * (EARTH_KM / 5) ** 2))
    return found

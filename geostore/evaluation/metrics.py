"""Figures from errors. Intervals are at 95%, and count kin as one observation, since kin err together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import stdtrit

from geostore.methods.method import RADIUS_BANDS_KM

THRESHOLDS_KM = (1, 10, 161, 1000)

_RESAMPLES, _FEWEST_RESAMPLES, _MOST_DRAWS = 1000, 200, 50_000_000

Interval = tuple[float, float] | None  # None where there is one observation


def error_figures(error_km: np.ndarray, kin: np.ndarray) -> dict[str, Any]:
    low_high = mean_interval(error_km, kin)
    return {
        "documents": len(error_km),
        "median_km": round(float(np.median(error_km)), 2),
        "median_interval_km": _rounded(_middle(resampled_medians([error_km], kin)[:, 0]), 2),
        "mean_km": round(float(error_km.mean()), 1),
        "mean_interval_km": _rounded(low_high and (max(low_high[0], 0.0), low_high[1]), 1),
    } | {f"within_{km}_km": share(error_km <= km) for km in THRESHOLDS_KM}


def paired_figures(error_km: np.ndarray, reference_km: np.ndarray, kin: np.ndarray) -> dict[str, Any]:
    """How much larger the errors are than the reference's on the same documents."""
    medians = resampled_medians([error_km, reference_km], kin)
    return {
        "median_km": round(float(np.median(error_km) - np.median(reference_km)), 2),
        "median_interval_km": _rounded(_middle(medians[:, 0] - medians[:, 1]), 2),
        "mean_km": round(float((error_km - reference_km).mean()), 1),
        "mean_interval_km": _rounded(mean_interval(error_km - reference_km, kin), 1),
    }


def radius_figures(error_km: np.ndarray, radius_km: np.ndarray) -> dict[str, Any]:
    stated = np.isfinite(radius_km)
    if not stated.any():
        return {"radius_coverage": None, "median_radius_km": None, "radius_bands": []}
    inside, bands = error_km[stated] <= radius_km[stated], np.searchsorted(RADIUS_BANDS_KM, radius_km[stated])
    return {
        "radius_coverage": share(inside),
        "radius_bands": [
            {"up_to_km": km, "answers": len(own), "coverage": share(own) if len(own) else None}
            for band, km in enumerate((*RADIUS_BANDS_KM, None))
            for own in [inside[bands == band]]
        ],
        "median_radius_km": round(float(np.median(radius_km[stated])), 2),
    }


def share(mask: np.ndarray) -> float:
    return round(float(mask.mean()), 4)


def mean_interval(values: np.ndarray, kin: np.ndarray) -> Interval:
    """Student's interval, with the standard error of a cluster sample."""
    deviations = np.bincount(np.unique(kin, return_inverse=True)[1], values - values.mean())
    count = len(deviations)
    if count < 2:
        return None
    half = stdtrit(count - 1, 0.975) * np.sqrt((deviations**2).sum() * count / (count - 1)) / len(values)
    return values.mean() - half, values.mean() + half


def resampled_medians(columns: Sequence[np.ndarray], kin: np.ndarray) -> np.ndarray:
    """Bootstrap resamples by columns. All columns see the same resamples, and there are none of a single set of kin."""
    distinct, kin = np.unique(kin, return_inverse=True)
    resamples = int(np.clip(_MOST_DRAWS // len(kin), _FEWEST_RESAMPLES, _RESAMPLES)) * (len(distinct) > 1)
    ordered = [(np.sort(column), kin[np.argsort(column)]) for column in columns]
    chance, medians = np.random.default_rng(0), np.empty((resamples, len(columns)))
    for resample in medians:
        draws = np.bincount(chance.integers(len(distinct), size=len(distinct)), minlength=len(distinct))
        for i, (values, their_kin) in enumerate(ordered):
            up_to = draws[their_kin].cumsum()
            resample[i] = values[np.searchsorted(up_to, [(up_to[-1] + 1) // 2, up_to[-1] // 2 + 1])].mean()
    return medians


def _middle(resampled: np.ndarray) -> Interval:
    return tuple(np.quantile(resampled, (0.025, 0.975))) if len(resampled) else None


def _rounded(interval: Interval, digits: int) -> list[float] | None:
    return None if interval is None else [round(float(end), digits) for end in interval]

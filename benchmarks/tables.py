"""Timing, and the Markdown that every benchmark prints."""

import time
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

BANDS_KM = (5, 50, 500)
BAND_NAMES = ("all", *(f"up to {km} km" for km in BANDS_KM), "wider")
FEWEST_IN_A_BAND = 100


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """The seconds that it took, and what it returned."""
    started = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - started, result


def coverage_by_band(error_km: np.ndarray, radius_km: np.ndarray) -> list[str]:
    """The share of answers that are inside their radius, for each of BAND_NAMES. A band with few is left blank."""
    stated = np.isfinite(radius_km)
    inside, bands = (error_km <= radius_km)[stated], np.searchsorted(BANDS_KM, radius_km[stated])
    each = [inside, *(inside[bands == band] for band in range(len(BANDS_KM) + 1))]
    return [f"{own.mean():.1%}" if len(own) >= FEWEST_IN_A_BAND else "" for own in each]


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    for line in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, line)) + " |", flush=True)
    print(flush=True)

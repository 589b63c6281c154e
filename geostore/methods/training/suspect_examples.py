"""Examples that are probably in the wrong place."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from geostore.grids.sphere import arc_km, lat_lon, unit_vectors
from geostore.methods.model import Model, starter_model
from geostore.methods.training.workspace import Examples
from geostore.text.tokens import phrase_keys

_HIDDEN_AT_ONCE = 20  # one example in this many, so that an example is judged by nearly all the others
_NEAREST_CONTRADICTION_KM, _CONTRADICTION_RADII = 100.0, 15.0
_SLIP_RADII, _SLIP_GAIN = 3.0, 10.0  # a slip puts the position within this many radii, and this many times nearer
_PILE_UP = 10  # different texts on one point

_SLIPS = {
    "the latitude has the wrong sign": lambda lat, lon: (-lat, lon),
    "the longitude has the wrong sign": lambda lat, lon: (lat, -lon),
    "latitude and longitude both have the wrong sign": lambda lat, lon: (-lat, -lon),
    "latitude and longitude are swapped": lambda lat, lon: (lon, lat),
}


class SuspectExample(NamedTuple):
    key: int
    reason: str
    lat: float
    lon: float
    suggested_lat: float | None
    suggested_lon: float | None


def find_suspect_examples(model: Model, examples: Iterable[Examples]) -> list[SuspectExample]:
    """Those whose text points elsewhere, judged by the gazetteer and the other examples, and then pile-ups."""
    settings = model.fitted.settings
    # The cell classifiers have learnt each example's position, right or wrong, so they get no say.
    ranked = settings.method == "ranked"
    judge = (
        Model(replace(settings, without=("cells",)), model.fitted.arrays, model.places)
        if ranked
        else starter_model(model.places)
    )
    doubts: list[SuspectExample] = []
    piles: dict[tuple[float, float], list[tuple[int, int]]] = defaultdict(list)
    for batch in examples:
        for first in range(min(_HIDDEN_AT_ONCE, len(batch.keys))):
            rows = np.arange(first, len(batch.keys), _HIDDEN_AT_ONCE)
            rows = rows[~batch.corrected[rows]]
            judge.hide(batch.keys[rows])
            points, radius_km, *_ = judge.guess([batch.texts[row] for row in rows])
            doubts += _contradictions(batch.keys[rows], batch.lat[rows], batch.lon[rows], points, radius_km)
        columns = batch.lat, batch.lon, batch.keys, phrase_keys(batch.texts)
        for lat, lon, key, text in zip(*(column.tolist() for column in columns), strict=True):
            piles[lat, lon].append((key, text))
    doubts.sort()
    for (lat, lon), pile in piles.items():
        if len({text for _, text in pile}) >= _PILE_UP:
            doubts.append(
                SuspectExample(pile[0][0], f"{len(pile)} examples share this exact point", lat, lon, None, None)
            )
    return doubts


def _contradictions(
    keys: np.ndarray, lat: np.ndarray, lon: np.ndarray, guessed: np.ndarray, radius_km: np.ndarray
) -> Iterator[SuspectExample]:
    distance_km = arc_km(unit_vectors(lat, lon), guessed)
    for i in np.flatnonzero(distance_km > np.maximum(radius_km, _NEAREST_CONTRADICTION_KM)):
        given = float(lat[i]), float(lon[i])
        slips = {reason: slip(*given) for reason, slip in _SLIPS.items()}
        misses_km = {reason: arc_km(unit_vectors(*at), guessed[i]) for reason, at in slips.items() if abs(at[0]) <= 90}
        likeliest = min(misses_km, key=misses_km.__getitem__)
        if misses_km[likeliest] < min(_SLIP_RADII * radius_km[i] + 20, distance_km[i] / _SLIP_GAIN):
            yield SuspectExample(int(keys[i]), likeliest, *given, *slips[likeliest])
        elif distance_km[i] > _CONTRADICTION_RADII * radius_km[i]:
            suggested = (round(float(degrees), 5) for degrees in lat_lon(guessed[i]))
            yield SuspectExample(int(keys[i]), f"the text points {distance_km[i]:,.0f} km away", *given, *suggested)

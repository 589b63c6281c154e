"""The answers from a text's words go in. Coordinates or a postcode in the text take their place."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from geostore.grids.sphere import arc_km, unit_vectors
from geostore.mentions.coordinates.finding import find_positions
from geostore.mentions.postcodes import find_postcodes
from geostore.methods.method import CONFIDENCE_KM, COVERAGE, Guesses
from geostore.methods.ranked.batch import Batch

_AGREEING_KM = 50.0  # a position this near to the places that a text names is not contradicted, however sure they are
_FIRM_NAME, _SURE_NAME = 0.5, 0.95


class _Stated(NamedTuple):
    point: np.ndarray
    radius_km: float
    is_sure: bool  # if not, as for a bare "SS7944", it counts only where the text's words agree


def apply_stated_positions(batch: Batch, guesses: Guesses) -> None:
    for text, all_stated in _stated(batch).items():
        from_words, reach_km = guesses.points[text].copy(), max(guesses.radius_km[text], _AGREEING_KM)
        agreeing = [each for each in all_stated if arc_km(each.point, from_words) <= reach_km + each.radius_km]
        usable = agreeing or [each for each in all_stated if each.is_sure]
        if not usable:
            continue
        point, radius_km, _ = min(usable, key=lambda each: each.radius_km)
        if agreeing and guesses.radius_km[text] + arc_km(point, from_words) < radius_km:
            continue  # an example or an own place is finer than the postcode around it
        apart_km = [arc_km(each.point, point) - each.radius_km for each in usable]
        radius_km = max(radius_km, *apart_km)  # a track has several positions
        median_km, confidence = (
            radius_km / 2,
            1 - (1 + ((1 - COVERAGE) ** -0.5 - 1) * (CONFIDENCE_KM / radius_km) ** 2) ** -2,
        )
        guesses.alternatives[text] = np.nan
        if not agreeing and np.isfinite(from_words[0]) and _has_firm_name(batch, text):
            away_km = float(arc_km(point, from_words))
            guesses.notes[text] = f"the position in the text is {away_km:,.0f} km from the places that it names"
            guesses.alternatives[text, 0] = *from_words, 0.5
            radius_km, confidence = away_km + guesses.median_km[text], confidence / 2
        guesses.points[text], guesses.radius_km[text] = point, radius_km
        guesses.median_km[text], guesses.confidence[text] = median_km, min(confidence, 0.99)


def _stated(batch: Batch) -> dict[int, list[_Stated]]:
    found, gazetteer = find_positions(batch.tokens), batch.knowledge.gazetteer
    texts, points = found.texts, unit_vectors(found.lat, found.lon)
    radius_km, is_sure = found.precision_km, found.is_sure
    if "postcodes" in gazetteer.arrays:
        codes = find_postcodes(batch.tokens, gazetteer.names, gazetteer.places)
        texts = np.append(texts, np.arange(batch.size).repeat(np.diff(codes.starts)))
        points = np.vstack([points, gazetteer.places.points[codes.places]])
        radius_km = np.append(radius_km, gazetteer.places.extent_km[codes.places])
        is_sure = np.append(is_sure, np.ones(len(codes.places), bool))
    stated = defaultdict(list)
    for i in np.flatnonzero(batch.allows(points, None, texts)):
        stated[int(texts[i])].append(_Stated(points[i], float(radius_km[i]), bool(is_sure[i])))
    return stated


def _has_firm_name(batch: Batch, text: int) -> bool:
    """Field notes are full of words that are also towns, as in "Sandy bank", and those contradict nothing."""
    spans = batch.place_names.spans
    if not (spans.place[spans.starts[text] : spans.starts[text + 1]] > _SURE_NAME).any():
        return False
    named = (batch.pieces(source) for source in ("towns", "areas", "offsets"))
    return any((pieces.broad[text][pieces.present[text]] > _FIRM_NAME).any() for pieces in named)

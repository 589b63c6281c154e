"""Reads each text inside its row's finest area. Where the words say nothing there, the area itself is the answer.

A locality is often named after a town just over the line ("10 mi E Reno"), so a text that says nothing inside its
county is read again inside its state and its country, and that answer counts if it falls in or by the county.
"""

from collections.abc import Callable, Sequence

import numpy as np

from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import COUNTRY, COUNTY, NOWHERE, REGION
from geostore.gazetteer.row_areas import RowAreas
from geostore.grids.sphere import EARTH_KM, arc_km, normalised
from geostore.mentions.coordinates.finding import find_positions
from geostore.methods.method import CONFIDENCE_KM, COVERAGE, Guesses
from geostore.methods.row_areas.contradictions import contradictions
from geostore.text.tokens import tokenise

Guess = Callable[[list[str], np.ndarray], Guesses]  # takes texts, and for each the area that confines it or NOWHERE

_VAGUE = 0.6  # as a share of its area's extent, the radius of an answer that says little more than the area does
_STEPS_KM = (0.5, 1.5, 3.0, 6.0, 12.0)  # how far an answer is moved to bring it over the line
_DIRECTIONS = 12
_OFFSHORE_KM = 400.0  # a position at sea is filed under a coast this far away
_LEAST_TOWN_KM, _LEAST_UNOUTLINED_KM, _UNOUTLINED_MARGIN = 14.0, 20.0, 1.4
_WIDER = 1.25  # specimen records need a radius this much wider than the model's, as they name the nearest town
_MEDIAN_SHARE = 0.65  # of the radius, for a point that is anywhere in an area


def guess_in_areas(
    guess: Guess, gazetteer: Gazetteer, texts: Sequence[str], rows: Sequence[RowAreas]
) -> tuple[Guesses, list[str | None]]:
    """The guesses, and a note or None for each."""
    words = [without_areas(text, row) for text, row in zip(texts, rows, strict=True)]
    areas, towns = np.array([row.area for row in rows], np.int32), np.array([row.town for row in rows], np.int32)
    places, tokens = gazetteer.places, tokenise(words)
    # An area that is newer than the outlines confines nothing by itself.
    first = np.where(gazetteer.borders.facts.overruled[areas], places.areas[areas, COUNTRY], areas)
    guesses = guess(words, first)
    _bring_inside(gazetteer, guesses, areas)

    positions = find_positions(tokens)
    has_position = np.isin(np.arange(len(words)), positions.texts[positions.is_sure])
    for wider in (places.areas[areas, REGION], places.areas[areas, COUNTRY], np.zeros_like(areas)):
        is_vague = ~(guesses.radius_km < _VAGUE * _size_km(gazetteer, areas))
        is_worth_it = np.where(wider == NOWHERE, has_position, is_vague | has_position) & (wider != first)
        again = np.flatnonzero(is_worth_it & (np.diff(tokens.starts) > 0) & (areas != NOWHERE))
        if len(again):
            others = guess([words[row] for row in again], wider[again])
            _bring_inside(gazetteer, others, areas[again])
            so_far_km = np.where(np.isnan(guesses.points[again, 0]), np.nan, guesses.median_km[again])
            limit_km = np.fmin(so_far_km, _MEDIAN_SHARE * _size_km(gazetteer, areas[again]))
            is_better = np.isfinite(others.points[:, 0]) & (others.median_km < 0.8 * limit_km)
            for column, values in zip(guesses, others, strict=True):
                column[again[is_better]] = values[is_better]

    has_locality = np.array([_has_locality(text, row) for text, row in zip(texts, rows, strict=True)], bool)
    guesses.radius_km[(areas != NOWHERE) & ~has_position] *= _WIDER
    _fall_back(gazetteer, guesses, areas, towns, has_locality)
    conflicts = contradictions(gazetteer, tokens, positions, rows, guesses.points)
    return guesses, [
        "; ".join(filter(None, [row.note, note])) or None for row, note in zip(rows, conflicts, strict=True)
    ]


def without_areas(text: str, row: RowAreas) -> str:
    """A table's text ends with its area columns. Those that were resolved are no words to be read again."""
    rest, ending = _split(text, row)
    return ", ".join(filter(None, [rest, *(value for value in ending if value not in row.spent)]))


def _has_locality(text: str, row: RowAreas) -> bool:
    rest, ending = _split(text, row)
    return bool(rest.strip()) or any(value not in row.spent and row.town == NOWHERE for value in ending)


def _split(text: str, row: RowAreas) -> tuple[str, list[str]]:
    """The text before the row's values, and those that it ends with, from the finest up."""
    left = list(row.values)
    ending: list[str] = []
    while value := next((each for each in left if text == each or text.endswith((f", {each}", f"\n{each}"))), None):
        # A town's name that merely equals its county's is no ending, unless the larger areas follow it.
        if not ending and value not in [each for each in row.values if len(each) > 3][:1] and len(value) > 3:
            break
        text = text.removesuffix(value).removesuffix(", ").removesuffix("\n")
        left.remove(value)
        ending.insert(0, value)
    return text, ending


def _size_km(gazetteer: Gazetteer, areas: np.ndarray) -> np.ndarray:
    """A county without an outline is known by its towns, which may huddle. Its share of its region then says more."""
    places, count = gazetteer.places, gazetteer.area_count
    counties = np.bincount(places.areas[:count, REGION], places.kinds[:count] == COUNTY, count)
    regions = places.areas[areas, REGION]
    share_km = (places.kinds[areas] == COUNTY) * places.extent_km[regions] / np.sqrt(counties[regions] + 1)
    guessed_km = _UNOUTLINED_MARGIN * np.maximum(places.extent_km[areas], share_km)
    return np.where(
        gazetteer.borders.facts.outlined[areas], places.extent_km[areas], guessed_km.clip(_LEAST_UNOUTLINED_KM)
    )


def _bring_inside(gazetteer: Gazetteer, guesses: Guesses, areas: np.ndarray) -> None:
    """Move each answer that is just outside its area to the nearest point inside, and drop those farther out."""
    places, facts, points = gazetteer.places, gazetteer.borders.facts, guesses.points
    reach_km = np.where(facts.outlined[areas], facts.reach_km[areas], 2 * _size_km(gazetteer, areas))
    beyond_km = arc_km(points, places.points[areas]) - reach_km
    # A county without an outline is known only as a circle in its region.
    outlines = np.where(facts.outlined[areas], areas, places.areas[areas, REGION])
    outlines = np.where(facts.outlined[outlines], outlines, places.areas[areas, COUNTRY])
    found = gazetteer.areas_at(points)
    is_at_sea = (found[:, COUNTRY] == NOWHERE) & (beyond_km < _OFFSHORE_KM)
    is_free = (areas == NOWHERE) | is_at_sea | (found == areas[:, None]).any(axis=1)
    points[~is_free & (beyond_km > _LEAST_UNOUTLINED_KM)] = np.nan
    strays = np.flatnonzero(~is_free & np.isfinite(points[:, 0]) & (found != outlines[:, None]).all(axis=1))
    for km in _STEPS_KM:
        ring = _ring(points[strays], km)
        is_inside = (gazetteer.areas_at(ring.reshape(-1, 3)).reshape(ring.shape) == outlines[strays, None, None]).any(
            axis=2
        )
        moved = is_inside.any(axis=1)
        points[strays[moved]] = ring[moved, is_inside[moved].argmax(axis=1)]
        guesses.radius_km[strays[moved]] += km
        strays = strays[~moved]
    points[strays] = np.nan
    guesses.radius_km[np.isnan(points[:, 0])] = np.nan


def _ring(points: np.ndarray, km: float) -> np.ndarray:
    east = normalised(np.cross([1e-9, 0, 1], points))
    north, angles = np.cross(points, east), np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)[:, None]
    return normalised(
        points[:, None] + km / EARTH_KM * (east[:, None] * np.sin(angles) + north[:, None] * np.cos(angles))
    )


def _fall_back(
    gazetteer: Gazetteer, guesses: Guesses, areas: np.ndarray, towns: np.ndarray, has_locality: np.ndarray
) -> None:
    """A row whose words say no more than its areas gets the finest of those, with its size as the radius."""
    places, size_km = gazetteer.places, _size_km(gazetteer, areas)
    is_in_area = (places.areas[towns] == areas[:, None]).any(axis=1) | (places.kinds[areas] == COUNTY)
    is_town = (towns != NOWHERE) & is_in_area
    radius_km = np.where(is_town, places.extent_km[towns].clip(_LEAST_TOWN_KM), size_km)
    finest = np.where(is_town, towns, areas)
    rows = np.flatnonzero((areas != NOWHERE) & ~(has_locality & np.isfinite(guesses.points[:, 0])))
    guesses.points[rows], guesses.alternatives[rows] = places.points[finest[rows]], np.nan
    guesses.radius_km[rows], guesses.median_km[rows] = radius_km[rows], _MEDIAN_SHARE * radius_km[rows]
    guesses.confidence[rows] = np.minimum(COVERAGE * (CONFIDENCE_KM / radius_km[rows].clip(1)) ** 2, 0.95)
    whole_km = np.where(areas == NOWHERE, np.inf, arc_km(guesses.points, places.points[areas]) + _WIDER * size_km)
    np.minimum(guesses.radius_km, whole_km, out=guesses.radius_km)
    np.minimum(guesses.median_km, guesses.radius_km, out=guesses.median_km)

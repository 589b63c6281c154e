"""Resolved spans in, the public record of each mention out, as columns."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import COUNTY, NOWHERE, TYPES
from geostore.grids.sphere import lat_lon
from geostore.mentions import roles
from geostore.mentions.resolution.resolver import Resolved
from geostore.mentions.tagging import Spans
from geostore.text.positions import code_points_before
from geostore.text.tokens import Tokens

FORMS = ("name", "adjective", "coordinates")

_LIKELY, _LIKELY_UNKNOWN = 0.42, 0.7  # how probably a span must be a place; a name without a point must be surer
_WORTH_A_POINT = 0.1  # and how probably the chosen one, if it is a place
_LEAST_RADIUS_KM = 1.0


class Mentions(NamedTuple):
    """A column for each field, in order of text and position. A missing number is NaN, and anything else None."""

    id: np.ndarray  # the text's position among those given
    field: list[str]  # "title" or "text"
    start: np.ndarray  # code points in that field
    end: np.ndarray
    text: list[str]
    form: list[str]  # one of FORMS
    name: list[str | None]
    kind: list[str | None]
    geonames_id: list[int | None]
    lat: np.ndarray
    lon: np.ndarray
    radius_km: np.ndarray  # the place's extent
    confidence: np.ndarray  # that it is a place, and this one
    county: list[str | None]
    region: list[str | None]
    country: list[str | None]

    def records(self) -> Iterator[dict[str, Any]]:
        """Each mention as a dictionary of plain values, with None for whatever is missing."""
        columns = (np.where(np.isnan(c), None, c).tolist() if isinstance(c, np.ndarray) else c for c in self)  # type: ignore[call-overload]
        return (dict(zip(self._fields, row, strict=True)) for row in zip(*columns, strict=True))


class Found(NamedTuple):
    """Mentions in one batch of tokens, still as numbers."""

    spans: np.ndarray  # where each begins and ends in the tokens' bytes
    merits: np.ndarray  # of two that overlap, the one with more is listed
    forms: np.ndarray
    places: np.ndarray
    points: np.ndarray
    radius_km: np.ndarray
    confidence: np.ndarray
    areas: np.ndarray


def likely_names(tokens: Tokens, spans: Spans, resolved: Resolved, gazetteer: Gazetteer) -> Found:
    located = resolved.confidence > _WORTH_A_POINT * resolved.is_place
    rows = np.flatnonzero(resolved.is_place > np.where(located, _LIKELY, _LIKELY_UNKNOWN))
    located, known = located[rows], gazetteer.places
    places, missing = np.where(located, resolved.places[rows], NOWHERE), np.where(located, 0, np.nan)
    return Found(
        np.column_stack([tokens.spans[spans.first[rows], 0], tokens.spans[spans.last[rows], 1]]),
        resolved.is_place[rows] + resolved.confidence[rows] / 2,
        (spans.roles[rows, roles.ADJECTIVE] > spans.roles[rows, roles.NAME]).astype(int),
        places,
        known.points[places] + missing[:, None],
        np.maximum(known.extent_km[places], _LEAST_RADIUS_KM) + missing,
        resolved.confidence[rows] + missing,
        known.areas[places],
    )


def without_overlaps(found: Found) -> Found:
    rows = np.argsort(found.spans[:, 0], kind="stable")
    while len(clashes := np.flatnonzero(found.spans[rows[:-1], 1] > found.spans[rows[1:], 0])):
        rows = np.delete(rows, clashes + (found.merits[rows[clashes]] >= found.merits[rows[clashes + 1]]))
    return Found(*(column[rows] for column in found))


def list_mentions(
    found: Found, tokens: Tokens, texts: Sequence[str], text_starts: np.ndarray, first_id: int, gazetteer: Gazetteer
) -> Mentions:
    """`text_starts` says where each text's field "text" starts: after its title, if it has one."""
    ids = np.searchsorted(tokens.bounds, found.spans[:, 0], "right") - 1
    origin, start, end = code_points_before(tokens.data, np.vstack([tokens.bounds[ids], *found.spans.T]))
    start, end = start - origin, end - origin
    words = [texts[i][a:b] for i, a, b in zip(ids.tolist(), start.tolist(), end.tolist(), strict=True)]
    in_text = start >= text_starts[ids]
    shift = text_starts[ids] * in_text
    areas = found.areas.copy()  # for the engine, a sea, a river or a range stands in the column of counties
    areas[gazetteer.places.kinds[areas[:, COUNTY]] != COUNTY, COUNTY] = NOWHERE
    distinct, numbers = np.unique(np.vstack([found.places, *areas.T]), return_inverse=True)
    place, county, region, country = numbers.reshape(4, -1)
    labels, geonames_ids = gazetteer.labels(distinct), gazetteer.places.geonames_ids[distinct].tolist()
    kinds = np.where(found.places == NOWHERE, len(TYPES), gazetteer.places.types[found.places])
    lat, lon = lat_lon(found.points)
    return Mentions(
        ids + first_id,
        _pick(("title", "text"), in_text.astype(int)),
        start - shift,
        end - shift,
        words,
        _pick(FORMS, found.forms),
        _pick(gazetteer.english_names(distinct), place),
        _pick((*TYPES, None), kinds),
        _pick([number or None for number in geonames_ids], place),
        lat.round(6),
        lon.round(6),
        found.radius_km.round(2),
        found.confidence.round(3),
        *(_pick(labels, area) for area in (county, region, country)),
    )


def joined(parts: Sequence[Mentions]) -> Mentions:
    pieces = zip(*parts, strict=True)
    return Mentions._make(np.concatenate(c) if isinstance(c[0], np.ndarray) else [*chain(*c)] for c in pieces)


def _pick(values: Sequence[Any], numbers: np.ndarray) -> list[Any]:
    return np.array(values, object)[numbers].tolist()

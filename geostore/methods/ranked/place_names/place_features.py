"""The places that a text's names may mean go in. Those worth weighing come out, with their features."""

from typing import Any, NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer import name_index, records
from geostore.grids.sphere import EARTH_KM
from geostore.kernels import offer, prefetch
from geostore.mentions.offsets.finding import MEASURED
from geostore.mentions.resolution.candidates import Candidates
from geostore.mentions.tagging import Spans
from geostore.network import input_record

PLACE = input_record(
    "broad_odds sharp_odds is_place log_share share prior_share other_form qualified qualifies contradicted",
    "prominence extent county region country landform examples strongest_region strongest_country",
    "near_names toward_names rivals sharp_share margin with_lead text_length confined",
    named=3,  # these three are for its county, region and country
    holds_named=3,
    area_examples=3,
    anchor=2,  # and these for the best leaf and the most similar example
    near_anchor=2,
    toward_anchor=2,
)

_LEADS = 16  # a text's strongest towns, which the others are measured against
_FAINTEST = 0.0005


class Context(NamedTuple):
    """What a place is judged by, besides the names around it."""

    weights: np.ndarray  # each span's broad and sharp probability
    offsets: np.ndarray  # and its kind of offset
    circumstances: np.ndarray  # each text's length and confinement; see `Batch.circumstances`
    anchors: np.ndarray  # for each text, the best leaf and the most similar example, as x, y, z and weight
    area_examples: np.ndarray  # for each area, its examples on a log scale


class Meanings(NamedTuple):
    """Pairs of a span and a place. Those of text `i` are `starts[i]` to `starts[i + 1]`."""

    starts: np.ndarray
    spans: np.ndarray
    places: np.ndarray
    entries: np.ndarray  # of the name index
    probabilities: np.ndarray  # that the span means the place, whatever its role
    features: np.ndarray  # of PLACE


@part
def _nearness(squared_chord: np.float32, km: float) -> np.float32:
    return np.float32(1) / (np.float32(1) + squared_chord * np.float32((EARTH_KM / km) ** 2))


@part
def _describe_place(
    row: Any, found: Any, names: name_index.Names, places: records.Places, examples: np.ndarray
) -> None:
    kind, form = places.kinds[found.place], names.forms[found.entry]
    row.prominence, row.extent = (
        (places.prominence[found.place] - 4) / 2,
        np.sqrt(np.sqrt(places.extent_km[found.place])) / 2 - 1,
    )
    row.county, row.region, row.landform = kind == records.COUNTY, kind == records.REGION, kind == records.LANDFORM
    row.country = records.COUNTRY <= kind <= records.CONTINENT
    row.other_form, row.prior_share = (
        name_index.ALTERNATE <= form <= name_index.DERIVED,
        np.sqrt(names.shares[found.entry]),
    )
    row.log_share, row.share = np.log(found.probability) / 2, found.probability
    row.qualified, row.qualifies, row.contradicted = (
        found.stated and not found.qualifies,
        found.qualifies,
        found.contradicted,
    )
    row.strongest_region, row.strongest_country = np.sqrt(found.strongest[0]), np.sqrt(found.strongest[1])
    for level in range(3):
        area = names.areas[found.entry, level]
        row.named[level], row.holds_named[level] = np.sqrt(found.named[level]), np.sqrt(found.shared[level])
        row.area_examples[level] = examples[area] * (area != records.NOWHERE)
    row.examples = examples[records.NOWHERE]


@part
def _describe_surroundings(row: Any, point: np.ndarray, anchors: np.ndarray, leads: np.ndarray, group: int) -> None:
    """How near the place is to the best leaf, the most similar example, and the towns of the other names."""
    x, y, z = point[0], point[1], point[2]
    for i in range(2):
        squared = (anchors[i, 0] - x) ** 2 + (anchors[i, 1] - y) ** 2 + (anchors[i, 2] - z) ** 2
        row.anchor[i] = anchors[i, 3]
        row.near_anchor[i] = anchors[i, 3] * _nearness(squared, 40)
        row.toward_anchor[i] = anchors[i, 3] * _nearness(squared, 400)
    near, wide, rivals = np.float32(0), np.float32(0), np.float32(0)
    for j in range(_LEADS):
        squared = (leads[0, j] - x) ** 2 + (leads[1, j] - y) ** 2 + (leads[2, j] - z) ** 2
        weight = leads[3, j] * np.float32(leads[4, j] != np.float32(group))
        near, wide, rivals = (
            near + weight * _nearness(squared, 25),
            wide + weight * _nearness(squared, 200),
            rivals + weight,
        )
    row.near_names, row.toward_names, row.rivals = np.sqrt(near), np.sqrt(wide), np.sqrt(rivals)


@part
def _lead(candidates: Candidates, span: int) -> tuple[int, np.float32]:
    """A span's likeliest candidate, and the sum of the cubes of all their probabilities."""
    lead, total = candidates.starts[span], np.float32(1e-30)
    for c in range(candidates.starts[span], candidates.starts[span + 1]):
        lead = c if candidates.rows[c].probability > candidates.rows[lead].probability else lead
        total += candidates.rows[c].probability ** 3
    return lead, total


@part
def _look_ahead(found: Any, names: name_index.Names, places: records.Places) -> None:
    prefetch(places.points, 3 * found.place), prefetch(places.prominence, found.place)
    prefetch(places.extent_km, found.place), prefetch(places.kinds, found.place)
    prefetch(names.forms, found.entry), prefetch(names.shares, found.entry), prefetch(names.areas, 3 * found.entry)


@kernel
def describe_meanings(
    spans: Spans, candidates: Candidates, names: name_index.Names, places: records.Places, context: Context
) -> Meanings:
    """Of a text's mentions of one name, the best is kept, and so is each that an offset is measured from."""
    rows, groups, weights, size = candidates.rows, candidates.groups, context.weights, 0
    scores, best = weights[:, 0] + 2 * weights[:, 1], np.full(len(groups), -1)
    for s in range(len(groups)):
        if context.offsets[s] < MEASURED and (best[groups[s]] < 0 or scores[s] > scores[best[groups[s]]]):
            best[groups[s]] = s
    starts, kept = np.zeros(len(spans.starts), np.int64), np.empty(len(rows), np.int32)
    for text in range(len(starts) - 1):
        for c in range(candidates.starts[spans.starts[text]], candidates.starts[spans.starts[text + 1]]):
            s = rows[c].span
            if (best[groups[s]] == s or context.offsets[s] >= MEASURED) and rows[c].probability * scores[s] > _FAINTEST:
                kept[size], size = c, size + 1
        starts[text + 1] = size
    numbers, probabilities, features = np.empty((3, size), np.int32), np.empty(size, np.float32), np.empty(size, PLACE)
    leads, chosen = np.zeros((5, _LEADS), np.float32), np.empty(_LEADS, np.int32)
    for text in range(len(starts) - 1):
        count, lead, total = 0, 0, np.float32(1)
        for i in range(starts[text + 1], starts[min(text + 2, len(starts) - 1)]):
            _look_ahead(rows[kept[i]], names, places)
        for c in kept[starts[text] : starts[text + 1]]:
            if places.kinds[rows[c].place] >= records.TOWN or places.kinds[rows[c].place] == records.COUNTY:
                count = offer(leads[3], chosen, count, weights[rows[c].span, 0] * rows[c].probability, c)
        for j in range(_LEADS):
            if j < count:
                for axis in range(3):
                    leads[axis, j] = places.points[rows[chosen[j]].place, axis]
                leads[4, j] = groups[rows[chosen[j]].span]
            else:
                leads[3, j] = 0
        for i in range(starts[text], starts[text + 1]):
            found, row = rows[kept[i]], features[i]
            broad, sharp = weights[found.span, 0], weights[found.span, 1]
            row.broad_odds = np.log((broad + np.float32(1e-3)) / (np.float32(1.001) - broad)) / 2
            row.sharp_odds = np.log((sharp + np.float32(1e-3)) / (np.float32(1.001) - sharp)) / 2
            row.is_place, row.text_length = spans.place[found.span], context.circumstances[text, 0]
            row.confined = context.circumstances[text, 1]
            if i == starts[text] or found.span != rows[kept[i - 1]].span:
                lead, total = _lead(candidates, found.span)
            row.sharp_share, row.margin = (
                found.probability**3 / total,
                np.sqrt(found.probability / rows[lead].probability),
            )
            row.with_lead = names.areas[found.entry, records.REGION] == names.areas[rows[lead].entry, records.REGION]
            _describe_place(row, found, names, places, context.area_examples)
            _describe_surroundings(row, places.points[found.place], context.anchors[text], leads, groups[found.span])
            numbers[0, i], numbers[1, i], numbers[2, i] = found.span, found.place, found.entry
            probabilities[i] = found.probability * spans.place[found.span]
    return Meanings(starts, numbers[0], numbers[1], numbers[2], probabilities, features)

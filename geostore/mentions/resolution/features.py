"""Candidates in, what the resolver's networks are told of each out. Nothing here says which country a place is in."""

from functools import cache

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer import name_index, records
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.grids.sphere import EARTH_KM
from geostore.mentions import roles
from geostore.mentions.resolution.candidates import Candidates
from geostore.mentions.tagging import Spans
from geostore.network import as_inputs, input_record
from geostore.text.tokens import AFTER_COMMA, JOINED, UPPER, Tokens, phrase_keys

FEATURES = input_record(
    "log_share log_weighed qualified qualifies stated contradicted after_comma prominence extent",
    "county region country landform town alternate derived abbreviated adjective capitals",
    "called_area called_town like_neighbours others",
    named=3,
    shared=3,
    strongest=2,
    near=3,
)

_WINDOW = 128  # candidates on each side that a place is measured against, so that time grows with a text's length
_NEAR = np.array([(EARTH_KM / km) ** 2 for km in (25, 120, 700)], np.float32)
_SMALL_KM = 150  # a wider place's middle is near nothing in particular
_AREA_WORDS = "state province county district region prefecture oblast governor estado provincia land état région"
_TOWN_WORDS = "city town village mayor downtown capital police ciudad cidade ville stadt città"


@cache
def _cues() -> tuple[np.ndarray, np.ndarray]:
    return phrase_keys(_AREA_WORDS.split()), phrase_keys(_TOWN_WORDS.split())


def describe_candidates(tokens: Tokens, spans: Spans, candidates: Candidates, gazetteer: Gazetteer) -> np.ndarray:
    rows, sites = np.empty(len(candidates.rows), FEATURES), np.empty((5, len(candidates.rows)), np.float32)
    weights = spans.place / np.bincount(candidates.groups)[candidates.groups].astype(np.float32) ** 0.8
    _describe(tokens, spans, candidates, gazetteer.names, gazetteer.places, weights, *_cues(), sites, rows)
    return as_inputs(rows)


@part
def _is_cued(tokens: Tokens, first: int, last: int, start: int, end: int, cues: np.ndarray) -> bool:
    """Whether one of these words comes next, or one or two words before."""
    found = False
    for cue in cues:
        found |= last + 1 < end and tokens.keys[last + 1] == cue and tokens.flags[last + 1] & JOINED > 0
        for t in range(max(first - 2, start), first):
            found |= tokens.keys[t] == cue and tokens.flags[first] & JOINED > 0
    return found


@part
def _share_of_kind(
    spans: Spans, candidates: Candidates, kinds: np.ndarray, s: int, other: int, kind: int
) -> np.float32:
    """How likely a span that stands beside this one, as in a list, is to be this kind of place."""
    share = np.float32(0)
    if 0 < max(spans.first[other] - spans.last[s], spans.first[s] - spans.last[other]) <= 2:
        for c in range(candidates.starts[other], candidates.starts[other + 1]):
            share += candidates.rows[c].probability * (kinds[candidates.rows[c].place] == kind)
    return share


@kernel
def _describe(
    tokens: Tokens,
    spans: Spans,
    candidates: Candidates,
    names: name_index.Names,
    places: records.Places,
    weights: np.ndarray,
    area_words: np.ndarray,
    town_words: np.ndarray,
    sites: np.ndarray,
    rows: np.ndarray,
) -> None:
    x, y, z, weight, group = sites[0], sites[1], sites[2], sites[3], sites[4]
    for c in range(len(rows)):
        found = candidates.rows[c]
        x[c], y[c], z[c] = places.points[found.place, 0], places.points[found.place, 1], places.points[found.place, 2]
        weight[c] = weights[found.span] * found.probability * (places.extent_km[found.place] < _SMALL_KM)
        group[c] = candidates.groups[found.span]
    one = np.float32(1)
    for text in range(len(spans.starts) - 1):
        first_span, last_span = spans.starts[text], spans.starts[text + 1]
        start, end = tokens.starts[text], tokens.starts[text + 1]
        for s in range(first_span, last_span):
            called_area = _is_cued(tokens, spans.first[s], spans.last[s], start, end, area_words)
            called_town = _is_cued(tokens, spans.first[s], spans.last[s], start, end, town_words)
            unlifted = np.float32(1e-30)
            for c in range(candidates.starts[s], candidates.starts[s + 1]):
                unlifted += candidates.rows[c].probability / candidates.rows[c].lift
            for c in range(candidates.starts[s], candidates.starts[s + 1]):
                row, found = rows[c], candidates.rows[c]
                kind, form = places.kinds[found.place], names.forms[found.entry]
                row.log_share = np.log(names.shares[found.entry] + 1e-5) / 3
                row.log_weighed = np.log(found.probability / found.lift / unlifted + 1e-5) / 3
                row.qualified, row.qualifies, row.stated = found.qualified, found.qualifies, found.stated
                row.contradicted = found.contradicted
                row.after_comma = found.qualifies and tokens.flags[spans.first[s]] & AFTER_COMMA > 0
                row.prominence = (max(places.prominence[found.place], 2) - 4.5) / 2
                row.extent = np.log1p(places.extent_km[found.place] / 30) / 2
                row.county, row.region, row.town = kind == records.COUNTY, kind == records.REGION, kind >= records.TOWN
                row.country, row.landform = records.COUNTRY <= kind <= records.CONTINENT, kind == records.LANDFORM
                row.alternate, row.derived = form == name_index.ALTERNATE, form == name_index.DERIVED
                row.abbreviated = form == name_index.ABBREVIATED
                row.adjective = spans.roles[s, roles.ADJECTIVE] / spans.place[s]
                row.capitals = tokens.flags[spans.first[s]] & UPPER > 0
                row.called_area, row.called_town, row.like_neighbours = called_area, called_town, 0
                for other in range(max(s - 1, first_span), min(s + 2, last_span)):
                    row.like_neighbours += _share_of_kind(spans, candidates, places.kinds, s, other, kind)
                for level in range(3):
                    row.named[level] = np.sqrt(min(found.named[level], 2))
                    row.shared[level] = np.log1p(np.sqrt(min(found.shared[level], 9)))
                for level in range(2):
                    row.strongest[level] = np.log1p(min(found.strongest[level], 9)) / 2
                close, near, around, others = np.float32(0), np.float32(0), np.float32(0), np.float32(0)
                low = max(c - _WINDOW, candidates.starts[first_span])
                for other in range(np.uint64(low), np.uint64(min(c + _WINDOW, candidates.starts[last_span]))):
                    squared = (x[other] - x[c]) ** 2 + (y[other] - y[c]) ** 2 + (z[other] - z[c]) ** 2
                    counted = weight[other] * np.float32(group[other] != group[c])
                    close += counted / (one + squared * _NEAR[0])
                    near += counted / (one + squared * _NEAR[1])
                    around += counted / (one + squared * _NEAR[2])
                    others += counted
                row.near[0], row.near[1] = np.log1p(np.sqrt(close)), np.log1p(np.sqrt(near))
                row.near[2], row.others = np.log1p(np.sqrt(around)), np.log1p(np.sqrt(others))

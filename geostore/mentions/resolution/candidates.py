"""Spans in, the places that each may mean out, weighed by their prominence and by the areas that the text names."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.name_index import MOST_PLACES_A_NAME, Names
from geostore.gazetteer.records import COUNTRY, NOWHERE, REGION
from geostore.kernels import prefetch
from geostore.mentions.qualifiers import is_qualified, lies_in
from geostore.mentions.tagging import Spans
from geostore.text.hashing import empty_table, number_keys
from geostore.text.tokens import OPENS_SENTENCE, Tokens

# Given the texts, places and areas of some namesakes, how much likelier each is for reasons outside its text.
Lifts = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]

CANDIDATE = np.dtype(
    [
        *((field, np.int32) for field in ("span", "place", "entry")),  # the entry is that of the name index
        ("probability", np.float32),  # that the span means this place, if it means any that the gazetteer has
        ("lift", np.float32),  # already counted in the probability
        ("named", np.float32, 3),  # how surely the text's other names mean its county, region and country
        ("shared", np.float32, 3),  # and how many of them lie in each
        ("strongest", np.float32, 2),  # the most that they say for any region, and for any country
        ("qualified", np.bool_),  # the next name holds it: "Paris, Texas"
        ("qualifies", np.bool_),  # it holds the name before
        ("stated", np.bool_),  # one of those is so somewhere in the text
        ("contradicted", np.bool_),  # the next name is an area that does not hold it
    ]
)

_FAINTEST, _FAINTEST_QUALIFIER = 0.002, 0.03
# How much likelier a place is when its county, region or country is named, or holds another named place.
_NAMED_AFFINITY, _SHARED_AFFINITY = np.array([60, 30, 5], np.float32), np.array([60, 20, 3], np.float32)
_QUALIFIED_AFFINITY, _STATED_AFFINITY = np.float32(40), np.float32(10)
_NAMED, _SHARED = range(2)


class Candidates(NamedTuple):
    """Those of span `i` are `rows[starts[i] : starts[i + 1]]`, so a text's start at `starts[spans.starts]`."""

    starts: np.ndarray
    rows: np.ndarray  # of CANDIDATE
    groups: np.ndarray  # for each span, a number that it shares with the spans of the same name in its text


class _Namesakes(NamedTuple):
    """The places of each group of spans are `starts[i]` to `starts[i + 1]`."""

    starts: np.ndarray
    entries: np.ndarray
    texts: np.ndarray
    places: np.ndarray
    areas: np.ndarray
    shares: np.ndarray


def find_candidates(
    tokens: Tokens, spans: Spans, gazetteer: Gazetteer, weights: np.ndarray | None = None, lifts: Lifts | None = None
) -> Candidates:
    """`weights` say how much each span speaks for the others' places. A lift of 0 rules a place out."""
    texts = np.arange(len(spans.starts) - 1).repeat(np.diff(spans.starts))
    keys = (texts << 32 | spans.names + 1).astype(np.uint64)
    groups, distinct = number_keys(empty_table(len(keys)), keys, 0)
    namesakes = _list_namesakes(distinct.astype(np.int64), gazetteer.names)
    lift = lifts(namesakes.texts, namesakes.places, namesakes.areas) if lifts else np.ones(len(namesakes.places))
    rows, starts = np.empty(np.diff(namesakes.starts)[groups].sum(), CANDIDATE), np.zeros(len(texts) + 1, np.int64)
    work = _Work(
        (spans.place if weights is None else weights).astype(np.float32),
        np.zeros(len(distinct), np.float32),
        lift.astype(np.float32),
        np.empty(len(lift), np.float32),
        np.zeros(len(lift), bool),
        np.empty((len(lift), 2, 3), np.float32),
        np.zeros((gazetteer.area_count, 2), np.float32),
        np.empty(MOST_PLACES_A_NAME, np.float32),
    )
    candidates = Candidates(starts, rows, groups)
    _weigh(tokens, spans, gazetteer.names, namesakes, work, candidates)
    return candidates._replace(rows=rows[: starts[-1]])


class _Work(NamedTuple):
    span_weights: np.ndarray
    group_weights: np.ndarray
    lifts: np.ndarray  # this and the next three are for each namesake
    priors: np.ndarray
    stated: np.ndarray
    others: np.ndarray  # the support of the other names, NAMED and SHARED, for each of its areas
    support: np.ndarray  # for each area; zeros between texts
    odds: np.ndarray


@kernel
def _list_namesakes(groups: np.ndarray, names: Names) -> _Namesakes:
    starts = np.empty(len(groups) + 1, np.int64)
    starts[0] = 0
    for g in range(len(groups)):
        prefetch(names.starts, groups[min(g + 16, len(groups) - 1)] & 0xFFFFFFFF)
        name = (groups[g] & 0xFFFFFFFF) - 1
        starts[g + 1] = starts[g] + (names.starts[name + 1] - names.starts[name] if name >= 0 else 0)
    entries, texts, places = (
        np.empty(starts[-1], np.int32),
        np.empty(starts[-1], np.int32),
        np.empty(starts[-1], np.int32),
    )
    areas, shares = np.empty((starts[-1], 3), np.int32), np.empty(starts[-1], np.float32)
    for g in range(len(groups)):
        coming = names.starts[max((groups[min(g + 6, len(groups) - 1)] & 0xFFFFFFFF) - 1, 0)]
        prefetch(names.places, coming), prefetch(names.areas, 3 * coming), prefetch(names.shares, coming)
        for k in range(starts[g], starts[g + 1]):
            entry = names.starts[(groups[g] & 0xFFFFFFFF) - 1] + k - starts[g]
            entries[k], texts[k], places[k], shares[k] = (
                entry,
                groups[g] >> 32,
                names.places[entry],
                names.shares[entry],
            )
            for level in range(3):
                areas[k, level] = names.areas[entry, level]
    return _Namesakes(starts, entries, texts, places, areas, shares)


@part
def _next_name(tokens: Tokens, spans: Spans, weights: np.ndarray, s: int, end: int) -> int:
    """The span in the very next words of the sentence, or -1."""
    for other in range(s + 1, end):
        if spans.first[other] > spans.last[s] + 2 or tokens.flags[spans.first[other]] & OPENS_SENTENCE:
            break
        if spans.first[other] > spans.last[s] and spans.names[other] >= 0 and weights[other] > _FAINTEST_QUALIFIER:
            return other
    return -1


@part
def _holds_any(names: Names, namesakes: _Namesakes, k: int, inner: int) -> bool:
    """Whether namesake `k` is an area that holds a place of the group `inner`."""
    area, held = namesakes.places[k], False
    if area == namesakes.areas[k, 0] or area == namesakes.areas[k, 1] or area == namesakes.areas[k, 2]:
        for other in range(namesakes.starts[inner], namesakes.starts[inner + 1]):
            held |= lies_in(names, namesakes.entries[other], area)
    return held


@part
def _lend(namesakes: _Namesakes, work: _Work, g: int, weight: float) -> None:
    """Add a name's word for the areas that it may mean, or lie in."""
    for k in range(namesakes.starts[g], namesakes.starts[g + 1]):
        for level in range(3):
            area = np.uint32(namesakes.areas[k, level])
            work.support[area, np.uint32(area != namesakes.places[k])] += np.float32(weight) * work.priors[k]
    work.support[NOWHERE, _SHARED] = 0


@part
def _gather_support(namesakes: _Namesakes, work: _Work, first: int, last: int) -> tuple[np.float32, np.float32]:
    """Fill in `others` for one text's groups. Returns the most support for any region, and for any country."""
    for g in range(first, last):
        total = np.float32(1e-20)
        for k in range(namesakes.starts[g], namesakes.starts[g + 1]):
            # Lesser namesakes get more than their share, so that a few small towns can agree on their region.
            prior = namesakes.shares[k] * work.lifts[k] * (_QUALIFIED_AFFINITY if work.stated[k] else np.float32(1))
            work.priors[k] = np.sqrt(prior * np.sqrt(prior))
            total += work.priors[k]
        for k in range(namesakes.starts[g], namesakes.starts[g + 1]):
            work.priors[k] /= total
        _lend(namesakes, work, g, work.group_weights[g])
    region, country = np.float32(0), np.float32(0)
    for g in range(first, last):
        _lend(namesakes, work, g, -work.group_weights[g])  # a name does not vouch for itself
        for k in range(namesakes.starts[g], namesakes.starts[g + 1]):
            for level in range(3):
                for column in range(2):
                    work.others[k, column, level] = abs(work.support[np.uint32(namesakes.areas[k, level]), column])
            region = max(region, work.others[k, _NAMED, REGION] + work.others[k, _SHARED, REGION])
            country = max(country, work.others[k, _NAMED, COUNTRY] + work.others[k, _SHARED, COUNTRY])
        _lend(namesakes, work, g, work.group_weights[g])
    for k in range(namesakes.starts[first], namesakes.starts[last]):
        for level in range(3):
            area = np.uint32(namesakes.areas[k, level])
            work.support[area, _NAMED], work.support[area, _SHARED] = 0, 0
    return region, country


@kernel
def _weigh(tokens: Tokens, spans: Spans, names: Names, namesakes: _Namesakes, work: _Work, found: Candidates) -> None:
    groups, size, last = found.groups, np.int64(0), np.int64(0)
    sides = np.empty(
        (len(groups), 2), np.int64
    )  # for each span, bits for the namesakes that are qualified, and qualify
    followers = np.empty(len(groups), np.int64)
    for text in range(len(spans.starts) - 1):
        start, end, first = spans.starts[text], spans.starts[text + 1], last
        for s in range(start, end):
            sides[s, 0], sides[s, 1], last = 0, 0, max(last, groups[s] + 1)
        for s in range(start, end):
            g, following = groups[s], _next_name(tokens, spans, work.span_weights, s, end)
            work.group_weights[g], followers[s] = max(work.group_weights[g], work.span_weights[s]), following
            if following < 0:
                continue
            for k in range(namesakes.starts[g], namesakes.starts[g + 1]):
                if is_qualified(names, namesakes.entries[k], spans.names[following]):
                    sides[s, 0], work.stated[k] = sides[s, 0] | 1 << k - namesakes.starts[g], True
            outer = namesakes.starts[groups[following]]
            for k in range(outer, namesakes.starts[groups[following] + 1] if sides[s, 0] else outer):
                if _holds_any(names, namesakes, k, g):
                    sides[following, 1], work.stated[k] = sides[following, 1] | 1 << k - outer, True
        region, country = _gather_support(namesakes, work, first, last)
        for s in range(start, end):
            own, total = namesakes.starts[groups[s]], np.float32(1e-30)
            count = namesakes.starts[groups[s] + 1] - own
            for i in range(count):
                k, affinity = own + i, np.float32(1)
                for level in range(3):
                    affinity += _NAMED_AFFINITY[level] * work.others[k, _NAMED, level]
                    affinity += _SHARED_AFFINITY[level] * work.others[k, _SHARED, level]
                affinity *= _STATED_AFFINITY if work.stated[k] else np.float32(1)
                affinity *= _QUALIFIED_AFFINITY if (sides[s, 0] | sides[s, 1]) >> i & 1 else np.float32(1)
                work.odds[i] = namesakes.shares[k] * work.lifts[k] * affinity
                total += work.odds[i]
            before_area = followers[s] >= 0 and spans.first[followers[s]] == spans.last[s] + 1
            before_area = before_area and spans.profiles[followers[s]] >> 8 & 15 <= COUNTRY
            for i in range(count):
                k, row, settled = own + i, found.rows[size], (sides[s, 0] | sides[s, 1]) >> i & 1
                if work.odds[i] < _FAINTEST * total and not ((settled or i == 0) and work.lifts[k] > 0):
                    continue
                row.span, row.place, row.entry = s, namesakes.places[k], namesakes.entries[k]
                row.probability, row.lift, row.stated = work.odds[i] / total, work.lifts[k], work.stated[k]
                row.qualified, row.qualifies = sides[s, 0] >> i & 1, sides[s, 1] >> i & 1
                row.contradicted = before_area and not row.qualified
                for level in range(3):
                    row.named[level], row.shared[level] = work.others[k, _NAMED, level], work.others[k, _SHARED, level]
                row.strongest[0], row.strongest[1] = region, country
                size += 1
            found.starts[s + 1] = size

"""Spans go in, and what the network that judges each one's role is told of it comes out.

The role is whether the name says where the text happened, rather than where it was filed or where people came from.
"""

from typing import Any

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer import name_index, records
from geostore.mentions import roles
from geostore.mentions.offsets.finding import HEADING, MEASURED, Offsets
from geostore.mentions.tagging import Spans
from geostore.methods.ranked.place_names.context_counts import CUES
from geostore.network import as_inputs, input_record
from geostore.text import tokens as flag
from geostore.text.hashing import slot_of
from geostore.text.tokens import Tokens

MENTION = input_record(
    "is_place place_odds adjective part_of_name person organisation after_capital before_capital",
    "prominence meanings county region country continent landform alternate abbreviated",
    "several_words length uncased opens_sentence in_title share_of_title dateline very_early early",
    "qualifies is_qualified listed order rivals text_length repeats outshone has_heading has_distance",
    "town_rivals unlisted_rivals context_lead capitals",
    trust=3 * CUES,
)
_MOST_COUNTED = 500
_LOGARITHMS = np.log(np.arange(_MOST_COUNTED + 1, dtype=np.float32).clip(1))
_COUNTERS = 4096  # repeats of a name are counted by hash, and a rare collision does no harm
_DATELINE_BYTES, _RIVALS = 24, 7
_HYPHEN, _SPACE, _DASH = ord("-"), ord(" "), 0xE2  # the last opens the UTF-8 of every long dash


def mention_features(
    tokens: Tokens, spans: Spans, lists: np.ndarray, offsets: Offsets, trust: np.ndarray
) -> np.ndarray:
    features = np.empty(len(spans.names), MENTION)
    _describe(features, tokens, spans, lists, offsets.kinds, trust)
    return as_inputs(features)


@part
def _log(count: int) -> np.float32:
    return _LOGARITHMS[min(count, _MOST_COUNTED)]


@part
def _fame(spans: Spans, s: int) -> float:
    """The prominence of what a name most likely means, less for a name that is unusual or may be no place."""
    _, _, form, prominence = name_index.read_profile(spans.profiles[s])
    return prominence - (form != name_index.PRIMARY) - 2 * (1 - spans.place[s])


@part
def _describe_name(row: Any, spans: Spans, s: int) -> None:
    meanings, kind, form, prominence = name_index.read_profile(spans.profiles[s])
    row.prominence, row.meanings = (prominence - 4) / 2 * (kind >= records.TOWN), _log(meanings) / 2
    row.county, row.region, row.country = kind == records.COUNTY, kind == records.REGION, kind == records.COUNTRY
    row.continent, row.landform = kind == records.CONTINENT, kind == records.LANDFORM
    row.alternate, row.abbreviated = form == name_index.ALTERNATE, form == name_index.ABBREVIATED
    row.is_place, percent = spans.place[s], int(100 * spans.place[s])
    row.place_odds = (_log(percent + 1) - _log(101 - percent)) / 3
    row.adjective, row.part_of_name = spans.roles[s, roles.ADJECTIVE] / spans.place[s], spans.roles[s, roles.PART]
    row.person, row.organisation = spans.roles[s, roles.PERSON], spans.roles[s, roles.ORGANISATION]
    row.after_capital, row.before_capital = spans.run_first[s] < spans.first[s], spans.run_last[s] > spans.last[s]


@part
def _is_before_dash(tokens: Tokens, last: int, end: int) -> bool:
    """As "LONDON" is in "LONDON (AP) -" and in "LONDON, Ont. -"."""
    start, found = tokens.spans[last, 1], False
    for at in range(start, min(start + _DATELINE_BYTES, tokens.spans[end - 1, 0])):
        is_dash = tokens.data[at] == _DASH and tokens.data[at + 2] & 0xF8 == 0x90
        found |= is_dash or (tokens.data[at] == _HYPHEN and tokens.data[at - 1] == _SPACE)
    return found


@part
def _describe_use(row: Any, tokens: Tokens, spans: Spans, text: int, s: int, title_end: int) -> None:
    first, last, begin, end = spans.first[s], spans.last[s], tokens.starts[text], tokens.starts[text + 1]
    flags, after = tokens.flags[first], tokens.flags[last + 1] if last + 1 < end else 0
    follows_name = s > spans.starts[text] and spans.last[s - 1] == first - 1
    precedes_name = s + 1 < spans.starts[text + 1] and spans.first[s + 1] == last + 1
    # Two characters without spaces are as easily found by chance as one short word.
    words = max(last - first, 1) if flags & flag.UNSPACED else last - first + 1
    row.several_words, row.length = words > 1, _log(min(tokens.spans[last, 1] - tokens.spans[first, 0], 20)) - 2
    row.uncased, row.opens_sentence = flags & flag.UNCASED != 0, flags & flag.OPENS_SENTENCE != 0
    row.in_title, row.share_of_title = first < title_end, (last + 1 - first) / (title_end - begin) * (first < title_end)
    low, high, capitals = max(first - 4, begin), min(last + 5, end), 0
    for t in range(low, high):
        capitals += tokens.flags[t] & flag.CAPITAL
    row.capitals = capitals / (high - low)  # in a headline, every word has one
    row.dateline = first in (begin, title_end) and _is_before_dash(tokens, last, end)
    row.very_early, row.early = 1 / (1 + (first - begin) / 8), 1 / (1 + (first - begin) / 80)
    row.qualifies = follows_name and flags & flag.AFTER_COMMA != 0
    row.is_qualified = precedes_name and after & flag.AFTER_COMMA != 0
    row.order, row.text_length = 1 / (1 + s - spans.starts[text]), _log(end - begin) / 2 - 2


@part
def _context(trust: np.ndarray, spans: Spans, s: int) -> float:
    """How far the words before and after a name speak for it."""
    return trust[s, 3] + trust[s, 6] + trust[s, 9] - 3 * (1 - spans.place[s])


@part
def _compare_with_rivals(
    features: np.ndarray, spans: Spans, lists: np.ndarray, trust: np.ndarray, first: int, end: int
) -> None:
    """Against the nearest spans of other names, so that the time grows with the length of the text alone."""
    for s in range(first, end):
        towns, unlisted, best = np.float32(0), np.float32(0), np.float32(-6)
        for other in range(max(s - _RIVALS, first), min(s + _RIVALS + 1, end)):
            if spans.keys[other] != spans.keys[s] and not features[other].qualifies:
                towns += spans.place[other] * (name_index.read_profile(spans.profiles[other])[1] >= records.TOWN)
                unlisted += spans.place[other] * (lists[other, 0] == lists[other, 1])
                best = max(best, np.float32(_context(trust, spans, other)))
        row = features[s]
        row.town_rivals, row.unlisted_rivals = np.sqrt(towns), np.sqrt(unlisted)
        row.context_lead = min(max(_context(trust, spans, s) - best, -4), 4) / 3


@kernel
def _describe(
    features: np.ndarray, tokens: Tokens, spans: Spans, lists: np.ndarray, offsets: np.ndarray, trust: np.ndarray
) -> None:
    repeats = np.zeros(_COUNTERS, np.float32)
    for text in range(len(spans.starts) - 1):
        own, greatest_fame, places = range(spans.starts[text], spans.starts[text + 1]), -9.0, np.float32(0)
        title_end = tokens.starts[text]
        while title_end < tokens.starts[text + 1] and tokens.flags[title_end] & flag.IN_FIRST_LINE:
            title_end += 1
        for s in own:
            repeats[slot_of(spans.keys[s], _COUNTERS)] += spans.place[s]
            greatest_fame, places = max(greatest_fame, _fame(spans, s)), places + spans.place[s]
        for s in own:
            row, same = features[s], repeats[slot_of(spans.keys[s], _COUNTERS)]
            _describe_name(row, spans, s)
            _describe_use(row, tokens, spans, text, s, title_end)
            row.repeats = _log(int(4.5 + 4 * (same - spans.place[s]))) - _log(4)
            row.rivals = (_log(int(4.5 + 4 * (places - same))) - _log(4)) / 2
            row.listed, row.outshone = (
                _log(lists[s, 1] - lists[s, 0] + 1),
                np.sqrt(abs(greatest_fame - _fame(spans, s))) / 2,
            )
            row.has_heading, row.has_distance = offsets[s] == HEADING, offsets[s] >= MEASURED
            for k in range(3 * CUES):
                row.trust[k] = trust[s, k]
        _compare_with_rivals(features, spans, lists, trust, own.start, own.stop)
        for s in own:
            repeats[slot_of(spans.keys[s], _COUNTERS)] = 0

"""Proposed spans in, the hashed features that the tagger judges each by out.

No feature depends on a place's number, so a tagger serves any gazetteer.
"""

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer.name_index import PRIMARY, Names
from geostore.gazetteer.records import COUNTRY, OWN, TOWN
from geostore.kernels import prefetch
from geostore.mentions.qualifiers import qualifies
from geostore.mentions.tagging import lexicon as lx
from geostore.mentions.tagging.names import is_notable, profile_of
from geostore.mentions.tagging.proposals import Proposals
from geostore.text.hashing import join
from geostore.text.tokens import (
    AFTER_COMMA,
    CAPITAL,
    HANDLE,
    IN_HASHTAG,
    JOINED,
    NUMBER,
    OPENS_SENTENCE,
    SINGLE,
    UNCASED,
    UNSPACED,
    UPPER,
    Tokens,
)

FEATURES = 34
IDENTITIES = 3  # the first features say which words these are, and training often hides them

_SHAPE = CAPITAL | UPPER | UNCASED | UNSPACED | NUMBER | SINGLE | IN_HASHTAG | HANDLE
_CASE_USE_LISTED = (1 << lx.FREQUENCY) - 1
_EDGE = 1 << 20  # stands for a word beyond the text


@part
def _both(first: int, second: int) -> int:
    return np.int64(join(np.uint64(first), np.uint64(second)))  # type: ignore[return-value]


@part
def _ending(tokens: Tokens, t: int, letters: int) -> int:
    at, value = tokens.spans[t, 1], 0
    while letters and at > tokens.spans[t, 0]:
        at -= 1
        byte = tokens.data[at]
        value, letters = value * 257 + (byte | 32 * (byte < 128)), letters - (byte & 0xC0 != 0x80)
    return value


@part
def _word(tokens: Tokens, traits: np.ndarray, t: int, start: int, end: int) -> int:
    """A common word stands for itself, and a rare one is known by its ending."""
    if not start <= t < end:
        return _EDGE
    if tokens.flags[t] & NUMBER:
        return min(tokens.spans[t, 1] - tokens.spans[t, 0], 5)
    is_common = lx.frequency_of(traits[t]) >= 2 or traits[t] >> lx.ENGLISH_FREQUENCY & 7 >= 3
    if is_common or lx.use_of(traits[t]) % 3 == 0 < lx.use_of(traits[t]):
        return np.int64(tokens.keys[t])  # type: ignore[return-value]
    return _ending(tokens, t, np.int64(2))


@part
def _sort_of_word(tokens: Tokens, traits: np.ndarray, t: int, start: int, end: int) -> int:
    if not start <= t < end:
        return _EDGE
    return (traits[t] & _CASE_USE_LISTED) << 5 | tokens.flags[t] & (CAPITAL | UNCASED | NUMBER)


@part
def _gap(tokens: Tokens, t: int, start: int, end: int) -> int:
    """The punctuation before token `t`: its first and last marks, and whether there is a space."""
    if not start < t < end:
        return _EDGE
    first, last, spaced = 0, 0, 0
    for at in range(tokens.spans[t - 1, 1], min(tokens.spans[t, 0], tokens.spans[t - 1, 1] + 8)):
        byte = tokens.data[at] + 0
        spaced |= byte == 32
        if byte != 32:
            first, last = first if first else byte, byte
    return first << 9 | last << 1 | spaced


@part
def _listing(entry: int) -> int:
    """What the gazetteer says of a name: its likeliest place's kind, its form and its prominence."""
    if not is_notable(entry):
        return 0
    _, kind, form, prominence = profile_of(entry)
    return 1 + ((TOWN if kind == OWN else kind) << 8 | form << 4 | min(int(prominence * 1.5), 11))


@part
def _neighbour(tokens: Tokens, names: Names, spans: np.ndarray, s: int, step: int) -> tuple[int, bool]:
    """What the name at most a word away on this side is, and whether the later of the two holds the earlier."""
    span, other = spans[s], s + step
    while 0 <= other < len(spans) and spans[other].text == span.text:
        earlier, later = spans[min(s, other)], spans[max(s, other)]
        apart = later.first - earlier.last
        if apart > 2:
            break
        if is_notable(spans[other].entry) and apart > 0:
            _, kind, form, prominence = profile_of(spans[other].entry)
            holds = apart == 1 and earlier.entry >= 0 and later.entry >= 0
            holds = holds and (profile_of(later.entry)[1] <= COUNTRY or tokens.flags[later.first] & AFTER_COMMA > 0)
            holds = holds and qualifies(names, later.entry & 0x7FFFFFFF, earlier.entry & 0x7FFFFFFF)
            return apart << 8 | kind << 4 | (form == PRIMARY) << 1 | (prominence > 4.5), holds
        other += step
    return 0, False


@kernel
def describe(tokens: Tokens, proposals: Proposals, names: Names, lexicon: np.ndarray) -> np.ndarray:
    """A row of FEATURES hashes for each span."""
    spans, traits, languages = proposals
    rows, values = np.empty((len(spans), FEATURES), np.uint32), np.empty(FEATURES, np.int64)
    for s in range(len(spans)):
        span, coming = spans[s], spans[min(s + 4, len(spans) - 1)]
        prefetch(names.starts, max(coming.entry, 0) & 0x7FFFFFFF), lx.expect(lexicon, coming.key)
        prefetch(names.areas, 3 * names.starts[max(spans[min(s + 2, len(spans) - 1)].entry, 0) & 0x7FFFFFFF])
        first, last, language = span.first + 0, span.last + 0, languages[span.text] + 0  # widened to 64 bits
        start, end = tokens.starts[span.text], tokens.starts[span.text + 1]
        shape, size = np.int64(tokens.flags[first] & _SHAPE), min(last - first, 3)
        case, listing, own = shape & (CAPITAL | UNCASED | UNSPACED), _listing(span.entry), np.int64(traits[first])
        whole = lx.look_up(lexicon, span.key) if size or span.rule else own
        before, after = _gap(tokens, first, start, end), _gap(tokens, last + 1, start, end)
        previous, following = _word(tokens, traits, first - 1, start, end), _word(tokens, traits, last + 1, start, end)
        ahead, behind = min(first - span.run_first, 3), min(span.run_last - last, 3)
        opens = np.int64(tokens.flags[span.run_first] & OPENS_SENTENCE)
        joined_before = np.int64(tokens.flags[first] & JOINED)
        joined_after = np.int64(tokens.flags[last + 1] & JOINED) if last + 1 < end else 0
        name_before, holds_it = _neighbour(tokens, names, spans, s, np.int64(-1))
        name_after, is_held = _neighbour(tokens, names, spans, s, np.int64(1))

        values[0] = np.int64(span.key) if listing or lx.use_of(whole) else 0
        values[1] = _word(tokens, traits, first, start, end) if size else 0
        values[2] = _word(tokens, traits, last, start, end) if size else 0
        values[3] = listing << 2 | (span.rule > 0) << 1 | (size > 0)
        values[4] = (shape << 2 | size) << 1 | (listing > 0)
        values[5] = (opens << 4 | ahead << 2 | behind) << 1 | (listing > 0)
        values[6] = (whole & _CASE_USE_LISTED) << 2 | (size > 0) << 1 | (span.rule > 0)
        values[7] = ((own >> lx.FREQUENCY & 31) << 3 | lx.case_of(own)) << 5 | case << 1 | (size > 0)
        values[8] = (own & _CASE_USE_LISTED) + 1 if size or span.rule else 0
        values[9] = _sort_of_word(tokens, traits, last, start, end) if size else 0
        values[10] = _both(previous, joined_before)
        values[11] = _both(following, joined_after)
        values[12] = _word(tokens, traits, first - 2, start, end)
        values[13] = _word(tokens, traits, last + 2, start, end)
        values[14] = _sort_of_word(tokens, traits, first - 1, start, end) << 6 | joined_before
        values[15] = _sort_of_word(tokens, traits, last + 1, start, end) << 6 | joined_after
        values[16], values[17] = before, after
        values[18], values[19] = _ending(tokens, last, np.int64(2)) << 5 | language, _ending(tokens, last, np.int64(4))
        values[20] = (language << 4 | case) << 1 | (listing > 0)
        values[21] = _word(tokens, traits, span.run_first if ahead else span.run_first - 1, start, end) * (ahead > 0)
        values[22] = _word(tokens, traits, span.run_last, start, end) * (behind > 0)
        values[23] = name_before << 13 | tokens.flags[first] & ~_SHAPE & 255
        values[24] = name_after << 21 | after * (after >> 9 == ord(","))
        values[25] = span.rule
        values[26] = _ending(tokens, last, np.int64(3))
        values[27] = min(tokens.spans[last, 1] - tokens.spans[first, 0], 12) << 12 | shape
        values[28] = (((listing - 1) >> 4) << 5 | language) << 2 | (ahead > 0) << 1 | (behind > 0)
        values[29] = (min(first - start, 2) << 2 | min(end - 1 - last, 2)) << 3 | min((end - start) // 4, 4)
        values[30] = (name_after >> 4 << 1 | joined_after >> 5) * is_held
        values[31] = ((listing - 1) >> 4 << 4 | (case & CAPITAL) << 1 | joined_before >> 5) * holds_it
        values[32] = (
            _both(previous, (listing > 0) << 1 | (ahead > 0)) if language != lx.ENGLISH else _both(previous, values[12])
        )
        values[33] = (listing - 1 & 15) << 2 | (span.rule > 0) << 1 | (lx.use_of(whole) > 0) if listing else -1
        for f in range(FEATURES):
            rows[s, f] = np.uint64(_both(values[f], f)) >> np.uint64(32)
    return rows

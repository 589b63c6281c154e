"""Tokens in, every span that may name a place out, for the tagger to judge."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer import name_index as index
from geostore.gazetteer.records import LANDFORM
from geostore.mentions.tagging import lexicon as lx
from geostore.mentions.tagging import names as n
from geostore.mentions.tagging import runs
from geostore.mentions.tagging.inflections import MOST_FORMS, MOST_LETTERS, Forms, Rules
from geostore.text.characters import Characters, characters
from geostore.text.hashing import join, slot_of
from geostore.text.tokens import (
    AFTER_COMMA,
    CAPITAL,
    IN_HASHTAG,
    NUMBER,
    OPENS_SENTENCE,
    SINGLE,
    UNCASED,
    UNSPACED,
    Tokens,
)

PROPOSAL = np.dtype(
    [
        ("entry", np.int64),  # of the name index, or -1
        ("key", np.uint64),
        *((field, np.int32) for field in ("text", "first", "last", "run_first", "run_last", "rule")),
    ]
)

_FAMOUS = 4.8  # prominence from which "nice" or "reading" is worth a look
_SHORTEST_INFLECTED = 4  # bytes


class Proposals(NamedTuple):
    spans: np.ndarray  # of PROPOSAL, in order of their first tokens
    traits: np.ndarray  # of each token
    languages: np.ndarray  # of each text


def propose(tokens: Tokens, names: index.Names, lexicon: np.ndarray, rules: Rules, unknown: bool) -> Proposals:
    """`unknown` adds the spans that look like names but are in no gazetteer."""
    traits, languages = lx.read_words(tokens, lexicon)
    letters, stems, keys = (np.empty(size, np.uint64) for size in (MOST_LETTERS, MOST_LETTERS + 1, MOST_FORMS))
    forms = Forms(letters, stems, keys, np.empty(MOST_FORMS, np.int32), np.empty(MOST_FORMS, np.float32))
    inflecting = n.Inflecting(rules, Characters(*characters()), forms, np.empty((2, n.MOST_BEGINNINGS), np.uint64))
    openers = np.empty(len(traits) + 1, np.int32)
    openers = openers[: _find_openers(tokens, traits, names.small_word_bits, openers)]
    spans = np.empty(3 * len(openers), PROPOSAL)
    count = _propose(tokens, traits, languages, openers, names, lexicon if unknown else None, inflecting, spans)
    return Proposals(spans[:count], traits, languages)


@kernel
def _find_openers(tokens: Tokens, traits: np.ndarray, small_word_bits: np.ndarray, openers: np.ndarray) -> int:
    """The tokens at which a name may start. In text that capitalises names, few words in small letters can."""
    count = 0
    for t in range(len(traits)):
        slot = slot_of(tokens.keys[t], index.SMALL_WORD_SLOTS)
        by_case = (tokens.flags[t] & (CAPITAL | UNCASED | IN_HASHTAG) > 0) | (lx.case_of(traits[t]) == 5)
        openers[count] = t
        count += by_case | (small_word_bits[slot >> 3] >> (slot & 7) & 1)
    return count


@part
def _is_worth_judging(tokens: Tokens, traits: int, t: int, end: int, language: int, match: n.Match) -> bool:
    if match.entry < 0:
        return False
    flags, (_, kind, form, prominence) = tokens.flags[t], n.profile_of(match.entry)
    if n.is_own(match.entry):  # such as "trench 9" or "41BX12", but not "well" in a text that uses capitals
        return match.last > t or flags & (CAPITAL | UNCASED | NUMBER | IN_HASHTAG) > 0
    if not flags & (CAPITAL | UNCASED | IN_HASHTAG) and lx.case_of(traits) != 5:
        is_adjective = match.entry >> index.PROFILE_SHIFT & index.ADJECTIVE > 0
        return (is_adjective and language != lx.ENGLISH) or (
            kind == LANDFORM and tokens.flags[match.last] & CAPITAL > 0
        )
    if match.last > t or form == index.ABBREVIATED or flags & (CAPITAL | OPENS_SENTENCE) == CAPITAL:
        return True
    before_comma = t + 1 < end and tokens.flags[t + 1] & AFTER_COMMA > 0
    is_function_word = lx.frequency_of(traits) == 3 and lx.case_of(traits) == 1
    is_foreign_adjective = form == index.DERIVED and language == lx.ENGLISH  # the English ones have capitals
    is_unlikely = is_function_word or is_foreign_adjective or not (before_comma or prominence >= _FAMOUS)
    return not (lx.is_ordinary(traits) and is_unlikely)


@part
def _may_be_inflected(tokens: Tokens, traits: int, t: int, language: int) -> bool:
    flags = tokens.flags[t]
    fits = language != lx.ENGLISH and flags & (CAPITAL | UNCASED) > 0 and not flags & (UNSPACED | NUMBER)
    everyday = lx.is_ordinary(traits) and not lx.mostly_names(traits, lx.PLACE)
    return fits and not everyday and tokens.spans[t, 1] - tokens.spans[t, 0] >= _SHORTEST_INFLECTED


@part
def _add(spans: np.ndarray, count: int, text: int, t: int, match: n.Match, run_first: int, run_last: int) -> int:
    span = spans[count]
    span.entry, span.key, span.text, span.first, span.last = match.entry, match.key, text, t, match.last
    span.run_first, span.run_last, span.rule = run_first, max(run_last, match.last), match.rule
    return count + 1


@kernel
def _propose(
    tokens: Tokens,
    traits: np.ndarray,
    languages: np.ndarray,
    openers: np.ndarray,
    names: index.Names,
    lexicon: np.ndarray | None,
    inflecting: n.Inflecting,
    spans: np.ndarray,
) -> int:
    """Without the lexicon, the search for unknown names is left out, and is not compiled."""
    count, text, run_first, run_last, name_first = np.int64(0), np.int64(0), np.int64(-1), np.int64(-1), -1
    notable_until, named_until, unknown_until = -2, -2, -2  # the last tokens of the spans so far
    for i in range(len(openers)):
        t = np.int64(openers[i])
        n.look_ahead(tokens, names, openers[min(i + 16, len(openers) - 1)], openers[min(i + 8, len(openers) - 1)])
        while t >= tokens.starts[text + 1]:
            text, notable_until = text + 1, -2
        end, flags, language = tokens.starts[text + 1], tokens.flags[t], languages[text]
        if t > run_last:
            run_first, run_last = t, runs.end_of_run(tokens, traits, t, end) if flags & CAPITAL else t
            name_first = t + runs.is_capital_by_position(tokens, traits, t)

        notable, longest = n.match_as_written(tokens, names, t, end)
        if longest.last <= t and notable_until < t:
            abbreviation = n.match_abbreviation(tokens, traits[t], names, t, end, notable_until == t - 1)
            notable = abbreviation if abbreviation.entry >= 0 and not n.is_own(notable.entry) else notable
        if notable_until < t and _may_be_inflected(tokens, traits[t], t, language):
            notable = n.match_inflected(tokens, names, t, end, language, notable, inflecting)
        if notable.last > notable_until and _is_worth_judging(tokens, traits[t], t, end, language, notable):
            count, notable_until = _add(spans, count, text, t, notable, run_first, run_last), notable.last
        # An obscure name hides no notable one inside it, and must look like a name.
        looks_named = flags & (CAPITAL | UNSPACED) > 0 or not traits[t] or longest.last > t + 1
        is_new = longest.last > max(notable_until, named_until)
        if is_new and looks_named and _is_worth_judging(tokens, traits[t], t, end, language, longest):
            count, named_until = _add(spans, count, text, t, longest, run_first, run_last), longest.last
        named_until = max(named_until, notable_until)

        if lexicon is not None:
            if t <= unknown_until or (flags & CAPITAL and t != name_first):
                continue
            if flags & CAPITAL:
                last = runs.end_of_capitalised(tokens, traits, t, run_last, end)
            else:
                last = runs.end_of_caseless(tokens, traits, lexicon, t, end)
            if last >= t and last > named_until and not (last == t and flags & SINGLE):
                key = tokens.keys[t]
                for following in range(t + 1, last + 1):
                    key = join(key, tokens.keys[following])
                count, unknown_until = _add(spans, count, text, t, n.Match(-1, key, last, 0), t, last), last
    return count  # type: ignore[return-value]

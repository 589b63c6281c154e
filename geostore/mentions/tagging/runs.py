"""A token in, the words from there that look like a name out, whether or not a gazetteer has it."""

import numpy as np

from geostore.compiling import part
from geostore.mentions.tagging import lexicon as lx
from geostore.text.hashing import join
from geostore.text.tokens import CAPITAL, IN_HASHTAG, JOINED, NUMBER, OPENS_SENTENCE, SINGLE, UNSPACED, Tokens

_LONGEST_PHRASE = 8  # characters, in a script without spaces
_LONGEST_LINK = 3  # bytes of "of" or "del"
_FIRST_CASELESS_BYTE = 0xD6  # in UTF-8, Hebrew and every later script start with this or more


@part
def _goes_on(tokens: Tokens, traits: np.ndarray, t: int) -> bool:
    """Whether token `t` may belong to the same name as the one before. "Va. The" is the end of a sentence."""
    dotted = tokens.data[tokens.spans[t - 1, 1]] == ord(".")
    is_function_word = lx.is_ordinary(traits[t]) and lx.frequency_of(traits[t]) == 3
    return tokens.flags[t] & JOINED > 0 and not (dotted and is_function_word and not tokens.flags[t] & SINGLE)


@part
def end_of_run(tokens: Tokens, traits: np.ndarray, t: int, end: int) -> int:
    """The last of the capitalised words that start at `t`."""
    while t + 1 < end and tokens.flags[t + 1] & CAPITAL and _goes_on(tokens, traits, t + 1):
        t += 1
    return t


@part
def is_capital_by_position(tokens: Tokens, traits: np.ndarray, t: int) -> bool:
    """Whether it is an ordinary word that opens a sentence, and not one such as "Lake" that opens names."""
    opens = tokens.flags[t] & (OPENS_SENTENCE | IN_HASHTAG) == OPENS_SENTENCE
    return opens and lx.is_ordinary(traits[t]) and not lx.mostly_names(traits[t], lx.PLACE)


@part
def end_of_capitalised(tokens: Tokens, traits: np.ndarray, t: int, run_last: int, end: int) -> int:
    """A run that opens with a word such as "Gulf" or "Parque" goes on over "of" or "de la" to the next run.

    "Highway" takes its number.
    """
    if not (lx.mostly_names(traits[t], lx.PLACE) and lx.case_of(traits[t]) <= 3):
        return run_last
    if run_last == t < end - 1 and tokens.flags[t + 1] & (JOINED | NUMBER) == JOINED | NUMBER:
        return t + 1
    for link in range(run_last + 1, min(run_last + 4, end)):
        if not tokens.flags[link] & JOINED:
            break
        if tokens.flags[link] & CAPITAL:
            return end_of_run(tokens, traits, link, end) if link > run_last + 1 else run_last
        if tokens.spans[link, 1] - tokens.spans[link, 0] > _LONGEST_LINK or not lx.mostly_names(traits[link], lx.PLACE):
            break
    return run_last


@part
def _is_katakana(tokens: Tokens, t: int) -> bool:
    at = tokens.spans[t, 0]
    return (
        tokens.flags[t] & UNSPACED > 0
        and tokens.data[at] == 0xE3
        and (tokens.data[at + 1] == 0x83 or (tokens.data[at + 1] == 0x82 and tokens.data[at + 2] > 0xA0))
    )


@part
def _touches(tokens: Tokens, t: int, end: int) -> bool:
    return t < end and tokens.flags[t] & UNSPACED > 0 and tokens.spans[t, 0] == tokens.spans[t - 1, 1]


@part
def end_of_caseless(tokens: Tokens, traits: np.ndarray, lexicon: np.ndarray, t: int, end: int) -> int:
    """The last token of a possible name in a script without capitals, or less than `t`."""
    if tokens.flags[t] & NUMBER or tokens.data[tokens.spans[t, 0]] < _FIRST_CASELESS_BYTE:
        return t - 1
    if not tokens.flags[t] & UNSPACED:
        return t if lx.mostly_names(traits[t], lx.PLACE) and not tokens.flags[t] & SINGLE else t - 1
    key, last, known = tokens.keys[t], t, t - 1
    while last - t < _LONGEST_PHRASE and _touches(tokens, last + 1, end):
        last += 1
        key = join(key, tokens.keys[last])
        known = last if lx.mostly_names(lx.look_up(lexicon, key), lx.PLACE) else known
    if known > t:
        return known
    if _is_katakana(tokens, t):
        last = t
        while _touches(tokens, last + 1, end) and _is_katakana(tokens, last + 1):
            last += 1
        return last if last >= t + 2 else t - 1
    # Two characters, and then one such as "river" or "county".
    fits = last >= t + 2 and lx.mostly_names(traits[t + 2], lx.PLACE) and lx.use_of(traits[t + 1]) != 3
    return t + 2 if fits else t - 1

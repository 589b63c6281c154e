"""A word as a sentence inflects it in, the keys of the dictionary forms that it may have out.

A rule swaps one ending for another: "Krakowie" loses "ie", and the "ě" of "Brně" becomes "o". The rules are learnt from
pairs of forms. Arabic and Hebrew instead join small words to the front of a name.
"""

from typing import NamedTuple

import numpy as np

from geostore.compiling import part
from geostore.text import characters as c
from geostore.text.hashing import extend, find
from geostore.text.tokens import Tokens, decode

LONGEST_ENDING, LONGEST_REPLACEMENT, SHORTEST_STEM = 6, 3, 3
MOST_LETTERS, MOST_FORMS = 40, 32
PREFIXED = 1000  # the number of the rule that takes one letter off the front; two letters have the next

_CONJUNCTIONS = tuple(map(ord, "وفוש"))  # and, so, and, that
_PREPOSITIONS = tuple(map(ord, "بلكבלמ"))  # in, to, as, in, to, from
_ALEF, _LAM = map(ord, "ال")


class Rules(NamedTuple):
    """The rules for the ending that `table` numbers `i` are `starts[i]` to `starts[i + 1]`."""

    table: np.ndarray  # of endings' keys, spelt from the last letter back
    starts: np.ndarray
    replacements: np.ndarray  # code points, padded with 0
    costs: np.ndarray  # rules by languages: how rare the rule is there, in powers of ten; infinite if it is not used


class Forms(NamedTuple):
    """Scratch space for one word's letters, and for the forms that it may have."""

    letters: np.ndarray
    stems: np.ndarray  # the key of each beginning of the word
    keys: np.ndarray
    rules: np.ndarray  # a rule's number plus one, or 0 for the word as it stands
    costs: np.ndarray


@part
def _spell(tokens: Tokens, t: int, characters: c.Characters, forms: Forms) -> int:
    """Fill in the letters as the tokeniser folds them, and return how many there are, or 0 for too many."""
    at, end, size = np.uint64(tokens.spans[t, 0]), np.uint64(tokens.spans[t, 1]), 0
    forms.stems[0] = 1
    while at < end:
        code, at = decode(tokens.data, at)
        code = min(code, np.uint64(c.TABLE_END))
        letters = characters.folded[code] * np.uint64(characters.kinds[code] != c.IGNORED)
        while letters:
            if size == MOST_LETTERS:
                return 0
            forms.letters[size] = letters & np.uint64((1 << c.CODE_BITS) - 1)
            forms.stems[size + 1] = extend(forms.stems[size], forms.letters[size])
            size, letters = size + 1, letters >> np.uint64(c.CODE_BITS)
    return size


@part
def _add(forms: Forms, count: int, key: np.uint64, rule: int, cost: float) -> int:
    if count < MOST_FORMS:
        forms.keys[count], forms.rules[count], forms.costs[count] = key, rule, cost
    return min(count + 1, MOST_FORMS)


@part
def _is_among(letter: int, letters: tuple[int, ...]) -> bool:
    found = False
    for each in letters:
        found |= letter == each
    return found


@part
def _add_unprefixed(forms: Forms, count: int, size: int) -> int:
    for cut in range(1, min(3, size - 2)):
        letter = np.int64(forms.letters[cut - 1])
        is_conjunction = cut == 1 and _is_among(letter, _CONJUNCTIONS)
        if not (is_conjunction or _is_among(letter, _PREPOSITIONS)):
            break
        plain, with_article = np.uint64(1), extend(np.uint64(1), np.uint64(_ALEF))
        for i in range(cut, size):
            plain, with_article = extend(plain, forms.letters[i]), extend(with_article, forms.letters[i])
        count = _add(forms, count, plain, PREFIXED + cut - 1, 0.0)
        if letter == _LAM and forms.letters[cut] == _LAM:  # the article loses its first letter after "to"
            count = _add(forms, count, with_article, PREFIXED + cut - 1, 0.0)
        if not is_conjunction:
            break
    return count


@part
def list_forms(tokens: Tokens, t: int, language: int, rules: Rules, characters: c.Characters, forms: Forms) -> int:
    """Fill `forms` with the word itself and then its possible dictionary forms, and return how many there are."""
    size = _spell(tokens, t, characters, forms)
    count, ending = _add_unprefixed(forms, _add(forms, 0, tokens.keys[t], 0, 0.0), size), np.uint64(1)
    for cut in range(1, min(LONGEST_ENDING, size - SHORTEST_STEM + 1) + 1):
        ending = extend(ending, forms.letters[size - cut])
        number = find(rules.table, ending)
        if number < 0:
            continue
        for rule in range(rules.starts[number], rules.starts[number + 1]):
            if rules.costs[rule, language] == np.inf:
                continue
            key, length = forms.stems[size - cut], size - cut
            for i in range(LONGEST_REPLACEMENT):
                if rules.replacements[rule, i]:
                    key, length = extend(key, rules.replacements[rule, i]), length + 1
            if length >= SHORTEST_STEM:
                count = _add(forms, count, key, 1 + rule % (PREFIXED - 1), rules.costs[rule, language])
    return count

"""What each Unicode character is to the tokeniser, and what it folds to."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

# Kinds. Those from SMALL on make up words.
SPACE, PUNCTUATION, COMMA, PERIOD, STOP, NEWLINE, IGNORED, SMALL, DIGIT, LARGE, CASELESS, SYLLABLE = range(12)
CODE_BITS = 21
TABLE_END = 0x20000  # past it there are only rare ideographs and code points without letters

# Scripts written without spaces. Korean has spaces, but attaches particles to names.
_UNSPACED = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x3007),  # iteration marks
    (0x3040, 0x30FF),  # kana
    (0x3400, 0x9FFF),  # Han
    (0xAC00, 0xD7A3),  # Hangul
    (0xF900, 0xFAFF),  # compatibility Han
)
# Letters that people type in another way, and that Unicode does not decompose.
_RESPELLED = {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "ə": "a", "æ": "ae", "œ": "oe", "þ": "th"}
_MARKED_KINDS = {
    SPACE: "-‐‑'’‘`·・ \u00a0\u2009\u202f\u3000",
    COMMA: ",，、،",
    PERIOD: ".",
    STOP: '!?:。！？：।؟"“«—•|',
    NEWLINE: "\n\r\u2028\u2029",
    IGNORED: "ʻʼʿʾـ",
}
_END_OF_OPTIONAL_MARKS = 0x0900  # accents and Hebrew and Arabic vowels; later scripts need their marks


class Characters(NamedTuple):
    kinds: np.ndarray
    folded: np.ndarray  # one code point, or two, CODE_BITS apart


@cache
def characters() -> Characters:
    kinds, folded = np.full(TABLE_END + 1, PUNCTUATION, np.uint8), np.arange(TABLE_END + 1, dtype=np.uint64)
    for code in (*range(0x3400), *range(0xA000, 0xAC00), *range(0xF900, TABLE_END)):
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Cf" or (category == "Mn" and (code < _END_OF_OPTIONAL_MARKS or code >= 0xFE00)):
            kinds[code] = IGNORED
        elif category[0] in "LM" or category == "Nd":
            kinds[code], folded[code] = _describe_letter(character, category)
    for first, last in _UNSPACED:
        kinds[first : last + 1] = SYLLABLE
    kinds[0xFF66:0xFF9E] = kinds[TABLE_END] = SYLLABLE  # half-width kana
    for kind, members in _MARKED_KINDS.items():
        kinds[[ord(member) for member in members]] = kind
    return Characters(kinds, folded)


def _describe_letter(letter: str, category: str) -> tuple[int, int]:
    if category == "Nd":
        return DIGIT, ord("0") + unicodedata.digit(letter)
    if not (letter.islower() or letter.isupper() or 0x0600 <= ord(letter) < 0x0700):
        return CASELESS, ord(unicodedata.normalize("NFKC", letter)[0])
    plain = "".join(c for c in unicodedata.normalize("NFKD", letter.casefold()) if c.isalpha()).casefold() or letter
    plain = _RESPELLED.get(plain, plain)
    # Georgian letters are lower case in Unicode, but names are not capitalised.
    cased = not 0x10D0 <= ord(letter) <= 0x10FF
    kind = LARGE if letter.isupper() else SMALL if letter.islower() and cased else CASELESS
    return kind, sum(ord(c) << CODE_BITS * i for i, c in enumerate(plain[:2]))

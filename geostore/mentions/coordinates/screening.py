"""Texts in, the few stretches that may hold a position out, so that only those are searched with patterns."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.mentions.coordinates.position import LABELLED, LETTERED, METRES, PAIRED, SQUARE

_APART_BYTES = 56  # at most, between the numbers of one position
_MARGIN_BYTES = 48  # for labels, and for the words that tell what the numbers are
_ONES = np.uint64(0x0101010101010101)
_FAR = -(2**40)
_SPACE, _COMMA, _PERIOD, _PERCENT = b" ,.%"
_C, _E, _F, _L, _N, _O, _S, _W, _X = b"ceflnoswx"
_BRITISH_INITIALS = tuple(b"HNOST")
_SMALL = 32  # the bit that makes an ASCII letter small
_DEGREE_WORDS = tuple(int.from_bytes(word.encode()) for word in ("deg", "gra", "度"))  # their first three bytes


class Stretches(NamedTuple):
    texts: np.ndarray
    spans: np.ndarray  # in bytes
    looks: np.ndarray  # which forms each may hold


class _Text(NamedTuple):
    data: np.ndarray
    begin: int
    end: int


@part
def _byte(text: _Text, at: int) -> int:
    return np.int64(text.data[at]) if text.begin <= at < text.end else 0  # type: ignore[return-value]


@part
def _is_digit(byte: int) -> bool:
    return 48 <= byte <= 57


@part
def _is_letter(byte: int) -> bool:
    return 97 <= byte | _SMALL <= 122


@part
def _is_capital(byte: int) -> bool:
    return 65 <= byte <= 90


@part
def _next_digit(text: _Text, eights: np.ndarray, at: int) -> int:
    """Tests eight bytes at a time, since most have no digit."""
    while at < text.end:
        if at & 7 == 0 and at >> 3 < len(eights):
            from_zero = eights[at >> 3] ^ _ONES * np.uint64(48)
            if not (from_zero - _ONES * np.uint64(10)) & ~from_zero & _ONES * np.uint64(128):
                at += 8
                continue
        if _is_digit(text.data[at]):
            break
        at += 1
    return at


@part
def _after_digits(text: _Text, at: int) -> int:
    while _is_digit(_byte(text, at)):
        at += 1
    return at


@part
def _has_degree_sign(text: _Text, end: int) -> bool:
    """°, º, ˚, 度 or a word such as "degrees" or "grados", but not °C or °F."""
    at = end + (_byte(text, end) == _SPACE)
    first, second, third = _byte(text, at), _byte(text, at + 1), _byte(text, at + 2)
    if (first == 0xC2 and second in (0xB0, 0xBA)) or (first == 0xCB and second == 0x9A):
        return third | _SMALL not in (_C, _F)
    word = (first << 16 | second << 8 | third) | 0x202020 * (first < 128)
    return word in _DEGREE_WORDS


@part
def _letter_after(text: _Text, end: int, is_decimal: bool) -> int:
    """The small letter that may be the number's hemisphere, or 0. After a whole number, only a lone capital may."""
    at = end
    while at < end + 5 and not (_is_letter(_byte(text, at)) or _is_digit(_byte(text, at))):
        at += 1
    letter = _byte(text, at)
    if _is_letter(letter) and (is_decimal or (_is_capital(letter) and not _is_letter(_byte(text, at + 1)))):
        return letter | _SMALL
    return 0


@part
def _letter_before(text: _Text, start: int) -> int:
    """The lone capital that stands before the number, made small, or 0."""
    at = start - 1
    while at > start - 4 and 0 < _byte(text, at) < 65 and not _is_digit(_byte(text, at)):
        at -= 1
    return _byte(text, at) | _SMALL if _is_capital(_byte(text, at)) and not _is_letter(_byte(text, at - 1)) else 0


@part
def _follows_square(text: _Text, start: int) -> bool:
    """Whether the letters of a British or an MGRS square stand before the number."""
    at = start - 2 - (_byte(text, start - 1) == _SPACE)
    if not (_is_capital(_byte(text, at)) and _is_capital(_byte(text, at + 1))):
        return False
    if _byte(text, at) in _BRITISH_INITIALS and not _is_letter(_byte(text, at - 1)):
        return True
    at -= 1 + (_byte(text, at - 1) == _SPACE)
    return _is_capital(_byte(text, at)) and _is_digit(_byte(text, at - 1 - (_byte(text, at - 1) == _SPACE)))


@part
def _look_of_gap(text: _Text, start: int, end: int) -> int:
    """What two decimal numbers may be, from what stands between them."""
    is_bare = end - start <= 8
    for at in range(start, end):
        byte = _byte(text, at)
        if byte | _SMALL == _L and not _is_letter(_byte(text, at - 1)):
            return LABELLED
        is_bare &= byte != _PERCENT and (byte == _X or not _is_letter(byte))
    return PAIRED if is_bare else 0


@part
def _screen_text(text: _Text, eights: np.ndarray, number: int, found: Stretches, count: int) -> int:
    first_found = count
    # Where the latest number of each kind ended.
    decimal = degree = north_south = east_west = metres = _FAR
    start = _next_digit(text, eights, text.begin)
    while start < text.end:
        end = _after_digits(text, start)
        digits, look = end - start, 0
        is_decimal = _byte(text, end) in (_PERIOD, _COMMA) and _is_digit(_byte(text, end + 1)) and digits < 4
        if is_decimal:
            end = _after_digits(text, end + 1)
            if start - decimal <= 24:
                look |= _look_of_gap(text, decimal, start)
            decimal = end
        if digits >= 5:
            look |= METRES * (start - metres <= 20)
            metres = end
        if digits >= 2 and _follows_square(text, start):
            look |= SQUARE
        if _has_degree_sign(text, end):
            look |= (LETTERED | LABELLED | PAIRED) * (start - degree <= _APART_BYTES)
            degree = end
        for letter in (_letter_after(text, end, is_decimal), _letter_before(text, start)):
            if letter in (_N, _S):
                look |= LETTERED * (start - east_west <= 24)
                north_south = end
            elif letter in (_E, _W, _O):
                look |= LETTERED * (start - north_south <= 24)
                east_west = end
        if look:
            low, high = max(start - _APART_BYTES - _MARGIN_BYTES, text.begin), min(end + _MARGIN_BYTES, text.end)
            if count == first_found or low > found.spans[count - 1, 1]:
                found.texts[count], found.spans[count, 0], found.looks[count] = number, low, 0
                count += 1
            found.spans[count - 1, 1] = high
            found.looks[count - 1] |= look
        start = _next_digit(text, eights, end)
    return count


@part
def _screen_texts(data: np.ndarray, eights: np.ndarray, bounds: np.ndarray, found: Stretches) -> int:
    count = 0
    for number in range(len(bounds) - 1):
        count = _screen_text(_Text(data, bounds[number], bounds[number + 1]), eights, number, found, count)
    return count


@kernel
def screen(data: np.ndarray, bounds: np.ndarray) -> Stretches:
    """Text `i` is the UTF-8 from `bounds[i]` to `bounds[i + 1]`. A stretch may begin or end inside a character."""
    most = len(bounds) + len(data) // _MARGIN_BYTES
    found = Stretches(np.empty(most, np.int64), np.empty((most, 2), np.int64), np.empty(most, np.int64))
    count = _screen_texts(data, data[: len(data) & ~7].view(np.uint64), bounds, found)
    return Stretches(found.texts[:count], found.spans[:count], found.looks[:count])

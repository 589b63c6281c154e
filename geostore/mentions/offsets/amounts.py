"""The amount that stands before a unit: 8, 2.5, 2,5, .5, 1,200, 7 1/2, 7½, 3-4, "twenty-five" or "half a".

It is read backwards from the unit, since a road's number often stands before it: "Hwy. 101 16 miles N".
"""

from typing import NamedTuple

from geostore.compiling import part, subroutine
from geostore.mentions.offsets.scanning import SPACE, Text, byte_at, gap_before, is_digit, is_number, role_at, value_at
from geostore.mentions.offsets.words import AIR, AMOUNT, AND, ARTICLE, FILLER, FRACTION, LINK, OR, ROAD, TIMES, VAGUE

_SPACE, _COMMA, _PERIOD, _SLASH, _HYPHEN, _SEMICOLON = b" ,./-;"
_BEFORE_A_POINT = tuple(b"\0 (,;~")  # then ".5" is a half, as it is not in "ca.5"
_MOST_DIGITS = 9


class Amount(NamedTuple):
    value: float  # 0 if there is none
    step: float  # from the least to the most that it can mean, as it was rounded
    first: int  # its first token


@subroutine
def _digits_before(text: Text, end: int) -> tuple[float, int]:
    value, start, worth = 0.0, end, 1.0
    while end - start < _MOST_DIGITS and is_digit(byte_at(text, start - 1)):
        value, start, worth = value + (byte_at(text, start - 1) - 48) * worth, start - 1, worth * 10
    return value, start


@part
def _whole_step(value: float) -> float:
    return 50.0 if int(value) % 100 == 0 else 5.0 if int(value) % 10 == 0 else 1.0


@subroutine
def _decimal_before(text: Text, end: int, is_small_unit: bool) -> tuple[float, float, int]:
    """The value, the step and the first byte. "1.200" is 1,200 of a small unit, and 1.2 of a large one."""
    value, start = _digits_before(text, end)
    mark, digits = byte_at(text, start - 1), end - start
    if digits and mark in (_COMMA, _PERIOD):
        whole, opening = _digits_before(text, start - 1)
        if whole and digits == 3 and (mark == _COMMA or is_small_unit):
            value, start = whole * 1_000 + value, opening
        elif opening < start - 1 or (mark == _PERIOD and byte_at(text, start - 2) in _BEFORE_A_POINT):
            fraction = value / 10.0**digits
            return whole + fraction, 0.5 if fraction == 0.5 else 0.25 if fraction in (0.25, 0.75) else 0.1, opening
    return value, _whole_step(value), start


@subroutine
def number_before(text: Text, end: int, is_small_unit: bool) -> tuple[float, float, int]:
    """The value, the step and the first byte of a decimal, or of a fraction with or without a whole number."""
    if byte_at(text, end - 2) == 0xC2 and 0xBC <= byte_at(text, end - 1) <= 0xBE:  # ¼, ½ or ¾
        above, below, start = float(byte_at(text, end - 1) - 0xBB), 4.0, end - 2
    else:
        below, step, start = _decimal_before(text, end, is_small_unit)
        above, opening = _digits_before(text, start - 1)
        if byte_at(text, start - 1) != _SLASH or not 0 < above < below:
            return below, step, start
        start = opening
    whole, opening = _digits_before(text, start - (byte_at(text, start - 1) in (_SPACE, _HYPHEN)))
    if 0 < whole < 100 and byte_at(text, opening - 1) != _SLASH:
        return whole + above / below, 1 / below, opening
    return above / below, 1 / below, start


@subroutine
def _figures_before(text: Text, t: int, end: int, is_small_unit: bool) -> Amount:
    """The number or the range that ends at byte `end`, which is in or before token `t`."""
    for _ in range(2):
        end -= byte_at(text, end - 1) in (_SPACE, _HYPHEN)
        end -= 2 * (byte_at(text, end - 2) == 0xC2 and byte_at(text, end - 1) == 0xA0)  # a no-break space
    value = step = 0.0
    while True:  # the number, then the one that may open a range
        found, found_step, start = number_before(text, end, is_small_unit)
        if not found or (value and not value / 5 <= found < value):
            return Amount(value, step, t)
        while t > text.begin and text.tokens.spans[t - 1, 1] > start:
            t -= 1
        if value:
            return Amount((value + found) / 2, value - found, t)
        value, step = found, found_step
        if is_number(text, t - 2) and role_at(text, t - 1) & OR:
            end = text.tokens.spans[t - 2, 1]
        elif byte_at(text, start - 1) == _HYPHEN:
            end = start - 1
        elif byte_at(text, start - 3) == 0xE2 and byte_at(text, start - 1) == 0x93:  # an en dash
            end = start - 3
        else:
            return Amount(value, step, t)


@subroutine
def _words_before(text: Text, t: int) -> Amount:
    """Such words as "twenty-five", "three quarters" or "one and a half", ending before token `t`."""
    role, value = role_at(text, t - 1), value_at(text, t - 1)
    if role & FRACTION:
        step, first = value, t - 1
        if role_at(text, first - 1) & (AMOUNT | ARTICLE):
            value, first = value * max(value_at(text, first - 1), 1.0), first - 1
        if role_at(text, first - 1) & AND and role_at(text, first - 2) & AMOUNT:
            value, first = value + value_at(text, first - 2), first - 2
        return Amount(value, step, first)
    if not role & AMOUNT:
        return Amount(0.0, 0.0, t)
    if value < 10 and role_at(text, t - 2) & AMOUNT and value_at(text, t - 2) >= 20:
        return Amount(value + value_at(text, t - 2), 1.0, t - 2)
    return Amount(value, 2 * value if role & VAGUE else _whole_step(value), t - 1)


@subroutine
def _whole_number_at(text: Text, t: int) -> float:
    """A number under 100 that opens an amount, as the 5 of "Hwy 5" does not. 0 if there is none."""
    if not is_number(text, t) or gap_before(text, t + 1) != SPACE:
        return 0.0
    value, start = _digits_before(text, text.tokens.spans[t, 1])
    opens = t == text.begin or role_at(text, t - 1) & FILLER > 0 or byte_at(text, start - 2) in (_COMMA, _SEMICOLON)
    return value if opens and value < 100 and start == text.tokens.spans[t, 0] else 0.0


@subroutine
def _with_leading_number(text: Text, amount: Amount, is_small_unit: bool) -> Amount:
    """All of "1 and 1/2", and of the "1 200" of a small unit."""
    t = amount.first
    if 0 < amount.value < 1 and role_at(text, t - 1) & AND:
        whole = _whole_number_at(text, t - 2)
        return Amount(whole + amount.value, amount.step, t - 2) if whole else amount
    if is_small_unit and is_number(text, t) and text.tokens.spans[t, 1] - text.tokens.spans[t, 0] == 3:
        whole = _whole_number_at(text, t - 1)
        if whole and _digits_before(text, text.tokens.spans[t, 1])[1] == text.tokens.spans[t, 0]:
            value = whole * 1_000 + amount.value
            return Amount(value, _whole_step(value), t - 1)
    return amount


@subroutine
def amount_before(text: Text, t: int, end: int, is_small_unit: bool) -> Amount:
    """The amount of the unit that starts at byte `end` of token `t`, past such words as "air" or "hundred"."""
    times, is_one, is_glued, whole = 1.0, False, is_number(text, t), t
    if not is_glued:
        while t > whole - 3 and role_at(text, t - 1) & (AIR | ROAD | TIMES) and gap_before(text, t) == SPACE:
            times, t = times * (value_at(text, t - 1) or 1.0), t - 1
        is_one = role_at(text, t - 1) & ARTICLE > 0  # "a mile", "half a mile" or "1/4 of a mile"
        whole = t = t - is_one
        t -= is_one and role_at(text, t - 1) & LINK > 0
        end = text.tokens.spans[t, 0]
    amount = _figures_before(text, t, end, is_small_unit)
    if not amount.value and not is_glued and gap_before(text, t) == SPACE:
        amount = _words_before(text, t)
    amount = _with_leading_number(text, amount, is_small_unit)
    if (is_one and not 0 < amount.value < 1) or (times >= 100 and not amount.value):
        amount = Amount(1.0, 1.0, whole)
    return Amount(amount.value * times, amount.step * times, amount.first)

"""Line charts as SVG."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")  # safe for colour blindness
_DASHES = ("none", "7 3", "2 3")
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 540, 330, 66, 520, 12, 284


class Axis(NamedTuple):
    label: str
    low: float = 0.0
    high: float = 1.0
    is_log: bool = False
    is_share: bool = True

    def place(self, values: np.ndarray) -> np.ndarray:
        """From 0 to 1 along the axis."""
        scale = np.log10 if self.is_log else np.asarray
        return (scale(np.clip(values, self.low, self.high)) - scale(self.low)) / (scale(self.high) - scale(self.low))

    def ticks(self) -> Iterator[tuple[float, str]]:
        powers = 10.0 ** np.arange(-6, 6)
        within = powers[(powers >= self.low * 0.99) & (powers <= self.high * 1.01)]
        values = within if self.is_log else np.linspace(self.low, self.high, 6)
        for place, value in zip(self.place(values), values, strict=True):
            yield place, f"{value * 100:g}%" if self.is_share else f"{value:,g}"


class Line(NamedTuple):
    number: int  # chooses its colour
    name: str
    x: np.ndarray
    y: np.ndarray


def kilometre_axis(label: str, values_km: np.ndarray) -> Axis:
    """Whole powers of ten around the values."""
    low, high = np.log10(np.clip([values_km.min(), values_km.max()], 0.01, 20_000))
    return Axis(label, 10 ** np.floor(low), min(10 ** (np.floor(high) + 1), 20_000), is_log=True, is_share=False)


def line_chart(x: Axis, y: Axis, lines: Sequence[Line], goal: float | None = None, has_dots: bool = False) -> str:
    """`goal` is a value on the y axis to mark."""
    parts = []
    for place, label in x.ticks():
        at = _across(place)
        parts.append(f'<path class="rule" d="M{at:.1f} {_TOP}V{_BOTTOM}"/><text x="{at:.1f}" y="301">{label}</text>')
    for place, label in y.ticks():
        at = _up(place)
        parts.append(f'<path class="rule" d="M{_LEFT} {at:.1f}H{_RIGHT}"/>')
        parts.append(f'<text class="end" x="{_LEFT - 6}" y="{at + 4:.1f}">{label}</text>')
    if goal is not None:
        parts.append(f'<path class="goal" d="M{_LEFT} {_up(y.place(np.array(goal))):.1f}H{_RIGHT}"/>')
    for line in lines:
        points = [f"{a:.1f} {b:.1f}" for a, b in zip(_across(x.place(line.x)), _up(y.place(line.y)), strict=True)]
        parts.append(f'<path {_stroke(line.number)} d="M{"L".join(points)}"><title>{escape(line.name)}</title></path>')
        if has_dots:
            dots = "".join(f"M{point}h0" for point in points)
            parts.append(f'<path {_stroke(line.number)} style="stroke-width:7;stroke-linecap:round" d="{dots}"/>')
    parts.append(f'<text x="{_across(0.5)}" y="322">{x.label}</text>')
    parts.append(f'<text transform="translate(12 {_up(0.5)}) rotate(-90)">{y.label}</text>')
    description = f'role="img" aria-label="{y.label} against {x.label}"'
    return f'<svg class="chart" viewBox="0 0 {_WIDTH} {_HEIGHT}" {description}>{"".join(parts)}</svg>'


def legend(names: Sequence[str]) -> str:
    keys = (
        f'<span><svg width="26" height="8"><path {_stroke(number)} d="M0 4H26"/></svg> {escape(name)}</span>'
        for number, name in enumerate(names)
    )
    return f'<p class="legend">{"".join(keys)}</p>'


def _stroke(number: int) -> str:
    dashes, colour = divmod(number, len(_COLOURS))
    return f'class="line" stroke="{_COLOURS[colour]}" stroke-dasharray="{_DASHES[dashes % len(_DASHES)]}"'


def _across(place: np.ndarray | float) -> np.ndarray:
    return _LEFT + np.asarray(place) * (_RIGHT - _LEFT)


def _up(place: np.ndarray | float) -> np.ndarray:
    return _BOTTOM - np.asarray(place) * (_BOTTOM - _TOP)

"""A curve as a small SVG. A page has hundreds, which matplotlib would make large and slow."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

from netspace.common.arrays import Floats
from netspace.studies.curves import Curve, Window

_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 232, 10, 110
_INK = "#0072b2"


def sketch(curve: Curve, shaded: Sequence[Window], *, log: bool) -> str:
    """The mean with its standard error and the standard deviation, over shaded windows."""
    if len(curve.x) < 2:
        return _svg(curve, [_text(120, 64, "middle", "no curve")])
    scale = np.log if log else np.asarray
    top = max((curve.mean + curve.sem).max(), curve.sd.max()) or 1.0

    def across(x: Any) -> Floats:
        return np.asarray(np.interp(scale(x), scale(curve.x[[0, -1]]), [_LEFT, _RIGHT]))

    def points(values: Floats, step: int = 1) -> str:
        places = np.c_[across(curve.x), np.interp(values, [0, top], [_BOTTOM, _TOP])]
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in places[::step])

    band = f"{points(curve.mean + curve.sem)} {points(curve.mean - curve.sem, -1)}"
    line = f'<polyline fill="none" stroke="{_INK}"'
    shapes = [
        *(_shade(*across(window)) for window in shaded),
        f'<polygon fill="{_INK}" opacity=".25" points="{band}"/>',
        f'{line} stroke-width="1.8" points="{points(curve.mean)}"/>',
        f'{line} stroke-dasharray="3 2" points="{points(curve.sd)}"/>',
    ]
    return _svg(curve, shapes + _axes(curve, top, log))


def _shade(left: float, right: float) -> str:
    """A window, kept visible even if it is a single point."""
    outline = f"M{left - 1:.1f},{_TOP}H{right + 1:.1f}V{_BOTTOM}H{left - 1:.1f}"
    return f'<path fill="#fbe3c4" d="{outline}"/>'


def _axes(curve: Curve, top: float, log: bool) -> list[str]:
    below = _BOTTOM + 13
    return [
        f'<path fill="none" stroke="#555" d="M{_LEFT},{_TOP}V{_BOTTOM}H{_RIGHT}"/>',
        _text(_LEFT - 4, _TOP + 4, "end", f"{float(f'{top:.2g}'):g}"),
        _text(_LEFT - 4, _BOTTOM, "end", "0"),
        _text(_LEFT, below, "start", f"{curve.x[0]:.4g}"),
        _text(_RIGHT, below, "end", f"{curve.x[-1]:.4g}"),
        _text((_LEFT + _RIGHT) / 2, below, "middle", curve.axis + " (log scale)" * log),
    ]


def _text(x: float, y: float, anchor: str, text: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'


def _svg(curve: Curve, shapes: Sequence[str]) -> str:
    label = escape(f"the distance against {curve.axis}")
    return f'<svg viewBox="0 0 240 128" role="img" aria-label="{label}">{"".join(shapes)}</svg>'

"""Fill a template and write it. Every value is escaped, so users' text stays text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from netspace.common.arrays import Floats
from netspace.common.output import replacing

PAGE_FORMATS = (".html", ".htm")

_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 232, 10, 110


def write_page(path: Path, template: str, /, **values: Any) -> None:
    """Write a page from a template, which should extend `base.html`."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("netspace.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["lay_out_sketch"] = _lay_out_sketch
    page = environment.get_template(template).render(values)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")


def _lay_out_sketch(
    x: Floats, mean: Floats, sem: Floats, sd: Floats, shaded: Sequence[Sequence[float]], log: bool
) -> dict[str, Any]:
    """The coordinates that the macro in `sketch.html` draws."""
    highest = max((mean + sem).max(), sd.max()) or 1.0

    def across(values: Any) -> Any:
        if log:
            return np.interp(np.log(values), np.log(x[[0, -1]]), [_LEFT, _RIGHT])
        return np.interp(values, x[[0, -1]], [_LEFT, _RIGHT])

    def points(values: Floats) -> list[str]:
        heights = np.interp(values, [0, highest], [_BOTTOM, _TOP])
        return [f"{left:.1f},{top:.1f}" for left, top in zip(across(x), heights, strict=True)]

    return {
        "left": _LEFT,
        "right": _RIGHT,
        "top": _TOP,
        "bottom": _BOTTOM,
        "highest": float(f"{highest:.2g}"),
        "mean": points(mean),
        "sd": points(sd),
        "band": [*points(mean + sem), *reversed(points(mean - sem))],
        # A little wider than it is, so that a window of a single point shows.
        "shaded": [(across(window) + np.array([-1, 1])).round(1) for window in shaded],
    }

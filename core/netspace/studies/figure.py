"""A study's figure: its sweeps, with marks, closed forms and overlays on the panels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netspace.common.notation import spell
from netspace.plots.style import COLOURS, GREY, Target, plain
from netspace.plots.sweeps import fixed_settings, plot, start_at_zero
from netspace.studies.part import CLOSED_FORM

if TYPE_CHECKING:
    from netspace.studies.part import Part

_OVERLAY_COLOURS = [COLOURS[2], COLOURS[3], COLOURS[4]]


class Study(Protocol):
    """What the figure needs of a study."""

    @property
    def title(self) -> str: ...
    @property
    def axis(self) -> str: ...
    @property
    def marks(self) -> list[float]: ...
    @property
    def parts(self) -> list[Part]: ...


def plot_study(study: Study, table: pd.DataFrame, path: Target) -> Figure:
    def decorate(label: str, axes: Axes) -> list[Any]:
        rows = table[table["distance"] == label].sort_values(study.axis)
        return [
            draw for each in (_closed_form, _marks, _overlays) for draw in each(study, rows, axes)
        ]

    title = f"{study.title} ({fixed_settings(table)})" if study.title else None
    return plot(table, path, x=study.axis, title=title, decorate=decorate)


def _closed_form(study: Study, rows: pd.DataFrame, axes: Axes) -> list[Any]:
    """As rings, since a line would hide the curve that it matches."""
    if CLOSED_FORM not in rows or rows[CLOSED_FORM].isna().all():
        return []
    return axes.plot(
        rows[study.axis], rows[CLOSED_FORM], "o", markersize=4.5, markerfacecolor="none",
        markeredgecolor="black", markeredgewidth=0.6, label="closed form",
    )  # fmt: skip


def _marks(study: Study, rows: pd.DataFrame, axes: Axes) -> list[Any]:
    shown = [it for it in study.marks if rows[study.axis].min() <= it <= rows[study.axis].max()]
    label = plain(f"{study.axis} = {', '.join(map(spell, shown))}")
    style: Any = {"color": GREY, "linewidth": 0.7, "linestyle": ":", "zorder": 0}
    return [axes.axvline(mark, label=label, **style) for mark in shown]


def _overlays(study: Study, rows: pd.DataFrame, axes: Axes) -> list[Any]:
    """On an axis of their own, at the right, and behind the distances."""
    overlays = [overlay for part in study.parts for overlay in part.overlays]
    if not overlays:
        return []
    behind = axes.twinx()
    behind.set_zorder(axes.get_zorder() - 1)
    lines = []
    for i, overlay in enumerate(overlays):
        values = rows.dropna(subset=overlay.column)
        lines += behind.plot(
            values[study.axis], values[overlay.column], linewidth=1, alpha=0.7,
            color=_OVERLAY_COLOURS[i % len(_OVERLAY_COLOURS)],
            label=plain(f"{overlay.label} (right axis)"),
        )  # fmt: skip
    start_at_zero(behind, behind.get_ylim()[1])
    behind.locator_params(axis="y", nbins=2, steps=[1, 2, 5, 10])
    behind.tick_params(colors=GREY, length=2)
    behind.spines["right"].set(visible=True, color=GREY)
    return lines

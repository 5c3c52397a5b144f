"""A study's figure: its sweeps, with marks, closed forms and overlays on the panels."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from netspace.common.notation import spell
from netspace.plots.style import COLOURS, GREY, Target, plain
from netspace.plots.sweeps import fixed_settings, plot, start_at_zero
from netspace.studies.formulas import CLOSED_FORM


def plot_study(
    table: pd.DataFrame,
    path: Target,
    title: str,
    axis: str,
    marks: Sequence[float],
    overlays: Mapping[str, str],
) -> Figure:
    """`overlays` has the table's column for each overlay's label."""

    def decorate(label: str, axes: Axes) -> list[Line2D]:
        rows = table[table["distance"] == label].sort_values(axis)
        return [
            *_draw_closed_form(axes, rows, axis),
            *_draw_marks(axes, rows, axis, marks),
            *_draw_overlays(axes, rows, axis, overlays),
        ]

    heading = f"{title} ({fixed_settings(table)})" if title else None
    return plot(table, path, x=axis, title=heading, decorate=decorate)


def _draw_closed_form(axes: Axes, rows: pd.DataFrame, axis: str) -> list[Line2D]:
    """As rings, since a line would hide the curve that it matches."""
    if CLOSED_FORM not in rows or rows[CLOSED_FORM].isna().all():
        return []
    return axes.plot(
        rows[axis],
        rows[CLOSED_FORM],
        "o",
        markersize=4.5,
        markerfacecolor="none",
        markeredgecolor="black",
        markeredgewidth=0.6,
        label="closed form",
    )


def _draw_marks(axes: Axes, rows: pd.DataFrame, axis: str, marks: Sequence[float]) -> list[Line2D]:
    shown = [mark for mark in marks if rows[axis].min() <= mark <= rows[axis].max()]
    label = plain(f"{axis} = {', '.join(map(spell, shown))}")
    return [
        axes.axvline(mark, label=label, color=GREY, linewidth=0.7, linestyle=":", zorder=0)
        for mark in shown
    ]


def _draw_overlays(
    axes: Axes, rows: pd.DataFrame, axis: str, overlays: Mapping[str, str]
) -> list[Line2D]:
    """On an axis of their own, at the right, and behind the distances."""
    if not overlays:
        return []
    behind = axes.twinx()
    behind.set_zorder(axes.get_zorder() - 1)
    lines = []
    for (label, column), colour in zip(overlays.items(), cycle(COLOURS[2:5])):
        measured = rows.dropna(subset=column)
        lines += behind.plot(
            measured[axis],
            measured[column],
            linewidth=1,
            alpha=0.7,
            color=colour,
            label=plain(f"{label} (right axis)"),
        )
    start_at_zero(behind, behind.get_ylim()[1])
    behind.locator_params(axis="y", nbins=2, steps=[1, 2, 5, 10])
    behind.tick_params(colors=GREY, length=2)
    behind.spines["right"].set(visible=True, color=GREY)
    return lines

"""The figure of `choose`: each distance's accuracy, beside chance and the baseline."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from netspace.common.errors import require
from netspace.plots.style import COLOURS, GREY, Target, drawing, plain


def plot_choice(table: pd.DataFrame, path: Target = None) -> Figure:
    """Draw a table from `choose`.

    Parameters
    ----------
    table : DataFrame
        As `choose` returns it.
    path : str or path, optional
        A .png, .svg or .pdf file to save the figure to.

    Returns
    -------
    matplotlib.figure.Figure
    """
    require("corrected" in table and "verdict" in table.attrs, "give a table from `choose`")
    *_, baseline, chance = table.to_dict("records")
    ranked = table.iloc[:-2].dropna(subset="accuracy")
    rows = np.arange(len(ranked))
    with drawing(path, (5.4, 1.9 + 0.18 * len(ranked))) as figure:
        axes = figure.add_subplot()
        axes.axvspan(baseline["low"], baseline["high"], color=COLOURS[4], alpha=0.15, linewidth=0)
        axes.axvline(baseline["accuracy"], color=COLOURS[4], label=baseline["distance"])
        axes.axvline(chance["accuracy"], color=GREY, linestyle="--", label=chance["distance"])
        axes.hlines(rows, ranked["low"], ranked["high"], color=GREY, linewidth=1)
        for as_good, label in ((True, "within noise of the best"), (False, "behind the best")):
            if (some := (ranked["as_good"] == as_good).to_numpy()).any():
                face = "black" if as_good else "white"
                axes.plot(ranked["accuracy"][some], rows[some], "ko", ms=4, mfc=face, label=label)
        label = "the best, allowing for its having been picked"
        axes.plot(ranked["corrected"], rows, "D", color=COLOURS[1], ms=5, label=label)
        axes.set_yticks(rows, list(map(plain, ranked["distance"])))
        axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=f"{table.attrs['measure']}, 95% interval")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        title = f"{plain(table.attrs['by'])} from the nearest of {table.attrs['graphs']:,} graphs"
        axes.set_title(title, fontweight="bold")
        figure.legend(loc="outside lower center", ncols=2, fontsize=7)
    return figure

"""What `fit` found, as tables, in words and as a figure."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from netspace.stats.significance import LEVEL

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from netspace.plots.style import Target

_WORTH_NAMING = 0.05
"""No model is the best with a lower probability than this."""
TOGETHER = "all properties together"


@dataclass(frozen=True, eq=False)
class Fit:
    """What `fit` found. Printing it gives the findings.

    Attributes
    ----------
    models : DataFrame
        A row for each `model`, the most probable first. `probability` supposes that one of them
        made the network, and `fit_p_value` tests that. A rejected model `misses` some properties.
    parameters : DataFrame
        For each `model` and `parameter`, the `estimate`, its 90% interval from `low` to `high`,
        and the `range` that was tried. Those of a rejected model are only its closest.
    properties : DataFrame
        For each `model` and `property`, the network's `distance` from the fitted model's samples
        as a multiple of theirs from each other, and a `p_value` that allows for the others.
    draws : DataFrame
        Draws from the distribution of each `model`'s `parameter`, as `value`.
    bands : DataFrame
        Each `property` of the `network`, and the `low` and `high` between which 90% of the samples
        of the `closest` model lie. A distribution has a row for each `percentile`.
    nodes, edges : int
        The network's size, without direction.
    notes : list of str
        What was left out, such as weights.
    """

    models: pd.DataFrame = field(repr=False)
    parameters: pd.DataFrame = field(repr=False)
    properties: pd.DataFrame = field(repr=False)
    draws: pd.DataFrame = field(repr=False)
    bands: pd.DataFrame = field(repr=False)
    nodes: int
    edges: int
    notes: list[str]

    @property
    def best(self) -> str | None:
        """The most probable model that is not rejected, or None if there is none of 5% or more."""
        return _best(self.models)

    @property
    def closest(self) -> str:
        """`best`, or else the most probable model, or the least distant if all are rejected."""
        return closest_model(self.models, self.properties)

    def plot(self, path: Target = None) -> Figure:
        """Draw the probabilities, and the closest model's parameters and properties.

        Parameters
        ----------
        path : str or path, optional
            A .png, .svg or .pdf file to save the figure to.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from netspace.plots.fit import plot_fit

        return plot_fit(self, LEVEL, path)

    def __repr__(self) -> str:
        return f"<Fit to {self.nodes:,} nodes and {self.edges:,} edges>\n{self}"

    def __str__(self) -> str:
        table = self.models.set_index("model")
        name, row = self.closest, table.loc[self.closest]
        unrejected = list(table.index[table["fit_p_value"] > LEVEL])
        p_value = f"p = {row['fit_p_value']:.2g}"
        if self.best:
            chance = f"probability {_percent(row['probability'])}, " if len(table) > 1 else ""
            lines = [f"{name} could have made this network ({chance}{p_value})."]
            if row["fit_p_value"] <= 2 * LEVEL:
                lines.append(f"It only just passes, and fits worst in: {self._weakest(name)}.")
            lines += self._estimates(name)
        elif unrejected:
            lines = [f"The most probable model, {name}, is rejected ({p_value})."]
        elif len(table) == 1:
            lines = [f"{name} does not fit this network ({p_value})."]
        else:
            lines = [f"None of these models fits this network. The closest is {name} ({p_value})."]
        if not self.best:
            lines.append(f"It misses: {row['misses']}.")
        if not unrejected and len(table) > 1:
            lines.append("The probabilities suppose that one model fits, so here they mean little.")
        if row["note"]:
            lines.append(f"About {name}: {row['note']}.")
        chances = {other: _percent(table["probability"][other]) for other in table.index}
        if others := [f"{other} ({chances[other]})" for other in unrejected if other != name]:
            lines.append(f"Not rejected{' either' if self.best else ''}: {', '.join(others)}.")
        if self.best and name != (first := table.index[0]):
            misses = table["misses"][first]
            lines.append(f"{first} is more probable ({chances[first]}), but misses: {misses}.")
        unfitted = table["note"][table["status"] != "ok"]
        lines += [f"{other} could not be fitted: {why}." for other, why in unfitted.items()]
        return "\n".join([*lines, *self.notes])

    def _weakest(self, model: str) -> str:
        tests = self.properties[self.properties["model"] == model]
        return str(tests.sort_values("p_value", kind="stable")["property"].iloc[0])

    def _estimates(self, model: str) -> list[str]:
        texts = []
        for row in self.parameters[self.parameters["model"] == model].to_dict("records"):
            estimate, low, high = (_number(row[name]) for name in ("estimate", "low", "high"))
            interval = f" ({low} to {high})" if row["low"] < row["high"] else ""
            texts.append(f"{row['parameter']} = {estimate}{interval}")
        return [f"Its parameters, with 90% intervals: {', '.join(texts)}."] if texts else []


def _number(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 100 else f"{value:,.0f}"


def _percent(probability: Any) -> str:
    if probability > 0.99:
        return "over 99%"
    return "under 1%" if probability < 0.01 else f"{probability:.0%}"


def closest_model(models: pd.DataFrame, properties: pd.DataFrame) -> str:
    """See `Fit.closest`. A forest's votes are arbitrary far from all its samples."""
    if (models["fit_p_value"] > LEVEL).any():
        return _best(models) or str(models["model"].iloc[0])
    overall = properties[properties["property"] == TOGETHER]
    return str(overall["model"].iloc[overall["distance"].argmin()])


def _best(models: pd.DataFrame) -> str | None:
    fitting = models["model"][
        (models["fit_p_value"] > LEVEL) & (models["probability"] >= _WORTH_NAMING)
    ]
    return str(fitting.iloc[0]) if len(fitting) else None

"""A study is one figure: some sweeps along a shared axis, with marks, closed forms and overlays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import netspace as ns
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import one_line, require, unknown
from netspace.common.notation import spell
from netspace.common.output import parameter_columns
from netspace.studies import files
from netspace.studies.files import Source, StudyLike, Table, check_table, listed, within
from netspace.studies.formulas import CLOSED_FORM, formula_value

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from netspace.plots.style import Target

_OVERLAY_SAMPLES = 50
_STATISTICS: dict[str, Callable[[Any], float]] = {
    "path-length": lambda graph: graph.average_path_length(),
    "clustering": lambda graph: graph.transitivity_avglocal_undirected(mode="zero"),
}


@dataclass(frozen=True)
class Study:
    """One of the paper's figures, or a TOML file like them. Make one with `Study.read`.

    Attributes
    ----------
    name : str
        The file's name without its suffix, followed by "-full" at the paper's scale.
    title : str
        The figure's title.
    axis : str
        The parameter along the figure's axis.
    marks : list of float
        The values on the axis that are marked with a line.
    parts : list
        One for each sweep, with its `SweepPlan` as `plan`.

    Examples
    --------
    >>> study = ns.Study.read(1, distances="HAM", pairs=10)
    >>> table = study.run(jobs=0)
    >>> float(table["p"][table["mean"].idxmax()])
    0.5
    """

    name: str
    title: str
    axis: str
    marks: list[float]
    parts: list[Part]

    def __repr__(self) -> str:
        return f"<Study {self.name}: {self.title}>"

    @classmethod
    @shared_parameters
    def read(
        cls,
        study: StudyLike,
        *,
        full: bool = False,
        distances: ns.Distances = None,
        pairs: int | None = None,
        seed: int | None = None,
        max_nodes: int | None = None,
    ) -> Study:
        """Read a study and check all of it, without computing anything.

        Parameters
        ----------
        study : int, str or path
            The number of one of the paper's figures, or a TOML file.
        full : bool, default False
            Give each sweep the values under its key `full`: the paper's scale.
        distances : str, Distance, function or a list of those, optional
            In place of the file's.
        pairs, seed : int, optional
            In place of the file's.
        $max_nodes

        Returns
        -------
        Study

        Raises
        ------
        InputError
            With the place in the file, if anything is wrong.
        """
        source = Source.of(study)
        chosen = None if distances is None else ns.resolve_distances(distances)
        with within(source.name if str(study).isdecimal() else str(study)):
            table = source.parse()
            check_table(table, files.STUDY_KEYS)
            chosen = chosen or ns.resolve_distances(table.get("distances"))
            require(table.get("sweep"), "it has no [[sweep]]")
            axis, parts = table.get("axis"), []
            for number, written in enumerate(listed(table["sweep"]), 1):
                with within(f"sweep {number}"):
                    ensemble, sweep = files.read_sweep(written, source.folder, full)
                    plan = ns.SweepPlan(
                        ensemble,
                        pairs=sweep.get("pairs") if pairs is None else pairs,
                        seed=table.get("seed", 0) if seed is None else seed,
                        distances=chosen,
                        design=sweep.get("design"),
                        max_nodes=max_nodes,
                        **{name: sweep[name] for name in ensemble.options if name in sweep},
                    )
                    axis = _choose_axis(plan, axis)
                    parts.append(Part.read(sweep, plan, axis))
            _check_drawable(parts, str(axis))
        name = f"{source.name}-full" if full else source.name
        return cls(name, table.get("title", ""), str(axis), listed(table.get("marks", [])), parts)

    @staticmethod
    def figures() -> list[int]:
        """List the built-in studies.

        Returns
        -------
        list of int
            The numbers of the paper's figures.
        """
        return files.figure_numbers()

    @staticmethod
    def source(study: StudyLike) -> Source:
        """Get a study's TOML, to show or to copy.

        Parameters
        ----------
        study : int, str or path
            The number of one of the paper's figures, or a TOML file.

        Returns
        -------
        object
            It has the `text`, and ``copy_to(path)`` writes that to a new file.
        """
        return Source.of(study)

    @shared_parameters
    def estimate(
        self,
        *,
        db: ns.StoreLike | None = None,
        jobs: int | None = None,
        executor: ns.ExecutorLike | None = None,
    ) -> pd.DataFrame:
        """Say what is stored and what the rest would cost, overlays aside.

        Parameters
        ----------
        $db $jobs $executor

        Returns
        -------
        DataFrame
            For each point, the results `stored` and `missing`, and the `seconds` to come.
        """
        with ns.Runner.join(db, jobs, executor):
            return pd.concat([part.plan.estimate() for part in self.parts], ignore_index=True)

    @shared_parameters
    def run(
        self,
        *,
        db: ns.StoreLike | None = None,
        jobs: int | None = None,
        executor: ns.ExecutorLike | None = None,
        progress: bool = False,
    ) -> pd.DataFrame:
        """Run the study's sweeps.

        Parameters
        ----------
        $db $jobs $executor $progress

        Returns
        -------
        DataFrame
            Their summaries as one table, with a column for any closed forms and for each overlay.
        """
        with ns.Runner.join(db, jobs, executor, progress) as runner:
            summaries = [part.run(runner) for part in self.parts]
        parameters = [name for summary in summaries for name in parameter_columns(summary)]
        table = pd.concat(summaries, ignore_index=True)
        return table[list(dict.fromkeys(["ensemble", *parameters, *table.columns]))]

    def plot(self, table: pd.DataFrame, path: Target = None) -> Figure:
        """Draw the study's figure.

        Parameters
        ----------
        table : DataFrame
            What `run` returned.
        path : str or path, optional
            A file to write, ending in .png, .svg or .pdf.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from netspace.studies.figure import plot_study  # matplotlib is slow to import

        overlays = {each.label: each.column for part in self.parts for each in part.overlays}
        return plot_study(table, path, self.title, self.axis, self.marks, overlays)


@dataclass(frozen=True)
class Part:
    """One `[[sweep]]` of a study: its plan, and what is drawn beside its curves."""

    plan: ns.SweepPlan
    closed_forms: Mapping[str, list[float]]
    """By a distance's label, the value at each point."""
    overlays: list[Overlay]

    @classmethod
    def read(cls, sweep: Table, plan: ns.SweepPlan, axis: str) -> Part:
        along = len(_numbers_of(plan, axis))
        require(along > 1, f"{axis} is the figure's axis, so it needs a list or a range of numbers")
        with within("overlay"):
            tables = listed(sweep.get("overlay", []))
            require(not tables or along == len(plan.points), f"only {axis} may vary in its sweep")
            overlays = [Overlay.read(table, plan, axis) for table in tables]
        formulas, closed_forms = sweep.get("closed_forms", {}), {}
        with within("closed_forms"):
            check_table(formulas, dict.fromkeys(formulas, files.TEXT))
            for name, formula in formulas.items():
                named = ns.resolve_distances(name)
                require(len(named) == 1, f"{name!r} names {len(named)} distances, and not one")
                values = [formula_value(formula, point.values) for point in plan.points]
                closed_forms[named[0].label] = values
        return cls(plan, closed_forms, overlays)

    def run(self, runner: ns.Runner) -> pd.DataFrame:
        """The sweep's summary, which has a row for each distance at each point in turn."""
        summary = self.plan.run()
        labels = [distance.label for distance in self.plan.distances]
        if any(label in self.closed_forms for label in labels):
            no_form = [np.nan] * len(self.plan.points)
            by_distance = np.array([self.closed_forms.get(label, no_form) for label in labels])
            summary[CLOSED_FORM] = by_distance.T.ravel()
        for overlay in self.overlays:
            summary[overlay.column] = overlay.measure(self.plan, runner).repeat(len(labels))
        return summary


@dataclass(frozen=True)
class Overlay:
    """A statistic of the samples, drawn behind the distances to show where structure changes."""

    label: str
    statistic: str
    reference: dict[str, Any]
    """The parameters of the point at which the overlay is 1."""

    @classmethod
    def read(cls, table: Table, plan: ns.SweepPlan, axis: str) -> Overlay:
        check_table(table, files.OVERLAY_KEYS, required=["statistic", "relative_to"])
        statistic: str = table["statistic"]
        if statistic not in _STATISTICS:
            raise unknown("statistic", statistic, _STATISTICS)
        moved = plan.points[0].parameters | {axis: table["relative_to"]}
        checked = ns.SweepPlan(plan.ensemble, distances=plan.distances, **moved)
        return cls(table.get("label", statistic), statistic, checked.points[0].parameters)

    @property
    def column(self) -> str:
        return f"overlay {self.label}"

    def measure(self, plan: ns.SweepPlan, runner: ns.Runner) -> ns.Floats:
        """The statistic's mean at each point over its mean at the reference, or NaN."""
        mean_at = partial(_mean_statistic, self.statistic, plan.ensemble, plan.seed)
        means = runner.map(mean_at, [self.reference, *(point.parameters for point in plan.points)])
        if None in means:
            raise ns.Failed(f"the overlay {self.label} killed its worker")
        return np.asarray(np.array(means[1:]) / (means[0] or np.nan))


def _mean_statistic(
    statistic: str, ensemble: ns.Ensemble, seed: int, parameters: dict[str, Any]
) -> float:
    values = []
    try:
        for index in range(_OVERLAY_SAMPLES):
            graph = ns.sample(ensemble, seed=seed, index=index, **parameters)
            values.append(_STATISTICS[statistic](graph.as_undirected().to_igraph()))
    except Exception as error:
        settings = " ".join(f"{name}={spell(value)}" for name, value in parameters.items())
        raise ns.Failed(
            f"{statistic} could not be measured at {ensemble.name} {settings}: {one_line(error)}"
        ) from error
    return float(np.mean(values))


def _numbers_of(plan: ns.SweepPlan, parameter: str) -> set[float]:
    values = (point.values[parameter] for point in plan.points)
    return {value for value in values if type(value) in (int, float)}


def _choose_axis(plan: ns.SweepPlan, given: str | None) -> str:
    """The parameter that was given, or else the number with the most values."""
    names = list(plan.ensemble.options)
    if given is not None and given not in names:
        raise unknown("axis", given, names)
    require(plan.axes, "no number varies: give one a list or a range")
    return given or max(names, key=lambda name: len(_numbers_of(plan, name)))


def _check_drawable(parts: Sequence[Part], axis: str) -> None:
    """Refuse now what could otherwise be refused only after all the work."""
    from netspace.plots.sweeps import check_curve_count

    curves = set()
    for part in parts:
        for point in part.plan.points:
            others = [(name, value) for name, value in point.values.items() if name != axis]
            curves.add((point.ensemble.name, part.plan.design.name, *others))
    check_curve_count(len(curves))
    labels = [overlay.label for part in parts for overlay in part.overlays]
    require(len(set(labels)) == len(labels), "two overlays have the same label")

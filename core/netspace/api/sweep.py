"""The within-ensemble distance over a grid of parameters."""

from __future__ import annotations

import logging
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from netspace.api.compare import command_text
from netspace.api.inputs import file_name, with_graphs_read
from netspace.api.sweep_cost import estimate_cost
from netspace.common.arrays import Floats, Ints
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import require
from netspace.common.notation import spell
from netspace.engine.backends import ExecutorLike
from netspace.engine.runner import REUSE_COUNTS, Runner, StoreLike, running
from netspace.plugins.options import Option, Range
from netspace.plugins.parts import Ensemble
from netspace.plugins.points import (
    FEWEST_PAIRS,
    SEED,
    Series,
    choose_design,
    find_ensemble,
    graph_parameters,
    grid,
    varying_parameters,
)
from netspace.plugins.selection import Distances, resolve_distances

Tables = pd.DataFrame | tuple[pd.DataFrame, pd.DataFrame]

_PAIRS = Option("pairs", int, None, Range(1, 10**8), optional=True)
_PRECISION = Option("precision", float, None, Range(0, 1, above=True), optional=True)
_PILOTS_AT_MOST = 100
"""With a precision, the default cap on the pairs is this many times the pilot."""
_MARGIN = 1.5
"""A sample's variance is itself uncertain: taken as it is, it misses the target half the time."""
_ROUNDING = 1e-13
_STORED_COUNTS = ["pairs", "undefined", "failed"]

log = logging.getLogger("netspace")


@overload
def sweep(
    ensemble: str | Ensemble, /, *, raw: Literal["both"], **keywords: Any
) -> tuple[pd.DataFrame, pd.DataFrame]: ...
@overload
def sweep(ensemble: str | Ensemble, /, *, raw: bool = False, **keywords: Any) -> pd.DataFrame: ...
@shared_parameters
def sweep(
    ensemble: str | Ensemble,
    /,
    *,
    pairs: int | None = None,
    seed: int = 0,
    distances: Distances = None,
    db: StoreLike | None = None,
    design: str | None = None,
    precision: float | None = None,
    approximate: bool = False,
    jobs: int | None = None,
    executor: ExecutorLike | None = None,
    max_nodes: int | None = None,
    progress: bool = False,
    raw: bool | Literal["both"] = False,
    **parameters: Any,
) -> Tables:
    """Measure the mean distance between samples of an ensemble, at each point of a grid.

    Parameters
    ----------
    ensemble : str or Ensemble
        A random-graph model, or its name.
    pairs : int, optional
        The pairs at each point: 100 by default, or 600 if pooled. With `precision` it is the
        cap, and the default is 100 times that.
    $seed $distances $db
    design : {"independent", "pooled", "original"}, optional
        How samples are paired: each with one other, all ten pairs in each block of five, or each
        with the graph that it was made from. The last is the default where there is such a graph.
    precision : float, optional
        Give each distance the pairs that it needs for this relative standard error.
    $approximate $jobs $executor $max_nodes $progress
    raw : bool or "both", default False
        Return a row for each pair instead of the summary, or the summary and those rows.
    **parameters
        Each of the ensemble's parameters, as a value, a list, or a range such as
        ``"log:1e-4:1:9"``.

    Returns
    -------
    DataFrame
        A row for each point and distance, with the `mean`, `sd` and `sem` over its `pairs`. Its
        ``attrs["reuse"]`` counts what was computed and what the store already had, and
        ``attrs["file_names"]`` names the file behind a parameter that is a graph.

    See Also
    --------
    SweepPlan : Check a sweep and estimate its cost without running it.
    plot : Draw the result.

    Examples
    --------
    >>> sweep("gnp", n=20, p=[0, 1], pairs=3, distances="HAM", jobs=0)[["p", "mean", "pairs"]]
         p  mean  pairs
    0  0.0   0.0      3
    1  1.0   0.0      3
    """
    plan = SweepPlan(
        ensemble,
        pairs=pairs,
        seed=seed,
        distances=distances,
        design=design,
        precision=precision,
        approximate=approximate,
        max_nodes=max_nodes,
        **parameters,
    )
    with running(str(plan), db, jobs, executor, progress) as runner:
        summary, each_pair = plan._run(runner, raw=bool(raw))
    if each_pair is None:
        return summary
    return (summary, each_pair) if raw == "both" else each_pair


class SweepPlan:
    """What a sweep would compute. Making one refuses bad input, and starts no work.

    Parameters
    ----------
    ensemble, pairs, seed, distances, design, precision, approximate, max_nodes, **parameters
        As in `sweep`.

    Attributes
    ----------
    points : list
        The grid. Each point has its `ensemble`, and its parameters as `values`.
    distances : list of BoundDistance
    pairs : int
        At each point; with a precision, at most.

    Examples
    --------
    >>> plan = SweepPlan("gnp", n=20, p="lin:0:1:5", distances="HAM")
    >>> len(plan.points), plan.pairs, plan.axes
    (5, 100, ['p'])
    """

    def __init__(
        self,
        ensemble: str | Ensemble,
        /,
        *,
        pairs: int | None = None,
        seed: int = 0,
        distances: Distances = None,
        design: str | None = None,
        precision: float | None = None,
        approximate: bool = False,
        max_nodes: int | None = None,
        **parameters: Any,
    ) -> None:
        self.distances = resolve_distances(distances, approximate=approximate, max_nodes=max_nodes)
        self.ensemble = find_ensemble(ensemble)
        self.points = grid(self.ensemble, with_graphs_read(self.ensemble, parameters))
        self._file_names = {
            self.points[0].values[name]: file_name(parameters[name])
            for name in graph_parameters(self.ensemble)
            if file_name(parameters.get(name))
        }
        self.design = choose_design(design, self.ensemble)
        self.precision: float | None = _PRECISION.coerce(precision)
        self.seed: int = SEED.coerce(seed)
        default_pairs = self.design.ample_pairs * (_PILOTS_AT_MOST if self.precision else 1)
        asked = _PAIRS.coerce(pairs) or default_pairs
        require(
            not self.precision or asked >= FEWEST_PAIRS,
            f"a precision needs a pilot, so pairs must be at least {FEWEST_PAIRS}",
        )
        self.pairs = int(self.design.whole_blocks(asked))
        self._series = [Series(point, self.seed, self.design) for point in self.points]

    def __str__(self) -> str:
        """The sweep in brief, for the store's history. It never holds the store's address."""
        words = ["sweep", self.ensemble.name]
        for name in self.points[0].values:
            values = list(dict.fromkeys(spell(point.values[name]) for point in self.points))
            shown = values if len(values) <= 4 else [values[0], f"…({len(values)})…", values[-1]]
            words.append(f"{name}={','.join(shown)}")
        words.append(f"--pairs {self.pairs} --seed {self.seed} --design {self.design.name}")
        if self.precision:
            words.append(f"--precision {self.precision}")
        return command_text(" ".join(words), self.distances)

    def __repr__(self) -> str:
        return f"<SweepPlan: {self}>"

    @property
    def axes(self) -> list[str]:
        """The numeric parameters that vary, along which the results make curves."""
        first = self.points[0].values
        return [
            name for name in varying_parameters(self.points) if type(first[name]) in (int, float)
        ]

    @property
    def first_pairs(self) -> int:
        """The pairs that every distance gets: all of them, or the pilot."""
        return min(self.pairs, self.design.ample_pairs) if self.precision else self.pairs

    @shared_parameters
    def estimate(
        self,
        *,
        db: StoreLike | None = None,
        jobs: int | None = None,
        executor: ExecutorLike | None = None,
    ) -> pd.DataFrame:
        """Say what is stored and what the rest would cost, from timing a few points.

        Parameters
        ----------
        $db $jobs $executor

        Returns
        -------
        DataFrame
            For each point, the results `stored` and `missing`, and the `seconds` and `bytes` to
            come. Nothing is written to the store.
        """
        with running("", db, jobs, executor) as runner:
            return estimate_cost(runner, self._series, self.distances, self.first_pairs)

    @shared_parameters
    def run(
        self,
        *,
        db: StoreLike | None = None,
        jobs: int | None = None,
        executor: ExecutorLike | None = None,
        progress: bool = False,
    ) -> pd.DataFrame:
        """Run the sweep.

        Parameters
        ----------
        $db $jobs $executor $progress

        Returns
        -------
        DataFrame
            The summary that `sweep` returns.
        """
        with running(str(self), db, jobs, executor, progress) as runner:
            return self._run(runner, raw=False)[0]

    def _run(self, runner: Runner, *, raw: bool) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        """The summary, and on request the raw results."""
        name, counts_before = self.ensemble.name, runner.counts.copy()
        if runner.address is not None and not self.points[0].stable:
            log.warning(f"{name} has no stable identity, so nothing is stored")
        sampled = runner.sampled_pairs(self._series, self.distances)
        counts = np.full((len(self.points), len(self.distances)), self.first_pairs)
        runner.evaluate_samples(sampled, counts, f"{name}, pilot" if self.precision else name)
        summary = sampled.results().summary()
        while self.precision:
            needed = pairs_needed(self, self.precision, summary, sampled.counts.ravel())
            if np.array_equal(needed, sampled.counts.ravel()):
                break
            runner.evaluate_samples(sampled, needed.reshape(counts.shape), name)
            summary = sampled.results().summary()

        computed = runner.counts["results_computed"] - counts_before["results_computed"]
        stored = int(summary[_STORED_COUNTS].to_numpy().sum())
        runner.counts["results_reused"] += max(0, stored - computed)
        # The store has no row for the pairs that were not sampled, or for those too large.
        summary["failed"] += sampled.unsampled.ravel()
        summary["too_large"] = sampled.counts.ravel() - summary[_STORED_COUNTS].sum(axis=1)
        summary.attrs["reuse"] = {
            count: runner.counts[count] - counts_before[count] for count in REUSE_COUNTS
        }
        if self._file_names:
            summary.attrs["file_names"] = self._file_names
        sampled.report_failures()
        self._report_shortfalls(summary)
        if not raw:
            return summary, None
        each_pair = sampled.results().raw()
        each_pair.attrs = summary.attrs
        return summary, each_pair

    def _report_shortfalls(self, summary: pd.DataFrame) -> None:
        """Name the distances that reached the cap on the pairs before the precision."""
        if self.precision:
            short = summary["distance"][_relative_errors(summary) > self.precision]
            if labels := ", ".join(short.unique()):
                log.warning(
                    f"{labels} fell short of the precision {self.precision:g} "
                    f"with {self.pairs:,} pairs: raise `pairs=`"
                )


def pairs_needed(plan: SweepPlan, precision: float, summary: pd.DataFrame, counts: Ints) -> Ints:
    """How many pairs each row of a summary should have in all, given the `counts` that it has."""
    errors = _relative_errors(summary)
    needed = np.where(errors > precision, _MARGIN * counts * (errors / precision) ** 2, counts)
    # If only zeros have been seen, the whole of the mean lies in pairs that are still to be met.
    only_zeros = summary["mean"].to_numpy(float) <= _ROUNDING
    needed[only_zeros] = _PILOTS_AT_MOST * plan.first_pairs
    return plan.design.whole_blocks(np.ceil(needed).clip(counts, plan.pairs).astype(np.int64))


def _relative_errors(summary: pd.DataFrame) -> Floats:
    """0 where the mean is 0 or missing, and infinite where values are too few to tell."""
    errors = (summary["sem"] / summary["mean"]).fillna(np.inf)
    return errors.where(summary["mean"] > _ROUNDING, 0).to_numpy(float)

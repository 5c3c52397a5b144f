"""Whether graphs go with a column of a table, under any distance and given other columns."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from netspace.api.cohort import PERMUTATIONS, ColumnNames, TableLike, about, load_cohort
from netspace.api.compare import caveats, command_text
from netspace.api.defaults import default_distances, meaningful
from netspace.api.inputs import Graphs
from netspace.api.observations import require_within_limit
from netspace.api.symmetry import require_symmetry
from netspace.common.arrays import Array, Floats
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import Undefined
from netspace.common.notation import some_of
from netspace.common.outcomes import Outcomes
from netspace.engine.backends import ExecutorLike
from netspace.engine.progress import progress_bar
from netspace.engine.runner import StoreLike, running
from netspace.graph.alignment import Nodes
from netspace.graph.dataset import Dataset
from netspace.plugins.binding import BoundDistance
from netspace.plugins.points import SEED
from netspace.plugins.selection import Distances, resolve_distances
from netspace.stats import regression
from netspace.stats.design import Design, Term
from netspace.stats.energy import usable_graphs
from netspace.stats.matrices import all_pairs
from netspace.stats.significance import LEVEL, Advance, holm, is_constant

COLUMNS = [
    "distance",
    "term",
    "df",
    "r2",
    "f",
    "p_value",
    "p_adjusted",
    "spread_f",
    "spread_p",
    "graphs",
    "status",
    "note",
]

_MOST_LEVELS_IN_PAIRS = 15

log = logging.getLogger("netspace")


@shared_parameters
def regress(
    graphs: Graphs,
    table: TableLike = None,
    distances: Distances = None,
    *,
    by: str,
    adjust: ColumnNames = (),
    subject: str | None = None,
    categorical: ColumnNames = (),
    numeric: ColumnNames = (),
    permutations: int = 9_999,
    seed: int = 0,
    nodes: Nodes = "same",
    approximate: bool = False,
    reading: Mapping[str, Any] | None = None,
    db: StoreLike | None = None,
    jobs: int | None = None,
    executor: ExecutorLike | None = None,
    max_nodes: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Test whether the distances among graphs go with a column of a table, given other columns.

    Parameters
    ----------
    graphs : list, dict, Dataset, path or "@NAME"
        Anything that `load_dataset` takes.
    table : DataFrame or path, optional
        A row for each graph, matched as in `Dataset.with_table`. The columns `nodes`, `edges`,
        `density` and `total_weight` are always there. Graphs that lack a value are left out.
    $distances
        The aligned ones are left out of it unless the nodes correspond. For signed or nearly
        complete weighted graphs it also has ``"COR"``.
    by : str
        The column of interest: groups or a number.
    adjust : str or list of str, optional
        Columns to allow for. Each is also tested, given all the others.
    subject : str, optional
        The column that says which graphs are of one subject.
    categorical, numeric : str or list of str, optional
        Columns of numbers to take as categories, or as amounts. Whole numbers that repeat are
        otherwise judged by their heading and by how many they are, and refused if that is unclear.
    permutations : int, default 9999
        The number of permutations behind each p-value.
    $seed $nodes $approximate
    reading : dict, optional
        Keywords of `load_dataset`, such as `where` and the options for files.
    $db $jobs $executor $max_nodes $progress

    Returns
    -------
    DataFrame
        A row for each `term` and `distance`: first `by`, then the other columns, then each two of
        `by`'s groups if it has more. `r2` is the term's own share of the squared distances.
        `p_adjusted` allows for having tried all the distances, and all the pairs of groups.
        `spread_p` tests whether groups differ in how varied their graphs are.

    See Also
    --------
    plot_regress : Draw the table.
    explain : The nodes and edges that go with the column.

    Examples
    --------
    >>> rings = [ns.sample("ws", n=30, k=4, p=p, index=i) for p in (0.1, 0.5) for i in range(10)]
    >>> data = ns.Dataset(rings).with_columns({"kind": ["tidy"] * 10 + ["rewired"] * 10})
    >>> regress(data, distances="POR", by="kind")[["term", "r2", "p_value"]].round(4)
       term      r2  p_value
    0  kind  0.7719   0.0003
    """
    permutations, seed = PERMUTATIONS.coerce(permutations), SEED.coerce(seed)
    with running("regress", db, jobs, executor, progress) as runner:
        dataset, design = load_cohort(
            graphs, table, by, adjust, subject, categorical, numeric, reading
        )
        members = list(dataset.values())
        wanted = default_distances(members) if distances is None else distances
        chosen = resolve_distances(wanted, approximate=approximate, max_nodes=max_nodes)
        if distances is None:
            chosen = meaningful(chosen, members, nodes=nodes)
        runner.reword("regress", command_text(f"regress on {design.terms[0].name}", chosen))
        require_within_limit(len(members), len(chosen))
        require_symmetry(runner, dataset.items(), chosen, nodes)
        outcomes = runner.evaluate(members, all_pairs(len(members)), chosen, nodes)
        shown = runner.progress
    fits = [_Fit.of(bound, outcomes[:, i], dataset, design) for i, bound in enumerate(chosen)]
    usable = [fit for fit in fits if fit.status == "ok"]
    draws = permutations * sum(fit.rounds for fit in usable)
    with progress_bar("permutations", draws, shown) as advance:
        for fit in usable:
            fit.run(permutations, seed, advance)
    return _table(fits, design, permutations, seed)


def _level_pairs(by: Term) -> dict[str, Array]:
    """For each two groups of a factor that has more, its row's name and its graphs."""
    if not 2 < len(by.levels) <= _MOST_LEVELS_IN_PAIRS:
        return {}
    return {
        f"{by.name}: {by.levels[a]} vs {by.levels[b]}": np.isin(by.values, (a, b))
        for a, b in combinations(range(len(by.levels)), 2)
    }


@dataclass
class _Fit:
    """One distance, on the graphs for which it has values."""

    label: str
    design: Design
    names: list[Any]
    status: str = "ok"
    notes: list[str] = field(default_factory=list)
    products: Floats = field(default_factory=lambda: np.empty((0, 0)))
    tests: dict[str, regression.TermTest] = field(default_factory=dict)

    @classmethod
    def of(
        cls, distance: BoundDistance, outcomes: Outcomes, dataset: Dataset, design: Design
    ) -> _Fit:
        matrix, kept, gap = usable_graphs(outcomes, len(design))
        names = [name for name, keep in zip(dataset, kept, strict=True) if keep]
        fit = cls(distance.label, design.only(kept), names)
        if gap and (kept.sum() < 3 or not regression.rounds(fit.design, fit.design.terms[:1])):
            fit.status, fit.notes = gap.status, [gap.note]
            return fit
        if gap:
            lost = [name for name, keep in zip(dataset, kept, strict=True) if not keep]
            fit.notes.append(f"{len(lost):,} graphs left out ({some_of(lost, 3)}): {gap.note}")
        if is_constant(matrix):
            fit.status, fit.notes = Undefined.status, [*fit.notes, "the distance is constant"]
            return fit
        fit.notes += caveats(list(dataset.values()), distance)
        fit.products = regression.inner_products(matrix)
        return fit

    @cached_property
    def pairs(self) -> dict[str, Array]:
        """The pairs of groups that both still have graphs."""
        by = self.design.terms[0]
        pairs = _level_pairs(by).items()
        return {name: kept for name, kept in pairs if len(set(by.values[kept])) == 2}

    @property
    def rounds(self) -> int:
        parts = [self.design.only(kept) for kept in self.pairs.values()]
        in_pairs = sum(regression.rounds(part, part.terms[:1]) for part in parts)
        return regression.rounds(self.design, self.design.terms) + in_pairs

    def run(self, permutations: int, seed: int, advance: Advance) -> None:
        design = self.design
        self.tests = regression.fit_terms(
            self.products, design, design.terms, permutations, seed, advance
        )
        for name, kept in self.pairs.items():
            part, products = design.only(kept), regression.among(self.products, kept)
            found = regression.fit_terms(
                products, part, part.terms[:1], permutations, seed, advance
            )
            if found:
                (self.tests[name],) = found.values()


def _table(fits: list[_Fit], design: Design, permutations: int, seed: int) -> pd.DataFrame:
    by = design.terms[0]
    if len(by.levels) > _MOST_LEVELS_IN_PAIRS:
        log.info(f"{by.name} has too many groups to test in pairs: `where=` picks some of them")
    pairs = list(_level_pairs(by))
    blocks = {name: _rows(name, fits) for name in [*(term.name for term in design.terms), *pairs]}
    if pairs:
        adjusted = np.array([[row["p_adjusted"] for row in blocks[name]] for name in pairs])
        for name, values in zip(pairs, holm(adjusted), strict=True):
            for row, value in zip(blocks[name], values, strict=True):
                row["p_adjusted"] = value
    far: dict[str, list[Any]] = {}
    for fit, row in zip(fits, blocks[by.name], strict=True):
        if row["status"] == "ok":
            far[fit.label] = _add_checks(row, fit, permutations, seed)
        row["note"] = [*row["note"], *fit.notes]

    order = sorted(range(len(fits)), key=lambda i: _rank(blocks[by.name][i]))
    rows = [
        block[i] | {"note": "; ".join(block[i]["note"])}
        for name, block in blocks.items()
        for i in order
        if name == by.name or fits[i].status == "ok"
    ]
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"df": "Int64"})
    table.attrs = about(design) | {"outliers": far}
    if (best := fits[order[0]]).label in far:
        table.attrs["map"] = _map(best, far[best.label])
    return table


def _rank(row: dict[str, Any]) -> tuple[float, float]:
    """The clearest evidence first: a distance that sees little can have a large r2 by chance."""
    return np.nan_to_num(row["p_adjusted"], nan=2), -np.nan_to_num(row.get("r2", 0))


def _rows(term: str, fits: Sequence[_Fit]) -> list[dict[str, Any]]:
    """One term under every distance."""
    rows: list[dict[str, Any]] = []
    for fit in fits:
        row: dict[str, Any] = {"distance": fit.label, "term": term, "p_adjusted": np.nan}
        graphs = int(fit.pairs[term].sum()) if term in fit.pairs else len(fit.design)
        rows.append(row | {"graphs": graphs, "status": fit.status, "note": []})
        if fit.status == "ok" and term not in fit.tests:
            rows[-1] |= {"status": Undefined.status, "note": ["it cannot be estimated here"]}
    tested = [
        (row, fit.tests[term]) for row, fit in zip(rows, fits, strict=True) if term in fit.tests
    ]
    if not tested:
        return rows
    by_test, adjusted = regression.term_p_values([test for _, test in tested])
    for (row, test), p_values, p in zip(tested, by_test.T, adjusted.max(axis=0), strict=True):
        row |= {"df": test.df, "r2": test.r2, "f": test.f}
        row |= {"p_value": p_values.max(), "p_adjusted": p}
        if np.isnan(test.f):
            row["note"].append("the other columns leave nothing to explain")
        elif np.isinf(test.f):
            row["note"].append("a perfect fit")
        if p_values[0] <= LEVEL < p_values.max():
            rival = regression.TESTS[p_values.argmax()]
            row["note"].append(f"F alone has p = {p_values[0]:.2g}, but {rival} can explain that")
    return rows


def _add_checks(row: dict[str, Any], fit: _Fit, permutations: int, seed: int) -> list[Any]:
    """Put unequal spread and outlying graphs in the row of `by`. Gives the outliers' names."""
    by = fit.design.terms[0]
    if by.levels:
        f, p, means = regression.spread(fit.products, fit.design, by, permutations, seed)
        row |= {"spread_f": f, "spread_p": p}
        if p <= LEVEL:
            narrowest, *_, widest = sorted(means, key=means.__getitem__)
            row["note"].append(f"unequal spread: {widest} varies more than {narrowest}")
    far = [fit.names[i] for i in np.flatnonzero(regression.outliers(fit.products, fit.design))]
    if far:
        row["note"].append(f"outlying: {some_of(far, 3)}")
    return far


def _map(fit: _Fit, outliers: list[Any]) -> dict[str, Any]:
    """What the figure needs, in plain lists, since pandas copies and compares `attrs`."""
    points, shares = regression.adjusted_map(fit.products, fit.design)
    by, subjects = fit.design.terms[0], fit.design.subjects
    return {
        "distance": fit.label,
        "graphs": list(map(str, fit.names)),
        "x": points[:, 0].tolist(),
        "y": points[:, 1].tolist(),
        "shares": shares.tolist(),
        "values": by.values.tolist(),
        "levels": list(by.levels),
        "stratum": fit.design.stratum(by),
        "subjects": None if subjects is None else subjects.tolist(),
        "outliers": list(map(str, outliers)),
    }

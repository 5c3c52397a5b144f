"""Which distance best predicts a column of a table, on the user's own graphs."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy

from netspace.api.cohort import PERMUTATIONS, ColumnNames, TableLike, load_cohort
from netspace.api.compare import caveats, command_text
from netspace.api.defaults import built_in_distances, meaningful
from netspace.api.inputs import Graphs
from netspace.api.observations import SUBJECT_HEADING
from netspace.api.symmetry import require_symmetry
from netspace.common.arrays import Floats, Ints, batches
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import Undefined, require
from netspace.common.notation import some_of
from netspace.common.outcomes import Missing
from netspace.engine.backends import ExecutorLike
from netspace.engine.bulk import fills_blocks
from netspace.engine.progress import progress_bar
from netspace.engine.runner import Runner, StoreLike, running
from netspace.graph.alignment import Nodes
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.points import SEED
from netspace.plugins.selection import Distances, resolve_distances
from netspace.stats.design import Design
from netspace.stats.matrices import all_pairs, square
from netspace.stats.neighbours import Prediction
from netspace.stats.significance import LEVEL, is_constant, p_values

BASELINE, CHANCE = "size and density", "chance"
COLUMNS = [
    "distance", "accuracy", "low", "high", "corrected", "p_value", "p_adjusted", "as_good",
    "status", "note",
]  # fmt: skip

_FEWEST_GRAPHS = 6
_RESULTS_AT_ONCE = 20_000_000
_MOST_PAIRS_ONE_BY_ONE, _MOST_PAIRS_CUBIC = 5_000, 500_000

log = logging.getLogger("netspace")


@shared_parameters
def choose(
    graphs: Graphs,
    table: TableLike = None,
    distances: Distances = None,
    *,
    by: str,
    subject: str | None = None,
    categorical: ColumnNames = (),
    numeric: ColumnNames = (),
    permutations: int = 999,
    seed: int = 0,
    nodes: Nodes = "same",
    reading: Mapping[str, Any] | None = None,
    db: StoreLike | None = None,
    jobs: int | None = None,
    executor: ExecutorLike | None = None,
    max_nodes: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Rank distances by how well a graph's nearest neighbours predict its value in a column.

    Parameters
    ----------
    graphs : list, dict, Dataset, path or "@NAME"
        Anything that `load_dataset` takes.
    table : DataFrame or path, optional
        A row for each graph, matched as in `Dataset.with_table`.
    distances : str, Distance, function or a list of those, optional
        The default is every built-in one that suits the graphs and their number.
    by : str
        The column to predict. A column of subjects makes it test-retest identification.
    subject : str, optional
        The column that says which graphs are of one subject. Those never predict each other.
    categorical, numeric : str or list of str, optional
        As in `regress`.
    permutations : int, default 999
        The number of permutations behind each p-value.
    $seed $nodes
    reading : dict, optional
        Keywords of `load_dataset`, such as `where` and the options for files.
    $db $jobs $executor $max_nodes $progress

    Returns
    -------
    DataFrame
        A row for each `distance`, the best first, and then the rows "size and density" and
        "chance". `accuracy` is the mean over categories of the share predicted right, or for
        numbers the share of the variance predicted, with a 95% interval from `low` to `high`. The
        winner's `corrected` accuracy allows for its having been picked, and `as_good` marks the
        rows that are within noise of it. ``attrs["verdict"]`` says all that in words.

    See Also
    --------
    plot_choice : Draw the table.

    Examples
    --------
    >>> rings = [ns.sample("ws", n=40, k=4, p=p, index=i) for p in (0.05, 0.9) for i in range(10)]
    >>> data = ns.Dataset(rings).with_columns({"kind": ["tidy"] * 10 + ["rewired"] * 10})
    >>> choose(data, distances="NES", by="kind").set_index("distance")["accuracy"].round(2)["NES"]
    np.float64(1.0)
    """
    permutations, rng = PERMUTATIONS.coerce(permutations), np.random.default_rng(SEED.coerce(seed))
    if subject == by or (subject is None and SUBJECT_HEADING.fullmatch(by) and not numeric):
        subject, categorical = "none", by
    with running("choose", db, jobs, executor, progress) as runner:
        dataset, design = load_cohort(graphs, table, by, (), subject, categorical, numeric, reading)
        members = list(dataset.values())
        # By key, so that the order of the files decides nothing, and then at random for the ties.
        order = rng.permutation(sorted(range(len(members)), key=lambda i: members[i].key))
        members, prediction = [members[i] for i in order], _prediction(design, order)
        wanted = _affordable(members, nodes) if distances is None else distances
        chosen = resolve_distances(wanted, max_nodes=max_nodes)
        runner.reword("choose", command_text(f"choose by {by}", chosen))
        require_symmetry(runner, dataset.items(), chosen, nodes)
        nearest, rows = {}, {}
        for distance, matrix in _matrices(runner, members, chosen, nodes):
            if isinstance(matrix, Missing):
                rows[distance.label] = {"status": matrix.status, "note": matrix.note}
                continue
            nearest[distance.label] = prediction.nearest(matrix)
            rows[distance.label] = {"status": "ok", "note": "; ".join(caveats(members, distance))}
        if not nearest:
            label, row = next(iter(rows.items()))
            raise Missing(row["status"], row["note"]).error(label)
        unsuited = [label for label, row in rows.items() if row["status"] == Undefined.status]
        if distances is None and unsuited:
            log.info(f"left out, as undefined here (name one to see why): {', '.join(unsuited)}")
            rows = {label: row for label, row in rows.items() if label not in unsuited}
        nearest[BASELINE] = prediction.nearest(_size_and_density(members))
        with progress_bar("permutations", permutations, runner.progress) as advance:
            shuffled = prediction.shuffled(list(nearest.values()), permutations, rng, advance)
    return _ranking(prediction, nearest, rows, *shuffled, rng)


def _prediction(design: Design, order: Ints) -> Prediction:
    require(len(order) >= _FEWEST_GRAPHS, f"choosing takes at least {_FEWEST_GRAPHS} graphs")
    shuffled = design.only(order)
    subjects = np.arange(len(order)) if shuffled.subjects is None else shuffled.subjects
    prediction = Prediction(shuffled.terms[0], np.unique(subjects, return_inverse=True)[1])
    if levels := prediction.target.levels:
        require(
            len(prediction.predictable) > 1,
            f"the column {prediction.target.name!r} needs two values that two subjects each have",
        )
        if lone := np.delete(levels, prediction.predictable).tolist():
            log.warning(f"values that only one subject has are not predicted: {some_of(lone)}")
    return prediction


def _affordable(graphs: Sequence[Graph], nodes: Nodes) -> list[BoundDistance]:
    """The built-in distances that mean something on these graphs, and finish in minutes."""
    usual = meaningful(resolve_distances(built_in_distances()), graphs, nodes=nodes)
    pairs = len(graphs) ** 2 / 2 * max(1, np.mean([graph.n for graph in graphs]) / 200) ** 3

    def is_slow(distance: BoundDistance) -> bool:
        most = _MOST_PAIRS_CUBIC if fills_blocks(distance) else _MOST_PAIRS_ONE_BY_ONE
        return bool(distance.definition.cost == "cubic" and pairs > most)

    if slow := [distance.label for distance in usual if is_slow(distance)]:
        log.info(f"{', '.join(slow)} would be slow on these graphs: name one to include it")
    return [distance for distance in usual if not is_slow(distance)]


def _matrices(
    runner: Runner, graphs: Sequence[Graph], distances: Sequence[BoundDistance], nodes: Nodes
) -> Iterator[tuple[BoundDistance, Floats | Missing]]:
    """Each distance's whole matrix, or why it has none. All must be scored on the same graphs."""
    pairs = all_pairs(len(graphs))
    for some in batches(distances, max(1, _RESULTS_AT_ONCE // len(pairs))):
        outcomes = runner.evaluate(graphs, pairs, some, nodes)
        for column, distance in enumerate(some):
            values = outcomes.values[:, column]
            if np.isnan(values).any():
                yield distance, outcomes.missing[np.isnan(values).argmax(), column]
            elif is_constant(matrix := square(len(graphs), pairs, values)):
                yield distance, Missing(Undefined.status, "every two graphs are equally far apart")
            else:
                yield distance, matrix


def _size_and_density(graphs: Sequence[Graph]) -> Floats:
    sizes = np.log([(graph.n + 1, graph.density + 1e-9) for graph in graphs])
    standardised = sizes / sizes.std(axis=0).clip(1e-9)
    return np.asarray(scipy.spatial.distance.cdist(standardised, standardised))


def _ranking(
    prediction: Prediction,
    nearest: dict[str, Ints],
    rows: dict[str, dict[str, Any]],
    shuffled: Floats,
    inflation: float,
    rng: np.random.Generator,
) -> pd.DataFrame:
    *labels, _ = nearest
    scores = {label: prediction.scores(near) for label, near in nearest.items()}
    accuracy = {label: float(prediction.weights @ each) for label, each in scores.items()}
    drawn = np.vstack([list(accuracy.values()), shuffled])
    alone, _ = p_values(drawn, np.full(len(nearest), 1e-12))
    _, adjusted = p_values(drawn[:, :-1], np.full(len(labels), 1e-12))
    ranked = sorted(
        labels, key=lambda label: (-round(accuracy[label], 12), -prediction.purity(nearest[label]))
    )
    winner = ranked[0]
    rows[BASELINE] = {"status": "ok", "note": "a baseline that sees only those two numbers"}
    for label, p_value, p_adjusted in zip(nearest, alone, [*adjusted, np.nan], strict=True):
        low, high = prediction.interval(scores[label], inflation)
        rows[label] |= {"accuracy": accuracy[label], "low": low, "high": high}
        rows[label] |= {"p_value": p_value, "p_adjusted": p_adjusted}
        rows[label]["as_good"] = not prediction.leads(scores[winner], scores[label], inflation)
    picking = prediction.accuracy_of_picking([nearest[label] for label in labels], rng)
    rows[winner]["corrected"] = min(picking, accuracy[winner])
    rows[CHANCE] = {"accuracy": prediction.chance, "status": "ok", "note": "guessing"}
    order = dict.fromkeys([*ranked, *rows])
    table = pd.DataFrame([{"distance": label, **rows[label]} for label in order], columns=COLUMNS)
    table["as_good"] = table["as_good"].eq(True)
    numbers = not prediction.target.levels
    table.attrs = {
        "by": prediction.target.name,
        "measure": "share of the variance predicted" if numbers else "balanced accuracy",
        "graphs": len(prediction.subjects),
    }
    table.attrs["verdict"] = _verdict(table)
    return table


def _verdict(table: pd.DataFrame) -> str:
    rows, by = table.set_index("distance"), table.attrs["by"]
    winner, best = rows.index[0], rows.iloc[0]
    chance, baseline = rows["accuracy"][CHANCE], rows["accuracy"][BASELINE]
    least_p = rows["p_adjusted"].min()
    if least_p > LEVEL or best["accuracy"] <= chance:
        return (
            f"No distance predicts {by} better than chance, allowing for the number tried. "
            f"The best, {winner}, has a {table.attrs['measure']} of {best['corrected']:z.0%} "
            f"allowing for its having been picked, and guessing has {chance:.0%}."
        )
    sentences = [
        f"{winner} predicts {by} best, with a {table.attrs['measure']} of {best['corrected']:z.0%} "
        f"allowing for its having been picked. Guessing has {chance:.0%}, and size and density "
        f"alone have {baseline:z.0%}."
    ]
    rivals = [label for label in rows.index[rows["as_good"]] if label not in (winner, BASELINE)]
    if rivals:
        sentences.append(f"Its lead over {some_of(rivals)} is within the noise.")
    elif rows["p_adjusted"].count() > 1:
        sentences.append("Its lead over the other distances is beyond the noise.")
    if rows["as_good"][BASELINE]:
        sentences.append("It is not clearly better than size and density alone.")
    return " ".join(sentences)

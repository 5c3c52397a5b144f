"""Is this distance large? One pair's distances beside those with the second graph randomised."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from netspace.api.compare import command_text, comparison_table
from netspace.api.defaults import default_distances
from netspace.api.inputs import GraphLike, as_graph
from netspace.api.models import (
    ModelLike,
    graphs_a_round,
    labelling_generator,
    matching_point,
    model_title,
    parse_model,
    with_labels_of,
)
from netspace.api.symmetry import require_symmetry_to_store
from netspace.common.arrays import Floats
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import Failed, require
from netspace.common.outcomes import Missing
from netspace.engine.backends import ExecutorLike
from netspace.engine.runner import Runner, StoreLike, running
from netspace.graph.alignment import Nodes
from netspace.graph.graph import Graph
from netspace.plugins.options import Option, Range
from netspace.plugins.parts import Ensemble
from netspace.plugins.points import SEED, UNSEEN, Point, graph_parameters
from netspace.plugins.selection import Distances, resolve_distances
from netspace.stats.matrices import cross_pairs
from netspace.stats.significance import p_values, rounding

Tail = Literal["lower", "upper"]

_SAMPLES = Option("samples", int, allowed=Range(2, 1_000_000))
_TAIL = Option("tail", str, allowed=get_args(Tail))

log = logging.getLogger("netspace")


@shared_parameters
def against_null(
    g: GraphLike,
    h: GraphLike,
    model: ModelLike = "rewire",
    distances: Distances = None,
    *,
    samples: int = 99,
    tail: Tail = "lower",
    seed: int = 0,
    nodes: Nodes = "same",
    approximate: bool = False,
    db: StoreLike | None = None,
    jobs: int | None = None,
    executor: ExecutorLike | None = None,
    max_nodes: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Test whether two graphs are closer, or further apart, than chance.

    Each distance from `g` to `h` is set beside those from `g` to random stand-ins for `h`.

    Parameters
    ----------
    g, h : graph-like
        Anything that `as_graph` takes.
    model : str, Ensemble or (ensemble, dict), default "rewire"
        An ensemble, as ``"gnm"`` or ``"ws p=0.1"``. What it leaves open is fitted to `h`.
    $distances
        For graphs that are signed, or weighted and nearly complete, it also has ``"COR"``.
    samples : int, default 99
        The number of stand-ins. The least p-value is 1 / (1 + samples).
    tail : {"lower", "upper"}, default "lower"
        "lower" asks whether the graphs are closer than chance, and "upper" whether they are
        further apart.
    $seed $nodes $approximate $db $jobs $executor $max_nodes $progress

    Returns
    -------
    DataFrame
        The table of `compare`, followed by `null_mean`, `null_sd`, `z`, `p_value`, `p_adjusted`,
        `samples`, `randomised` and `tail`. `p_adjusted` allows for having tried all the distances.

    See Also
    --------
    between : Whether two groups of graphs differ.

    Examples
    --------
    >>> club = nx.karate_club_graph()
    >>> against_null(club, club, "gnm", "JAC", samples=19)[["distance", "value", "p_value"]]
      distance  value  p_value
    0      JAC    0.0     0.05
    """
    samples, tail, seed = _SAMPLES.coerce(samples), _TAIL.coerce(tail), SEED.coerce(seed)
    first, second = as_graph(g), as_graph(h)
    if distances is None:
        distances = default_distances([first, second])
    chosen = resolve_distances(distances, approximate=approximate, max_nodes=max_nodes)
    ensemble, given = parse_model(model)
    with running(command_text("compare --null", chosen), db, jobs, executor, progress) as runner:
        require_symmetry_to_store(runner, chosen)
        point = _null_point(ensemble, given, second, runner, seed)
        title = model_title(ensemble, point.values, given)
        question = "closer" if tail == "lower" else "further apart"
        log.info(
            f"B, the second graph, is randomised: {samples:,} samples of {title}. "
            f"The {tail} tail is tested: a small p-value means {question} than chance"
        )
        rounds = [
            runner.evaluate([first, *graphs], cross_pairs(1, len(graphs)), chosen, nodes)
            for graphs in _rounds(point, second, samples, runner, seed)
        ]
    # The first row is of the real pair, and the others are of the stand-ins.
    values = np.concatenate([outcomes.values for outcomes in rounds])
    missing = np.concatenate([outcomes.missing for outcomes in rounds])
    table = comparison_table([first, second], chosen, rounds[0][0])
    table = table.assign(**_statistics(values, tail), randomised="B", tail=tail)
    for row in np.flatnonzero(table["status"] == "ok").tolist():
        notes = table.at[row, "note"], _null_note(values[1:, row], missing[1:, row].tolist())
        table.at[row, "note"] = "; ".join(str(note) for note in notes if note)
    failed = sum(int(outcomes.having(Failed.status).sum()) for outcomes in rounds)
    table.attrs = {"model": title, "failed": failed}
    return table


def _null_point(
    ensemble: Ensemble, given: Mapping[str, Any], graph: Graph, runner: Runner, seed: int
) -> Point:
    """The fitted model, once a sample has shown that it can stand in for the graph."""
    point = matching_point(ensemble, given, graph)
    (sample,) = runner.sample(point, seed, [UNSEEN])
    kind = "directed" if graph.directed else "undirected"
    require(
        sample.directed == graph.directed,
        f"B is {kind} and samples of {ensemble.name} are not: "
        "choose a model that keeps direction, or give `directed=False` or `directed=True`",
    )
    if sample.n != graph.n:
        log.warning(f"B has {graph.n:,} nodes and the model {sample.n:,}: size alone may decide")
    # Samples drawn straight from B would have B at their centre, unless the shuffle mixed fully.
    # Drawn from one of its samples, they and B are all one reversible step from that graph.
    centres = [name for name in graph_parameters(ensemble) if point.parameters[name] == graph]
    return Point.of(ensemble, point.parameters | dict.fromkeys(centres, sample))


def _rounds(
    point: Point, real: Graph, samples: int, runner: Runner, seed: int
) -> Iterator[list[Graph]]:
    """The real graph, and then its stand-ins, as many at a time as memory allows."""
    yield [real]
    rng, step = labelling_generator(seed), graphs_a_round(real.n)
    numbers = range(UNSEEN + 1, UNSEEN + 1 + samples)
    for start in range(0, samples, step):
        drawn = runner.sample(point, seed, numbers[start : start + step])
        yield [_with_weights_of(real, with_labels_of(real, graph, rng), rng) for graph in drawn]


def _with_weights_of(real: Graph, sample: Graph, rng: np.random.Generator) -> Graph:
    """Without weights a stand-in would be told from the real graph by that alone."""
    if real.weights is None or sample.weighted:
        return sample
    weights = rng.permutation(np.resize(rng.permutation(real.weights), sample.m))
    return sample.with_edges(*sample.ends, weights)


def _statistics(values: Floats, tail: Tail) -> dict[str, Any]:
    """The columns that set the first row of distances against the other rows."""
    ties = np.array([rounding(column) for column in values.T])
    alone, adjusted = p_values(values if tail == "upper" else -values, ties)
    null = pd.DataFrame(values[1:])
    mean, sd = null.mean().to_numpy(), null.std().to_numpy()
    sd = np.where(sd <= ties, 0, sd)
    tested = null.count().to_numpy() > 0
    return {
        "null_mean": mean,
        "null_sd": sd,
        "z": (values[0] - mean) / np.where(sd > 0, sd, np.nan),
        "p_value": np.where(tested, alone, np.nan),
        "p_adjusted": np.where(tested, adjusted, np.nan),
        "samples": null.count().to_numpy(),
    }


def _null_note(values: Floats, missing: list[Missing | None]) -> str:
    if reasons := [reason for reason in missing if reason]:
        failures = [reason for reason in reasons if reason.status == Failed.status]
        return f"{len(reasons):,} null samples have no value: {(failures or reasons)[0].note}"
    return "the null is constant" if values.std(ddof=1) <= rounding(values) else ""

"""Is this distance large? One pair's distances beside those with the second graph randomised."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from netspace.api.compare import command_text, comparison_table
from netspace.api.inputs import GraphLike, as_graph
from netspace.api.models import (
    UNSEEN,
    ModelLike,
    graphs_a_round,
    labelling_generator,
    matching_point,
    parse_model,
    with_labels_of,
)
from netspace.common.arrays import Floats
from netspace.common.errors import Failed, require
from netspace.common.outcomes import Missing
from netspace.engine.backends import ExecutorLike
from netspace.engine.runner import Runner, StoreLike, running
from netspace.graph.alignment import Nodes
from netspace.graph.graph import Graph
from netspace.plugins.options import Option, Range
from netspace.plugins.points import SEED, Point, graph_parameters
from netspace.plugins.selection import Distances, resolve_distances
from netspace.stats.matrices import cross_pairs
from netspace.stats.significance import p_values, rounding

Tail = Literal["lower", "upper"]

_SAMPLES = Option("samples", int, allowed=Range(2, 1_000_000))
_TAIL = Option("tail", str, allowed=get_args(Tail))

log = logging.getLogger("netspace")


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
    """The table of `compare`, with each distance beside those from `g` to random stand-ins for `h`.

    `model` is an ensemble, as `"rewire"`, `"gnm"` or `"ws p=0.1"`, and what it leaves open is
    fitted to `h`. The `"lower"` tail asks whether the two are closer than chance, and the `"upper"`
    whether they are further apart. `p_adjusted` allows for having tried all the distances.

    >>> club = nx.karate_club_graph()
    >>> against_null(club, club, "gnm", "JAC", samples=19)[["distance", "value", "p_value"]]
      distance  value  p_value
    0      JAC    0.0     0.05
    """
    measures = resolve_distances(distances, approximate=approximate, max_nodes=max_nodes)
    samples, tail, seed = _SAMPLES.coerce(samples), _TAIL.coerce(tail), SEED.coerce(seed)
    first, second = as_graph(g), as_graph(h)
    with running(command_text("compare --null", measures), db, jobs, executor, progress) as runner:
        point = _null_point(model, second, runner, seed)
        title = " ".join(word for word in str(point).split() if "=graph:" not in word)
        question = "closer" if tail == "lower" else "further apart"
        log.info(
            f"B, the second graph, is randomised: {samples:,} samples of {title}. "
            f"The {tail} tail is tested: a small p-value means {question} than chance"
        )
        found = [
            runner.evaluate([first, *graphs], cross_pairs(1, len(graphs)), measures, nodes)
            for graphs in _rounds(point, second, samples, runner, seed)
        ]
    values = np.concatenate([it.values for it in found])
    gaps = np.concatenate([it.missing for it in found])
    table = comparison_table([first, second], measures, found[0][0])
    table = table.assign(**_statistics(values, tail), randomised="B", tail=tail)
    for i in np.flatnonzero(table["status"] == "ok").tolist():
        notes = table.at[i, "note"], _null_note(values[1:, i], gaps[1:, i].tolist())
        table.at[i, "note"] = "; ".join(str(note) for note in notes if note)
    failed = sum(int(it.having(Failed.status).sum()) for it in found)
    table.attrs = {"model": title, "failed": failed}
    return table


def _null_point(model: ModelLike, graph: Graph, runner: Runner, seed: int) -> Point:
    """The fitted model, once a sample has shown that it can stand in for the graph."""
    ensemble, given = parse_model(model)
    point = matching_point(ensemble, given, graph)
    (sample,) = runner.sample(point, seed, [UNSEEN])
    require(
        sample.directed == graph.directed,
        f"B is {'' if graph.directed else 'un'}directed and samples of {ensemble.name} are not: "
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
        yield [_with_weights_of(real, with_labels_of(real, it, rng), rng) for it in drawn]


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


def _null_note(values: Floats, gaps: list[Missing | None]) -> str:
    missing = [gap for gap in gaps if gap]
    if missing:
        gap = next((it for it in missing if it.status == Failed.status), missing[0])
        return f"{len(missing):,} null samples have no value: {gap.note}"
    return "the null is constant" if values.std(ddof=1) <= rounding(values) else ""

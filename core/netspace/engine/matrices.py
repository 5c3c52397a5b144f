"""The matrix of a large set, straight from a metric's block function.

Listing millions of pairs, and sorting them into batches, takes longer than a cheap metric does. So
this route fills what it can without any list, and only the cells that it leaves become pairs.
"""

from contextlib import suppress
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from netspace.common.arrays import Floats, Ints
from netspace.common.outcomes import Missing
from netspace.engine.bulk import block_of
from netspace.engine.descriptors import DescribedGraph, size_of
from netspace.engine.metrics import hides_weights
from netspace.engine.pool import Call, Job, WorkerDied
from netspace.engine.runner import Runner
from netspace.engine.worker import Pickled
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance

_LEAST_GRAPHS = 1000
_TILE_GRAPHS = 1024
_TILE_BYTES = 256 << 20


def suits_blocks(runner: Runner, count: int, distance: BoundDistance) -> bool:
    """A store needs every pair listed. And the graphs of leftover cells are described again."""
    if runner.address is not None or count < _LEAST_GRAPHS or distance.aligned:
        return False
    cheap = distance.definition.cost == "linear" and not distance.approximate
    return bool(
        cheap and distance.metric.block and distance.descriptor and distance.descriptor.needs
    )


def matrix_by_blocks(
    runner: Runner, graphs: list[Graph], distance: BoundDistance
) -> tuple[Floats, Ints]:
    """The symmetric matrix, and the pairs i ≤ j that are still NaN in it."""
    described = runner.describe(graphs, distance)
    usable = [
        position
        for position, (graph, value) in enumerate(zip(graphs, described, strict=True))
        if not (isinstance(value, Missing) or hides_weights(distance, DescribedGraph(graph, {})))
    ]
    values = [described[position] for position in usable]
    side = max(1, min(_TILE_GRAPHS, _TILE_BYTES // (2 * max(map(size_of, values), default=0) + 1)))
    spans = [slice(start, start + side) for start in range(0, len(values), side)]
    cells, pickled = np.full((len(values), len(values)), np.nan), Pickled(distance)

    def job(rows: slice, columns: slice) -> Job[int]:
        others = None if rows == columns else values[columns]
        with suppress(WorkerDied):
            tile = yield Call(_tile, pickled, (values[rows], others))
            cells[rows, columns], cells[columns, rows] = tile, tile.T
        return 1

    tiles = list(combinations_with_replacement(spans, 2))
    jobs = (job(*tile) for tile in tiles)
    runner.drive("computing distances", len(tiles), jobs, start_here=not distance.third_party)
    np.fill_diagonal(cells, np.nan)
    # A graph with a distance to any other is 0 from itself.
    np.fill_diagonal(cells, np.where(np.isnan(cells).all(axis=1), np.nan, 0))
    if len(usable) < len(graphs):
        among_usable, cells = cells, np.full((len(graphs), len(graphs)), np.nan)
        cells[np.ix_(usable, usable)] = among_usable
    left = np.column_stack(np.divmod(np.flatnonzero(np.isnan(cells)), len(graphs)))
    return cells, left[left[:, 0] <= left[:, 1]]


def _tile(distance: BoundDistance, rows: list[Any], columns: list[Any] | None) -> Floats:
    """The distances from some descriptors to others, or among them. NaN leaves a cell to later."""
    firsts = np.arange(len(rows))
    seconds = firsts if columns is None else len(rows) + np.arange(len(columns))
    with np.errstate(all="ignore"), suppress(Exception, SystemExit):
        cells = block_of(distance, rows + (columns or []), firsts, seconds)
        return np.minimum(cells, cells.T) if columns is None else cells  # exactly symmetric
    return np.full((len(firsts), len(seconds)), np.nan)

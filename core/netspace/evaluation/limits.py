"""How large a graph each distance takes on, and how much memory that needs."""

import math

from netspace.machine import total_memory
from netspace.plugins.measures import Measure
from netspace.plugins.options import Option, Range

MAX_NODES = Option("max_nodes", int, None, Range(2), optional=True)

_NODE_LIMITS = {"linear": 100_000_000, "quadratic": 200_000, "cubic": 12_000}
"""Sizes at which a pair takes minutes."""
_BYTES_PER_ENTRY = 8 * 14
"""At the peak, a cubic distance holds about 14 n×n arrays for a pair, workspace included."""
_BYTES_PER_EDGE = 200


def node_limit(measure: Measure, max_nodes: int | None = None) -> int:
    """The most nodes that a measure accepts here, unless the user has set another number."""
    if max_nodes is not None:
        return int(MAX_NODES.coerce(max_nodes))
    limit = _NODE_LIMITS[measure.distance.cost] // measure.distance.order
    if measure.distance.cost == "cubic":
        return min(limit, math.isqrt(total_memory() // _BYTES_PER_ENTRY))
    return limit


def limit_note(measure: Measure, limit: int) -> str:
    ways = "raise it with --max-nodes (max_nodes= in Python)"
    if measure.distance.approximation:
        ways += ", or estimate the distance with --approximate (approximate=true)"
    return f"the limit is {limit:,} nodes: {ways}"


def memory_needed(measure: Measure, nodes: float, edges: float) -> int:
    """Roughly the bytes that a measure needs for a pair of graphs of this size."""
    dense = _BYTES_PER_ENTRY * nodes**2 if measure.distance.cost == "cubic" else 0
    return int(dense + _BYTES_PER_EDGE * (nodes + edges))

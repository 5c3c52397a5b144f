"""The points of a sweep."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any

from netspace.convert import as_graph
from netspace.errors import require
from netspace.graph import Graph
from netspace.notation import MAX_POINTS, spread
from netspace.plugins.parts import Ensemble
from netspace.plugins.points import Point, find_ensemble


def grid(ensemble: str | Ensemble, parameters: Mapping[str, Any]) -> list[Point]:
    """Every distinct combination of the given values, each checked before any is used."""
    ensemble = find_ensemble(ensemble)
    axes = {}
    for name, given in parameters.items():
        kind = ensemble.options[name].type if name in ensemble.options else None
        axes[name] = [as_graph(given)] if kind is Graph else spread(given, whole=kind is int)
        require(axes[name], f"{name} has no values")
    size = math.prod(map(len, axes.values()))
    require(size <= MAX_POINTS, f"the grid has {size:,} points, and the limit is {MAX_POINTS:,}")
    points = (
        Point.of(ensemble, dict(zip(axes, it, strict=True))) for it in product(*axes.values())
    )
    return list({point.key: point for point in points}.values())

"""The paper's four words as types: ensemble, descriptor, metric and distance."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Literal

from netspace.common.errors import require
from netspace.common.keys import key_of
from netspace.plugins.options import Option, options_of

Function = Callable[..., Any]
Cost = Literal["linear", "quadratic", "cubic"]
Situation = Literal["corresponding", "correlations", "unrelated"]

UNSTABLE = "unstable:"

RESERVED = frozenset({
    "ensemble", "seed", "index", "pair", "pairs", "db", "distance", "distances", "design",
    "precision", "approximate", "jobs", "executor", "max_nodes", "progress", "raw", "run",
    "quantiles", "mean", "sd", "sem", "undefined", "failed", "too_large", "version", "key",
    "value", "status", "note", "noise",
})  # fmt: skip
"""Arguments of the API and columns of its tables, which an ensemble's parameters would hide."""


@dataclass(frozen=True, eq=False)
class FunctionPart:
    """A named, versioned function whose keyword-only arguments are its options."""

    name: str
    function: Function
    _: KW_ONLY
    version: int = 1
    """Raise it whenever the values change, so that stored ones are not reused."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.function(*arguments, **options)

    @cached_property
    def options(self) -> dict[str, Option]:
        return options_of(self.function)

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def source(self) -> str:
        """A hash of the function's text, or a one-off token where the text does not tell all."""
        function = self.function
        if inspect.isfunction(function) and function.__name__ != "<lambda>":
            with suppress(OSError):
                if not function.__closure__:
                    return key_of(inspect.getsource(function))
        return UNSTABLE + os.urandom(16).hex()


@dataclass(frozen=True, eq=False, kw_only=True)
class Ensemble(FunctionPart):
    """A random-graph model: `function(rng, *, parameters)` returns a graph."""

    check: Function | None = None
    """Takes the parameters and raises `InputError` if they do not go together."""
    size: Callable[..., tuple[float, float]] | None = None
    """Takes the parameters and returns the expected nodes and edges, for limits and planning."""

    def __post_init__(self) -> None:
        taken = ", ".join(sorted(RESERVED & set(self.options)))
        require(not taken, f"ensemble {self.name!r} cannot name a parameter {taken}: rename it")


@dataclass(frozen=True, eq=False, kw_only=True)
class Descriptor(FunctionPart):
    """What a distance looks at: `function(*needs, **options)` returns an array or a tuple."""

    kind: str = "vector"
    """Which metrics fit, and how two of unequal length are matched."""
    needs: Sequence[str | Descriptor] = ("graph",)
    """The descriptors that are its arguments. `"graph"` is the graph itself."""
    keep: bool = False
    """Whether the store keeps it. That suits one that is costly and small."""
    via: Mapping[str, Function] = field(default_factory=dict)
    """Cheaper routes, from descriptors that the same run is computing anyway."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Metric(FunctionPart):
    """How far apart two descriptors are: `function(a, b, **options)` returns a number."""

    kinds: Sequence[str] = ("vector",)
    broadcasts: bool = False
    """It reduces over the last axis of flat arrays, so one call can compare `a` with many `b`."""
    matched: bool = True
    """Whether descriptors are first lined up as their kind says, or are handed over as they are."""


@dataclass(frozen=True, eq=False)
class Distance:
    """A descriptor with a metric, or other distances (`parts`) with a metric that combines them."""

    name: str
    _: KW_ONLY
    metric: str | Metric
    descriptor: str | Descriptor | None = None
    parts: Sequence[str | Distance] = ()
    label: str = ""
    """Its short name in tables. The default is the name."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Defaults that differ from those of the descriptor and the metric."""
    aligned: bool = False
    """It matches nodes by label, and so is undefined when the node sets differ."""
    weights: bool = False
    """It uses weights. Otherwise it is given the unweighted graph."""
    signed: bool = False
    """It accepts negative weights."""
    direction: bool = False
    """It uses direction. Otherwise it is given the undirected graph."""
    attributes: Sequence[str] | Callable[..., Sequence[str]] | Literal["all"] = ()
    """The node attributes that it may see, or a function from its options to their names."""
    connected: bool = False
    """It is undefined on disconnected graphs."""
    cost: Cost = "cubic"
    """How its time grows with the nodes, which sets its size limit."""
    order: int = 1
    """The order of its largest matrix, in multiples of the nodes."""
    approximation: Distance | None = None
    """What `approximate=true` computes instead. Its metric returns an `Estimate`."""
    paper: int | None = None
    """Its row in Table I of Hartle et al., which puts it in the set `paper`."""
    default_for: Situation | None = None
    """The graphs for which it is the default. Only netspace's own distances are asked."""
    version: int = 1
    doc: str | None = None

    def __post_init__(self) -> None:
        require(
            (self.descriptor is None) == bool(self.parts),
            f"distance {self.name!r} needs either a descriptor or parts",
        )


def ensemble(name: str, **traits: Any) -> Callable[[Function], Ensemble]:
    """Make a function an `Ensemble`."""
    return lambda function: Ensemble(name, function, **traits)


def descriptor(name: str, **traits: Any) -> Callable[[Function], Descriptor]:
    """Make a function a `Descriptor`."""
    return lambda function: Descriptor(name, function, **traits)


def metric(name: str, **traits: Any) -> Callable[[Function], Metric]:
    """Make a function a `Metric`."""
    return lambda function: Metric(name, function, **traits)

"""The paper's four words as types: ensemble, descriptor, metric and distance."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Literal

from netspace.common.errors import require
from netspace.plugins.options import Option, options_of

Function = Callable[..., Any]
Columns = dict[str, Any]
Cost = Literal["linear", "quadratic", "cubic"]
Situation = Literal["corresponding", "correlations", "unrelated", "periods"]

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

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.function(*arguments, **options)

    @cached_property
    def options(self) -> dict[str, Option]:
        """The function's keyword-only arguments."""
        return options_of(self.function)

    @property
    def doc(self) -> str:
        """The function's docstring."""
        return inspect.getdoc(self.function) or ""

    @property
    def functions(self) -> list[Function]:
        """All the code that decides its values."""
        return [self.function]


@dataclass(frozen=True, eq=False, kw_only=True)
class Ensemble(FunctionPart):
    """A random-graph model. The decorator `ensemble` makes one.

    Parameters
    ----------
    name : str
        What users call it.
    function : callable
        ``function(rng, *, parameters)`` returns a graph, and draws only from `rng`.
    version : int, default 1
        Raise it whenever the samples change, so that stored ones are not reused.
    check : callable, optional
        It takes the parameters, and raises `InputError` if they do not go together.
    size : callable, optional
        It takes the parameters, and returns the expected nodes and edges, for limits and planning.
    density : str, optional
        The parameter with which the edges rise, and which `fit` matches to a network.
    plausible : mapping or callable, optional
        For `fit`, a range such as ``"log:1e-3:1"``, a list or a value for each parameter but `n`
        and `density`; or a function from the number of nodes to those. An ensemble that has them
        is among the default models.
    """

    check: Function | None = None
    size: Callable[..., tuple[float, float]] | None = None
    density: str | None = None
    plausible: Mapping[str, Any] | Callable[[int], Mapping[str, Any]] | None = None

    def __post_init__(self) -> None:
        taken = ", ".join(sorted(RESERVED & set(self.options)))
        require(not taken, f"ensemble {self.name!r} cannot name a parameter {taken}: rename it")


@dataclass(frozen=True, eq=False, kw_only=True)
class Descriptor(FunctionPart):
    """What a distance looks at in a graph. The decorator `descriptor` makes one.

    Parameters
    ----------
    name : str
        What users call it.
    function : callable
        ``function(*needs, **options)`` returns the descriptor's value.
    version : int, default 1
        Raise it whenever the values change, so that stored ones are not reused.
    kind : str, default "vector"
        Which metrics fit, and how two values of unequal length are lined up.
    needs : sequence of str or Descriptor, default ("graph",)
        The descriptors that are its arguments. "graph" is the graph itself.
    keep : bool, default False
        Whether a store keeps it. That suits one that is costly and small.
    via : mapping of str to callable, optional
        Cheaper routes to it, each from a descriptor that the same run is computing anyway.
    readable : callable, optional
        ``readable(value, graph, **options)`` returns the value as two dicts of columns: what names
        each entry, and the entries. `describe` and `explain` show those. It takes only the options
        that it names.
    properties : sequence of str, optional
        What its rows are called, if `fit` is to compare networks with models by them. Its value
        then has the same shape for every graph.
    sees : sequence of {"weights", "signed", "direction"}, optional
        The traits that it has in `describe` and in ``DESCRIPTOR/METRIC``, besides those of the
        registered distances that use it.
    """

    kind: str = "vector"
    needs: Sequence[str | Descriptor] = ("graph",)
    keep: bool = False
    via: Mapping[str, Function] = field(default_factory=dict)
    readable: Callable[..., tuple[Columns, Columns]] | None = None
    properties: Sequence[str] = ()
    sees: Sequence[Literal["weights", "signed", "direction"]] = ()

    @property
    def functions(self) -> list[Function]:
        """All the code that decides its values."""
        return [self.function, *self.via.values()]


@dataclass(frozen=True, eq=False, kw_only=True)
class Metric(FunctionPart):
    """How far apart two descriptors are. The decorator `metric` makes one.

    Parameters
    ----------
    name : str
        What users call it.
    function : callable
        ``function(a, b, **options)`` returns a number that is not negative.
    version : int, default 1
        Raise it whenever the values change, so that stored ones are not reused.
    kinds : sequence of str, default ("vector",)
        The kinds of descriptor that it fits.
    broadcasts : bool, default False
        Whether it reduces over the last axis of flat arrays, so that one call can compare `a`
        with many `b`.
    matched : bool, default True
        Whether descriptors are first lined up as their kind says, or are handed over as they are.
    block : callable, optional
        ``block(a, b, **options)`` takes a row for each of many descriptors on either side, and
        returns the matrix of their distances. Any cell that it leaves NaN is left to `function`.
    terms : callable, optional
        It takes the arguments of `function`, and returns what each entry adds to the distance, in
        any unit. `explain` makes shares of those. For a kind that is not lined up, it returns a
        dict of columns that name the entries, with any values `a` and `b`, and their `share`.
    """

    kinds: Sequence[str] = ("vector",)
    broadcasts: bool = False
    matched: bool = True
    block: Function | None = None
    terms: Function | None = None

    @property
    def functions(self) -> list[Function]:
        """All the code that decides its values."""
        return [self.function, self.block] if self.block else [self.function]


@dataclass(frozen=True, eq=False)
class Distance:
    """A descriptor with a metric, or other distances with a metric that combines their values.

    Parameters
    ----------
    name : str
        What users call it.
    metric : str or Metric
        What turns two descriptors, or the parts' values, into a number.
    descriptor : str or Descriptor, optional
        What it looks at. Give either this or `parts`.
    parts : sequence of str or Distance, optional
        The distances whose values are the metric's arguments.
    label : str, optional
        Its short name in tables. The default is the name.
    defaults : mapping, optional
        Defaults that differ from those of the descriptor and the metric.
    aligned : bool, default False
        Whether it matches nodes by label, and so is undefined when the node sets differ.
    weights : bool, default False
        Whether it uses weights. Otherwise it is given the unweighted graph.
    signed : bool, default False
        Whether it accepts negative weights.
    direction : bool, default False
        Whether it uses direction. Otherwise it is given the undirected graph.
    attributes : sequence of str, callable or "all", optional
        The node attributes that it is given, or a function from its options to their names.
    connected : bool, default False
        Whether it is undefined on disconnected graphs.
    cost : {"linear", "quadratic", "cubic"}, default "cubic"
        How its time grows with the nodes, which sets its size limit.
    order : int, default 1
        The order of its largest matrix, in multiples of the nodes.
    approximation : Distance, optional
        What ``approximate=True`` computes instead. Its metric returns an `Estimate`.
    extension : Distance, optional
        The same distance with further options, and any other traits that they need. It is used
        only when one of those options is not at its default, so stored results keep their keys.
    paper : int, optional
        Its row in Table I of Hartle et al., which puts it in the group "paper".
    default_for : {"corresponding", "correlations", "unrelated", "periods"}, optional
        The graphs for which it is the default. Only netspace's own distances are asked.
    version : int, default 1
        Raise it whenever the values change, so that stored ones are not reused.
    doc : str, optional
        Its definition, which `netspace plugins show` prints.

    Examples
    --------
    >>> spectral = Distance("spectral", descriptor="laplacian-spectrum", metric="manhattan")
    >>> round(ns.distance(nx.path_graph(3), nx.complete_graph(3), spectral), 6)
    2.0
    """

    name: str
    _: KW_ONLY
    metric: str | Metric
    descriptor: str | Descriptor | None = None
    parts: Sequence[str | Distance] = ()
    label: str = ""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    aligned: bool = False
    weights: bool = False
    signed: bool = False
    direction: bool = False
    attributes: Sequence[str] | Callable[..., Sequence[str]] | Literal["all"] = ()
    connected: bool = False
    cost: Cost = "cubic"
    order: int = 1
    approximation: Distance | None = None
    extension: Distance | None = None
    paper: int | None = None
    default_for: Situation | None = None
    version: int = 1
    doc: str | None = None

    def __post_init__(self) -> None:
        require(
            (self.descriptor is None) == bool(self.parts),
            f"distance {self.name!r} needs either a descriptor or parts",
        )


def ensemble(name: str, **traits: Any) -> Callable[[Function], Ensemble]:
    """Make a function an `Ensemble`.

    Parameters
    ----------
    name : str
        What users call it.
    **traits
        The other parameters of `Ensemble`.

    Returns
    -------
    callable
        A decorator for the function.
    """
    return lambda function: Ensemble(name, function, **traits)


def descriptor(name: str, **traits: Any) -> Callable[[Function], Descriptor]:
    """Make a function a `Descriptor`.

    Parameters
    ----------
    name : str
        What users call it.
    **traits
        The other parameters of `Descriptor`.

    Returns
    -------
    callable
        A decorator for the function.
    """
    return lambda function: Descriptor(name, function, **traits)


def metric(name: str, **traits: Any) -> Callable[[Function], Metric]:
    """Make a function a `Metric`.

    Parameters
    ----------
    name : str
        What users call it.
    **traits
        The other parameters of `Metric`.

    Returns
    -------
    callable
        A decorator for the function.
    """
    return lambda function: Metric(name, function, **traits)

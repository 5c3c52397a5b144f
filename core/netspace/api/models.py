"""Ensembles as rivals of real graphs: how they are written, fitted, sampled and labelled."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from netspace.api.inputs import file_name, with_graphs_read
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import InputError, require
from netspace.common.notation import assignments, spell
from netspace.graph.graph import Graph
from netspace.plugins.options import REQUIRED, Option, Range
from netspace.plugins.parts import RESERVED, Ensemble
from netspace.plugins.points import SEED, Point, find_ensemble, graph_parameters
from netspace.plugins.points import UNSEEN as UNSEEN

ModelLike: TypeAlias = str | Ensemble | tuple[str | Ensemble, Mapping[str, Any]]
"""`"ws n=50 k=4 p=0.1"`, an ensemble alone, or an ensemble and its parameters."""

_ENTRIES_A_ROUND = 40_000_000
"""The node pairs of the graphs that are evaluated together, whose descriptors are all held."""

_INDEX = Option("index", int, 0, Range(0, 10**18))


@shared_parameters
def sample(
    ensemble: str | Ensemble, /, *, seed: int = 0, index: int = 0, **parameters: Any
) -> Graph:
    """Draw one graph from an ensemble.

    Parameters
    ----------
    ensemble : str or Ensemble
        A random-graph model, or its name.
    $seed
    index : int, default 0
        Which sample. A sweep with this seed has the same graph under this number.
    **parameters
        The ensemble's parameters.

    Returns
    -------
    Graph

    Examples
    --------
    >>> sample("ws", n=500, k=8, p=0.1, seed=0)
    <Graph: 500 nodes, 2000 edges>
    """
    ensemble = find_ensemble(ensemble)
    point = Point.of(ensemble, with_graphs_read(ensemble, parameters))
    return point.sample(SEED.coerce(seed), _INDEX.coerce(index))


def parse_parameters(words: Iterable[str]) -> dict[str, str]:
    """Read an ensemble's parameters as they are typed on a command line.

    Parameters
    ----------
    words : iterable of str
        Each of the form ``NAME=VALUES``.

    Returns
    -------
    dict
        Keywords for `sweep`, `sample` or `Store.results`.

    Examples
    --------
    >>> parse_parameters(["n=500", "p=log:1e-3:1:7"])
    {'n': '500', 'p': 'log:1e-3:1:7'}
    """
    parameters = assignments(words)
    for name in parameters:
        require(name not in RESERVED, f"{name} is not a parameter of an ensemble, but an option")
    return parameters


def words_of(text: str) -> list[str]:
    """The words of a model's text, split as a shell would."""
    lists_closed_up = re.sub(r"=\[[^=]*\]", lambda found: "".join(found[0].split()), text)
    try:
        words = shlex.split(lists_closed_up)
    except ValueError:
        raise InputError(f"{text!r} has a quote that is not closed") from None
    require(words, "an ensemble's name is missing")
    return words


def is_model(given: object) -> bool:
    """Whether something other than a text is a `ModelLike`."""
    if isinstance(given, tuple):
        return len(given) == 2 and isinstance(given[1], Mapping)
    return isinstance(given, Ensemble)


def parse_model(model: ModelLike) -> tuple[Ensemble, dict[str, Any]]:
    """A model as its ensemble and the parameters that it gives."""
    if isinstance(model, str):
        name, *words = words_of(model)
        return find_ensemble(name), dict(assignments(words))
    require(is_model(model), f"{model!r} is not a model: give a text or (ensemble, parameters)")
    ensemble, parameters = model if isinstance(model, tuple) else (model, {})
    return find_ensemble(ensemble), dict(parameters)


def model_title(ensemble: Ensemble, values: Mapping[str, Any], given: Mapping[str, Any]) -> str:
    """A model in words. A graph among its parameters shows as its file's name, or not at all."""
    words = [ensemble.name]
    for name, value in values.items():
        if name not in graph_parameters(ensemble):
            words.append(f"{name}={spell(value)}")
        elif file := file_name(given.get(name)):
            words.append(f"{name}={file}")
    return " ".join(words)


def matching_point(ensemble: Ensemble, given: Mapping[str, Any], graph: Graph) -> Point:
    """The point that takes from a graph whatever `given` leaves open.

    That is the graph itself, `n`, `directed`, and one parameter that sets the number of edges.
    Its name would not tell: p is a density in one ensemble and a rewiring rate in another.
    """
    traits: dict[str, Any] = {"n": graph.n, "directed": graph.directed}
    traits |= dict.fromkeys(graph_parameters(ensemble), graph)
    options = ensemble.options
    known = {name: value for name, value in traits.items() if name in options}
    known |= with_graphs_read(ensemble, given)
    missing = [name for name in options if name not in known and options[name].default is REQUIRED]
    if len(missing) == 1:
        for value in _matching_edges(ensemble, known, missing[0], graph.m):
            with suppress(InputError):
                return Point.of(ensemble, known | {missing[0]: value})
    return Point.of(ensemble, known)


def _matching_edges(
    ensemble: Ensemble, known: Mapping[str, Any], name: str, edges: int
) -> Sequence[float]:
    """Values of a parameter that give about this many edges, the best first."""
    options = ensemble.options
    if not ensemble.size or options[name].type not in (int, float):
        return []
    fixed = {
        other: option.coerce(known.get(other, option.default))
        for other, option in options.items()
        if other != name
    }
    edges_at_1, edges_at_2 = (ensemble.size(**fixed, **{name: value})[1] for value in (1, 2))
    proportional = abs(edges_at_2 - 2 * edges_at_1) < 0.25 * edges_at_1
    if not proportional:
        return []
    best = edges / edges_at_1
    if options[name].type is float:
        return [best]
    return sorted(range(int(best) - 1, int(best) + 3), key=lambda value: abs(value - best))


def labelling_generator(seed: int) -> np.random.Generator:
    """For giving samples a real graph's labels and weights, apart from any other random stream."""
    return np.random.default_rng([seed, 1])


def with_labels_of(real: Graph, sample: Graph, rng: np.random.Generator) -> Graph:
    """A sample under a real graph's labels, if it has as many nodes.

    Numbered nodes keep their order, which a ring or a growing network gives meaning to. Names have
    no order, so they are dealt at random.
    """
    if sample.n != real.n or sample.label_bytes == real.label_bytes:
        return sample
    places = rng.permutation(real.n) if real.labels.dtype == object else np.arange(real.n)
    sources, targets = sample.ends
    relabelled = replace(sample, labels=real.labels)
    return relabelled.with_edges(places[sources], places[targets], sample.weights)


def graphs_a_round(nodes: float) -> int:
    """How many graphs of this size to evaluate together."""
    return int(np.clip(_ENTRIES_A_ROUND / max(nodes, 1) ** 2, 16, 1000))

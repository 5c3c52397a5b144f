"""A point is an ensemble with its parameters fixed. It gives a sample for each seed and index."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from netspace.convert import as_graph
from netspace.errors import InputError, require
from netspace.graph import Graph
from netspace.keys import key_of
from netspace.notation import spell
from netspace.plugins.loading import current_catalog
from netspace.plugins.measures import identity, is_stable
from netspace.plugins.options import Option, Range, bind
from netspace.plugins.parts import Ensemble

MAX_EDGES = 100_000_000
SEED = Option("seed", int, 0, Range(0, 10**18))
INDEX = Option("index", int, 0, Range(0, 10**18))


@dataclass(frozen=True, eq=False)
class Point:
    """An ensemble with checked parameters, defaults included."""

    ensemble: Ensemble
    parameters: dict[str, Any]
    identity: tuple[str, int, str | None]

    @classmethod
    def of(cls, ensemble: str | Ensemble, given: Mapping[str, Any]) -> "Point":
        """Check the parameters, alone and together, before anything is sampled."""
        ensemble = find_ensemble(ensemble)
        parameters = bind(ensemble.name, ensemble.options, given, "parameter")
        point = cls(ensemble, parameters, identity(current_catalog(), ensemble))
        try:
            _, edges = point.size or (0, 0)
            require(edges <= MAX_EDGES, f"about {edges:.3g} edges; the limit is {MAX_EDGES:,}")
            if ensemble.check:
                ensemble.check(**parameters)
        except InputError as error:
            raise InputError(f"{point}: {error}") from None
        return point

    @property
    def values(self) -> dict[str, Any]:
        """The parameters as they are stored and shown. A graph stands as a hash of its content."""
        return {
            name: f"graph:{value.key.hex()[:16]}" if isinstance(value, Graph) else value
            for name, value in self.parameters.items()
        }

    @property
    def key(self) -> str:
        return key_of("point", self.identity, self.values)

    @property
    def stable(self) -> bool:
        return is_stable(self.identity)

    @property
    def size(self) -> tuple[float, float] | None:
        """The expected nodes and edges of a sample, if the ensemble states them."""
        return self.ensemble.size(**self.parameters) if self.ensemble.size else None

    @property
    def original(self) -> Graph:
        """The graph that the ensemble is made from."""
        return next(value for value in self.parameters.values() if isinstance(value, Graph))

    def sample(self, seed: int, index: int) -> Graph:
        """The graph that this point, seed and index decide, and nothing else does."""
        stream = key_of(
            "sample", self.ensemble.name, self.ensemble.version, self.values, seed, index
        )
        return as_graph(self.ensemble(np.random.default_rng(int(stream, 16)), **self.parameters))

    def __str__(self) -> str:
        settings = (f"{name}={spell(value)}" for name, value in self.values.items())
        return " ".join([self.ensemble.name, *settings])


def find_ensemble(ensemble: str | Ensemble) -> Ensemble:
    if isinstance(ensemble, Ensemble):
        return ensemble
    require(
        isinstance(ensemble, str), f"{ensemble!r} is not an ensemble: give a name or an Ensemble"
    )
    found: Ensemble = current_catalog().choose("ensemble", ensemble)
    return found


def sample(
    ensemble: str | Ensemble, /, *, seed: int = 0, index: int = 0, **parameters: Any
) -> Graph:
    """Draw one graph: the same one that a sweep with this seed draws as its sample `index`.

    >>> sample("ws", n=500, k=8, p=0.1, seed=0)
    <Graph: 500 nodes, 2000 edges>
    """
    return Point.of(ensemble, parameters).sample(SEED.coerce(seed), INDEX.coerce(index))

"""What a file format's plugin is given, and what it offers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from netspace.common.errors import require, unknown
from netspace.graph import convert
from netspace.graph.attributes import from_node_data
from netspace.graph.columns import weight_name
from netspace.graph.graph import Graph

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Part = TypeVar("Part")


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about a file, and the ways to build a graph that heed it.

    netspace applies the overrides of `prepare` to whatever a reader returns.

    Attributes
    ----------
    source, target, weight, layer : str or int, optional
        A column or an edge attribute, by its name or its number from 1.
    header : bool, optional
        Whether a table's first row holds names.
    directed : bool, optional
        Matters to a reader only where the file does not say whether its pairs are ordered.
    unweighted : bool
        The weights will be discarded, so a doubt about them is no reason to refuse the file.
    variable : str, optional
        The one array, sheet or relation to read.
    missing : {"absent"}, optional
        A missing value is no edge.
    """

    source: str | int | None = None
    target: str | int | None = None
    weight: str | int | None = None
    header: bool | None = None
    directed: bool | None = None
    unweighted: bool = False
    layer: str | int | None = None
    variable: str | None = None
    missing: str | None = None

    def __post_init__(self) -> None:
        if self.missing not in (None, "absent"):
            raise unknown("choice of `missing=`", str(self.missing), ["absent"])

    def weight_among(self, attributes: Collection[str]) -> str | None:
        """The attribute that holds the weights: the one asked for, or one with a usual name.

        Parameters
        ----------
        attributes : collection of str
            The names of the edges' attributes.
        """
        if self.weight is None:
            return weight_name(attributes)
        return _spelt(str(self.weight), attributes, "`weight=` attribute")

    def layer_among(self, attributes: Collection[str]) -> str | None:
        """The attribute that was asked for to part the edges into layers.

        Parameters
        ----------
        attributes : collection of str
            The names of the edges' attributes.
        """
        if self.layer is None:
            return None
        return _spelt(str(self.layer), attributes, "`layer=` attribute")

    def chosen(self, parts: Mapping[str, Part]) -> Mapping[str, Part]:
        """A file's arrays, sheets or relations by name: all, or the one that was asked for.

        Parameters
        ----------
        parts : mapping
            A lone part has the name "".
        """
        if self.variable is None or list(parts) == [""]:
            return parts
        name = _spelt(str(self.variable), parts, "`variable=`")
        return {name: parts[name]}

    def from_edges(
        self,
        nodes: Collection[Any],
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike | None = None,
        arcs: ArrayLike | None = None,
        attributes: Mapping[str, Collection[Any]] | None = None,
    ) -> Graph:
        """`Graph.from_edges`, where `arcs` is what the file declares of all edges or of each.

        Declared undirected edges add up whichever end is first, and beside arcs each is two arcs.

        Parameters
        ----------
        nodes, sources, targets, weights, attributes
            As in `Graph.from_edges`.
        arcs : bool or array of bool, optional
            None if the file declares no direction.
        """
        directed = np.asarray(bool(self.directed) if arcs is None else arcs, dtype=bool)
        if directed.any() and not directed.all():
            ends = np.array([sources, targets])
            mirrored = ~directed & (ends[0] != ends[1])
            sources, targets = np.hstack([ends, ends[::-1, mirrored]])
            if weights is not None:
                weights = np.append(weights, np.asarray(weights)[mirrored])
        elif arcs is not None and weights is not None and not directed.any():
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        return Graph.from_edges(
            nodes, sources, targets, weights, directed=bool(directed.any()), attributes=attributes
        )

    def from_matrix(
        self, matrix: Any, labels: list[Any] | None = None, *, arcs: bool = False
    ) -> Graph:
        """`ns.from_matrix`, with what the user said of missing values and of direction.

        Parameters
        ----------
        matrix, labels
            As in `ns.from_matrix`.
        arcs : bool, default False
            Whether the format declares that entries are arcs, so that a lone triangle is no doubt.
        """
        settled = arcs or self.directed is not None
        return convert.matrix_graph(matrix, labels, self.missing, allow_triangle=settled)

    def from_array(self, array: Any) -> list[Graph]:
        """The graphs of a matrix, a stack of matrices or an `edge_index`.

        Parameters
        ----------
        array : array or sparse matrix
        """
        if array.ndim == 3:
            return [self.from_matrix(matrix) for matrix in convert.matrices_of(array)]
        if convert.is_edge_index(array):
            return [convert.from_edge_index(array, bool(self.directed))]
        require(
            not (isinstance(array, np.ndarray) and convert.may_be_edges(array)),
            'it may be a matrix (`format="adjacency"`) or an edge in each row '
            '(`format="edgelist"`)',
        )
        return [self.from_matrix(array)]

    @staticmethod
    def node_attributes(
        nodes: Sequence[Mapping[str, Any]], notes: list[str]
    ) -> dict[str, list[Any]]:
        """Each attribute's values from each node's. `notes` is told of any that cannot be kept.

        Parameters
        ----------
        nodes : list of mappings
            Each node's attributes.
        notes : list of str
            Those of the `Source`.
        """
        kept, dropped = from_node_data(nodes)
        if dropped:
            notes.append(f"node attributes left out, as no numbers or text: {', '.join(dropped)}")
        return kept


def _spelt(asked: str, names: Collection[str], what: str) -> str:
    spellings = {name.casefold(): name for name in names}
    if asked.casefold() not in spellings:
        raise unknown(what, asked, names)
    return asked if asked in names else spellings[asked.casefold()]


@dataclass(frozen=True, eq=False)
class Reader:
    """A file format. Register it through the hook `netspace_readers`.

    Attributes
    ----------
    name, doc : str
        What `format=` calls it, and a line about it.
    read : callable
        Takes a `Source` and `ReadOptions`, and returns one graph or several. Raises `InputError`
        with the cause for a bad file.
    suffixes : tuple of str
        In lower case, with the dot.
    recognises : callable
        Whether a `Source` is surely of this format, whatever its suffix. It must be quick.
    companions : callable
        For a `Source`, how the names start of the files beside it that are no graphs of their own.
    fallback : bool
        Whether it takes the files that no reader claims.
    """

    name: str
    read: Callable[[Any, ReadOptions], Graph | Sequence[Graph] | Mapping[str, Graph]]
    doc: str = ""
    suffixes: tuple[str, ...] = ()
    recognises: Callable[[Any], object] = lambda source: False
    companions: Callable[[Any], Iterable[str]] = lambda source: ()
    fallback: bool = False

"""Transformers that bring graphs into scikit-learn's pipelines and searches.

Each takes `X` as a list of graphs, a `Dataset` or a stack of matrices. All that one learns, it
learns from the graphs of `fit`, so nothing passes between folds. Descriptors are remembered within
the process, so each graph is described once, however many folds and candidates there are.
"""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
import scipy
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

import netspace as ns
from netspace.common.docstrings import shared_parameters

__all__ = ["DescriptorTransformer", "DistanceTransformer", "KernelTransformer"]

_KERNEL_POWERS = {"laplacian": 1, "gaussian": 2}
_MOST_DENSE_ENTRIES = 50_000_000


class _GraphTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """What the transformers share: graphs as input, a runner, and the training graphs' nodes."""

    nodes: ns.Nodes
    db: ns.StoreLike | None
    jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _runner(self) -> ns.Runner:
        return ns.Runner(self.db, self.jobs, remember=True)

    def _learn_nodes(self, graphs: Sequence[ns.Graph], aligned: bool) -> None:
        """A node set that depended on the test graphs would let them change each other's values."""
        ns.require(self.nodes in ("same", "union", "common"), "`nodes=` is same, union or common")
        self.nodes_ = None
        if aligned and self.nodes != "same":
            label_sets = [set(map(str, graph.labels.tolist())) for graph in graphs]
            join = set.union if self.nodes == "union" else set.intersection
            self.nodes_ = ns.Graph.from_edges(sorted(join(*label_sets)), [], [])

    def _on_nodes(self, graphs: list[ns.Graph]) -> list[ns.Graph]:
        frame = self.nodes_
        return graphs if frame is None else [graph.on_nodes_of(frame) for graph in graphs]


@shared_parameters
class DistanceTransformer(_GraphTransformer):
    """Turn each graph into its distances from the training graphs.

    Parameters
    ----------
    $distance
        The default is the one that `netspace.pairwise` chooses for the training graphs.
    $nodes
        Those are the nodes of the training graphs.
    $db $jobs $max_nodes

    Attributes
    ----------
    distance_ : str, Distance or function
        The distance that is used.
    graphs_ : list of Graph
        The training graphs.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> nearest = KNeighborsClassifier(1, metric="precomputed")
    >>> model = make_pipeline(DistanceTransformer("DJS"), nearest)
    >>> model = model.fit([nx.path_graph(5), nx.star_graph(4)], ["path", "star"])
    >>> model.predict([nx.star_graph(6)]).tolist()
    ['star']
    """

    def __init__(
        self,
        distance: ns.DistanceLike | None = None,
        *,
        nodes: ns.Nodes = "same",
        db: ns.StoreLike | None = None,
        jobs: int | None = None,
        max_nodes: int | None = None,
    ) -> None:
        self.distance, self.nodes = distance, nodes
        self.db, self.jobs, self.max_nodes = db, jobs, max_nodes

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep the training graphs `X`. `y` is not used."""
        graphs = _graphs(X)
        # A closure has no lasting key, so each fit has a copy of its own, whose key is new.
        distance = copy.deepcopy(self.distance) or ns.suitable_distance(graphs, nodes=self.nodes)
        bound, *others = ns.resolve_distances(distance)
        ns.require(not others, f"{distance!r} names several distances, and one is needed here")
        self._learn_nodes(graphs, bound.aligned)
        self.distance_, self.graphs_ = distance, self._on_nodes(graphs)
        self._n_features_out = len(graphs)
        return self

    def transform(self, X: Any) -> ns.Floats:
        """A row for each graph of `X`, and a column for each training graph."""
        return self._distances(_graphs(X))

    def _distances(self, graphs: list[ns.Graph]) -> ns.Floats:
        check_is_fitted(self)
        graphs = self._on_nodes(graphs)
        keys = [[graph.full_key for graph in side] for side in (graphs, self.graphs_)]
        others = None if keys[0] == keys[1] else self.graphs_
        with self._runner():
            table = ns.pairwise(graphs, self.distance_, others, max_nodes=self.max_nodes)
        return np.array(table)


@shared_parameters
class KernelTransformer(DistanceTransformer):
    """Turn each graph into its similarities to the training graphs, for a kernel method.

    The kernel is exp(-gamma·d/s), or exp(-gamma·(d/s)²), where s is the median distance between
    training graphs that differ.

    Parameters
    ----------
    $distance
        The default is the one that `netspace.pairwise` chooses for the training graphs.
    kernel : {"laplacian", "gaussian"}, default "laplacian"
        The first is positive definite for more distances, and the second for Euclidean ones.
    gamma : float, default 1
        How quickly similarity falls with distance.
    $nodes
        Those are the nodes of the training graphs.
    $db $jobs $max_nodes

    Attributes
    ----------
    scale_ : float
        The median distance s.

    Examples
    --------
    >>> KernelTransformer("JAC").fit_transform([nx.path_graph(4), nx.star_graph(3)]).round(3)
    array([[1.   , 0.368],
           [0.368, 1.   ]])
    """

    def __init__(
        self,
        distance: ns.DistanceLike | None = None,
        *,
        kernel: Literal["laplacian", "gaussian"] = "laplacian",
        gamma: float = 1.0,
        nodes: ns.Nodes = "same",
        db: ns.StoreLike | None = None,
        jobs: int | None = None,
        max_nodes: int | None = None,
    ) -> None:
        super().__init__(distance, nodes=nodes, db=db, jobs=jobs, max_nodes=max_nodes)
        self.kernel, self.gamma = kernel, gamma

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep the training graphs `X`, and find the scale of their distances. `y` is not used."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> ns.Floats:
        """Fit, and return the kernel among the training graphs."""
        ns.require(self.kernel in _KERNEL_POWERS, "`kernel=` is laplacian or gaussian")
        ns.require(self.gamma > 0, "`gamma=` must be above 0")
        super().fit(X)
        distances = self._distances(self.graphs_)
        self.scale_ = float(np.median(distances[distances > 0])) if distances.any() else 1.0
        return self._kernel(distances)

    def transform(self, X: Any) -> ns.Floats:
        """A row for each graph of `X`, and a column for each training graph."""
        return self._kernel(self._distances(_graphs(X)))

    def _kernel(self, distances: ns.Floats) -> ns.Floats:
        return np.exp(-self.gamma * (distances / self.scale_) ** _KERNEL_POWERS[self.kernel])


@shared_parameters
class DescriptorTransformer(_GraphTransformer):
    """Turn each graph into a row of features: the entries of a descriptor.

    The columns are the entries that the training graphs have. A new graph has 0 for those that it
    lacks, and loses any others. Histograms with over 50 million cells in all give a sparse array.

    Parameters
    ----------
    descriptor : str or Descriptor
        A descriptor, its name with any options, or the name of a distance that uses it.
    $nodes
        Those are the nodes of the training graphs.
    $db $jobs $max_nodes

    Attributes
    ----------
    entries_ : array of int
        Each column's bin, or its position in the descriptor.

    Examples
    --------
    >>> features = DescriptorTransformer("degree-distribution")
    >>> features.fit_transform([nx.path_graph(4), nx.star_graph(3)])
    array([[0.5 , 0.5 , 0.  ],
           [0.75, 0.  , 0.25]])
    """

    def __init__(
        self,
        descriptor: str | ns.Descriptor | None = None,
        *,
        nodes: ns.Nodes = "same",
        db: ns.StoreLike | None = None,
        jobs: int | None = None,
        max_nodes: int | None = None,
    ) -> None:
        self.descriptor, self.nodes = descriptor, nodes
        self.db, self.jobs, self.max_nodes = db, jobs, max_nodes

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the entries that the training graphs `X` have. `y` is not used."""
        if self.descriptor is None:
            raise ns.InputError("name a descriptor: `netspace plugins list` shows them")
        graphs, self.descriptor_ = _graphs(X), copy.deepcopy(self.descriptor)
        bound = ns.resolve_descriptor(self.descriptor_)
        assert bound.descriptor
        self._kind = bound.descriptor.definition.kind
        self._learn_nodes(graphs, bound.aligned)
        self._labels = self._on_nodes(graphs[:1])[0].label_bytes if bound.aligned else None
        self._directed = any(graph.directed for graph in graphs)
        self.entries_ = np.unique(np.concatenate([keys for keys, _ in self._entries(graphs)]))
        self._n_features_out = len(self.entries_)
        self._sparse = len(graphs) * len(self.entries_) > _MOST_DENSE_ENTRIES
        return self

    def transform(self, X: Any) -> Any:
        """A row for each graph of `X`."""
        check_is_fitted(self)
        described = self._entries(_graphs(X))
        rows = np.repeat(np.arange(len(described)), [len(keys) for keys, _ in described])
        keys, values = map(np.concatenate, zip(*described, strict=True))
        known = np.isin(keys, self.entries_)
        columns = self.entries_.searchsorted(keys[known])
        cells: Any = rows[known].astype(np.int32), columns.astype(np.int32)
        features = scipy.sparse.csr_array(
            (values[known].astype(float), cells),
            shape=(len(described), len(self.entries_)),
        )
        return features if self._sparse and self._kind == "histogram" else features.toarray()

    def _entries(self, graphs: list[ns.Graph]) -> list[tuple[ns.Ints, ns.Array]]:
        graphs = self._on_nodes(graphs)
        ns.require(
            self._labels is None or all(graph.label_bytes == self._labels for graph in graphs),
            'the node sets differ: use `nodes="union"` or `nodes="common"`',
        )
        with self._runner():
            values = ns.describe_many(graphs, self.descriptor_, raw=True, max_nodes=self.max_nodes)
        return [self._keyed(value) for value in values.values()]

    def _keyed(self, value: Any) -> tuple[ns.Ints, ns.Array]:
        """A descriptor's entries, each with a number that means the same in every graph."""
        if self._kind == "histogram":
            return value[0], value[1]
        if self._kind == "edges":
            graph = value.as_directed() if self._directed else value.as_undirected()
            return graph.codes, graph.edge_weights
        ns.require(
            self._kind in ("vector", "sequence", "matrix", "density") and np.isrealobj(value[0]),
            f"a descriptor of kind {self._kind} is no row of features: use DistanceTransformer",
        )
        entries = np.ravel(value[0] if self._kind == "density" else value)
        first = -len(entries) if self._kind == "sequence" else 0  # which is lined up at its end
        return first + np.arange(len(entries)), entries


def _graphs(given: Any) -> list[ns.Graph]:
    if isinstance(given, np.ndarray) and given.dtype != object:
        ns.require(given.ndim == 3, "X is a list of graphs, or a stack of adjacency matrices")
    each = given.values() if isinstance(given, Mapping) else given
    graphs = [ns.as_graph(graph) for graph in each]
    ns.require(graphs, "X has no graphs")
    return graphs

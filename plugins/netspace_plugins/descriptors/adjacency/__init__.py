"""The adjacency matrix itself."""

import netspace as ns


@ns.descriptor("edges", kind="edges")
def edges(graph: ns.Graph) -> ns.Graph:
    """The adjacency matrix, left as the graph's list of edges so that no n×n array is built."""
    return graph


@ns.descriptor("adjacency", kind="matrix", sees=["weights", "signed", "direction"])
def adjacency(graph: ns.Graph) -> ns.Floats:
    """The adjacency matrix as an n×n array, with any weights, and with sources as rows."""
    return graph.dense()


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [edges, adjacency]

"""How a failed check shows itself."""

from netspace.graph.graph import Graph

_EDGES_SHOWN = 200


class Broken(Exception):
    """A check failed. The message has what is needed to repeat it."""

    def __init__(self, finding: str, **graphs: Graph) -> None:
        shown = (f"  {name} = {_as_code(graph)}" for name, graph in graphs.items())
        super().__init__("\n".join([finding, *shown]))


def _as_code(graph: Graph) -> str:
    if graph.m > _EDGES_SHOWN:
        return repr(graph)
    numbered = graph.labels.tolist() == list(range(graph.n))
    arguments = [
        graph.n if numbered else graph.labels.tolist(),
        *(it.tolist() for it in graph.ends),
    ]
    arguments += [] if graph.weights is None else [graph.weights.tolist()]
    written = [*map(repr, arguments), *["directed=True"] * graph.directed]
    return f"ns.Graph.from_edges({', '.join(written)})"

"""The non-backtracking spectrum."""

from itertools import takewhile

import numpy as np

import netspace as ns
from netspace.numerics import component_stacks, onion_layers
from netspace_plugins.descriptors.nonbacktracking.solving import component_spectrum


@ns.descriptor("two-core", kind="graph")
def two_core(graph: ns.Graph) -> ns.Graph:
    """What remains when nodes of degree below 2 are removed, again and again."""
    if graph.degrees.min() >= 2:
        return graph
    kept = np.ones(graph.n, dtype=bool)
    for _, layer in takewhile(lambda peeled: peeled[0] < 2, onion_layers(graph)):
        kept[layer] = False
    if not kept.any():
        raise ns.Undefined("a graph has no cycle, so its 2-core is empty")
    sources, targets = graph.ends
    inside, places = kept[sources] & kept[targets], kept.cumsum() - 1
    return ns.Graph.from_edges(kept.sum(), places[sources[inside]], places[targets[inside]])


@ns.descriptor("nonbacktracking-spectrum", kind="points", needs=[two_core], keep=True)
def nonbacktracking_spectrum(core: ns.Graph) -> ns.Array:
    """The 2n eigenvalues of [[0, diag(k) - I], [-I, A]] on the 2-core, largest modulus first."""
    blocks = (block for _, stack in component_stacks(core) for block in stack)
    spectrum = np.concatenate([component_spectrum(block) for block in blocks])
    return spectrum[np.argsort(-np.abs(spectrum), kind="stable")]


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [nonbacktracking_spectrum]

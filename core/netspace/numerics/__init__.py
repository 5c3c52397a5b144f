"""Numerical building blocks for plugins."""

from netspace.common.arrays import CACHE_ENTRIES, distinct
from netspace.common.blocks import (
    Rows,
    absolute_distances,
    inner_products,
    jensen_shannon,
    squared_distances,
)
from netspace.common.compiling import compiled, worth_compiling
from netspace.common.profiles import profile
from netspace.numerics.distributions import (
    End,
    common_steps,
    extremes,
    gauss_legendre,
    lorentzian_sum,
)
from netspace.numerics.estimates import (
    REPLICATES,
    Probes,
    Seed,
    SpectrumEstimate,
    estimate_from_square,
    jackknife,
    spectral_estimate,
)
from netspace.numerics.graphs import (
    component_stacks,
    neighbour_sums,
    onion_layers,
    ranges,
    strengths_of,
    unsuitable_units,
)
from netspace.numerics.matrices import (
    Sparse,
    aligned_zeros,
    conjugate_gradients,
    eliminate_nodes,
    laplacians,
    positive_definite_inverse,
)
from netspace.numerics.randomness import (
    random_bytes,
    random_places,
    scrambled,
    uniform_graph,
    uniform_stream,
)
from netspace.plugins.parts import Metric
from netspace.plugins.registry import current_registry

__all__ = [
    "CACHE_ENTRIES",
    "REPLICATES",
    "End",
    "Probes",
    "Rows",
    "Seed",
    "Sparse",
    "SpectrumEstimate",
    "absolute_distances",
    "aligned_zeros",
    "common_steps",
    "compiled",
    "component_stacks",
    "conjugate_gradients",
    "distinct",
    "eliminate_nodes",
    "estimate_from_square",
    "extremes",
    "gauss_legendre",
    "inner_products",
    "jackknife",
    "jensen_shannon",
    "laplacians",
    "lorentzian_sum",
    "metric_named",
    "neighbour_sums",
    "onion_layers",
    "positive_definite_inverse",
    "profile",
    "random_bytes",
    "random_places",
    "ranges",
    "scrambled",
    "spectral_estimate",
    "squared_distances",
    "strengths_of",
    "uniform_graph",
    "uniform_stream",
    "unsuitable_units",
    "worth_compiling",
]


def metric_named(name: str) -> Metric:
    """Find a registered metric, as an approximation does to wrap that of its exact distance.

    Parameters
    ----------
    name : str

    Returns
    -------
    Metric
        It can be called like its function.
    """
    metric: Metric = current_registry().find("metric", name)
    return metric

"""The Jensen-Shannon divergence."""

import numpy as np

import netspace as ns
from netspace.numerics import Rows, jensen_shannon

_KINDS = ("vector", "sequence", "matrix", "histogram", "density", "edges")
_ALMOST_ONE = np.nextafter(1, 0)


def _shares(values: ns.Array, weights: ns.Floats | None) -> ns.Floats:
    masses = values if weights is None else values * weights
    total = masses.sum(axis=-1, keepdims=True)
    if masses.min(initial=0) < 0 or not total.all():
        raise ns.Undefined("a descriptor is negative or all zero, so it is no distribution")
    shares: ns.Floats = masses / total
    return shares


def _terms(a: ns.Array, b: ns.Array, weights: ns.Floats | None = None) -> ns.Floats:
    """Four times each entry's nats, from d = |p - q|/(p + q), which is accurate as p nears q."""
    p, q = _shares(a, weights), _shares(b, weights)
    both, gap = p + q, np.abs(p - q)
    d = np.minimum(gap / np.maximum(both, np.finfo(float).tiny), _ALMOST_ONE)
    terms: ns.Floats = (both + gap) * np.log1p(d) + (both - gap) * np.log1p(-d)
    return terms


def _nats(a: ns.Array, b: ns.Array, weights: ns.Floats | None) -> ns.Floats:
    total = _terms(a, b, weights).sum(axis=-1)
    nats: ns.Floats = np.minimum(np.maximum(total / 4, 0), np.log(2))
    return nats


def _jsd_block(a: Rows, b: Rows, weights: ns.Floats | None = None) -> ns.Floats:
    return np.asarray(jensen_shannon(a, b, weights) / np.log(2))


def _root_jsd_block(a: Rows, b: Rows, weights: ns.Floats | None = None) -> ns.Floats:
    return np.sqrt(jensen_shannon(a, b, weights))


@ns.metric("jsd", kinds=_KINDS, broadcasts=True, block=_jsd_block, terms=_terms)
def jsd(a: ns.Array, b: ns.Array, weights: ns.Floats | None = None) -> ns.Floats:
    """The Jensen-Shannon divergence in bits, of the descriptors scaled to sum to 1."""
    bits: ns.Floats = _nats(a, b, weights) / np.log(2)
    return bits


@ns.metric("root-jsd", kinds=_KINDS, broadcasts=True, block=_root_jsd_block, terms=_terms)
def root_jsd(a: ns.Array, b: ns.Array, weights: ns.Floats | None = None) -> ns.Floats:
    """The square root of the Jensen-Shannon divergence in nats."""
    return np.sqrt(_nats(a, b, weights))


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [jsd, root_jsd]

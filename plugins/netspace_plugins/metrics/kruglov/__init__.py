"""The Kruglov distance between empirical distributions."""

import numpy as np

import netspace as ns
from netspace.numerics import common_steps


def _terms(a: ns.Array, b: ns.Array, *, p: float = 1) -> ns.Columns:
    if a.ndim == 3:
        areas = _areas(a, b, p)
        return {"row": np.arange(1, len(areas) + 1), "share": areas}
    steps = np.union1d(a, b)
    below = [np.sort(each, axis=None).searchsorted(steps, "right") / each.size for each in (a, b)]
    areas = np.abs(below[0] - below[1]) ** p * np.diff(steps, append=steps[-1])
    return {"value": steps, "a": below[0], "b": below[1], "share": areas}


@ns.metric("kruglov", kinds=["vector", "sequence", "samples"], matched=False, terms=_terms)
def kruglov(a: ns.Array, b: ns.Array, *, p: ns.Positive = 1) -> float:
    """∫ |F(y) - G(y)|^p dy, for the empirical distribution functions of two samples.

    For p = 1 that is the 1-Wasserstein distance. A vector or a sequence is one sample. Kind
    `samples` is an array of shape (forms, rows, values), ascending along its last axis: rows are
    compared in order while both last, each in the form of `b` that is nearest, and averaged.
    """
    areas = _areas(a, b, p)
    return float(areas.sum() / len(areas))


def _areas(a: ns.Array, b: ns.Array, p: float) -> ns.Floats:
    """The area between the distribution functions of each row."""
    if a.ndim < 3:
        a, b = np.sort(a, axis=None)[None, None], np.sort(b, axis=None)[None, None]
    if not (a.size and b.size):
        raise ns.Undefined("a sample is empty")
    rows = min(a.shape[1], b.shape[1])
    a, b = a[0, :rows], b[:, :rows]
    areas = _between_quantiles(a, b) if p == 1 else _between_distributions(a, b, p)
    return np.asarray(areas.min(axis=0))


def _between_quantiles(a: ns.Array, b: ns.Array) -> ns.Floats:
    """The same area, measured along the other axis, needs no merging of the samples."""
    if a.shape[-1] == b.shape[-1]:
        areas: ns.Floats = np.abs(1.0 * b - a).mean(axis=-1)
    else:
        in_a, in_b, widths = common_steps(a.shape[-1], b.shape[-1])
        gaps = b.take(in_b, axis=-1).astype(float, copy=False)
        gaps -= a.take(in_a, axis=-1)
        areas = np.abs(gaps, out=gaps) @ widths
    return areas


def _between_distributions(a: ns.Array, b: ns.Array, p: float) -> ns.Floats:
    n, m = a.shape[-1], b.shape[-1]
    merged = np.concatenate([np.broadcast_to(a, (len(b), *a.shape)), b], axis=-1)
    order = np.argsort(merged, axis=-1, kind="stable")
    heights = np.where(order < n, m, -n).cumsum(axis=-1)[..., :-1] / (n * m)
    widths = np.diff(np.take_along_axis(merged, order, axis=-1), axis=-1)
    areas: ns.Floats = np.vecdot(np.abs(heights) ** p, widths)
    return areas


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [kruglov]

"""The Kruglov distance between empirical distributions."""

import numpy as np

import netspace as ns
from netspace.numerics import common_steps, compiled

_COMPILED_FROM = 10**8
"""A block that compares so many entries wins back the time that numba takes to start."""


def _terms(a: ns.Array, b: ns.Array, *, p: float = 1) -> ns.Columns:
    if a.ndim == 3:
        areas = _areas(a, b, p)
        return {"row": np.arange(1, len(areas) + 1), "share": areas}
    steps = np.union1d(a, b)
    below = [np.sort(each, axis=None).searchsorted(steps, "right") / each.size for each in (a, b)]
    areas = np.abs(below[0] - below[1]) ** p * np.diff(steps, append=steps[-1])
    return {"value": steps, "a": below[0], "b": below[1], "share": areas}


def _block(a: ns.Array, b: ns.Array, *, p: float = 1) -> ns.Floats:
    """Only a long job on `samples` gains, by compiled loops. Any other is left to `kruglov`."""
    entries = len(b) * sum(each.size for each in a)
    if p != 1 or a[0].ndim != 3 or entries < _COMPILED_FROM:
        return np.full((len(a), len(b)), np.nan)
    mean_area = compiled(_mean_area)
    firsts = [np.ascontiguousarray(each[0].T, dtype=float) for each in a]
    columns = []
    for each in b:
        second = np.ascontiguousarray(each.transpose(0, 2, 1), dtype=float)
        columns.append([mean_area(first, second) for first in firsts])
    return np.transpose(columns)


def _mean_area(a: ns.Floats, b: ns.Floats) -> float:
    """As `_between_quantiles`, with the rows on the last axis, to be worked on side by side."""
    (n, rows_of_a), (forms, m, rows_of_b) = a.shape, b.shape
    rows = min(rows_of_a, rows_of_b)
    if not (rows and n and m):
        return np.nan
    areas = np.zeros((forms, rows))
    i = j = start = 0
    while start < n * m:  # in these units, a's quantiles change every m, and b's every n
        stop = min((i + 1) * m, (j + 1) * n)
        for form in range(forms):
            sums, ours, theirs = areas[form], a[i], b[form, j]
            for row in range(rows):
                sums[row] += (stop - start) * abs(ours[row] - theirs[row])
        i, j, start = stop // m, stop // n, stop
    total = 0.0
    for row in range(rows):
        total += areas[:, row].min()
    return float(total / (rows * n * m))


@ns.metric(
    "kruglov", kinds=["vector", "sequence", "samples"], matched=False, block=_block, terms=_terms
)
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

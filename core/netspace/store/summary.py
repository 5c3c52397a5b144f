"""Means and their errors, gathered a chunk at a time so that memory stays bounded."""

from typing import Any

import numpy as np

from netspace.common.arrays import Floats
from netspace.store.schema import FAILED, UNDEFINED


class RunningSummary:
    """Statistics for several distances at one point.

    Pairs come in independent blocks, of one pair or more. The standard error is taken from the
    blocks' totals, and for blocks of one it is the usual sd/√pairs.
    """

    def __init__(self, distances: int, *, keep_values: bool = False) -> None:
        self._origin = np.full(distances, np.nan)
        self._sums = np.zeros((9, distances))
        self._chunks: list[Floats] | None = [] if keep_values else None

    def add(self, cells: Floats, block: int) -> None:
        """Add whole blocks of pairs: a value, minus a status's code, or NaN for each distance."""
        valued = cells >= 0
        # Sums are taken about one of the values, since raw squares would lose near-constant ones.
        firsts = np.where(valued, cells, np.nan)[valued.argmax(axis=0), np.arange(cells.shape[1])]
        self._origin = np.where(np.isnan(self._origin), firsts, self._origin)
        offsets = np.where(valued, cells - self._origin, 0)
        starts = np.arange(0, len(cells), block)
        totals, sizes = (np.add.reduceat(terms, starts) for terms in (offsets, 1.0 * valued))
        terms = sizes, totals, offsets**2, sizes > 0, totals**2, totals * sizes, sizes**2
        self._sums += [term.sum(axis=0) for term in (*terms, cells == -UNDEFINED, cells == -FAILED)]
        if self._chunks is not None:
            self._chunks.append(np.where(valued, cells, np.nan))

    def statistics(self) -> dict[str, Any]:
        """An array for each column of the summary, NaN where there are too few values."""
        n, total, squares, blocks, totals2, cross, sizes2, undefined, failed = self._sums
        with np.errstate(all="ignore"):
            shift = total / n
            variance = np.maximum(squares - n * shift**2, 0) / (n - 1)
            scatter = np.maximum(totals2 - 2 * shift * cross + shift**2 * sizes2, 0)
            sem = np.sqrt(scatter * blocks / (blocks - 1)) / n
        return {
            "mean": self._origin + shift,
            "sd": np.where(n > 1, np.sqrt(variance), np.nan),
            "sem": np.where(blocks > 1, sem, np.nan),
            "pairs": n.astype(int),
            "undefined": undefined.astype(int),
            "failed": failed.astype(int),
        }

    def quantiles(self, levels: list[float]) -> dict[str, Floats]:
        found = np.full((len(levels), len(self._origin)), np.nan)
        if self._chunks:
            some = ~np.isnan(self._origin)
            found[:, some] = np.nanquantile(np.concatenate(self._chunks)[:, some], levels, axis=0)
        return {f"q{level:g}": row for level, row in zip(levels, found, strict=True)}

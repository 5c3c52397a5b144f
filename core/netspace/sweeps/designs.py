"""A design says which samples are paired."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from netspace.arrays import Ints
from netspace.errors import require, unknown
from netspace.graph import Graph
from netspace.plugins.parts import Ensemble
from netspace.running.drawing import ORIGINAL

FEWEST_PAIRS, _FEWEST_BLOCKS = 100, 60


@dataclass(frozen=True)
class Design:
    """Pairs are numbered from 0, and each block of them is independent of the other blocks."""

    name: str
    block: int
    members: Callable[[Ints], Ints]
    """The two samples of each numbered pair."""

    @property
    def ample_pairs(self) -> int:
        """Enough pairs for mean ± 1.96 sem to be about a 95% interval, for skewed distances too."""
        return max(FEWEST_PAIRS, _FEWEST_BLOCKS * self.block)

    def whole_blocks(self, pairs: Ints | int) -> Ints:
        """A count of pairs, rounded up to whole blocks."""
        whole: Ints = -(-np.asarray(pairs) // self.block) * self.block
        return whole


_AMONG_FIVE = np.transpose(np.triu_indices(5, 1))

DESIGNS = {
    design.name: design
    for design in (
        Design("independent", 1, lambda i: np.column_stack([2 * i, 2 * i + 1])),
        Design("pooled", 10, lambda i: 5 * (i[:, None] // 10) + _AMONG_FIVE[i % 10]),
        Design("original", 1, lambda i: np.column_stack([np.full_like(i, ORIGINAL), i])),
    )
}


def choose_design(name: str | None, ensemble: Ensemble) -> Design:
    """By default, samples made from a graph are compared with it, and others with each other."""
    has_original = any(option.type is Graph for option in ensemble.options.values())
    name = name or ("original" if has_original else "independent")
    if name not in DESIGNS:
        raise unknown("design", name, DESIGNS)
    require(
        has_original or name != "original",
        f"the design 'original' needs an ensemble made from a graph, and {ensemble.name} is not",
    )
    return DESIGNS[name]

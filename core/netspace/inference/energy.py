"""The energy statistic of two groups, as they are and with their graphs permuted."""

from collections.abc import Iterator

import numpy as np

from netspace.arrays import Array, Floats

_ENTRIES_A_BATCH = 1 << 20


def contrast(matrix: Floats, in_a: Array, paired: bool) -> dict[str, float]:
    """The mean distances within and between two groups, their energy and its effect size.

    The effect is the correlation between a pair's distance and its being a between pair, with
    those weighing as much as the others and the two groups alike, whatever their sizes.
    """
    across = matrix[np.ix_(in_a, ~in_a)]
    kinds = [_off_diagonal(matrix[np.ix_(side, side)]) for side in (in_a, ~in_a)]
    # A subject is near itself, and the pairs within a group have no such advantage.
    kinds.append(_off_diagonal(across) if paired else across.ravel())
    within_a, within_b, between = (it.mean() if len(it) else np.nan for it in kinds)
    within = [it for it in kinds[:2] if len(it)]
    gap = between - np.mean([it.mean() for it in within])
    scatter = np.mean([((it - between + gap / 2) ** 2).mean() for it in within])
    variance = (scatter + kinds[2].var() + gap**2 / 4) / 2
    return {
        "within_a": within_a,
        "within_b": within_b,
        "between": between,
        "energy": 2 * between - np.nansum([within_a, within_b]),
        "effect": gap / (2 * np.sqrt(variance)) if variance else np.nan,
    }


def _off_diagonal(matrix: Floats) -> Floats:
    return matrix[~np.eye(len(matrix), dtype=bool)]


def shuffles(count: int, permutations: int, seed: int, paired: bool) -> Iterator[Array]:
    """Orders of the graphs, a row each, in batches. The first is the one observed.

    With `paired`, only the i-th graph of the first half and that of the second may change places.
    """
    rng, half, observed = np.random.default_rng(seed), count // 2, np.arange(count)
    yield observed[None]
    step = max(1, _ENTRIES_A_BATCH // count)
    for start in range(0, permutations, step):
        rows = min(step, permutations - start)
        if paired:
            swapped = np.tile(rng.random((rows, half)) < 0.5, 2)
            yield np.where(swapped, np.roll(observed, half), observed)
        else:
            yield rng.permuted(np.tile(observed, (rows, 1)), axis=1)


def memberships(orders: Array, kept: Array, size_a: int) -> Floats:
    """For each order, which of the kept graphs are in A: the first `size_a` of them in it."""
    places = (np.cumsum(kept) - 1)[orders[kept[orders]]].reshape(len(orders), -1)
    members = np.zeros(places.shape)
    np.put_along_axis(members, places[:, :size_a], 1, axis=1)
    return members


def energies(matrix: Floats, members: Floats) -> Floats:
    """The energy for each row of memberships, from one matrix product.

    It counts a subject's two graphs as a between pair, which changes no paired energy's rank.
    """
    size_a = members[0].sum()
    size_b = len(matrix) - size_a
    sum_a = np.einsum("ij,ij->i", members @ matrix, members)
    across = members @ matrix.sum(axis=1) - sum_a
    sum_b = matrix.sum() - 2 * across - sum_a
    found: Floats = 2 * across / (size_a * size_b)
    for total, size in ((sum_a, size_a), (sum_b, size_b)):
        if size > 1:
            found -= total / (size * (size - 1))
    return found

"""`trading.trade` as loops for numba. It draws the same numbers, and deals the same graph.

Counting takes the place of sorting. Lists are filled by writing every candidate and moving on only
from those that qualify, since a branch that is taken at random costs more than the work. Positions
are unsigned, which spares numba the test for negative ones.
"""

import numpy as np

import netspace as ns


def trade(
    rng: np.random.Generator,
    ends: ns.Array,
    loose: ns.Array,
    stock: ns.Ints,
    directed: bool,
    rounds: int,
) -> None:
    """Shuffle the loose edges among `ends`, which are 32-bit and unsigned, in place."""

    def sorted_by(keys: ns.Array, order: ns.Array, limit: int) -> ns.Array:
        """`order`, which lists each key's position, sorted stably by keys below the limit."""
        starts = np.zeros(limit, np.uint32)
        for place in range(len(order)):
            starts[keys[place]] += 1
        total = 0
        for key in range(limit):
            starts[key], total = total, total + starts[key]
        result = np.empty_like(order)
        for item in order:
            result[starts[keys[item]]] = item
            starts[keys[item]] += 1
        return result

    def ascending(values: ns.Floats) -> ns.Array:
        """`np.argsort` for values that are about evenly spread: roughly first, then one by one."""
        order = np.arange(len(values), dtype=np.uint32)
        if len(values) > 1:
            scaled = (values - values.min()) * (4 * len(values) / (values.max() - values.min()))
            order = sorted_by(scaled.astype(np.uint32), order, 4 * len(values) + 1)
        for place in range(1, len(order)):
            while place and values[order[place - 1]] > values[order[place]]:
                order[place - 1], order[place] = order[place], order[place - 1]
                place -= 1
        return order

    def permutation(count: int) -> ns.Array:
        """`rng.permutation`, which is slow in numba: Fisher-Yates, with rejection under a mask."""
        order = np.arange(count, dtype=np.uint32)
        last, mask = count - 1, 2**32 - 1
        while last > 0:
            for bits in rng.integers(0, 2**32, last, np.uint32):
                while mask >> 1 >= last:
                    mask >>= 1
                chosen = np.uint32(min(bits & mask, last))
                order[chosen], order[last] = order[last], order[chosen]
                last -= bits & mask <= last
        return order

    n, m = len(stock), len(loose)
    flat, sources, targets = ends.reshape(-1), ends[0], ends[1]
    traders, couples = np.empty(n, np.uint32), np.empty(n, np.int32)
    own, others, pools = np.empty(m, np.uint32), np.empty(m, np.uint32), np.empty(m, np.uint32)
    free, free_pools, holders = np.empty_like(own), np.empty_like(own), np.empty_like(own)
    movable = np.empty(m, np.bool_)
    for _ in range(rounds):
        count = 0
        for node in range(n):
            traders[count] = node
            couples[node] = -1
            count += (rng.random() < 0.5) & (stock[node] > 0)
        log_sizes = np.empty(count)
        for place in range(count):
            log_sizes[place] = np.log(stock[traders[place]]) + rng.normal(0, 0.5)
        for rank, place in enumerate(ascending(log_sizes)[::-1]):
            couples[traders[place]] = rank // 2

        offers = 0
        for edge in range(m):
            own[np.uint32(offers)] = edge
            offers += (couples[sources[edge]] < 0) != (couples[targets[edge]] < 0)
        for offer in range(offers):
            edge = own[offer]
            incoming = couples[sources[edge]] < 0
            own[offer] = edge + m * incoming
            holder = flat[own[offer]]
            pools[offer] = 2 * couples[holder] + (directed & incoming)
            others[offer] = sources[edge] + targets[edge] - holder
            movable[offer] = loose[edge]
        by_other = sorted_by(others, np.arange(offers, dtype=np.uint32), n)
        order = sorted_by(pools, by_other, count + 1)

        for place in range(1, offers):
            before, offer = order[place - 1], order[place]
            if (pools[before] == pools[offer]) & (others[before] == others[offer]):
                movable[before] = movable[offer] = False
        moving = 0
        for offer in order:
            free[moving], free_pools[moving] = own[offer], pools[offer]
            moving += movable[offer]

        shuffled = np.empty(moving, np.uint32)
        for place, rank in enumerate(permutation(moving)):
            shuffled[rank] = place
            holders[place] = flat[free[place]]
        for place, dealt in enumerate(sorted_by(free_pools, shuffled, count + 1)):
            flat[free[place]] = holders[dealt]

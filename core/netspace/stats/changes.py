"""Find change points and outlying snapshots in a series, from its distance matrix alone."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from netspace.common.arrays import Array, Floats, Ints
from netspace.stats.jumps import SHORTEST_SIDE, Jump, best_jump, jump_width, whitened
from netspace.stats.significance import LEVEL, Advance, rounding

FEWEST_SNAPSHOTS = 8

_STRETCHES = 12, 24, 48, 96
"""Short ones tell close changes apart, and long ones show weak changes."""
_JUMPS_SHARE, _LEAPS_SHARE, _OUTLIERS_SHARE = 0.7, 0.1, 0.2
"""How the three searches share the level of the test."""
_NEIGHBOURS, _BASELINE, _SPREAD = 3, 5, 30
"""On either side: the snapshots that one is compared with, and that give its score a scale."""
_TOO_PERSISTENT = 0.9
"""From here on a series is close to a random walk, in which only a leap stands out."""
_FEWEST_MOVES = 5
"""A series that stands still but for fewer moves than this has no noise, and each is a change."""
_BROKEN_TRIANGLES = 0.05
"""A distance that breaks the triangle inequality more often than this grows as a square does."""


@dataclass(frozen=True)
class _Candidate:
    """A change before `position`, as seen in the stretch from `start` to before `stop`."""

    p_value: float
    position: int
    start: int
    stop: int


def search_changes(distances: Floats, times: Floats, advance: Advance) -> pd.DataFrame:
    """The `position`, `kind` and adjusted `p_value` of each finding, in order of time.

    `times` ascend. `advance` is told of one unit of work for each snapshot.
    """
    outliers: dict[int, float] = {}
    changes: dict[int, float] = {}
    if len(times) >= FEWEST_SNAPSHOTS and distances.max() > rounding(distances):
        if _grows_as_square(distances):
            distances = np.sqrt(distances)
        every = np.arange(len(times))
        outliers = _outliers(_Series(distances, times, every))
        others = np.setdiff1d(every, list(outliers))
        if len(others) >= FEWEST_SNAPSHOTS:
            changes = _change_points(_Series(distances, times, others), advance)
    rows = [(position, "outlier", p_value) for position, p_value in outliers.items()]
    rows += [(position, "change", p_value) for position, p_value in changes.items()]
    table = pd.DataFrame(sorted(rows), columns=["position", "kind", "p_value"])
    return table.astype({"position": int, "kind": str, "p_value": float})


def _grows_as_square(distances: Floats) -> bool:
    """A divergence does, and its long tail would make ordinary steps look like leaps."""
    successive = distances.diagonal(1)
    sides = np.sort([successive[:-1], successive[1:], distances.diagonal(2)], axis=0)
    broken = sides[2] > 1.01 * (sides[0] + sides[1]) + rounding(distances)
    return bool(broken.mean() > _BROKEN_TRIANGLES)


class _Series:
    """Some of a matrix's snapshots, as though they were evenly spaced in time."""

    def __init__(self, distances: Floats, times: Floats, members: Ints) -> None:
        self.distances, self.members, self.times = distances, members, times[members]
        self.rounding, self.interval = rounding(distances), np.median(self.lags(1))
        counts_steps = np.diff(times).min() == 1 and not (times % 1).any()
        self._steps = self.times if counts_steps else members
        self._has_whole_lags = counts_steps and self.interval == 1
        offsets = range(min(len(members), max(_STRETCHES)))
        self._usual_at_offset = np.array([self.diagonal(offset).mean() for offset in offsets])
        self._means = self._by_lag(offsets[1:], "mean")
        self._medians = self._by_lag(offsets[1 : _NEIGHBOURS + 1], "median")

    def __len__(self) -> int:
        return len(self.members)

    def _by_lag(self, offsets: range, average: str) -> tuple[Floats, Floats]:
        """Points on the curve of distance against lag. Uneven lags are pooled with similar ones."""
        lags = np.concatenate([self.lags(offset) for offset in offsets])
        distances = np.concatenate([self.diagonal(offset) for offset in offsets])
        pairs = pd.DataFrame({"lag": lags, "distance": distances})
        classes = lags if self._has_whole_lags else np.round(2 * np.log(lags / self.interval))
        points = pairs.groupby(classes).agg(average)
        return points["lag"].to_numpy(), points["distance"].to_numpy()

    def lags(self, offset: int) -> Floats:
        return self.times[offset:] - self.times[: len(self) - offset]

    def diagonal(self, offset: int) -> Floats:
        """Each snapshot's distance to the one that is `offset` places later."""
        return self.distances[self.members[: len(self) - offset], self.members[offset:]]

    def excess(self, offset: int) -> Floats:
        """The same, less the median for the time between them."""
        distances = self.diagonal(offset)
        expected = np.interp(self.lags(offset), *self._medians)
        # Where a long interval makes a distance large, it also makes it vary more.
        scale = np.fmax(1, expected / (np.median(expected) + self.rounding))
        return np.asarray((distances - expected) / scale)

    def stretch(self, start: int, stop: int) -> Floats:
        """The distances within a stretch, less what uneven spacing has added to them."""
        members, times = self.members[start:stop], self.times[start:stop]
        lags = np.abs(times - times[:, None])
        expected = np.interp(lags, *self._means)
        added = np.where(lags > 0, expected - self.usual(len(times)), 0)
        return np.asarray(self.distances[np.ix_(members, members)] - added)

    def usual(self, length: int) -> Floats:
        """The mean stretch of this length."""
        return scipy.linalg.toeplitz(self._usual_at_offset[:length])

    def mean_distances(self, group: Ints) -> Floats:
        """Each snapshot's mean distance to these rows of the matrix, without that to itself."""
        totals = self.distances[group].sum(axis=0)[self.members]
        return np.asarray(totals / (len(group) - np.isin(self.members, group)))

    def usual_move(self) -> float:
        """How far a series that mostly stands still goes when it moves. For any other it is 0."""
        successive = self.diagonal(1)
        moves = successive[successive > self.rounding]
        return float(np.median(moves)) if _FEWEST_MOVES <= len(moves) < len(self) / 2 else 0

    def recurs(self, position: int, alike: Array, shortest: int) -> bool:
        """Whether a snapshot is one of three `alike`, evenly spaced by more than `shortest`."""
        offsets = self._steps[alike] - self._steps[position]
        periods = offsets[np.abs(offsets) > shortest]
        return bool((np.isin(-periods, offsets) | np.isin(2 * periods, offsets)).any())


def _change_points(series: _Series, advance: Advance) -> dict[int, float]:
    """The p-values by position in the whole matrix."""
    found = {} if series.usual_move() else _jumps(series, advance)
    for position, p_value in sorted(_leaps(series).items(), key=lambda leap: leap[1]):
        if all(abs(position - other) >= SHORTEST_SIDE for other in found):
            found[position] = p_value
    return {int(series.members[position]): p_value for position, p_value in found.items()}


def _jumps(series: _Series, advance: Advance) -> dict[int, float]:
    """Cut the series at its clearest jumps, and search the parts again until none has any."""
    persistence = _persistence(series)
    places = len(series) - 2 * SHORTEST_SIDE + 1
    tests = places * len(_stretch_lengths(len(series))) / _JUMPS_SHARE
    found: dict[int, float] = {}
    parts, searched = [(0, len(series))], 0
    while parts:
        first, last = parts.pop()
        candidates = []
        for start, stop in _stretches(first, last):
            jump = _best_jump(series, start, stop, persistence)
            # Jumps that are spread out overlap, so there are fewer different ones to try.
            different = tests / max(1, jump_width(stop - start) / 2)
            if jump and (p_value := jump.p_value * different) <= LEVEL:
                candidates.append(_Candidate(p_value, start + jump.position, start, stop))
            advance(max(0, stop - searched))
            searched = max(stop, searched)
        cuts = {
            _centred_position(series, change, first, last, persistence): change.p_value
            for change in _clearest(series, candidates)
        }
        if cuts:
            found |= cuts
            parts += pairwise([first, *sorted(cuts), last])
    return found


def _best_jump(series: _Series, start: int, stop: int, persistence: float) -> Jump | None:
    """Less noise persists where snapshots are further apart. Rounding lets shapes be reused."""
    intervals = np.diff(series.times[start:stop]) / series.interval
    kept = float(persistence ** np.median(intervals))
    if kept >= _TOO_PERSISTENT:
        return None
    return best_jump(series.stretch(start, stop), intervals, round(kept, 1), series.rounding)


def _stretch_lengths(count: int) -> set[int]:
    return {min(length, count) for length in _STRETCHES if count >= FEWEST_SNAPSHOTS}


def _stretches(first: int, last: int) -> list[tuple[int, int]]:
    """Overlapping stretches of each length, which cover a part of the series."""
    return sorted(
        (start, start + length)
        for length in _stretch_lengths(last - first)
        for start in (*range(first, last - length, length // 6), last - length)
    )


def _persistence(series: _Series) -> float:
    """The share of a snapshot's noise that is still there after the usual interval.

    Differences along both axes of the matrix are blind to changes, drift and sizes. For noise that
    keeps a share φ, successive ones have the correlation (φ - 1) / 2.
    """
    is_short = series.lags(1) <= series.interval  # the noise of long intervals would drown theirs
    products = squares = 0.0
    for start in range(0, len(series), max(_STRETCHES)):
        stop = min(start + max(_STRETCHES), len(series))
        differences = whitened(series.stretch(start, stop) - series.usual(stop - start), 1)[1:, 1:]
        apart = np.triu(np.ones_like(differences[:, 1:], dtype=bool), 3)
        short = is_short[start : stop - 1]
        apart &= np.outer(short, short[:-1] & short[1:])
        earlier, later = differences[:, :-1][apart], differences[:, 1:][apart]
        products += earlier @ later
        squares += (earlier @ earlier + later @ later) / 2
    if squares <= series.rounding**2:
        return 0.0
    kept = np.clip(1 + 2 * products / squares, 0, 1)
    return float(kept ** (series.interval / series.lags(1)[is_short].mean()))


def _clearest(series: _Series, candidates: list[_Candidate]) -> list[_Candidate]:
    """The candidates whose stretches hold no clearer one."""
    chosen: list[_Candidate] = []
    for candidate in sorted(candidates, key=lambda candidate: candidate.p_value):
        taken = any(candidate.start < other.position < candidate.stop for other in chosen)
        if not taken and not _is_periodic(series, candidate):
            chosen.append(candidate)
    return chosen


def _centred_position(
    series: _Series, change: _Candidate, first: int, last: int, persistence: float
) -> int:
    """A stretch that reaches further to one side pulls a change that takes a while that way."""
    length = change.stop - change.start
    start = min(max(first, change.position - length // 2), last - length)
    jump = _best_jump(series, start, start + length, persistence)
    if jump and abs(start + jump.position - change.position) <= jump_width(length) / 2:
        return start + jump.position
    return change.position


def _is_periodic(series: _Series, change: _Candidate) -> bool:
    """Whether the same switch happens again and again, as from night to day."""
    position = change.position
    side = min(position - change.start, change.stop - position)
    before, after = np.split(series.members[position - side : position + side], 2)
    # A snapshot leans to the later state by as much as it is further from the earlier one.
    leanings = series.mean_distances(before) - series.mean_distances(after)
    leanings = sliding_window_view(leanings, side).mean(axis=1)
    earlier, later = leanings[:-side], leanings[side:]
    low, high = earlier[position - side], later[position - side]
    middle = (low + high) / 2
    crosses = (earlier < middle) != (later < middle)
    rises = np.where(crosses, later - earlier, 0)
    alike = side + np.flatnonzero(rises > (high - low) / 2)
    reverse = side + np.flatnonzero(rises < (low - high) / 2)
    # Three days have only two nights between them, so the reverse switch counts too.
    reverse_recurs = series.recurs(side + int(rises.argmin()), reverse, side)
    return reverse_recurs or series.recurs(position, alike, side)


def _leaps(series: _Series) -> dict[int, float]:
    """Where the two snapshots on one side are all unusually far from the two on the other.

    If little else happens from one snapshot to the next, this shows more than a stretch does.
    """
    one, two, three = (series.excess(offset) for offset in (1, 2, 3))
    across = np.min([one[1:-1], two[:-1], two[1:], three], axis=0)
    peaks = _peaks(series, np.pad(across, (2, 1), constant_values=np.nan), _LEAPS_SHARE)
    inner = range(SHORTEST_SIDE, len(series) - SHORTEST_SIDE + 1)
    return {position: p_value for position, p_value in peaks.items() if position in inner}


def _outliers(series: _Series) -> dict[int, float]:
    """The snapshots that are unusually far from both those before and those after them."""
    before, after = np.full((2, len(series), _NEIGHBOURS), np.nan)
    for offset in range(1, _NEIGHBOURS + 1):
        before[offset:, offset - 1] = after[:-offset, offset - 1] = series.excess(offset)
    remoteness = np.fmin(_quantiles(before, 0.5), _quantiles(after, 0.5))
    return _peaks(series, remoteness, _OUTLIERS_SHARE)


def _peaks(series: _Series, excesses: Floats, share: float) -> dict[int, float]:
    """The p-values by position of the excess distances that stand out from those around them."""
    # The logarithm shortens the long tail that a distance has if it measures only a few things.
    usual = series.diagonal(_NEIGHBOURS).mean() + series.rounding
    scores = np.log1p((excesses / usual).clip(-0.95))
    beside = _around(scores, _BASELINE)
    heights = scores - np.fmax(*(_quantiles(side, 0.5) for side in np.split(beside, 2, axis=1)))
    heights -= np.nanmedian(heights)
    heights[[0, -1]] /= 2  # they are seen from one side only
    nearby = np.abs(_around(scores - _quantiles(beside, 0.5), _SPREAD))
    spread = _quantiles(nearby, 0.9) / scipy.special.ndtri(0.95)
    least_spread = np.log1p((series.usual_move() / 3 + series.rounding) / usual)
    z = heights / spread.clip(least_spread)
    # That quantile is worth a standard deviation of about 60% as many values.
    p_values = scipy.special.stdtr(0.6 * np.isfinite(nearby).sum(axis=1), -z) * len(series) / share
    return {
        position: float(p_values[position])
        for position in np.flatnonzero(p_values <= LEVEL).tolist()
        if not series.recurs(position, heights > heights[position] / 2, 1)
    }


def _around(values: Floats, reach: int) -> Floats:
    """A row for each value, with those before and after it, and NaN past the ends."""
    padded = np.pad(values, reach, constant_values=np.nan)
    return np.delete(sliding_window_view(padded, 2 * reach + 1), reach, axis=1)


def _quantiles(rows: Floats, share: float) -> Floats:
    """`np.nanquantile` of each row, without its loop or its warning about empty rows."""
    ordered, every = np.sort(rows, axis=1), np.arange(len(rows))
    ranks = share * (np.isfinite(rows).sum(axis=1) - 1).clip(0)
    low, high = (ordered[every, nearest(ranks).astype(int)] for nearest in (np.floor, np.ceil))
    return np.asarray(low + (high - low) * (ranks % 1))

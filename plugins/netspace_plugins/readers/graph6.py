"""graph6. NumPy decodes its bits many times faster than networkx does."""

import numpy as np

import netspace as ns

_HEADER = ">>graph6<<"


def read(file: ns.Source, options: ns.ReadOptions) -> list[ns.Graph]:
    lines = (line.strip().removeprefix(_HEADER) for line in file.text.split("\n"))
    return [_decode(line, number) for number, line in enumerate(lines, 1) if line]


def _decode(line: str, number: int) -> ns.Graph:
    digits = np.frombuffer(line.encode(), np.uint8) - np.uint8(63)
    ns.require(
        digits.max() < 64, f"line {number} is not graph6 (sparse6 and digraph6 are not read)"
    )
    start, end = (2, 8) if line.startswith("~~") else (1, 4) if line.startswith("~") else (0, 1)
    n = sum(int(digit) << 6 * place for place, digit in enumerate(digits[start:end][::-1]))
    pairs = n * (n - 1) // 2
    ns.require(
        len(digits) == end + (pairs + 5) // 6,
        f"line {number} is truncated or too long for a graph6 graph of {n:,} nodes",
    )
    present = np.flatnonzero(np.unpackbits(digits[end:, None], axis=1)[:, 2:].ravel()[:pairs])
    column_starts = np.cumsum(np.arange(n)) - np.arange(n)
    targets = np.searchsorted(column_starts, present, side="right") - 1
    return ns.Graph.from_edges(n, present - column_starts[targets], targets, positional=True)


READER = ns.Reader(
    "graph6",
    read,
    "graph6, with a graph on each line.",
    suffixes=(".g6", ".graph6"),
    recognises=lambda file: file.start.startswith(_HEADER.encode()),
)

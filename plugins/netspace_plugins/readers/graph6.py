"""graph6 and sparse6. NumPy decodes graph6 many times faster than networkx does."""

from dataclasses import replace

import numpy as np

import netspace as ns

_HEADERS = ">>graph6<<", ">>sparse6<<"


def read(file: ns.Source, options: ns.ReadOptions) -> list[ns.Graph]:
    lines = (line.strip() for line in file.text.split("\n"))
    lines = (line.removeprefix(_HEADERS[0]).removeprefix(_HEADERS[1]) for line in lines)
    return [_decode(line, number) for number, line in enumerate(lines, 1) if line]


def _decode(line: str, number: int) -> ns.Graph:
    sparse, line = line.startswith(":"), line.removeprefix(":")
    digits = np.frombuffer(line.encode(), np.uint8) - np.uint8(63)
    ns.require(digits.max() < 64, f"line {number} is not graph6 or sparse6 (digraph6 is not read)")
    start, end = (2, 8) if line.startswith("~~") else (1, 4) if line.startswith("~") else (0, 1)
    n = sum(int(digit) << 6 * place for place, digit in enumerate(digits[start:end][::-1]))
    if sparse:
        import networkx

        ns.Source.declared_nodes(n)
        return replace(
            ns.as_graph(networkx.from_sparse6_bytes(f":{line}".encode())), positional=True
        )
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
    "graph6 or sparse6, with a graph on each line.",
    suffixes=(".g6", ".graph6", ".s6", ".sparse6"),
    recognises=lambda file: file.start.decode(errors="ignore").startswith(_HEADERS),
)

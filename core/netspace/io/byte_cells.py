"""Number the cells of a long, plain table in its bytes. A string for each would cost far more."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netspace.common.arrays import Array, Ints
from netspace.common.compiling import compiled

FEWEST_BYTES = 2**23
"""pandas reads a shorter table before numba has started."""
_LONGEST_CELL = 128
_BATCH = 64
_NEWLINE, _QUOTE, _SPACE, _TAB = b'\n" \t'


@dataclass(frozen=True)
class PlainCells:
    """A table in which each row has all its cells, and quotes stand only around whole cells."""

    data: Array
    delimiter: int
    rows: int
    longest: Ints
    """The most bytes in a cell, for each column."""

    @classmethod
    def find(cls, data: bytes, start: int, delimiter: str, width: int) -> PlainCells | None:
        if len(data) < FEWEST_BYTES or width < 2:
            return None
        body = np.frombuffer(data if data.endswith(b"\n") else data + b"\n", np.uint8)[start:]
        rows, longest = compiled(_measure)(body, ord(delimiter), width)
        return cls(body, ord(delimiter), rows, longest) if rows else None

    def numbered(self, columns: Sequence[int]) -> tuple[list[str], Ints] | None:
        """The distinct cells in order, and each one's position. None if some cell is long."""
        if (longest := int(self.longest[list(columns)].max())) > _LONGEST_CELL:
            return None
        places = np.full(len(self.longest), -1)
        places[list(columns)] = np.arange(len(columns)) * self.rows
        positions = np.empty(len(columns) * self.rows, np.int64)
        table = compiled(_number)(self.data, self.delimiter, places, -(-longest // 8), positions)
        entries = table[table[:, -1] > 0]
        entries = entries[np.lexsort(entries[:, -2::-1].T)]
        ranks = np.empty(len(entries), np.int64)
        ranks[entries[:, -1] - np.uint64(1)] = np.arange(len(entries))
        entries[:, -1] = _NEWLINE
        texts = entries.astype(">u8").tobytes().translate(None, b"\0").decode().split("\n")
        return texts[:-1], ranks.take(positions, out=positions, mode="clip")  # "raise" would copy


def _measure(data: Array, delimiter: int, width: int) -> tuple[int, Ints]:
    """The number of rows, which is 0 if the table is not plain, and each column's longest cell."""
    longest = np.zeros(width, np.int64)
    rows = column = start = quotes = 0
    for i, byte in enumerate(data):
        if byte == _QUOTE:
            quotes += 1
        elif byte == _TAB and delimiter == _SPACE:
            return 0, longest
        elif byte == _NEWLINE and not column and i == start:  # a blank line
            start = i + 1
        elif byte in (delimiter, _NEWLINE):
            enclosed = quotes == 2 and data[start] == _QUOTE and data[i - 1] == _QUOTE
            may_be_blank = i - start == quotes or (not column and data[start] == _SPACE)
            ends_row = column == width - 1
            if (quotes and not enclosed) or may_be_blank or ends_row != (byte == _NEWLINE):
                return 0, longest
            longest[column] = max(longest[column], i - start - quotes)
            rows += ends_row
            column, start, quotes = 0 if ends_row else column + 1, i + 1, 0
    return rows, longest


def _number(data: Array, delimiter: int, places: Ints, words: int, positions: Ints) -> Array:
    """Fill `positions`, where each wanted column starts at its place, and return the hash table.

    A row of the table is a cell as eight-byte words, then its number from 1. Cells are looked up
    in batches, so that the processor waits for the memory of many at once.
    """
    table = np.zeros((16 * _BATCH, words + 1), np.uint64)
    cells, targets = np.zeros((_BATCH, words), np.uint64), np.empty(_BATCH, np.int64)
    slots, numbers = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.uint64)
    count = at = row = column = 0
    for done in range(0, len(positions), _BATCH):
        size, filled = min(_BATCH, len(positions) - done), 0
        cells[:] = 0
        while filled < size:
            while data[at] == _NEWLINE:
                at += 1
            wanted, length = places[column] >= 0, 0
            while data[at] != delimiter and data[at] != _NEWLINE:
                if wanted and data[at] != _QUOTE:
                    shift = np.uint64(56 - 8 * (length & 7))
                    cells[filled, length >> 3] |= np.uint64(data[at]) << shift
                    length += 1
                at += 1
            if wanted:
                targets[filled] = places[column] + row
                filled += 1
            row, column = (row + 1, 0) if data[at] == _NEWLINE else (row, column + 1)
            at += 1
        if 2 * count > len(table):
            table = _doubled(table)
        for i in range(size):
            slots[i] = _hash(cells, i, words) & (len(table) - 1)
        for i in range(size):
            numbers[i] = table[slots[i], words]
        for i in range(size):
            if not (numbers[i] and _holds(table, slots[i], cells, i)):
                slot = _slot_of(table, slots[i], cells, i)
                if not table[slot, words]:
                    count += 1
                    table[slot, :words], table[slot, words] = cells[i], count
                numbers[i] = table[slot, words]
            positions[targets[i]] = np.int64(numbers[i]) - 1
    return table


def _hash(cells: Array, row: int, words: int) -> int:
    mixed = np.uint64(0)
    for word in range(words):
        mixed ^= cells[row, word]
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return int(np.int64(mixed >> np.uint64(32)))


def _holds(table: Array, slot: int, cells: Array, row: int) -> bool:
    same = True
    for word in range(table.shape[1] - 1):
        same &= table[slot, word] == cells[row, word]
    return same


def _slot_of(table: Array, slot: int, cells: Array, row: int) -> int:
    """The first slot from the given one that holds a cell, or is free for it."""
    while table[slot, -1] and not _holds(table, slot, cells, row):
        slot = (slot + 1) & (len(table) - 1)
    return slot


def _doubled(table: Array) -> Array:
    larger = np.zeros((2 * len(table), table.shape[1]), np.uint64)
    for row in range(len(table)):
        if table[row, -1]:
            slot = _hash(table, row, table.shape[1] - 1) & (len(larger) - 1)
            larger[_slot_of(larger, slot, table, row)] = table[row]
    return larger

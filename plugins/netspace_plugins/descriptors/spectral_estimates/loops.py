"""The loops behind `products.CompiledProducts`. Importing this module imports numba."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]

import netspace as ns

_SUMMED_ROWS = 1024
"""Few enough to be summed in single precision."""
_ENTRIES_AHEAD = 16
_LINE_BYTES = 64


def _typed_prefetch(_: Any, address: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        flag, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        signature = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [pointer], signature)
        read, nearest_cache, data = flag(0), flag(3), flag(1)
        target = builder.inttoptr(arguments[0], pointer)
        builder.call(instruction, [target, read, nearest_cache, data])

    return numba.void(address), emit


_prefetch: Any = numba.extending.intrinsic(_typed_prefetch)
"""Ask the processor to start loading an address. It changes no value."""


def _fetch(array: ns.Array, row: int) -> None:
    start = np.int64(array.ctypes.data) + np.int64(row) * array.strides[0]
    for offset in range(0, array.strides[0], _LINE_BYTES):
        _prefetch(start + offset)


def _coming(columns: ns.Array, entry: int) -> Any:
    place: Any = np.int64(entry) + _ENTRIES_AHEAD
    return columns[min(place, len(columns) - 1)]


def advance(
    matrix: tuple[ns.Array, ns.Array, ns.Array],
    current: ns.Array,
    previous: ns.Array,
    gains: ns.Array,
    losses: ns.Array,
) -> ns.Floats:
    """`Products.advance`. Waiting for scattered rows is the cost, so they are asked for early."""
    starts, columns, entries = matrix
    n, width = current.shape
    product = np.zeros(width, np.float32)
    sums = np.zeros((2, width))
    for first in range(0, n, _SUMMED_ROWS):
        squares, crosses = np.zeros(width, np.float32), np.zeros(width, np.float32)
        for row in range(first, min(first + _SUMMED_ROWS, n)):
            for entry in range(starts[row], starts[row + 1]):
                _fetch(current, _coming(columns, entry))
                column, value = columns[entry], entries[entry]
                for probe in range(width):
                    product[probe] += value * current[column, probe]
            for probe in range(width):
                own = current[row, probe]
                following = gains[probe] * product[probe] - losses[probe] * previous[row, probe]
                previous[row, probe], product[probe] = following, 0
                squares[probe] += own * own
                crosses[probe] += own * following
        for probe in range(width):
            sums[0, probe] += squares[probe]
            sums[1, probe] += crosses[probe]
    return sums


def subtract(vectors: ns.Array, others: ns.Array, multiples: ns.Array) -> ns.Floats:
    """`CompiledProducts.subtract`."""
    n, width = vectors.shape
    squares = np.zeros(width)
    for row in range(n):
        for probe in range(width):
            rest = vectors[row, probe] - multiples[probe] * others[row, probe]
            vectors[row, probe] = rest
            squares[probe] += rest * rest
    return squares


def higher_traces(matrix: tuple[ns.Array, ns.Array, ns.Floats]) -> tuple[float, float]:
    """`Products.higher_traces`."""
    starts, columns, entries = matrix
    square = np.zeros(len(starts) - 1)  # one row of it at a time
    touched = np.empty(len(columns), columns.dtype)
    third = fourth = 0.0
    for row in range(len(square)):
        count = 0
        for entry in range(starts[row], starts[row + 1]):
            coming = starts[_coming(columns, entry)]
            _fetch(columns, coming)
            _fetch(entries, coming)
            for onward in range(starts[columns[entry]], starts[columns[entry] + 1]):
                square[columns[onward]] += entries[entry] * entries[onward]
                touched[count] = columns[onward]
                count += 1
        for entry in range(starts[row], starts[row + 1]):
            third += entries[entry] * square[columns[entry]]
        for column in touched[:count]:
            fourth += square[column] ** 2
            square[column] = 0  # so that one reached twice counts once
    return third, fourth

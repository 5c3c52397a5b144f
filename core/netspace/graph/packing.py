"""Graphs and descriptors as bytes. Nothing is pickled: a shared store must not run code."""

import io
import json
import math
import struct
import zlib
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from netspace.common.arrays import Array, Density, Histogram
from netspace.common.errors import StoreError
from netspace.common.keys import digest
from netspace.graph.attributes import attribute_bytes, attributes_from_bytes
from netspace.graph.graph import INTEGER_LABELS, Graph

_HEADER = struct.Struct("<QQB??")
"""Edges, bytes of labels, bytes of each gap between edge codes, directed, weighted."""
_SEAL = len(digest())
_FORMS: tuple[type, ...] = (np.ndarray, tuple, Histogram, Density)
"""By the byte that starts a stored descriptor."""


class PackedGraph(NamedTuple):
    """A graph as the store keeps it."""

    key: bytes
    nodes: int
    edges: int
    data: bytes


def pack_graph(graph: Graph) -> PackedGraph:
    """Gaps between sorted edges are small, and compress best with like bytes side by side."""
    gaps = graph.codes.astype("<i8")
    gaps[1:] -= graph.codes[:-1]
    width = (int(gaps.max(initial=0)).bit_length() + 7) // 8
    header = _HEADER.pack(graph.m, len(graph.label_bytes), width, graph.directed, graph.weighted)
    planes = gaps.view(np.uint8).reshape(-1, 8)[:, :width].T.tobytes()
    weights = b"" if graph.weights is None else graph.weights.astype("<f8").tobytes()
    attributes = attribute_bytes(graph.attributes) if graph.attributes else b""
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    data = (
        packer.compress(header + graph.label_bytes + planes + weights + attributes) + packer.flush()
    )
    return PackedGraph(graph.full_key, graph.n, graph.m, data)


def unpack_graph(data: bytes, *, positional: bool = False) -> Graph:
    try:
        stream = io.BytesIO(zlib.decompress(data))
    except zlib.error:
        raise StoreError("a stored graph is damaged: restore the store from a backup") from None
    edges, label_bytes, width, directed, weighted = _HEADER.unpack(stream.read(_HEADER.size))
    labels = _labels(stream.read(label_bytes))
    gaps = np.zeros((edges, 8), dtype=np.uint8)
    gaps[:, :width] = np.frombuffer(stream.read(edges * width), np.uint8).reshape(width, edges).T
    weights = np.frombuffer(stream.read(8 * edges), "<f8") if weighted else None
    attributes = attributes_from_bytes(stream.read() or b"{}")
    codes = gaps.view("<i8").ravel().cumsum()
    return Graph(labels, codes, weights, directed, positional=positional, attributes=attributes)


def _labels(data: bytes) -> Array:
    if data.startswith(INTEGER_LABELS):
        return np.frombuffer(data[1:], "<i8")
    written = json.loads(data)
    return np.arange(written) if isinstance(written, int) else np.array(written, dtype=object)


def pack_descriptor(value: Any, place: bytes) -> bytes | None:
    """Arrays of numbers in one of the usual forms, sealed to their place. Anything else is None."""
    if type(value) not in _FORMS:
        return None
    arrays = value if isinstance(value, tuple) else (value,)
    if not all(type(array) is np.ndarray and array.dtype.kind in "biufc" for array in arrays):
        return None
    stream = io.BytesIO()
    stream.write(bytes([_FORMS.index(type(value))]))
    for array in arrays:
        np.save(stream, array, allow_pickle=False)
    payload = zlib.compress(stream.getvalue(), 1)
    return digest(place, payload) + payload


def unpack_descriptor(data: bytes, place: bytes) -> Any:
    """The descriptor, or None if the bytes are damaged or belong elsewhere."""
    if not isinstance(data, bytes) or data[:_SEAL] != digest(place, data[_SEAL:]):
        return None
    content = zlib.decompress(data[_SEAL:])
    stream = io.BytesIO(content[1:])
    arrays = []
    while stream.tell() < len(content) - 1:
        arrays.append(_read_array(stream))
    form = _FORMS[content[0]]
    if form is np.ndarray:
        return arrays[0]
    return tuple(arrays) if form is tuple else form(*arrays)


def _read_array(stream: io.BytesIO) -> Array:
    """As `np.load`, which would spend nearly all its time on parsing the same few headers."""
    np.lib.format.read_magic(stream)
    length = stream.read(2)
    shape, by_columns, dtype = _header(length + stream.read(int.from_bytes(length, "little")))
    cells = np.frombuffer(stream.read(math.prod(shape) * dtype.itemsize), dtype)
    return cells.reshape(shape, order="F" if by_columns else "C").copy(order="K")


@lru_cache(maxsize=1024)
def _header(data: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    return np.lib.format.read_array_header_1_0(io.BytesIO(data))

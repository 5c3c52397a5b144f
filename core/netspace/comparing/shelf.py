"""Hold many graphs' descriptors in bounded memory."""

from __future__ import annotations

import pickle
import tempfile
from typing import IO, Any

from netspace.evaluation.subjects import Described
from netspace.machine import free_memory

_MEMORY_BYTES = 1 << 30


class Shelf:
    """Descriptors by graph. What does not fit in memory waits in a private temporary file."""

    def __init__(self) -> None:
        self.largest = 0
        """The bytes of the largest entry."""
        self._held: dict[int, Described | int] = {}
        self._room = _MEMORY_BYTES
        self._file: IO[bytes] | None = None

    def __enter__(self) -> Shelf:
        self._room = min(_MEMORY_BYTES, free_memory() // 4)
        return self

    def __exit__(self, *_: object) -> None:
        self._held.clear()
        if self._file:
            self._file.close()

    def __contains__(self, graph: int) -> bool:
        return graph in self._held

    def __setitem__(self, graph: int, described: Described) -> None:
        size = sum(map(_size, described.values()))
        self.largest = max(self.largest, size)
        if size <= self._room:
            self._room -= size
            self._held[graph] = described
            return
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        self._held[graph] = self._file.seek(0, 2)
        pickle.dump(described, self._file, pickle.HIGHEST_PROTOCOL)

    def __getitem__(self, graph: int) -> Described:
        held = self._held[graph]
        if isinstance(held, dict):
            return held
        assert self._file
        self._file.seek(held)
        described: Described = pickle.load(self._file)
        return described


def _size(value: Any) -> int:
    return sum(map(_size, value)) if isinstance(value, tuple) else getattr(value, "nbytes", 0)

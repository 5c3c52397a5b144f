"""Content keys: the names under which the store keeps things."""

import hashlib
import json
from typing import Any


def digest(*chunks: Any) -> bytes:
    """Sixteen bytes that stand for a sequence of buffers."""
    state = hashlib.sha256()
    for chunk in chunks:
        state.update(memoryview(chunk).nbytes.to_bytes(8, "little"))
        state.update(chunk)
    return state.digest()[:16]


def key_of(*fields: object) -> str:
    """The key of JSON-like values, whatever the order of their dictionaries."""
    return digest(json.dumps(fields, sort_keys=True, separators=(",", ":")).encode()).hex()

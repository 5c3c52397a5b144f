"""Node labels. A label is its text, so `7` and `"7"` are one node and `"007"` is another."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np

from netspace.common.arrays import Array, Ints, run_starts
from netspace.common.errors import InputError

_MANY_LABELS = 50_000


def label_array(labels: Collection[Any]) -> Array:
    """Labels as integers if every one is written as an integer, and otherwise as strings."""
    if isinstance(labels, np.ndarray) and labels.dtype.kind == "i":
        return labels.astype(np.int64)
    with suppress(OverflowError):
        if set(map(type, labels)) <= {int}:
            return np.fromiter(labels, np.int64, len(labels))
    texts = labels.tolist() if isinstance(labels, np.ndarray) else list(labels)
    if set(map(type, texts)) != {str}:
        texts = list(map(_text, texts))
    with suppress(ValueError, OverflowError):
        numbers = list(map(int, texts))
        if list(map(str, numbers)) == texts:
            return np.array(numbers, dtype=np.int64)
    return np.array(texts, dtype=object)


def _text(label: Any) -> str:
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, float) and label.is_integer():
        label = int(label)  # pandas turns integer ids into floats at the slightest cause
    if isinstance(label, tuple):
        return f"({', '.join(map(_text, label))})"
    return str(label)


def sort_labels(labels: Collection[Any], *positions: Ints) -> tuple[Array, tuple[Ints, ...]]:
    """The labels in ascending order, and what positions among the given ones become."""
    array = label_array(labels)
    if (array[1:] > array[:-1]).all():
        return array, positions
    if array.dtype == object:  # Python sorts strings faster than NumPy sorts objects
        order = np.array(sorted(range(len(array)), key=array.tolist().__getitem__))
    else:
        order = np.argsort(array)
    ordered = array[order]
    if not (starts := run_starts(ordered)).all():
        raise InputError(f"two nodes have the label {str(ordered[~starts][0])!r}")
    places = np.empty(len(array), dtype=np.int64)
    places[order] = np.arange(len(array))
    return ordered, tuple(places[given] for given in positions)


def find_labels(labels: Array, among: Array) -> Ints:
    """The position of each label in the sorted array `among`, or -1."""
    if labels.dtype != among.dtype or not len(among):
        positions = {str(label): i for i, label in enumerate(among.tolist())}
        return np.array([positions.get(str(label), -1) for label in labels.tolist()], np.int64)
    if labels.dtype == object and len(labels) > _MANY_LABELS:
        import pandas as pd

        # Sorted labels are merged in one pass, where a search would compare each of them often.
        known, wanted = pd.Index(among, dtype=object), pd.Index(labels, dtype=object)
        _, matches, _ = known.join(wanted, how="right", return_indexers=True)
        return np.arange(len(labels)) if matches is None else matches.astype(np.int64)
    found = np.searchsorted(among, labels)
    return np.where(among.take(found, mode="clip") == labels, found, -1)

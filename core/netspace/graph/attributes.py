"""Node attributes: for each name, an array with a number or a category for each node."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from netspace.common.arrays import Array, Ints, read_only

Attributes = Mapping[str, Array]


def attribute_array(values: Collection[Any]) -> Array:
    """Integers or floats if every value is a number, and otherwise text.

    A missing value is NaN among numbers and None among text.

    >>> attribute_array([1, 2]), attribute_array([1, None]), attribute_array(["C", None, 7])
    (array([1, 2]), array([ 1., nan]), array(['C', None, '7'], dtype=object))
    """
    if isinstance(values, np.ndarray) and values.dtype.kind in "bi":
        return read_only(values.astype(np.int64))
    if isinstance(values, np.ndarray) and values.dtype.kind in "uf":
        numbers = values
    else:
        given = [None if is_missing(value) else value for value in values]
        if not all(value is None or isinstance(value, Real | np.bool_) for value in given):
            return read_only(np.array([_text(value) for value in given], dtype=object))
        numbers = np.array([math.nan if value is None else value for value in given])
    # Whole numbers have one form, so that a file and the object loaded from it have one key.
    floats = numbers.astype(np.float64)
    whole = (np.abs(floats) < 2**63).all() and (floats == floats.round()).all()
    return read_only(numbers.astype(np.int64) if whole else floats)


def from_node_data(nodes: Sequence[Mapping[Any, Any]]) -> tuple[dict[str, list[Any]], list[str]]:
    """Each attribute's values from each node's, and the names of those that hold lists or objects.

    >>> from_node_data([{"kind": "C", "position": (0, 1)}, {}])
    ({'kind': ['C', None]}, ['position'])
    """
    kept, dropped = {}, []
    for name in dict.fromkeys(name for node in nodes for name in node):
        values = [node.get(name) for node in nodes]
        kinds = set(map(type, values)) - {type(None)}
        if not all(issubclass(kind, str | Real | np.bool_) for kind in kinds):
            dropped.append(str(name))
        elif kinds:
            kept[str(name)] = values
    return kept, dropped


def is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float | np.floating) and math.isnan(value))


def _text(value: Any) -> str | None:
    return None if value is None else str(value)


def at_positions(attributes: Attributes, positions: Ints) -> dict[str, Array]:
    """The attributes of the nodes at these positions. A new node, at -1, has missing values."""
    taken = {}
    for name, values in attributes.items():
        if (positions < 0).any():
            values = np.append(values, np.array([None if values.dtype == object else np.nan]))
        taken[name] = attribute_array(values[positions])
    return taken


def attribute_bytes(attributes: Attributes) -> bytes:
    """A form that is equal exactly when the attributes are."""
    lists = {name: values.tolist() for name, values in attributes.items()}
    return json.dumps(lists, sort_keys=True).encode()


def attributes_from_bytes(data: bytes) -> dict[str, Array]:
    """Each list has one type already, and its first value tells which."""
    arrays = {}
    for name, values in json.loads(data).items():
        is_text = bool(values) and (values[0] is None or isinstance(values[0], str))
        arrays[name] = read_only(np.array(values, dtype=object if is_text else None))
    return arrays

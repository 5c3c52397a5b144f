"""NumPy's .npy and .npz, SciPy's sparse .npz and MATLAB's .mat. Pickles are never loaded."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import scipy

import netspace as ns

_NUMPY = b"\x93NUMPY"
_MATLAB = b"MATLAB 5"


def holds_arrays(file: ns.Source) -> bool:
    return file.data.startswith(_NUMPY) or file.suffix == ".npz" or _is_matlab(file)


def read(file: ns.Source, options: ns.ReadOptions, kind: str | None = None) -> dict[str, ns.Graph]:
    """The graphs of the square arrays or, failing those, of the arrays that are tables."""
    variables = _matlab(file) if _is_matlab(file) else _numpy(file)
    arrays = {
        path: array
        for name, value in options.chosen(variables).items()
        for path, array in _arrays_in(name, value)
    }
    numeric = {name: a for name, a in arrays.items() if a.dtype.kind in "biufc" and a.ndim > 1}
    usable = {name: array for name, array in numeric.items() if min(array.shape) > 1}
    if not kind:
        usable = {name: array for name, array in usable.items() if _is_square(array)} or usable
    shapes = ", ".join(f"{name} {array.shape}".strip() for name, array in arrays.items())
    ns.require(usable, f"it has no square matrix, stack of them or list of edges, only {shapes}")
    skipped = dict.fromkeys(re.sub(r"/\d+$", "", name) for name in arrays if name not in usable)
    if skipped:
        file.notes.append(f"skipped the arrays {', '.join(list(skipped)[:10])}")
    graphs = {}
    for name, array in usable.items():
        try:
            stack = _graphs(file, options, array, kind)
        except ns.InputError as error:
            choice = " (`variable=` picks one)" if len(usable) > 1 else ""
            raise ns.InputError(f"{name}{choice}: {error}" if name else str(error)) from None
        prefix = [name] if len(usable) > 1 or (name and options.variable) else []
        for number, graph in enumerate(stack, 1):
            graphs["/".join([*prefix, str(number)] if len(stack) > 1 else prefix)] = graph
    return graphs


def _is_square(array: Any) -> bool:
    return array.ndim in (2, 3) and array.shape[1] in (array.shape[0], *array.shape[2:])


def _graphs(
    file: ns.Source, options: ns.ReadOptions, array: Any, kind: str | None
) -> list[ns.Graph]:
    ns.require(array.ndim < 4, f"an array of shape {array.shape} is no matrix or stack of them")
    if not isinstance(array, np.ndarray):  # sparse
        file.declared_nodes(max(array.shape))
        if hasattr(array, "check_format"):  # SciPy's C code trusts the indices
            array.check_format(full_check=True)
    elif array.ndim == 2 and 2 in array.shape and array.shape != (2, 2) and not kind:
        array = array if (array % 1).any() else array.astype(np.int64)  # MATLAB's ids are floats
        if array.dtype.kind == "i" and array.max() > 1:
            return options.from_array(array)
    if kind == "incidence":
        rows, columns = array.shape
        nodes = [f"left {i + 1}" for i in range(rows)] + [f"right {i + 1}" for i in range(columns)]
        entries = scipy.sparse.coo_array(array)
        return [ns.Graph.from_edges(nodes, entries.row, entries.col + rows, entries.data)]
    # Three columns may be ends and weights, which the reader of tables can tell.
    is_table = kind == "edgelist" or options.source is not None or array.shape[1:] == (3,)
    if not is_table or scipy.sparse.issparse(array):
        ns.require(
            array.ndim == 3 or _is_square(array),
            f"an array of shape {array.shape} is no square matrix: "
            'if its rows and columns are different nodes, give `format="incidence"`',
        )
        is_promised = kind == "adjacency" and array.ndim == 2
        return [options.from_matrix(array)] if is_promised else options.from_array(array)
    numbers_nodes = kind or _is_square(array) or not (array[:, :2] < 0).any()
    ns.require(numbers_nodes, f"an array of shape {array.shape} is no matrix or list of edges")
    text = io.BytesIO()
    np.savetxt(text, array, "%.17g")
    table = replace(file, data=text.getvalue(), encoding=None)
    return list(table.table_graphs(replace(options, header=False), kind).values())


def _arrays_in(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The arrays in a variable, through any of MATLAB's cell arrays and structs."""
    if not value.dtype.names and value.dtype != object:
        yield name, value
        return
    for number, item in enumerate(value.ravel("F"), 1):
        path = f"{name}/{number}" if value.size > 1 else name
        fields = value.dtype.names
        parts = {f"{path}/{field}": item[field] for field in fields} if fields else {path: item}
        for part, content in parts.items():
            if hasattr(content, "dtype"):
                yield from _arrays_in(part, content)


def _matlab(file: ns.Source) -> dict[str, Any]:
    ns.require(
        not file.data.startswith(b"MATLAB 7.3"),
        "its format is MATLAB's -v7.3, and netspace does not read it: save it with -v7",
    )
    stream: Any = io.BytesIO(file.data)  # SciPy's stubs allow only paths
    try:
        variables = scipy.io.loadmat(stream, spmatrix=False)
    except (OSError, ValueError, IndexError, TypeError, scipy.io.matlab.MatReadError) as error:
        raise ns.InputError(f"it is no whole MATLAB file: {error}") from None
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _numpy(file: ns.Source) -> dict[str, Any]:
    if not file.data.startswith(b"PK"):
        return {"": _load(file)}
    members = {member.path.stem: member for member in file.members()}
    if {"format", "shape", "data"} <= members.keys():
        file.declared_nodes(int(_load(members["shape"]).max()))
        return {"": scipy.sparse.load_npz(io.BytesIO(file.data))}
    return {name: _load(member) for name, member in members.items()}


def _load(file: ns.Source) -> ns.Array:
    ns.require(file.data.startswith(_NUMPY), "it is not a NumPy array")
    try:
        return np.asarray(np.load(io.BytesIO(file.data), allow_pickle=False))
    except (ValueError, EOFError, MemoryError) as error:
        if "pickle" in str(error):
            raise ns.InputError("it holds pickled objects, which could run code") from None
        raise ns.InputError(f"its array is truncated or damaged: {error}") from None


def _is_matlab(file: ns.Source) -> bool:
    """`save -ascii` and FSL write plain text under the same suffix."""
    return file.data.startswith(_MATLAB) or (file.suffix == ".mat" and b"\0" in file.data[:512])


READERS = [
    ns.Reader(
        "numpy",
        read,
        "A matrix, a stack of them or a list of edges in .npy or .npz, or a SciPy sparse matrix.",
        suffixes=(".npy", ".npz"),
        recognises=lambda file: file.data.startswith(_NUMPY),
    ),
    ns.Reader(
        "matlab",
        read,
        "MATLAB's .mat up to -v7: matrices, stacks, cell arrays and structs.",
        recognises=_is_matlab,
    ),
]

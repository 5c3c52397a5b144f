"""NumPy's .npy and .npz, and SciPy's sparse .npz. Pickles are never loaded."""

import io

import numpy as np
import scipy

import netspace as ns

_SIGNATURE = b"\x93NUMPY"


def read(file: ns.Source, options: ns.ReadOptions) -> list[ns.Graph] | dict[str, ns.Graph]:
    if not file.data.startswith(b"PK"):
        return _graphs(_load(file))
    arrays = {member.path.stem: member for member in file.members()}
    if {"format", "shape", "data"} <= arrays.keys():
        return [_sparse(file, _load(arrays["shape"]))]
    stacks = {name: _graphs(_load(member), f"{name}: ") for name, member in arrays.items()}
    if len(stacks) == 1:
        return stacks.popitem()[1]
    return {
        f"{name}/{i + 1}" if len(stack) > 1 else name: graph
        for name, stack in stacks.items()
        for i, graph in enumerate(stack)
    }


def _load(file: ns.Source) -> ns.Array:
    ns.require(file.data.startswith(_SIGNATURE), "it is not a NumPy array")
    try:
        return np.asarray(np.load(io.BytesIO(file.data), allow_pickle=False))
    except (ValueError, EOFError, MemoryError) as error:
        if "pickle" in str(error):
            raise ns.InputError("it holds pickled objects, which could run code") from None
        raise ns.InputError(f"its array is truncated or damaged: {error}") from None


def _sparse(file: ns.Source, shape: ns.Array) -> ns.Graph:
    file.declared_nodes(int(shape.max()))
    matrix = scipy.sparse.load_npz(io.BytesIO(file.data))
    if hasattr(matrix, "check_format"):  # SciPy's C code trusts the indices
        matrix.check_format(full_check=True)
    return ns.from_matrix(matrix)


def _graphs(array: ns.Array, prefix: str = "") -> list[ns.Graph]:
    ns.require(
        array.size
        and array.ndim in (2, 3)
        and array.shape[-2] in (array.shape[0], array.shape[-1]),
        f"{prefix}an array of shape {array.shape} is neither a square matrix nor a stack of them",
    )
    if array.ndim == 2:
        return [ns.from_matrix(array)]
    return [
        ns.from_matrix(it) for it in (np.moveaxis(array, 2, 0) if _stacked_last(array) else array)
    ]


def _stacked_last(stack: ns.Array) -> bool:
    """MATLAB's habit is n × n × graphs. In a cube, only symmetry can tell."""
    if len(set(stack.shape)) > 1:
        return bool(stack.shape[1] != stack.shape[2])
    last, first = (np.allclose(stack, stack.swapaxes(1, axis), equal_nan=True) for axis in (0, 2))
    return last and not first


READER = ns.Reader(
    "numpy",
    read,
    "An adjacency matrix or a stack of them in .npy or .npz, or a SciPy sparse matrix.",
    suffixes=(".npy", ".npz"),
    recognises=lambda file: file.data.startswith(_SIGNATURE),
)

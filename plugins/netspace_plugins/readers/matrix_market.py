"""Matrix Market."""

import io
import re

import scipy

import netspace as ns

_LAYOUT = re.compile(r"\s*%+(MatrixMarket.*)\n(?:[ \t]*(?:%.*)?\n)*(.*)", re.IGNORECASE)
_WAY_OUT = 'mend it, or give `format="edgelist"`'


def read(file: ns.Source, options: ns.ReadOptions) -> ns.Graph:
    if not (layout := _LAYOUT.match(file.text)):
        raise ns.InputError(f"it does not start with %%MatrixMarket: {_WAY_OUT}")
    kind, sizes, body = layout[1].lower().split()[1:], layout[2].split(), file.text[layout.end() :]
    _check_sizes(file, sizes, "coordinate" in kind, body)
    # SciPy stops silently at a decimal comma, or at a point in a field declared as integer.
    if stray := re.search(r"[^\d\s.eE+-]", body):
        line = file.text.count("\n", 0, layout.end() + stray.start()) + 1
        raise ns.InputError(f"line {line}: {stray[0]!r} is no part of a number")
    banner = " ".join(["%%MatrixMarket", *kind]).replace("integer", "real")
    try:
        stream = io.BytesIO(f"{banner}\n{layout[2]}{body}\n".encode())
        matrix = scipy.io.mmread(stream, spmatrix=False)
    except ValueError as error:
        raise ns.InputError(f"it is truncated or malformed: {error}") from None
    return options.from_matrix(
        scipy.sparse.csr_array(matrix).astype(bool) if "pattern" in kind else matrix
    )


def _check_sizes(file: ns.Source, sizes: list[str], sparse: bool, body: str) -> None:
    ns.require(
        len(sizes) == 2 + sparse and all(map(str.isdecimal, sizes)),
        f"the line with the matrix's size is missing or commented out: {_WAY_OUT}",
    )
    rows, columns, *declared = map(int, sizes)
    ns.require(rows == columns, f"an adjacency matrix must be square, not {rows} by {columns}")
    entries = declared[0] if sparse else rows * (rows - 1) // 2
    file.declared_nodes(rows)
    ns.require(entries <= body.count("\n"), f"it is truncated: it declares {entries:,} entries")


READER = ns.Reader(
    "mtx",
    read,
    "A Matrix Market adjacency matrix, sparse or dense.",
    suffixes=(".mtx",),
    recognises=lambda file: re.match(rb"(?i)%+MatrixMarket", file.start),
)

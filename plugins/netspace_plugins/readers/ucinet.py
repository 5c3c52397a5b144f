"""UCINET's DL. igraph's reader takes neither several matrices nor half of one."""

import re
from dataclasses import dataclass

import numpy as np

import netspace as ns

from .records import Edge, Node, from_records, number

_WORD = re.compile(r'"([^"]*)"|([^\s,]+)')
_LABELS = re.compile(r"(?i)\b(?:(row|col|column|matrix|level)\s+)?labels\s*:")
_EMBEDDED = re.compile(r"(?i)\b(?:(row|col|column)\s+)?(?:labels\s*=?\s*)?embedded\s*:?")
_SETTING = re.compile(r"(?i)\b(n[rcm]?|format|diagonal)\s*[=\s]\s*(\w+)")
_ABBREVIATIONS = {"fm": "fullmatrix", "uh": "upperhalf", "lh": "lowerhalf", "el1": "edgelist1"}
_ABBREVIATIONS |= {"el": "edgelist1", "edgelist": "edgelist1", "el2": "edgelist2"}
_ABBREVIATIONS |= {"nl1": "nodelist1", "nodelist": "nodelist1", "nl2": "nodelist2"}


@dataclass(frozen=True)
class _Header:
    format: str
    rows: int
    columns: int
    two_mode: bool
    relations: list[str]
    diagonal: bool
    labels: dict[str, list[str]]
    """Those of the "row" and the "col", if they are listed."""
    embedded: set[str]


def read(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    preamble, *data = re.split(r"(?i)\bdata\s*:", file.text, maxsplit=1)
    ns.require(data, "it is truncated: it has no `data:`")
    header = _header(file, preamble)
    count = len(header.relations)
    if "list" in header.format:
        blocks = [block for block in re.split(r"(?m)^\s*!\s*$", data[0]) if block.strip()] or [""]
        ns.require(len(blocks) == count, f"it declares {count} lists, and has {len(blocks)}")
        graphs = _from_lists(file, options, header, blocks)
    else:
        words = _words(re.sub(r"(?m)^\s*!\s*$", "", data[0]))
        ns.require(len(words) % count == 0, f"its data are not {count} matrices of one size")
        size = len(words) // count
        matrices = (words[i * size : (i + 1) * size] for i in range(count))
        graphs = [_from_matrix(options, header, matrix) for matrix in matrices]
    return dict(zip(header.relations, graphs, strict=True))


def _words(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(text)]


def _header(file: ns.Source, text: str) -> _Header:
    sides = {"": ["row", "col"], "row": ["row"], "col": ["col"], "column": ["col"]}
    embedded = {side for kind in _EMBEDDED.findall(text) for side in sides[kind.lower()]}
    start, *sections = _LABELS.split(_EMBEDDED.sub("", text))
    labels: dict[str, list[str]] = {}
    for kind, listing in zip(sections[::2], sections[1::2], strict=True):
        listing, *setting = re.split(
            r"(?i)\b(?=(?:format|diagonal|n[rcm]?)\s*=)", listing, maxsplit=1
        )
        start += " " + "".join(setting)
        labels |= dict.fromkeys(sides.get((kind or "").lower(), ["matrix"]), _words(listing))
    settings = {key.lower(): value.lower() for key, value in _SETTING.findall(start)}
    sizes = [settings.get(key, settings.get("n", "")) for key in ("nr", "nc")]
    ns.require(all(map(str.isdecimal, sizes)), "it does not give its size, as N= or NR= and NC=")
    rows, columns = (file.declared_nodes(int(size)) for size in sizes)
    format = settings.get("format", "fullmatrix")
    format = _ABBREVIATIONS.get(format, format)
    ns.require(format in _ABBREVIATIONS.values(), f"DL's format {format} is not read")
    count = int(settings.get("nm", 1))
    ns.require(0 < count <= len(file.data), f"it cannot hold the {count:,} matrices it declares")
    relations = labels.pop("matrix", [])
    if len(set(relations)) != count or count == 1:
        relations = [str(i + 1) for i in range(count)] if count > 1 else [""]
    for side, size in ("row", rows), ("col", columns):
        ns.require(side not in labels or len(labels[side]) == size, f"it needs {size} labels")
    differ = len(labels) == 2 and labels["row"] != labels["col"]
    two_mode = rows != columns or format.endswith("2") or differ
    diagonal = settings.get("diagonal") != "absent"
    return _Header(format, rows, columns, two_mode, relations, diagonal, labels, embedded)


def _node_labels(header: _Header, labels: dict[str, list[str]]) -> list[str]:
    left = labels.get("row") or [str(i + 1) for i in range(header.rows)]
    if not header.two_mode:
        return labels.get("row") or labels.get("col") or left
    right = labels.get("col") or [str(i + 1) for i in range(header.columns)]
    if set(left).isdisjoint(right):
        return left + right
    return [f"left {node}" for node in left] + [f"right {node}" for node in right]


def _from_matrix(options: ns.ReadOptions, header: _Header, words: list[str]) -> ns.Graph:
    shape = header.rows, header.columns
    ns.require(header.rows * (header.columns - 1) <= 2 * len(words), "its matrix is truncated")
    written = np.ones(shape, dtype=bool)
    if header.format != "fullmatrix":
        written = np.tril(written) if header.format == "lowerhalf" else np.triu(written)
    if not header.diagonal:
        np.fill_diagonal(written, False)
    labels = dict(header.labels)
    if "col" in header.embedded:
        labels["col"], words = words[: header.columns], words[header.columns :]
    lengths = written.sum(axis=1) + ("row" in header.embedded)
    ns.require(len(words) == lengths.sum(), f"its matrix is not {shape[0]} by {shape[1]}")
    if "row" in header.embedded:
        starts = np.cumsum(lengths) - lengths
        labels["row"], words = [words[i] for i in starts], np.delete(words, starts).tolist()
    matrix = np.zeros(shape)
    matrix[written] = list(map(number, words))
    nodes = _node_labels(header, labels)
    if header.two_mode:
        sources, targets = np.nonzero(matrix)
        return ns.Graph.from_edges(nodes, sources, targets + shape[0], matrix[sources, targets])
    whole = matrix if header.format == "fullmatrix" else matrix + matrix.T
    return options.from_matrix(whole, nodes, arcs=True)


def _from_lists(
    file: ns.Source, options: ns.ReadOptions, header: _Header, blocks: list[str]
) -> list[ns.Graph]:
    lists = [[row for row in map(_words, block.split("\n")) if row] for block in blocks]
    if header.format.startswith("nodelist"):
        # A node with no neighbours is kept as a row of its own.
        lists = [
            [[row[0], *row[i : i + 1]] for row in rows for i in range(1, max(len(row), 2))]
            for rows in lists
        ]
    rows = [row for block in lists for row in block]
    places: list[dict[str, int]] = []
    labels = dict(header.labels)
    for end, (side, size) in enumerate((("row", header.rows), ("col", header.columns))):
        names = [str(i + 1) for i in range(size)]
        if header.embedded:
            ends = slice(end, end + 1) if header.two_mode else slice(2)
            names = labels.get(side) or list(dict.fromkeys(n for row in rows for n in row[ends]))
            ns.require(len(names) <= size, f"it declares {size} nodes, and names {len(names)}")
            labels[side] = names + [f"unnamed {i + 1}" for i in range(size - len(names))]
        offset = header.rows if header.two_mode and end else 0
        places.append({name: offset + i for i, name in enumerate(names)})
    nodes = list(map(Node, _node_labels(header, labels)))

    def edge(row: list[str]) -> Edge:
        ns.require(row[0] in places[0] and row[1] in places[1], f"{row[:2]} are not both nodes")
        source, target = (nodes[places[end][row[end]]].id for end in (0, 1))
        return Edge(source, target, {"weight": row[2]} if row[2:] else {}, not header.two_mode)

    graphs = []
    for block in lists:
        edges = [edge(row) for row in block if len(row) > 1]
        graph = from_records(file, options, nodes, edges)[""]
        # A list stands for a matrix, and a symmetric one is undirected.
        graphs.append(options.from_matrix(graph.sparse, graph.labels.tolist(), arcs=True))
    return graphs


READER = ns.Reader(
    "dl",
    read,
    "UCINET's DL: matrices, edge lists and node lists, of one relation or several.",
    suffixes=(".dl",),
    recognises=lambda file: re.match(rb"(?i)dl[\s,]+(n[rcm]?|format)\s*=", file.start),
)

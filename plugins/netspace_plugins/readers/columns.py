"""Which row of an edge list is its header, and which columns hold the ends and the weights."""

import re
from itertools import combinations

import numpy as np

import netspace as ns

_END_WORDS = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("src", "trg"),
    ("source", "destination"),
    ("origin", "destination"),
    ("origin", "dest"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("ego", "alter"),
    ("pre", "post"),
    ("u", "v"),
    ("i", "j"),
    ("1", "2"),
    ("a", "b"),
]
_NO_WEIGHT_WORDS = {
    *("time", "timestamp", "t", "ts", "date", "datetime", "year", "month", "week", "day"),
    *("id", "key", "index", "type", "label", "layer", "group", "class", "category"),
}
_NAME_ENDS = "give --source and --target, and any --weight"


def with_any_header(table: ns.Table, options: ns.ReadOptions) -> ns.Table:
    """Settle whether a first row of words, above more words, is a header."""
    first = table.head[0]
    if table.names or options.header is False or any(map(table.is_number, first)):
        return table
    given = {str(name).casefold() for name in (options.source, options.target, options.weight)}
    if given & {name.casefold() for name in first}:
        return table.with_header()
    ends = named_ends(first)
    if _look_like_nodes(table, ends or (0, 1)):
        return table
    if len(table.head) == 1 and not (ends and len(first[0]) > 2):
        return table
    ns.require(
        ends,
        f"the first row, {', '.join(first)[:60]!r}, may be a header or an edge: "
        "give --header or --no-header",
    )
    return table.with_header()


def _look_like_nodes(table: ns.Table, ends: tuple[int, int]) -> bool:
    """Whether a name in the first row comes again, or one that differs only in its number."""
    first = {_stem(name) for name in table.head[0][ends[0] : ends[1] + 1]}
    if first & {_stem(cell) for row in table.head[1:] for cell in row}:
        return True
    _, positions = table.nodes(*ends)
    return bool(np.isin(positions[:, 1:], positions[:, 0]).any())


def _stem(name: str) -> str:
    return re.sub(r"\d+", "0", name) if len(name) > 1 else ""


def named_ends(names: list[str]) -> tuple[int, int] | None:
    """The columns whose names differ only as source and target do, like gene_a and gene_b."""
    words = [_words(name) for name in names[:50]]
    for source, target in _END_WORDS:
        for i, name in enumerate(words):
            partner = [target if word == source else word for word in name]
            if source in name and partner in words and not _is_attribute(name):
                return i, words.index(partner)
    return None


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][a-z]*|\d+", name)]


def _is_attribute(words: list[str]) -> bool:
    return bool(set(words) & (_NO_WEIGHT_WORDS - {"id", "index", "label"}))


def ends(table: ns.Table, options: ns.ReadOptions, declared: bool) -> tuple[int, int]:
    """The columns of the sources and the targets. `declared`: a convention fixes their order."""
    named = named_ends(table.names or [])
    if options.source is None and options.target is None:
        return named or ((0, 1) if declared else _first_two(table, options))
    source, target = named or (0, 1)
    if options.source is not None:
        source = table.column(options.source, "--source")
    if options.target is not None:
        target = table.column(options.target, "--target")
    ns.require(source != target, "--source and --target must be different columns")
    return source, target


def _first_two(table: ns.Table, options: ns.ReadOptions) -> tuple[int, int]:
    """The first two columns, unless there is cause to doubt them."""
    weight = named_weight(table, options)
    filled = [i for i in range(table.width) if table.sample(i) and i != weight]
    first, second, *rest = [i for i in filled if not table.names or table.names[i]] + [-1, -1]
    rest = rest[:-2]
    ns.require(second >= 0, "it has no two columns of nodes, so it is no edge list")
    overlaps = {
        pair: _overlap(table, *pair) for pair in combinations([first, second, *rest[:1]], 2)
    }
    if not rest:
        node_table = (
            table.names and _words(table.names[first]) == ["id"] and not overlaps[first, second]
        )
        ns.require(not node_table, f"it looks like a list of nodes: if not, {_NAME_ENDS}")
        return first, second
    alike = table.is_numeric(first) == table.is_numeric(second)
    if overlaps[second, rest[0]] > 0.25 > 5 * overlaps[first, second] and len(table.head) > 20:
        raise ns.InputError(f"its first column looks like a time or an id: {_NAME_ENDS}")
    plain = len(rest) == 1 and table.is_numeric(rest[0]) and (alike or not table.names)
    shared = alike and overlaps[first, second] > 0
    vouched = (
        options.unweighted or weight is not None or (table.names and not table.is_numeric(first))
    )
    ns.require(
        plain or (shared and vouched),
        f"its {len(table):,} rows and {table.width} columns are no square matrix, "
        f"and it is not clear which columns hold the edges: {_NAME_ENDS}",
    )
    return first, second


def _overlap(table: ns.Table, one: int, other: int) -> float:
    these, those = set(table.sample(one)), set(table.sample(other))
    return len(these & those) / len(these | those)


def named_weight(table: ns.Table, options: ns.ReadOptions) -> int | None:
    if options.weight is not None:
        return table.column(options.weight, "--weight")
    names = table.names or []
    name = options.weight_among(names)
    like = (i for i, it in enumerate(names) if _words(it)[:1] == ["weight"])
    return next(like, None) if name is None else names.index(name)


def lone_third(table: ns.Table, ends: tuple[int, int]) -> int | None:
    """The one column after the ends, if it holds numbers that no header calls something else."""
    filled = [i for i in range(table.width) if table.sample(i)]
    *others, last = [i for i in filled if not table.names or table.names[i]] or [0]
    if others != sorted(ends) or not table.is_numeric(last):
        return None
    return None if table.names and _NO_WEIGHT_WORDS & set(_words(table.names[last])) else last

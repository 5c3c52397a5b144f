"""What the names of columns and edge attributes say, alike for files and for objects."""

import re
from collections.abc import Iterable, Sequence

WEIGHT_NAMES = ("weight", "weights", "edge_weight", "edge weight", "combined_score", "value")

_SOURCE_WORDS = {"source", "src", "from", "origin", "sender", "ego", "pre"}
_TARGET_WORDS = {
    *("target", "tgt", "trg", "to", "destination", "dest", "dst"),
    *("receiver", "recipient", "alter", "post"),
}
_SERIES = {"uv": "", "ij": "k", "01": "2", "12": "03", "ab": "c"}
"""Marks of an edge's ends, as in gene_a and gene_b, and those that make them part of a series."""
NO_MEASURE_WORDS = {
    *("time", "timestamp", "t", "ts", "date", "datetime", "year", "month", "week", "day"),
    *("key", "type", "layer", "group", "class", "category"),
}
IDENTITY_WORDS = {"id", "index", "label"}


def words(name: str) -> list[str]:
    """The words of a heading, in lower case.

    >>> words("startTime (ms)"), words("node_1")
    (['start', 'time', 'ms'], ['node', '1'])
    """
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][a-z]*|\d+", name)]


def weight_name(names: Iterable[str]) -> str | None:
    """The name, in any case, under which weights usually go."""
    spellings = {name.casefold(): name for name in sorted(names)}
    return next((spellings[name] for name in WEIGHT_NAMES if name in spellings), None)


def source_and_target(names: Sequence[str]) -> tuple[int, int] | None:
    """The columns whose names differ only in words such as source and target.

    >>> source_and_target(["destination id", "origin id"])
    (1, 0)
    """
    return _pair(names, _SOURCE_WORDS, _TARGET_WORDS)


def named_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The columns named as source and target, or else as a pair.

    >>> named_ends(["score", "gene_a", "gene_b"]), named_ends(["V1", "V2", "V3"])
    ((1, 2), None)
    """
    if ends := source_and_target(names):
        return ends
    for marks, others in _SERIES.items():
        ends = _pair(names, {marks[0]}, {marks[1]})
        if ends and not names[ends[0]].isdecimal() and not _pair(names, {marks[1]}, set(others)):
            return ends
    return None


def _pair(names: Sequence[str], firsts: set[str], seconds: set[str]) -> tuple[int, int] | None:
    headings = [words(name) for name in names[:50]]

    def without(marks: set[str]) -> dict[tuple[str, ...], int]:
        rests: dict[tuple[str, ...], int] = {}
        for column, heading in enumerate(headings):
            if marks.intersection(heading) and NO_MEASURE_WORDS.isdisjoint(heading):
                rests.setdefault(tuple(word for word in heading if word not in marks), column)
        return rests

    sources, targets = without(firsts), without(seconds)
    return next(((sources[rest], targets[rest]) for rest in sources if rest in targets), None)

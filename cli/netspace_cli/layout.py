"""Columns of text as lines: aligned, fitted to a width, or as Markdown or LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_GAP = "  "
_NARROWEST_TEXT = 20
"""Text is not wrapped to less than this. The table is split into blocks instead."""

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_STRUCTURE = re.compile(r"(?m)^ *(>>> |[-*] |[a-z]+: .*\n *[a-z]+:)")
_MARKDOWN_SPECIALS = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
_LATEX_ESCAPES = str.maketrans(
    {special: f"\\{special}" for special in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # these two would be read as arguments of the line break before them
        "*": "{*}",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "≈": r"$\approx$",
        "−": "$-$",
    }
)


def harmless(text: str) -> str:
    """A text with control characters and undecodable bytes spelled out, so that it only shows."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1].replace(r"\udc", r"\x"), text)


def cell_text(value: Any, digits: int = 6) -> str:
    """A value as a table shows it, with this many significant digits."""
    if value is None:
        return ""
    if isinstance(value, float):
        whole = 10**digits <= abs(value) < 1e6  # 12345 is both shorter and plainer than 1.234e+04
        return f"{value:.0f}" if whole else f"{value:.{digits}g}"
    return harmless(str(value))


def width_of(text: str) -> int:
    """The columns that a text takes on a terminal, where a Chinese character takes two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def wrapped(text: str, width: int) -> list[str]:
    """A text as lines of at most this width."""
    if width_of(text) <= width:
        return [text]
    from rich.console import Console
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(Console(), width)]


@dataclass(frozen=True)
class Column:
    """A heading and cells, as text."""

    name: str
    cells: list[str]
    numeric: bool = False

    @classmethod
    def of(cls, name: Any, values: Iterable[Any], numeric: bool, digits: int = 6) -> Column:
        return cls(harmless(str(name)), [cell_text(value, digits) for value in values], numeric)

    @cached_property
    def width(self) -> int:
        return max(map(width_of, {self.name, *self.cells}))

    def padded(self, text: str, width: int) -> str:
        padding = " " * (width - width_of(text))
        return padding + text if self.numeric else text + padding


def columns_of(table: pd.DataFrame, digits: int = 6) -> list[Column]:
    """A table's columns, with missing values left blank."""
    columns = []
    for name, values in table.items():
        cells = values.astype(object).where(values.notna(), None).tolist()
        columns.append(Column.of(name, cells, values.dtype.kind in "iuf", digits))
    return columns


def total_width(widths: Iterable[int]) -> int:
    """The width of a table whose columns have these widths."""
    return sum(width + len(_GAP) for width in widths) - len(_GAP)


def fits(columns: Sequence[Column], width: int) -> bool:
    return total_width(column.width for column in columns) <= width


def _rows(columns: Sequence[Column]) -> Iterable[tuple[str, ...]]:
    return zip(*([column.name, *column.cells] for column in columns), strict=True)


def aligned(columns: Sequence[Column], widths: Sequence[int] = ()) -> list[str]:
    """A line for each row, which suits grep and awk. With `widths`, wider cells are wrapped."""
    widths = widths or [column.width for column in columns]
    lines = []
    for row in _rows(columns):
        for pieces in zip_longest(*map(wrapped, row, widths), fillvalue=""):
            lines.append(_GAP.join(map(Column.padded, columns, pieces, widths)).rstrip())
    return lines


def fitted(columns: Sequence[Column], width: int, keys: int = 1) -> list[str]:
    """All the cells within a width: texts wrapped, and if need be in blocks, one below the other.

    The first `keys` columns name the rows, so each block repeats them.
    """
    if not fits(columns[:keys], width // 2):
        keys = 1
    blocks = [list(columns[: keys + 1])]
    for column in columns[keys + 1 :]:
        if total_width(map(_least_width, [*blocks[-1], column])) > width:
            blocks.append(list(columns[:keys]))
        blocks[-1].append(column)
    return spaced(aligned(block, _narrowed(block, width)) for block in blocks)


def spaced(blocks: Iterable[list[str]]) -> list[str]:
    """The lines of the blocks that have any, with a blank line between each two blocks."""
    lines: list[str] = []
    for block in blocks:
        if lines and block:
            lines.append("")
        lines += block
    return lines


def _least_width(column: Column) -> int:
    """Numbers are never wrapped, though a long heading above them is."""
    longest = max(map(width_of, column.cells), default=0) if column.numeric else 0
    return max(longest, min(column.width, _NARROWEST_TEXT))


def _narrowed(columns: Sequence[Column], width: int) -> list[int]:
    """The columns' widths, with the widest ones cut to a common limit that makes them fit."""
    least = [_least_width(column) for column in columns]
    if total_width(least) > width:  # on a very narrow terminal, even numbers must wrap
        least = [1] * len(columns)
    for limit in range(width, 0, -1):
        widths = list(map(max, least, (min(column.width, limit) for column in columns)))
        if total_width(widths) <= width:
            break
    return widths


def reflowed(text: str, width: int) -> list[str]:
    """A page of prose, with each paragraph that is too wide wrapped anew.

    Lines of code, lists and `name: value` lines keep their breaks.
    """
    paragraphs = []
    for paragraph in text.split("\n\n"):
        lines = paragraph.split("\n")
        is_prose = not _STRUCTURE.search(paragraph) and len(set(map(_indent, lines))) == 1
        if is_prose and max(map(width_of, lines)) > width:
            lines = [_indent(lines[0]) + " ".join(line.strip() for line in lines)]
        paragraphs.append(lines)
    return [
        _indent(piece) + line
        for piece in spaced(paragraphs)
        for line in wrapped(piece.lstrip(" "), width - len(_indent(piece)))
    ]


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]


def markdown(columns: Sequence[Column]) -> list[str]:
    """A table in GitHub's Markdown."""
    header, *body = (
        [_MARKDOWN_SPECIALS.sub(r"\\\g<0>", cell) for cell in row] for row in _rows(columns)
    )
    rule = ["---:" if column.numeric else "---" for column in columns]
    return [f"| {' | '.join(row)} |" for row in (header, rule, *body)]


def latex(columns: Sequence[Column]) -> list[str]:
    """A `tabular` that needs no package."""
    header, *body = (
        " & ".join(cell.translate(_LATEX_ESCAPES) for cell in row) + r" \\"
        for row in _rows(columns)
    )
    sides = "".join("r" if column.numeric else "l" for column in columns)
    rule = r"\hline"
    return [rf"\begin{{tabular}}{{{sides}}}", rule, header, rule, *body, rule, r"\end{tabular}"]

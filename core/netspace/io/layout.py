"""Find the table in a text: its comments, delimiter, title and header."""

import csv
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

from netspace.common.errors import require
from netspace.io.cells import is_number
from netspace.io.tables import SPACES, Row, Table, lacks_corner, split

_SAMPLED_LINES = 200
_SAMPLED_CHARACTERS = 2**18
_FILLED_LINE = re.compile(r"""^(?![^\S\n]*sep=.$)(?=.*?[^\s,;|"=-]).+""", re.MULTILINE)
_HASHTAG = re.compile(r"""#(?<=[\t ,;|"]#)(?<!\n[\t "]#)\w""")


def find_table(text: str, header: bool | None, notes: list[str]) -> Table:
    """Work out the layout from the first lines, which leaves the bulk to pandas."""
    text, comments = _without_comments(text)
    lines = _sample(text)
    require(lines, "it has no rows of data")
    delimiter = _delimiter([line[0] for line in lines])
    rows = [split(line[0], delimiter) for line in lines]
    title = _title_length(rows)
    if title:
        notes.append(f"skipped the title {lines[0][0].strip(delimiter)[:40]!r}")
    table = Table(text, lines[title].start(), delimiter, rows[title:], comments)
    if header is False:
        return table
    if _words_above_numbers(table.head):
        return table.with_header()
    if names := _commented_header(table):
        return replace(table, names=names)
    return table.with_header() if header else table


def _without_comments(text: str) -> tuple[str, list[str]]:
    """Blank the lines that start with # or %, unless the nodes are hashtags."""
    last = max(text.rfind("#"), text.rfind("%"))
    if last < 0:
        return text, []
    end = text.find("\n", last) + 1 or len(text)
    part = text[:end]
    mark = r"(?:%|#(?!\w))" if _HASHTAG.search(part) else "[#%]"
    comment = re.compile(rf"^[ \t]*{mark}(.*)", re.MULTILINE)
    bare = re.sub(r"""[ \t]# [^\d"\n][^"\n\t,;]*$""", "", comment.sub("", part), flags=re.MULTILINE)
    return bare + text[end:], comment.findall(part)


def _sample(text: str) -> list[re.Match[str]]:
    lines: list[re.Match[str]] = []
    for line in islice(_FILLED_LINE.finditer(text), _SAMPLED_LINES):
        lines.append(line)
        if len(lines) > 20 and line.end() - lines[0].start() > _SAMPLED_CHARACTERS:
            break
    return lines


def _delimiter(lines: list[str]) -> str:
    """The character that splits the most lines alike. Spaces also occur in names, so come last."""
    agreeing = {mark: _agreeing(lines, mark) for mark in "\t;,|"}
    best = max(agreeing, key=agreeing.__getitem__)
    if not agreeing[best] or 2 * sum(best in line for line in lines) < len(lines):
        return SPACES
    words = [split(line, SPACES) for line in lines]
    if len(set(map(len, words))) > 1:
        return best
    if best == "\t":  # files that mix tabs and spaces
        numeric = all(map(is_number, words[-1]))
        return SPACES if numeric or agreeing[best] < len(lines) else best
    commas_are_decimal = len(words[0]) > 2 and all(
        is_number(word) for row in words for word in row if best in word
    )
    return SPACES if commas_are_decimal else best


def _agreeing(lines: list[str], delimiter: str) -> int:
    try:
        widths = Counter(map(len, csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
    except csv.Error:  # a field of absurd length, so this is not the delimiter
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)


def _title_length(rows: list[Row]) -> int:
    """How many leading rows hold only words or a date, and are not of the table's shape."""
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    start = next(i for i, row in enumerate(rows) if len(row) >= width and _fits(row, rows[i:]))
    if start and lacks_corner(rows[start - 1], rows[start:]):
        start -= 1
    if _is_banner(rows[start:]):
        start += 1
    if _words_above_numbers(rows[start:]):
        return start
    numbered = all(map(is_number, rows[start][:2]))
    names = {cell for row in rows[start:] for cell in row[:2]}
    for i, row in enumerate(rows[:start]):
        if row[0] in names or (len(row) > 1 and (is_number(row[0]) or not numbered)):
            return i  # it may be data with a cell missing, which must not vanish
    return start


def _is_banner(rows: list[Row]) -> bool:
    """Whether the first row only groups the columns that a fuller row below it names."""
    if len(rows) < 3 or any(map(is_number, rows[0] + rows[1])):
        return False
    first, second = ({cell for cell in row if cell} for row in rows[:2])
    return len(first) < len(second) and _words_above_numbers(rows[1:])


def _fits(row: Row, rows: list[Row]) -> bool:
    """False for a sentence that spaces have cut into more cells than any row has."""
    return len(rows) < 2 or len(row) <= max(map(len, rows[1:])) or _may_be_header(row, rows[1])


def _may_be_header(row: Row, below: Row) -> bool:
    return len(below) > 2 or not all(map(is_number, below)) or is_number(row[0])


def _words_above_numbers(rows: list[Row]) -> bool:
    """Whether the first row is a header. One with a number in it is a typo, or a matrix's."""
    first, *rest = rows
    if rest and (not first[0] or lacks_corner(first, rest)):
        return True
    return not any(map(is_number, first)) and any(
        2 * sum(is_number(row[i]) for row in rest if i < len(row)) > len(rest)
        for i in range(len(first))
    )


def _commented_header(table: Table) -> Row | None:
    """SNAP, STRING and Netzschleuder put the names in a comment. Other comments are just prose."""
    for comment in reversed(table.comments[:_SAMPLED_LINES]):
        names = split(comment, table.delimiter)
        if len(names) == table.width and not any(map(is_number, names)):
            return names if table.delimiter != SPACES or _names_ends(comment) else None
    return None


def _names_ends(comment: str) -> bool:
    return re.search(r"(?i)\b(source|src|from\w*|node_?\w|[ui])\s+\S", comment) is not None

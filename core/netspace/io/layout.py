"""Find the table in a text: its comments, delimiter, title and header."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice

from netspace.common.errors import require
from netspace.io.cells import SPREADSHEET_ERRORS, is_entry, is_missing, is_number
from netspace.io.tables import SPACES, Row, Table, lacks_corner, split, written_cells

_SAMPLED_LINES = 200
_SAMPLED_CHARACTERS = 2**18
_FILLED_LINE = re.compile(r"""^(?![^\S\n]*sep=.$)(?=.*?[^\s,;|"=-]).+""", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*[#%](?!\w)(.*)", re.MULTILINE)
_END_COMMENT = re.compile(r"""[ \t]# [^\d"\n][^"\n\t,;]*$""", re.MULTILINE)
_QUOTED_CELL = re.compile(r'(?<![^\s,;|])"[^"]*"')
_MISTYPED_NUMBER = re.compile(r"^#|\b\d")
_ERROR = "|".join(map(re.escape, SPREADSHEET_ERRORS))
_TAGGED_LINE = re.compile(rf"^[ \t]*(?!{_ERROR})[#%](\w.*)", re.MULTILINE)


def find_table(text: str, notes: list[str]) -> Table:
    """Work out the layout from the first lines. Any header is still the table's first row."""
    text, comments = _without_comments(text)
    lines = _sample(text)
    require(lines, "it has no rows of data")
    delimiter = _delimiter([line[0] for line in lines])
    rows = [split(line[0], delimiter) for line in lines]
    title = _title_length(rows)
    if title:
        notes.append(f"skipped the title {lines[0][0].strip(delimiter)[:40]!r}")
    return Table(text, lines[title].start(), delimiter, rows[title:], comments, notes=notes)


def with_evident_header(table: Table, header: bool | None) -> Table:
    """The table with the names that stand above numbers or in a comment, or that were promised."""
    if header is False:
        return table
    if _words_above_numbers(table.head):
        return table.with_header()
    if (names := commented_header(table)) and not any(map(is_number, names)):
        return replace(table, names=names)
    return table.with_header() if header else table


def _without_comments(text: str) -> tuple[str, list[str]]:
    """Blank the lines that start with # or %, but for those that have the shape of rows."""
    last = max(text.rfind("#"), text.rfind("%"))
    if last < 0:
        return text, []
    end = text.find("\n", last) + 1 or len(text)
    comments = _COMMENT.findall(text, 0, end)
    part, rest = _END_COMMENT.sub("", _COMMENT.sub("", text[:end])), text[end:]
    if not _TAGGED_LINE.search(part):
        return part + rest, comments
    untagged = _sample(_TAGGED_LINE.sub("", part) + rest) or _sample(part)
    lines = [line[0] for line in untagged]
    delimiter = _delimiter(lines)
    rows = [written_cells(line, delimiter) for line in lines]
    numbered = len(rows) > 1 and all(row and is_entry(row[0]) for row in rows[1:])
    names = {cell for row in rows for cell in row[:2]}
    first_row = _FILLED_LINE.search(_TAGGED_LINE.sub(lambda line: " " * len(line[0]), part))
    body_start = first_row.start() if first_row else len(part)

    def row_or_blank(line: re.Match[str]) -> str:
        row = written_cells(line[1], delimiter)
        may_be_header = line.end() + 1 == body_start and not is_number(row[0])
        if len(row) == len(rows[-1]) and (may_be_header or not numbered):
            require(
                row[0] not in names or may_be_header or "#" + row[0] in names,
                f"{line[0][:40]!r} may be a comment or a row: "
                "put a space after the mark, or quotes around the name",
            )
            return line[0]
        comments.append(line[1])
        return ""

    return _TAGGED_LINE.sub(row_or_blank, part) + rest, comments


def _sample(text: str) -> list[re.Match[str]]:
    lines: list[re.Match[str]] = []
    for line in islice(_FILLED_LINE.finditer(text), _SAMPLED_LINES):
        lines.append(line)
        if len(lines) > 20 and line.end() - lines[0].start() > _SAMPLED_CHARACTERS:
            break
    return lines


def _delimiter(lines: list[str]) -> str:
    """The character that splits the most lines alike. Spaces also occur in names, so come last."""
    lines = [_QUOTED_CELL.sub("text", line) if '"' in line else line for line in lines]
    agreeing = {mark: _agreeing(lines, mark) for mark in "\t;,|"}
    best = max(agreeing, key=agreeing.__getitem__)
    if not agreeing[best] or 2 * sum(best in line for line in lines) < len(lines):
        return SPACES
    words = [line.split() for line in lines]
    if len(set(map(len, words))) > 1:
        return best
    if best == "\t":  # files that mix tabs and spaces
        spaced_numbers = all(map(is_number, words[-1])) and " " in lines[-1].strip()
        return SPACES if spaced_numbers or agreeing[best] < len(lines) else best
    commas_are_decimal = len(words[0]) > 2 and all(
        is_number(word) for row in words for word in row if best in word
    )
    return SPACES if commas_are_decimal else best


def _agreeing(lines: list[str], delimiter: str) -> int:
    counts = Counter(line.count(delimiter) for line in lines if delimiter in line)
    return max(counts.values(), default=0)


def _title_length(rows: list[Row]) -> int:
    """How many leading rows hold only words or a date, and are not of the table's shape."""
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    start = next(i for i, row in enumerate(rows) if len(row) >= width and _fits(row, rows[i:]))
    if start and lacks_corner(rows[start - 1], rows[start:]):
        start -= 1
    if _is_banner(rows[start:]):
        start += 1
    if not start or (rows[start][0] and _words_above_numbers(rows[start:])):
        return start
    numbered = all(map(is_number, rows[start][:2]))
    names = {cell for row in rows[start:] for cell in row[:2]}
    for i, row in enumerate(rows[:start]):
        words_above_matrix = not rows[start][0] and not all(map(is_entry, row))
        words_above_numbers = numbered and not is_entry(row[0])
        is_title = words_above_matrix or words_above_numbers
        may_be_data = not is_title and (len(row) > 1 or all(map(is_entry, row)))
        if may_be_data or (row[0] and row[0] in names):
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
    if any(map(is_number, first)):
        return False
    below = {cell for row in rest for cell in row}
    if below.issuperset(first[:2]) and any(map(_MISTYPED_NUMBER.search, first[2:3])):
        return False
    return any(
        2 * sum(is_number(row[i]) for row in rest if i < len(row)) > len(rest)
        for i, name in enumerate(first)
        if not is_missing(name) and (i > 1 or name not in below)
    )


def commented_header(table: Table) -> Row | None:
    """SNAP, STRING and Netzschleuder put the names in a comment. Other comments are just prose."""
    for comment in reversed(table.comments[:_SAMPLED_LINES]):
        names = split(comment, table.delimiter)
        if len(set(names)) == len(names) == table.width:
            return names if table.delimiter != SPACES or _names_ends(comment) else None
    return None


def _names_ends(comment: str) -> bool:
    return re.search(r"(?i)\b(source|src|from\w*|node_?\w|[ui])\s+\S", comment) is not None

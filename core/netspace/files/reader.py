"""What a file format's plugin is given, and what it offers."""

from __future__ import annotations

import io
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING

from netspace.errors import InputError, require, unknown

if TYPE_CHECKING:
    from netspace.files.tables import Table
    from netspace.graph import Graph

MAX_DECLARED_NODES = 50_000_000
WEIGHT_NAMES = ("weight", "weights", "edge_weight", "edge weight", "combined_score", "value")


@dataclass(frozen=True, eq=False)
class Source:
    """One file's content, decompressed. The host adds the path to a reader's errors."""

    path: PurePath
    """Where it lies, through any archive, without a suffix such as `.gz`."""
    data: bytes = field(repr=False)
    sibling: Callable[[str], Source | None] = field(default=lambda name: None, repr=False)
    """The file of a given name in the same folder, if there is one."""
    notes: list[str] = field(default_factory=list)
    """What a reader adds here ends the line that tells the user what was read."""

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def start(self) -> bytes:
        """Enough of the beginning to tell a format by."""
        return self.data[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()

    @cached_property
    def text(self) -> str:
        """The content with `\\n` line ends and one spelling for each accented letter."""
        problem = "it is binary or not UTF-8 text: save it as UTF-8 (from a spreadsheet, CSV UTF-8)"
        require(b"\0" not in self.data, problem)
        try:
            text = io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8-sig").read()
        except UnicodeDecodeError:
            raise InputError(problem) from None
        require(text and not text.isspace(), "the file is empty")
        return unicodedata.normalize("NFC", text)

    def table(self, header: bool | None = None) -> Table:
        """The content as delimited text. By default a header is a row of words above numbers."""
        from netspace.files.layout import find_table

        return find_table(self.text, header, self.notes)

    def members(self) -> list[Source]:
        """The files inside, for a format that is a zip archive."""
        from netspace.files.unpacking import members

        return members(self)

    @staticmethod
    def declared_nodes(count: int) -> int:
        """A node count that a header merely claims, checked before memory is spent on it."""
        limit = MAX_DECLARED_NODES
        require(0 <= count <= limit, f"it declares {count:,} nodes, and the limit is {limit:,}")
        return count


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about a file. The host applies every override to what a reader returns."""

    source: str | int | None = None
    target: str | int | None = None
    weight: str | int | None = None
    header: bool | None = None
    directed: bool | None = None
    """Matters to a reader only where the file does not say whether its pairs are ordered."""
    unweighted: bool = False
    """The weights will be discarded, so a doubt about them is no reason to refuse the file."""

    def weight_among(self, attributes: Collection[str]) -> str | None:
        """The attribute that holds the weights: the one asked for, or one with a usual name."""
        spelt = {name.casefold(): name for name in attributes}
        if self.weight is None:
            return next((spelt[name] for name in WEIGHT_NAMES if name in spelt), None)
        if (asked := str(self.weight)).casefold() not in spelt:
            raise unknown("--weight attribute", asked, attributes)
        return asked if asked in attributes else spelt[asked.casefold()]


@dataclass(frozen=True, eq=False)
class Reader:
    """A file format. Register it through the hook `netspace_readers`."""

    name: str
    read: Callable[[Source, ReadOptions], Graph | Sequence[Graph] | Mapping[str, Graph]]
    """Returns one graph or several. Raises `InputError` with the cause for a bad file."""
    doc: str = ""
    suffixes: tuple[str, ...] = ()
    """In lower case, with the dot."""
    recognises: Callable[[Source], object] = lambda source: False
    """Whether a file is surely of this format, whatever its suffix. It must be quick."""
    companions: Callable[[Source], Iterable[str]] = lambda source: ()
    """How the names start of the files beside this one that are no graphs of their own."""
    fallback: bool = False
    """Takes the files that no reader claims."""

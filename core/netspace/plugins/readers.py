"""What a file format's plugin is given, and what it offers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from netspace.common.errors import unknown

if TYPE_CHECKING:
    from netspace.graph.graph import Graph

WEIGHT_NAMES = ("weight", "weights", "edge_weight", "edge weight", "combined_score", "value")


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
    read: Callable[[Any, ReadOptions], Graph | Sequence[Graph] | Mapping[str, Graph]]
    """Returns one graph or several. Raises `InputError` with the cause for a bad file."""
    doc: str = ""
    suffixes: tuple[str, ...] = ()
    """In lower case, with the dot."""
    recognises: Callable[[Any], object] = lambda source: False
    """Whether a file is surely of this format, whatever its suffix. It must be quick."""
    companions: Callable[[Any], Iterable[str]] = lambda source: ()
    """How the names start of the files beside this one that are no graphs of their own."""
    fallback: bool = False
    """Takes the files that no reader claims."""

"""Named graphs, and readable names for those that come from files."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from netspace.common.notation import readable_name
from netspace.graph.graph import Graph


class GraphSet(Mapping[str, Graph]):
    """Graphs by name, in order. `classes` has each one's class, if the source gives them."""

    def __init__(
        self,
        graphs: Mapping[str, Graph],
        classes: Mapping[str, str] | None = None,
        *,
        paths: Mapping[str, PurePath] | None = None,
        reading: Mapping[str, object] | None = None,
    ):
        self._graphs = dict(graphs)
        self.classes: dict[str, str] | None = None if classes is None else dict(classes)
        self.paths = dict(paths or {})
        """The file that each graph was read from."""
        self.reading = dict(reading or {})
        """The options of `read_set` that were not left at their defaults."""

    def __getitem__(self, name: str) -> Graph:
        return self._graphs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._graphs)

    def __len__(self) -> int:
        return len(self._graphs)

    def __repr__(self) -> str:
        return f"<GraphSet: {len(self)} graphs>"


def short_names(paths: Sequence[PurePath]) -> list[str]:
    """The files' stems if those tell them apart, and otherwise as much of the paths as does."""
    paths = [PurePath(readable_name(str(path))) for path in paths]
    stems = [path.name if path.stem == "out" else path.stem for path in paths]  # KONECT: out.NAME
    if len(set(stems)) == len(set(paths)):
        return stems
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        names = [PurePath(*path.parts[-depth:]).as_posix() for path in paths]
        if len(set(names)) == len(set(paths)):
            break
    return names


def numbered_apart(names: Sequence[str]) -> list[str]:
    """The names with (2), (3) and so on after those that repeat."""
    taken, repeats = dict[str, None](), Counter[str]()
    for name in names:
        unique = name
        while unique in taken:
            repeats[name] += 1
            unique = f"{name} ({repeats[name] + 1})"
        taken[unique] = None
    return list(taken)

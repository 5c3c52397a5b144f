"""Options that several commands share."""

import functools
import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from typer import Argument, Option

import netspace as ns
from netspace_cli.printing import Format

STORE_VARIABLE, DEFAULT_STORE = "NETSPACE_DB", "netspace.db"

PLUGINS_VARIABLE = "NETSPACE_PLUGINS"

T = TypeVar("T")


def _figure(path: Path | None) -> Path | None:
    if path:
        ns.check_output(path, (".png", ".svg", ".pdf"))
    return path


def _writable(path: Path | None) -> Path | None:
    if path:
        ns.check_output(path)
    return path


def _load_plugins(files: list[Path] | None) -> list[Path] | None:
    if files:
        known = os.environ.get(PLUGINS_VARIABLE, "")
        os.environ[PLUGINS_VARIABLE] = os.pathsep.join([known, *map(str, files)])
    return files


def _store(default: str) -> Any:
    """The variable is read by hand: help would otherwise be able to show its password."""
    text = f"The store: a path or a Postgres URL. Default: ${STORE_VARIABLE}, then {default}."
    fallback = DEFAULT_STORE if default == DEFAULT_STORE else None

    def resolve(given: str | None) -> str | None:
        return given or os.environ.get(STORE_VARIABLE) or fallback

    return Option("--db", metavar="STORE", help=text, callback=resolve, show_default=False)


def figure_option(*names: str) -> Any:
    return Option(*names, metavar="FILE", help="Draw a .png, .svg or .pdf.", callback=_figure)


def file_option(name: str, text: str) -> Any:
    return Option(name, metavar="FILE", help=text, callback=_writable)


Db = Annotated[str, _store(DEFAULT_STORE)]
OptionalDb = Annotated[str | None, _store("none")]
Output = Annotated[Format, Option("--format", help="The form of the output.")]
Plot = Annotated[Path | None, figure_option("--plot")]
Seed = Annotated[int, Option(help="The seed of everything random.")]
Distances = Annotated[
    list[str] | None,
    Option(
        "-d",
        "--distance",
        metavar="NAME",
        help="A name or label, with options as quantum:beta=0.5; DESCRIPTOR/METRIC; paper, "
        "aligned, unaligned or all. Repeat it, or use commas, for several.",
    ),
]
Approximate = Annotated[
    bool, Option("--approximate", help="Estimate each distance that has an approximation.")
]
Nodes = Annotated[
    Literal["same", "union", "common"],
    Option(help="The nodes that aligned distances use when the graphs' differ."),
]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="A loose plugin file.", callback=_load_plugins),
]
Assignments = Annotated[
    list[str] | None,
    Argument(
        metavar="[NAME=VALUES]...",
        help="0.1, a list 0.1,0.2, lin:START:STOP:COUNT or log:START:STOP:COUNT.",
    ),
]


@dataclass(frozen=True)
class Running:
    """Where and within what limits the work runs."""

    jobs: Annotated[
        int | None,
        Option(
            "--jobs", "-j", help="Worker processes; 0 for none. Default: what the machine holds."
        ),
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None
    max_nodes: Annotated[
        int | None, Option(help="The size limit of every distance, in place of its own.")
    ] = None
    plugin: Plugins = None

    def runner(self, db: str | None) -> "ns.Runner":
        """The workers and the store for the whole of a command."""
        return ns.Runner(db, self.jobs, self.scheduler, progress=True)

    def distances(
        self, given: list[str] | str | None, approximate: bool = False
    ) -> list["ns.BoundDistance"]:
        """The distances, checked before any file is read."""
        return ns.resolve_distances(given, approximate=approximate, max_nodes=self.max_nodes)


def with_groups(command: Callable[..., T]) -> Callable[..., T]:
    """Spread each argument that is a dataclass, such as `Reading`, into that class's options."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: (it.annotation, inspect.signature(it.annotation).parameters)
        for name, it in own.items()
        if hasattr(it.annotation, "__dataclass_fields__")
    }

    @functools.wraps(command)
    def spread(**given: Any) -> T:
        gathered = {
            name: group(**{field: given.pop(field) for field in fields})
            for name, (group, fields) in groups.items()
        }
        return command(**given, **gathered)

    flat = [it for name, it in own.items() if name not in groups]
    flat += [it for _, fields in groups.values() for it in fields.values()]
    spread.__annotations__ = {it.name: it.annotation for it in flat}
    keywords = [it.replace(kind=it.KEYWORD_ONLY) for it in flat]
    spread.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    return spread


def ensemble_and_parameters(words: list[str] | None) -> tuple[str | None, dict[str, Any]]:
    """`ws n=500 p=0.1` as its parts. The ensemble's name may be left out."""
    words = [*(words or [])]
    ensemble = words.pop(0) if words and "=" not in words[0] else None
    return ensemble, ns.parse_parameters(words)

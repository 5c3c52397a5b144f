"""Options that several commands share."""

import functools
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from typer import Argument, Option

import netspace as ns
from netspace_cli.printing import Format

DEFAULT_STORE = "netspace.db"
STORE_VARIABLE = "NETSPACE_DB"
PLUGINS_VARIABLE = "NETSPACE_PLUGINS"

T = TypeVar("T")

OUTPUT = "Output"
"""The heading in `--help` of the options that name a file to write."""
_OUTPUT_FLAGS = {"--output", "--plot", "--html", "--copy"}
"""These name something to write in any command. Other outputs are made with `file_option`."""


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
    """An option that names a figure to draw."""
    text = "Draw a .png, .svg or .pdf."
    return Option(*names, metavar="FILE", help=text, callback=_figure, rich_help_panel=OUTPUT)


def file_option(name: str, text: str) -> Any:
    """An option that names a file to write."""
    return Option(name, metavar="FILE", help=text, callback=_writable, rich_help_panel=OUTPUT)


def is_output(parameter: Any) -> bool:
    """Whether a command's parameter names something to write."""
    return parameter.rich_help_panel == OUTPUT or not _OUTPUT_FLAGS.isdisjoint(parameter.opts)


def files_named(
    parameters: Iterable[Any], given: Mapping[str, Any]
) -> tuple[list[Path], list[Path], list[str]]:
    """The outputs, inputs and stores of a command line.

    Every value that is not an output may be an input, so a command need not declare those.
    """
    outputs: list[Path] = []
    inputs = [Path(file) for file in os.environ.get(PLUGINS_VARIABLE, "").split(os.pathsep) if file]
    for parameter in parameters:
        value = given.get(parameter.name)
        values = value if isinstance(value, list | tuple) else [value]
        paths = [Path(item) for item in values if item and isinstance(item, str | Path)]
        if is_output(parameter):
            outputs += paths
        elif parameter.param_type_name == "argument":
            inputs += paths
        else:  # a folder may well be named after an option's value, as in -d portrait
            inputs += filter(os.path.isfile, paths)
    stores = [store for store in (given.get("db"), os.environ.get(STORE_VARIABLE)) if store]
    return outputs, inputs, stores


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
    note: Annotated[str | None, Option(help="Your own words, kept with the run in the store.")] = (
        None
    )

    def runner(self, db: str | None) -> "ns.Runner":
        """The workers and the store for the whole of a command."""
        return ns.Runner(db, self.jobs, self.scheduler, progress=True, note=self.note)

    def distances(
        self, given: list[str] | str | None, approximate: bool = False
    ) -> list["ns.BoundDistance"]:
        """The distances, checked before any file is read."""
        return ns.resolve_distances(given, approximate=approximate, max_nodes=self.max_nodes)


def with_groups(command: Callable[..., T]) -> Callable[..., T]:
    """Spread each argument that is a dataclass, such as `Reading`, into that class's options."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
        else:
            parameters.append(parameter)
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    for name in groups:
        parameters += fields[name].values()

    @functools.wraps(command)
    def spread(**given: Any) -> T:
        gathered = {
            name: group(**{field: given.pop(field) for field in fields[name]})
            for name, group in groups.items()
        }
        return command(**given, **gathered)

    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    vars(spread).update(
        __signature__=inspect.Signature(keywords),
        group_of={field: groups[name].__name__ for name in groups for field in fields[name]},
    )
    return spread


def ensemble_and_parameters(words: list[str] | None) -> tuple[str | None, dict[str, Any]]:
    """`ws n=500 p=0.1` as its parts. The ensemble's name may be left out."""
    words = [*(words or [])]
    ensemble = words.pop(0) if words and "=" not in words[0] else None
    return ensemble, ns.parse_parameters(words)

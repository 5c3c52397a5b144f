"""The options that say how files are read."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from typer import Option


@dataclass(frozen=True)
class Reading:
    """How files are read, and what is done to their graphs."""

    input_format: Annotated[
        str | None, Option(metavar="NAME", help="The files' format, such as edgelist or incidence.")
    ] = None
    source: Annotated[str | None, Option(metavar="COLUMN", help="The source column.")] = None
    target: Annotated[str | None, Option(metavar="COLUMN", help="The target column.")] = None
    weight: Annotated[
        str | None, Option(metavar="COLUMN", help="The weight column or attribute.")
    ] = None
    layer: Annotated[
        str | None, Option(metavar="COLUMN", help="Make a graph of each value of this column.")
    ] = None
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row names columns.")
    ] = None
    variable: Annotated[
        str | None, Option(metavar="NAME", help="The array, sheet, relation or layer to read.")
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Of text that is not UTF-8, such as cp1252.")
    ] = None
    missing: Annotated[
        Literal["absent"] | None, Option(help="Take a missing value for no edge.")
    ] = None
    node_table: Annotated[
        str | None, Option(metavar="FILE", help="Node attributes, with a row for each node.")
    ] = None
    directed: Annotated[
        bool | None, Option("--directed/--undirected", help="Override what the files declare.")
    ] = None
    unweighted: Annotated[bool, Option("--unweighted", help="Ignore weights.")] = False
    largest_component: Annotated[
        bool, Option("--largest-component", help="Keep only the largest component.")
    ] = False
    weights: Annotated[
        Literal["raw", "mean", "max", "log"], Option(help="How to rescale weights.")
    ] = "raw"
    threshold: Annotated[float | None, Option(help="Drop edges lighter than this.")] = None
    density: Annotated[
        float | None, Option(help="Keep the heaviest edges, up to this density.")
    ] = None
    ties: Annotated[
        Literal["keep", "drop", "random"] | None,
        Option(help="What to do with equal weights at the cut of --density."),
    ] = None
    negative: Annotated[
        Literal["drop", "abs"] | None, Option(help="What to do with negative weights.")
    ] = None

    @property
    def keywords(self) -> dict[str, Any]:
        keywords = asdict(self)
        keywords["format"] = keywords.pop("input_format")
        return keywords


@dataclass(frozen=True)
class ContactReading:
    """How contact lists are read."""

    time: Annotated[
        str | None, Option(metavar="COLUMN", help="The time column: its name, or number from 1.")
    ] = None
    source: Annotated[str | None, Option(metavar="COLUMN", help="The source column.")] = None
    target: Annotated[str | None, Option(metavar="COLUMN", help="The target column.")] = None
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row names columns.")
    ] = None
    time_unit: Annotated[
        str | None, Option(metavar="UNIT", help="Of numeric times: ns, us, ms, s, min, h, d or w.")
    ] = None
    date_format: Annotated[
        str | None, Option(metavar="FORMAT", help="dmy, mdy, excel, or a pattern such as %Y%m%d.")
    ] = None
    variable: Annotated[
        str | None, Option(metavar="NAME", help="The sheet of a workbook to read.")
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Of text that is not UTF-8, such as cp1252.")
    ] = None

"""The options of every command that takes a set of networks with a table about them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.reading import Reading

Sources = Annotated[
    list[str],
    Argument(
        metavar="DATA...",
        help="Network files, folders, archives or collections, or @NAME for a stored dataset.",
    ),
]
Where = Annotated[
    list[str] | None,
    Option(
        metavar="CONDITION",
        help='Keep the graphs whose rows meet it: sex=F, genotype!=A,B, "age>=10" or age=8..12. '
        "Repeat it for several.",
    ),
]


@dataclass(frozen=True)
class Data:
    """The table about some networks, and which of them to take."""

    table: Annotated[
        Path | None,
        Option(metavar="FILE", help="A row for each graph, with its name or an id in its name."),
    ] = None
    on: Annotated[
        str | None, Option(metavar="COLUMNS", help="The table's ids, if it is unclear which.")
    ] = None
    where: Where = None

    def load(self, sources: list[str], reading: Reading, db: str | None) -> "ns.Dataset":
        return ns.load_dataset(
            sources,
            self.table,
            on=self.on or (),
            where=self.where or (),
            db=db,
            **reading.keywords,
        )


def store_for(db: str | None, *sources: str | Path | None) -> str | None:
    """The store of a command that needs none, unless it names a dataset: then the default one."""
    texts = [str(source) for source in sources]
    names_dataset = any(text.startswith("@") and not Path(text).exists() for text in texts)
    return db or (options.DEFAULT_STORE if names_dataset else None)

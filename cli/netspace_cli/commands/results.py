"""`netspace results`"""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.printing import notice, print_table


@dataclass(frozen=True)
class Filters:
    """Which stored results a command takes."""

    words: Annotated[
        list[str] | None,
        Argument(
            metavar="[ENSEMBLE] [NAME=VALUES]...",
            help="Values as in a sweep, or a range LOW..HIGH with either end left open.",
        ),
    ] = None
    distance: options.Distances = None
    seed: Annotated[str | None, Option(help="Only these seeds. By default all are pooled.")] = None
    run: Annotated[int | None, Option(help="Only what this run computed: see db status.")] = None
    design: Annotated[str | None, Option(help="Only the pairs of this design.")] = None
    db: options.Db = ""

    def table(self, **form: Any) -> Any:
        ensemble, parameters = options.ensemble_and_parameters(self.words)
        filters: dict[str, Any] = {
            "distances": self.distance,
            "seed": self.seed,
            "run": self.run,
            "design": self.design,
        }
        with ns.Store(self.db) as store:
            return store.results(ensemble, **filters, **form, **parameters)


@options.with_groups
def results(
    *,
    filters: Filters,
    raw: Annotated[bool, Option("--raw", help="Print every pair's value.")] = False,
    quantiles: Annotated[
        str | None, Option(metavar="LEVELS", help="Add these quantiles, such as 0.05,0.5,0.95.")
    ] = None,
    format: options.Output = "table",
) -> None:
    """Summarise what a store holds. It needs none of the plugins.

    For example: netspace results ws p=0.01..0.1 -d POR
    """
    table = filters.table(raw=raw, quantiles=quantiles or ())
    print_table(table, format)
    if not len(table):
        notice("nothing stored matches")

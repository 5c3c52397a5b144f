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
            metavar="[ENSEMBLE | @DATASET] [NAME=VALUES]...",
            help="Values as in a sweep, or a range LOW..HIGH with either end left open.",
        ),
    ] = None
    distance: options.Distances = None
    seed: Annotated[str | None, Option(help="Only these seeds. Default: all, combined.")] = None
    run: Annotated[int | None, Option(help="Only what this run computed: see db status.")] = None
    author: Annotated[str | None, Option(help="Only what this login name's runs computed.")] = None
    graph: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only the pairs that have this graph.")
    ] = None
    own: Annotated[
        bool | None,
        Option("--own/--sweeps", help="Only your own graphs' results, or only sweeps'."),
    ] = None
    design: Annotated[str | None, Option(help="Only the pairs of this design.")] = None
    db: options.Db = ""

    def arguments(self) -> tuple[str | None, dict[str, Any]]:
        """The ensemble or the dataset, and the keywords, as the store takes them."""
        words = self.words or []
        source: str | None
        if words and words[0].startswith("@"):
            source, parameters = words[0], ns.parse_parameters(words[1:])
        else:
            source, parameters = options.ensemble_and_parameters(words)
        filters = {
            "distances": self.distance,
            "seed": self.seed,
            "run": self.run,
            "author": self.author,
            "graphs": self.graph or (),
            "own": self.own,
            "design": self.design,
        }
        for name in parameters.keys() & {*filters, "distance", "raw", "quantiles"}:
            raise ns.InputError(f"{name} is an option, not a parameter: see --help")
        return source, filters | parameters

    def table(self, **form: Any) -> Any:
        source, keywords = self.arguments()
        with ns.Store(self.db) as store:
            return store.results(source, **keywords, **form)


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
    """Summarise stored sweeps, or list the results on your own graphs. It needs no plugins.

    For example: netspace results ws p=0.01..0.1 -d POR
    """
    table = filters.table(raw=raw, quantiles=quantiles or ())
    if format == "table" and "ensemble" not in table:
        table = table.drop(columns=_needless(table))
    print_table(table, format)
    if not len(table):
        computed = ": --run takes what a run computed, not what it reused" if filters.run else ""
        notice(f"nothing stored matches{computed}")


def _needless(pairs: Any) -> list[str]:
    """The columns of named pairs that tell a reader nothing."""
    needless = [name for name in ("noise", "note") if pairs[name].isna().all()]
    if pairs["nodes"].isin(["same", ""]).all():
        needless.append("nodes")
    has_variants = "latest" in pairs or pairs["key"].nunique() > pairs["distance"].nunique()
    return needless if has_variants else [*needless, "version", "key"]

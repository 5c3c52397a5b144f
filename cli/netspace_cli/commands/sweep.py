"""`netspace sweep`"""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.printing import duration_text, notice, print_table, size_text

if TYPE_CHECKING:
    import pandas as pd


@options.with_groups
def sweep(
    ensemble: Annotated[str, Argument(help="See `netspace plugins list`.")],
    parameters: options.Assignments = None,
    *,
    pairs: Annotated[
        int | None,
        Option(
            help="Pairs at each point. Default: 100, or 600 if pooled. With --precision it is the "
            "cap, and the default is 100 times that."
        ),
    ] = None,
    distance: options.Distances = None,
    seed: options.Seed = 0,
    design: Annotated[
        Literal["independent", "pooled", "original"] | None,
        Option(help="How samples are paired. pooled takes all ten pairs of each five graphs."),
    ] = None,
    precision: Annotated[
        float | None, Option(help="Give each distance the pairs for this relative standard error.")
    ] = None,
    approximate: options.Approximate = False,
    db: options.Db = "",
    plot: options.Plot = None,
    raw: Annotated[bool, Option("--raw", help="Print every pair's value.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only say what is stored and what the rest would cost.")
    ] = False,
    format: options.Output = "table",
    running: options.Running,
) -> int:
    """Measure distances between an ensemble's samples, over a grid.

    For example: netspace sweep ws n=500 k=8 p=log:1e-4:1:9 --pairs 10 --plot ws.png
    """
    _, given = options.ensemble_and_parameters([ensemble, *(parameters or [])])
    request: dict[str, Any] = {
        "distances": running.distances(distance, approximate),
        "pairs": pairs,
        "seed": seed,
        "design": design,
        "precision": precision,
        **given,
    }
    with running.runner(db):
        if dry_run:
            costs = ns.SweepPlan(ensemble, **request).estimate()
            print_table(costs, format)
            say_cost(costs, " for the pilot" if precision else "")
            return 0
        histograms = plot is not None and not ns.SweepPlan(ensemble, **request).axes
        if raw or histograms:
            summary, each_pair = ns.sweep(ensemble, raw="both", **request)
        else:
            summary = each_pair = ns.sweep(ensemble, **request)
    if plot:
        ns.plot(each_pair if histograms else summary, plot)
        notice(f"wrote {plot}")
    print_table(each_pair if raw else summary, format)
    return int(summary["failed"].any())


def say_cost(costs: "pd.DataFrame", scope: str = "") -> None:
    """Sum up a table of estimates in one notice."""
    stored, missing, seconds, size = costs[["stored", "missing", "seconds", "bytes"]].sum()
    notice(
        f"{stored:,.0f} results are stored and {missing:,.0f} are missing{scope}: "
        f"about {duration_text(seconds)} and {size_text(size)}"
    )

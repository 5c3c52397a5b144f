"""`netspace fit`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.data import store_for
from netspace_cli.printing import notice, print_table, print_text
from netspace_cli.reading import Reading


@options.with_groups
def fit(
    network: Annotated[str, Argument(help="A graph file, or @NAME/GRAPH in the store.")],
    *,
    model: Annotated[
        list[str] | None,
        Option(
            "--model",
            metavar="MODEL",
            help='An ensemble, with any values or ranges, as "ws p=log:1e-3:1". Repeat it for '
            "several. Default: all that declare plausible ranges.",
        ),
    ] = None,
    features: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A descriptor to compare by. Repeat it for several. Default: all that name "
            "properties.",
        ),
    ] = None,
    samples: Annotated[
        int | None, Option(help="Of each model. Default: 500, or fewer for a large network.")
    ] = None,
    seed: options.Seed = 0,
    plot: options.Plot = None,
    parameters: Annotated[
        Path | None, options.file_option("--parameters", "Save the estimates as CSV.")
    ] = None,
    db: options.OptionalDb = None,
    format: options.Output = "table",
    reading: Reading,
    running: options.Running,
) -> int:
    """Find which random-graph model made a network, and whether any fits.

    For example: netspace fit dolphins.gml --plot fit.png
    """
    ns.require(running.max_nodes is None, "--max-nodes is for distances, and fit uses none")
    with running.runner(store_for(db, network)):
        graph = ns.load_graph(network, **reading.keywords)
        found = ns.fit(graph, model, features=features, samples=samples, seed=seed)
    if parameters:
        ns.save_table(found.parameters, parameters)
        notice(f"wrote {parameters}")
    if plot:
        found.plot(plot)
        notice(f"wrote {plot}")
    print_table(found.models, format)
    if format not in ("csv", "json") and len(found.parameters):  # those hold one table each
        print_text()
        print_table(found.parameters, format)
    for finding in str(found).splitlines():  # last, where a terminal shows them
        notice(finding)
    return int((found.models["status"] == ns.Failed.status).any())

"""`netspace explain`"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.cohort import Covariates
from netspace_cli.data import Data, store_for
from netspace_cli.printing import notice, print_table, terminal_width
from netspace_cli.reading import Reading

_ROWS_ON_A_TERMINAL = 20


@options.with_groups
def explain(
    paths: Annotated[
        list[str],
        Argument(metavar="A B | DATA...", help="Two networks, or with --by a set of them."),
    ],
    *,
    distance: Annotated[
        str | None,
        Option("-d", "--distance", metavar="NAME", help="For two networks: the one to explain."),
    ] = None,
    level: Annotated[
        Literal["nodes", "edges", "subnetworks"] | None,
        Option(help="What a row is. The default is the nodes, or a descriptor's entries."),
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="For a set: the column of interest.")
    ] = None,
    covariates: Covariates,
    t_threshold: Annotated[
        float | None, Option(help="The |t| that a subnetwork's edges exceed. Default: 3.")
    ] = None,
    permutations: Annotated[
        int | None, Option(help="Permutations behind each p-value. Default: 4,999.")
    ] = None,
    node_name: Annotated[
        str | None, Option(metavar="COLUMN", help="The node table's column of names.")
    ] = None,
    node_system: Annotated[
        str | None, Option(metavar="COLUMN", help="The node table's column of systems.")
    ] = None,
    trust_labels: Annotated[
        bool,
        Option("--trust-labels", help="Nodes correspond, though the edges do not show it."),
    ] = False,
    seed: options.Seed = 0,
    nodes: options.Nodes = "same",
    data: Data,
    db: options.OptionalDb = None,
    plot: options.Plot = None,
    graphml: Annotated[
        Path | None, options.file_option("--graphml", "For a set: save the findings as a network.")
    ] = None,
    format: options.Output = "table",
    reading: Reading,
    running: options.Running,
) -> None:
    """Show where two networks differ, or which parts of many go with a column.

    For example: netspace explain before.gml after.gml --plot changes.png
    netspace explain scans/ --table participants.tsv --by group --level subnetworks
    """
    given = {
        **covariates.keywords,
        "t_threshold": t_threshold,
        "permutations": permutations,
        "node_name": node_name,
        "node_system": node_system,
        "trust_labels": trust_labels or None,
    }
    testing: dict[str, Any] = {
        key: value for key, value in given.items() if value not in (None, ())
    }
    db = store_for(db, *paths)
    with running.runner(db):
        if by is not None:
            graphs = data.load(paths, reading, db)
            table = ns.explain(
                graphs, None, distance, by=by, level=level, nodes=nodes, seed=seed, **testing
            )
        else:
            ns.require(
                len(paths) == 2 and not (testing or graphml or data != Data()),
                "give two networks, or a set of them with --by COLUMN, which the options for a "
                "table, a test and --graphml need",
            )
            g, h = (ns.load_graph(path, **reading.keywords) for path in paths)
            table = ns.explain(
                g, h, distance, level=level, nodes=nodes, max_nodes=running.max_nodes
            )
            table.attrs["names"] = [Path(path).name for path in paths]
            notice(f"{table.attrs['distance']} = {table.attrs['value']:.6g}")
    abridged = format == "table" and terminal_width() and len(table) > _ROWS_ON_A_TERMINAL
    print_table(table.head(_ROWS_ON_A_TERMINAL) if abridged else table, format)
    if abridged:
        notice(f"the first {_ROWS_ON_A_TERMINAL} of {len(table):,} rows: --format csv has them all")
    for path, save in ((plot, ns.plot_explanation), (graphml, ns.save_cohort_graphml)):
        if path:
            save(table, path)
            notice(f"wrote {path}")

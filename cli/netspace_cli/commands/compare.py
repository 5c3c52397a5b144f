"""`netspace compare`"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.data import store_for
from netspace_cli.printing import print_table
from netspace_cli.reading import Reading


@options.with_groups
def compare(
    a: Annotated[Path, Argument(help="A network file, in any format, or @DATASET/GRAPH.")],
    b: Annotated[Path, Argument(help="Another.")],
    *,
    distance: options.Distances = None,
    nodes: options.Nodes = "same",
    approximate: options.Approximate = False,
    null: Annotated[
        str | None,
        Option(
            metavar="MODEL",
            help="Test each distance against those from A to random stand-ins for B: rewire, gnm, "
            'or any ensemble, as "ws p=0.1". What is left open is fitted to B.',
        ),
    ] = None,
    samples: Annotated[int | None, Option(help="Draws from the null model. Default: 99.")] = None,
    tail: Annotated[
        Literal["lower", "upper"] | None,
        Option(help="lower, the default, asks if A and B are closer than chance; upper, further."),
    ] = None,
    seed: options.Seed = 0,
    db: options.OptionalDb = None,
    format: options.Output = "table",
    reading: Reading,
    running: options.Running,
) -> int:
    """Measure how far apart two networks are.

    For example: netspace compare a.gml b.csv -d POR -d NES
    """
    given = {"samples": samples, "tail": tail}
    testing: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    ns.require(null is not None or not testing, "--samples and --tail need --null MODEL")
    distances = running.distances(distance, approximate) if distance else None
    shared: dict[str, Any] = {
        "nodes": nodes,
        "approximate": approximate,
        "max_nodes": running.max_nodes,
    }
    with running.runner(store_for(db, a, b)):
        g, h = (ns.load_graph(path, **reading.keywords) for path in (a, b))
        if null is None:
            table = ns.compare(g, h, distances, **shared)
        else:
            table = ns.against_null(g, h, null, distances, seed=seed, **shared, **testing)
    print_table(table, format)
    return int((table["status"] == ns.Failed.status).any() or bool(table.attrs.get("failed")))

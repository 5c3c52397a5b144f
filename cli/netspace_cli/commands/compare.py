"""`netspace compare`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.printing import print_table


@options.with_groups
def compare(
    a: Annotated[Path, Argument(help="A network file, in any format.")],
    b: Annotated[Path, Argument(help="Another.")],
    *,
    distance: options.Distances = None,
    nodes: options.Nodes = "same",
    approximate: options.Approximate = False,
    null: Annotated[
        str | None,
        Option(
            metavar="MODEL",
            help='Test each distance against rewire or gnm, fitted to B, or any "ws n=50 k=4 p=0.1".',
        ),
    ] = None,
    samples: Annotated[int, Option(help="Draws from the null model.")] = 99,
    tail: Annotated[
        Literal["lower", "upper"],
        Option(help="lower asks if A and B are closer than chance, and upper if further."),
    ] = "lower",
    seed: options.Seed = 0,
    db: options.OptionalDb = None,
    format: options.Output = "table",
    reading: options.Reading,
    running: options.Running,
) -> int:
    """Measure how far apart two networks are."""
    from netspace.plugins.selection import select

    measures = select(distance, approximate=approximate)
    g, h = (ns.read(path, **reading.keywords) for path in (a, b))
    if null is None:
        table = ns.compare(g, h, measures, nodes=nodes, db=db, **running.keywords)
    else:
        table = ns.against_null(
            g, h, null, measures, samples=samples, tail=tail, seed=seed, nodes=nodes, db=db,
            progress=True, **running.keywords,
        )  # fmt: skip
    print_table(table, format)
    return int((table["status"] == ns.Failed.status).any() or bool(table.attrs.get("failed")))

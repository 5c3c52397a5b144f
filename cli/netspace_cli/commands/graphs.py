"""`netspace graphs`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.printing import print_text


def graphs(
    ensemble: Annotated[str, Argument(help="See `netspace plugins list`.")],
    parameters: options.Assignments = None,
    *,
    pair: Annotated[int, Option(help="The pair's number in `results --raw`.")],
    seed: options.Seed = 0,
    design: Annotated[str | None, Option(help="The pair's design, if there are several.")] = None,
    output: Annotated[
        Path,
        Option(
            "-o", "--output", help="The folder to write to, if not this one.", show_default=False
        ),
    ] = Path(),
    db: options.Db = "",
) -> None:
    """Write the two graphs behind a stored pair as GraphML files.

    For example: netspace graphs ws n=500 k=8 p=0.1 --pair 7 -o pair7
    """
    _, given = options.ensemble_and_parameters([ensemble, *(parameters or [])])
    with ns.Store(db) as store:
        found = store.graphs(ensemble, pair=pair, seed=seed, design=design, **given)
    output.mkdir(parents=True, exist_ok=True)
    for side, graph in zip("ab", found, strict=True):
        # With the hash in its name, a file only ever replaces a copy of itself.
        path = output / f"pair{pair}-{side}-{graph.key.hex()[:8]}.graphml"
        ns.save_graph(graph, path)
        print_text(str(path))

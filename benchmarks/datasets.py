"""A large dataset in SQLite: NCI1's 4,110 molecules, and their 8.4 million pairs under NES."""

import sys
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
from harness import DATA, Row, cli, run

NCI1 = DATA / "collections" / "NCI1.tar.xz"
_MATRIX = "import netspace as ns; ns.pairwise('@nci1', 'NES', db='netspace.db')"


def rows() -> Iterator[Row]:
    if not NCI1.exists():
        return
    yield Row("datasets add", "NCI1", "CLI", cli("datasets", "add", "nci1", NCI1).seconds)
    done = run(sys.executable, "-c", _MATRIX)
    size = f"{Path('netspace.db').stat().st_size / 1e6:.0f} MB on disk"
    note = f"{done.memory}, {size}"
    yield Row("pairwise, computed and stored", "NCI1, NES", "Python", done.seconds, note=note)
    for file in ("all.parquet", "all.csv"):
        done = cli("db", "export", file, "@nci1")
        yield Row(f"db export {file}", "NCI1, NES", "CLI", done.seconds, note=done.memory)

    # Start-up is the same command against a single graph.
    nx.write_gml(nx.path_graph(25), "one.gml")
    cli("datasets", "add", "one", "one.gml")
    start_up, whole = (
        min(_nearest(name, seed) for seed in (1, 2, 3)) for name in ("@one", "@nci1")
    )
    note = f"{whole - start_up:.2f} s past start-up"
    yield Row("matrix --against --nearest 5", "NCI1, NES", "CLI", whole, note=note)


def _nearest(dataset: str, seed: int) -> float:
    """For a graph that the store has not yet compared with this dataset."""
    nx.write_gml(nx.connected_watts_strogatz_graph(25, 3, 0.3, seed=seed), "new.gml")
    return cli("matrix", "new.gml", "--against", dataset, "--nearest", 5, "-d", "NES").seconds

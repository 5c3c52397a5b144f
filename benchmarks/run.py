"""Time every feature and print one table: `python benchmarks/run.py [SECTION…]`."""

import os
import sys
import tempfile
from contextlib import chdir
from importlib import import_module

from harness import Row

SECTIONS = (
    "together alone spectrum matrices nearest_peers subgraphs large samplers reading commands "
    "sweeps store datasets temporal cohorts precision approximations fitting analyses"
)


def _time(seconds: float | None) -> str:
    if seconds is None:
        return ""
    amount, unit = (seconds, "s") if seconds >= 0.1 else (1000 * seconds, "ms")
    return f"{float(f'{amount:.3g}'):,g} {unit}"


def _line(row: Row) -> str:
    ratio = f"{float(f'{row.peer_seconds / row.seconds:.3g}'):,g}×" if row.peer_seconds else ""
    cells = (
        row.what,
        row.input,
        row.interface,
        _time(row.seconds),
        row.peer,
        _time(row.peer_seconds),
    )
    return f"| {' | '.join([*cells, ratio, row.note])} |"


def main(sections: list[str]) -> None:
    os.environ.pop("NETSPACE_DB", None)
    print("| What | Input | Through | netspace | Peer | Peer's time | Peer ÷ netspace | Note |")
    print("|---|---|---|--:|---|--:|--:|---|")
    for name in sections or SECTIONS.split():
        print(f"| **{name}** | | | | | | | |")
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for row in import_module(name).rows():
                print(_line(row), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

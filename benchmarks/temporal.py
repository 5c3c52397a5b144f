"""Contact lists, from the files to the figure."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import DATA, Row, cli, run

_DATA_SETS = {
    "hospital, 32,424 contacts, 97 windows": "detailed_list_of_contacts_Hospital.dat",
    "gallery, 415,912 contacts, 1,930 windows": "sg_infectious_contact_list.tgz",
}
# A process of its own, so that its memory is its own.
_SCRIPT = "import sys, netspace as ns; ns.temporal(sys.argv[1], '1h', 'SGD').plot(sys.argv[2])"


def rows() -> Iterator[Row]:
    for title, name in _DATA_SETS.items():
        if (path := DATA / "temporal" / name).exists():
            yield from _rows_of(title, path)


def _rows_of(title: str, path: Path) -> Iterator[Row]:
    what = "Hourly snapshots by SGD, files to figure"
    with tempfile.TemporaryDirectory() as folder:
        figure = Path(folder, "period.png")
        done = cli("temporal", path, "--window", "1h", "-d", "SGD", "--plot", figure)
        yield Row(what, title, "CLI", done.seconds, note=done.memory)
        done = run(sys.executable, "-c", _SCRIPT, path, figure)
        yield Row(what, title, "Python", done.seconds, note=done.memory)

"""Contact lists, from the files to the figure, and the search for changes."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import DATA, Row, cli, run, timed

import netspace as ns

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
    for windows in (200, 2000):
        yield from _rows_of_changes(windows)


def _rows_of(title: str, path: Path) -> Iterator[Row]:
    what = "Hourly snapshots by SGD, files to figure"
    with tempfile.TemporaryDirectory() as folder:
        figure = Path(folder, "period.png")
        done = cli("temporal", path, "--window", "1h", "-d", "SGD", "--plot", figure)
        yield Row(what, title, "CLI", done.seconds, note=done.memory)
        done = run(sys.executable, "-c", _SCRIPT, path, figure)
        yield Row(what, title, "Python", done.seconds, note=done.memory)


def _rows_of_changes(windows: int) -> Iterator[Row]:
    title, contacts = f"50 nodes, {windows:,} windows, one change", _with_a_change(windows)
    matrix = ns.temporal(contacts, 1, "JAC", permutations=19).matrix
    yield Row("Changes in a matrix", title, "Python", timed(partial(ns.find_changes, matrix)))
    with tempfile.TemporaryDirectory() as folder:
        path, changes = Path(folder, "contacts.csv"), Path(folder, "changes.csv")
        contacts.to_csv(path, index=False)
        done = cli("temporal", path, "--window", "1", "--changes", changes)
    what = "Changes by JAC and period by SGD"
    yield Row(what, title, "CLI", done.seconds, note=done.memory)
    yield Row(what, title, "Python", timed(partial(ns.temporal, contacts, 1)))


def _with_a_change(windows: int) -> pd.DataFrame:
    """Each node pair has its own chance of a contact, which is drawn anew half way."""
    rng = np.random.default_rng(0)
    sources, targets = np.triu_indices(50, 1)
    chances = rng.beta(0.4, 3, (2, len(sources))).repeat(windows // 2, axis=0)
    times, pairs = np.nonzero(rng.random(chances.shape) < chances)
    return pd.DataFrame({"time": times, "source": sources[pairs], "target": targets[pairs]})

"""`compiled`, in real processes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

LOOPS = """
import sys

from netspace.numerics import compiled


def square(x):
    return x * x


def sum_of_squares(n):
    total = 0
    for i in range(n):
        total += square(i)
    return total


def main():
    assert "numba" not in sys.modules
    from numba.core import event

    with event.install_recorder("numba:compile") as compilations:
        assert compiled(sum_of_squares)(10) == 285
    print("compiled" if compilations.buffer else "not compiled")
"""


@pytest.fixture
def outcomes(tmp_path):
    """Run the loops in several processes at once, and say of each whether it compiled them."""
    Path("loops.py").write_text(LOOPS)
    inherited = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    home = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home" / "cache")}

    def run(count, **settings):
        command = [sys.executable, "-c", "import loops; loops.main()"]
        environment = inherited | home | settings
        processes = [
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
            for _ in range(count)
        ]
        return sorted(process.communicate()[0].strip() for process in processes)

    return run


def make_unwritable(folder):
    """A file in the folder's place, which unlike a permission also stops the superuser."""
    Path(folder).touch()


def test_one_process_compiles_for_all_even_in_a_read_only_install(outcomes):
    make_unwritable("__pycache__")
    assert outcomes(3) == ["compiled", "not compiled", "not compiled"]


def test_it_works_where_nothing_can_be_written(outcomes):
    make_unwritable("__pycache__")
    make_unwritable("home")
    assert outcomes(1) == ["compiled"]


def test_it_works_with_numba_switched_off(outcomes):
    assert outcomes(1, NUMBA_DISABLE_JIT="1") == ["not compiled"]

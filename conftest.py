"""What tests and docstring examples share."""

import compileall
import os
import signal
from pathlib import Path

import pytest

# A shell ignores it in a background job, and every process that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The tests fill the cores already, and BLAS's idle threads would spin beside them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_configure(config):
    """Where Python may not cache bytecode, each of hundreds of processes would compile it anew."""
    if not hasattr(config, "workerinput"):
        for folder in ("core", "cli", "migrations", "plugins"):
            compileall.compile_dir(Path(__file__).parent / folder, quiet=2)


@pytest.fixture(autouse=True)
def _doctest_names(doctest_namespace):
    import networkx
    import numpy

    import netspace

    doctest_namespace.update(ns=netspace, nx=networkx, np=numpy)

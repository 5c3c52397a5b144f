"""The names that docstring examples use, and a Ctrl-C that tests can send."""

import signal

import networkx
import numpy
import pytest

import netspace

# A shell ignores it in a background job, and every process that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _doctest_names(doctest_namespace):
    doctest_namespace.update(ns=netspace, nx=networkx, np=numpy)

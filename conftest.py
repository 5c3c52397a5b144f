"""The names that docstring examples use."""

import networkx
import numpy
import pytest

import netspace


@pytest.fixture(autouse=True)
def _doctest_names(doctest_namespace):
    doctest_namespace.update(ns=netspace, nx=networkx, np=numpy)

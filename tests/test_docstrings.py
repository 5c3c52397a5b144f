"""Every public name has numpydoc that lists its parameters, with real types."""

import dataclasses
import inspect
import re
from functools import cached_property

import pytest

import netspace as ns

NEVER_ANY = {"db", "executor", "g", "h", "graph", "graphs", "others"}


def public_callables():
    """The public functions and classes, and those classes' own public methods."""
    for name in ns.__all__:
        value = getattr(ns, name)
        if not (inspect.isfunction(value) or inspect.isclass(value)):
            continue  # an alias of a type
        if not value.__module__.startswith("netspace"):
            continue
        yield pytest.param(value, id=name)
        for member in vars(value) if inspect.isclass(value) else ():
            method = getattr(value, member, None)
            is_field = member in getattr(value, "__dataclass_fields__", ())
            if not member.startswith("_") and inspect.isroutine(method) and not is_field:
                yield pytest.param(method, id=f"{name}.{member}")


def documented_names(value):
    """A dataclass may list its fields as attributes."""
    headings = "Parameters|Attributes" if dataclasses.is_dataclass(value) else "Parameters"
    section = rf"(?ms)^(?:Other )?(?:{headings})\n-+\n(.*?)(?=^[\w ]+\n-+$|\Z)"
    text = "\n".join(re.findall(section, inspect.getdoc(value) or ""))
    entries = re.findall(r"(?m)^([^\s:][^:\n]*)", text)
    return {name for entry in entries for name in re.findall(r"\w+", entry)}


@pytest.mark.parametrize("value", list(public_callables()))
def test_every_parameter_is_documented_and_typed(value):
    assert value.__doc__
    if isinstance(value, cached_property) or (
        inspect.isclass(value) and issubclass(value, Exception)
    ):
        return
    parameters = inspect.signature(value).parameters
    public = {name for name in parameters if name != "self" and not name.startswith("_")}
    assert sorted(public - documented_names(value)) == []
    vague = [
        name
        for name in sorted(NEVER_ANY & public)
        if re.fullmatch(r"(typing\.)?Any( \| None)?", str(parameters[name].annotation))
    ]
    assert vague == []

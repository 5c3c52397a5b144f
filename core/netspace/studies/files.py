"""Study files: where their text comes from, and what each of their tables may hold."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

import pydantic
from pydantic import Field

import netspace as ns
from netspace.common.errors import InputError, require, unknown

Table = dict[str, Any]
StudyLike = int | str | os.PathLike[str]
"""The number of one of the paper's figures, or the path of a TOML file."""

_PACKAGE, _PREFIX = "netspace_plugins.studies", "figure-"

# Each description completes the sentence "KEY must be ...".
_Number = int | pydantic.FiniteFloat
_Value = str | int | float | bool
TEXT = Annotated[str, Field(description="text in quotes")]
_TEXTS = Annotated[str | list[str], Field(description="a list of names in quotes")]
_NUMBER = Annotated[_Number, Field(description="a number")]
_NUMBERS = Annotated[_Number | list[_Number], Field(description="a list of numbers")]
_TABLE = Annotated[Table, Field(description="a table")]
_TABLES = Annotated[Table | list[Table], Field(description="one or more tables")]
_VALUES = Annotated[
    _Value | list[_Value], Field(description="a value, a list of values, or a range in quotes")
]
_LISTS = Annotated[str | list[Any], Field(description="a list")]

STUDY_KEYS = {
    "title": TEXT,
    "distances": _TEXTS,
    "seed": _NUMBER,
    "axis": TEXT,
    "marks": _NUMBERS,
    "sweep": _TABLES,
}
_SWEEP_KEYS = {"pairs": _NUMBER, "design": TEXT, "closed_forms": _TABLE, "overlay": _TABLES}
OVERLAY_KEYS = {"label": TEXT, "statistic": TEXT, "relative_to": _NUMBER}


@dataclass(frozen=True)
class Source:
    """The text of a TOML file, and the folder that paths in it start from."""

    name: str
    text: str
    folder: Path = Path()

    @classmethod
    def of(cls, study: StudyLike) -> Source:
        numbers = [str(number) for number in figure_numbers()]
        if str(study) in numbers:
            return cls.built_in(f"{_PREFIX}{study}")
        path = Path(study if isinstance(study, os.PathLike) else str(study))
        require(
            path.is_file(), f"{path} is neither a figure's number ({', '.join(numbers)}) nor a file"
        )
        try:
            return cls(path.stem, path.read_text(encoding="utf-8-sig"), path.parent)
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None

    @classmethod
    def built_in(cls, name: str) -> Source:
        return cls(name, (files(_PACKAGE) / f"{name}.toml").read_text(encoding="utf-8"))

    def parse(self) -> Table:
        try:
            return tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not valid TOML: {error}") from None

    def copy_to(self, path: Path) -> None:
        """Write the text to a new file, and never over an old one."""
        ns.check_output(path, (".toml",))
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(self.text)
        except FileExistsError:
            raise InputError(f"{path} exists already: choose another name") from None


def figure_numbers() -> list[int]:
    stems = (Path(file.name).stem for file in files(_PACKAGE).iterdir())
    return sorted(int(stem.removeprefix(_PREFIX)) for stem in stems if stem.startswith(_PREFIX))


def check_table(table: Table, keys: Mapping[str, Any], required: Collection[str] = ()) -> None:
    """Refuse a table with an unknown key, a missing one or a value of the wrong type."""
    # The keys are aliases, since a parameter may have a name that pydantic's models use.
    fields: dict[str, Any] = {
        f"key {key}": (kind, Field(... if key in required else None, alias=key))
        for key, kind in keys.items()
    }
    strict = pydantic.ConfigDict(extra="forbid", strict=True)
    model = pydantic.create_model("Table", __config__=strict, **fields)
    try:
        model.model_validate(table)
    except pydantic.ValidationError as error:
        at_fault = [str(fault["loc"][0]) for fault in error.errors()]
        for key in at_fault:
            if key not in keys:  # first, since a misspelt key is also why another is missing
                raise unknown("key", key, keys) from None
        key = at_fault[0]
        expected = model.model_fields[f"key {key}"].description
        require(key in table, f"{key} is missing: give {expected}")
        raise InputError(f"{key} must be {expected}, not {table[key]!r:.60}") from None


def read_sweep(table: Table, folder: Path, full: bool) -> tuple[ns.Ensemble, Table]:
    """A `[[sweep]]` at one scale. The other is checked too, before it is needed."""
    name_only = {key: value for key, value in table.items() if key == "ensemble"}
    check_table(name_only, {"ensemble": TEXT}, required=["ensemble"])
    ensemble = ns.find_plugin("ensemble", table["ensemble"])
    kinds = {ns.Graph: TEXT, list: _LISTS}
    keys = {name: kinds.get(option.type, _VALUES) for name, option in ensemble.options.items()}
    check_table(table, {**keys, **_SWEEP_KEYS, "ensemble": TEXT, "full": _TABLE})
    with within("under full"):
        check_table(table.get("full", {}), {**keys, **_SWEEP_KEYS})
    sweep = preset(table, full)
    for name, option in ensemble.options.items():
        if option.type is ns.Graph and name in sweep:
            sweep[name] = folder / sweep[name]
    return ensemble, sweep


def preset(table: Table, full: bool) -> Table:
    """A table as it is written, or with the values under its key `full` in place of its own."""
    own = {key: value for key, value in table.items() if key != "full"}
    return own | table.get("full", {}) if full else own


def listed(value: Any) -> list[Any]:
    """A file may give one value where a list is meant."""
    return value if isinstance(value, list) else [value]


@contextmanager
def within(place: str) -> Iterator[None]:
    """Say where in a file bad input was found."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None

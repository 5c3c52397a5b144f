"""Where a study's text comes from: the package's data, or a user's file."""

import os
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from netspace.common.errors import InputError, require
from netspace.common.output import check_output

StudyLike = int | str | os.PathLike[str]
"""The number of one of the paper's figures, or the path of a TOML file."""

_PACKAGE, _PREFIX = "netspace_plugins.studies", "figure-"


@dataclass(frozen=True)
class Source:
    """The text of a TOML file, and the folder that paths in it start from."""

    name: str
    text: str
    folder: Path = Path()

    @classmethod
    def of(cls, study: StudyLike) -> "Source":
        if str(study) in map(str, figure_numbers()):
            return cls.built_in(f"{_PREFIX}{study}")
        path = Path(study if isinstance(study, os.PathLike) else str(study))
        numbers = ", ".join(map(str, figure_numbers()))
        require(path.is_file(), f"{path} is neither a figure's number ({numbers}) nor a file")
        try:
            return cls(path.stem, path.read_text(encoding="utf-8-sig"), path.parent)
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None

    @classmethod
    def built_in(cls, name: str) -> "Source":
        return cls(name, (files(_PACKAGE) / f"{name}.toml").read_text(encoding="utf-8"))

    def parse(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not valid TOML: {error}") from None

    def copy_to(self, path: Path) -> None:
        """Write the text to a new file, and never over an old one."""
        check_output(path, (".toml",))
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(self.text)
        except FileExistsError:
            raise InputError(f"{path} exists already: choose another name") from None


def figure_numbers() -> list[int]:
    stems = (Path(file.name).stem for file in files(_PACKAGE).iterdir())
    return sorted(int(stem.removeprefix(_PREFIX)) for stem in stems if stem.startswith(_PREFIX))

"""Write a new plugin package from the templates."""

import re
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Literal

from netspace.errors import require
from netspace.plugins.loading import current_catalog


def write_package(name: str, kind: Literal["distance", "ensemble"], parent: Path) -> Path:
    """Write an installable package into a new folder called `name`, and return the folder."""
    require(
        re.fullmatch(r"[A-Za-z]([A-Za-z0-9_-]{0,58}[A-Za-z0-9])?", name),
        f"{name!r} will not do as a name: use a letter, then letters, digits, - or _",
    )
    taken = any(current_catalog().get(it, name) for it in ("distance", "ensemble"))
    require(not taken and name.lower() not in ("all", "paper"), f"the name {name!r} is taken")
    folder = parent / name
    require(not folder.exists(), f"{folder} exists already")
    module = f"{name.lower().replace('-', '_')}_netspace"
    layout = {
        "pyproject.toml": "pyproject",
        "README.md": "readme",
        f"{module}/__init__.py": kind,
        f"tests/test_{module}.py": f"test_{kind}",
    }
    example = (
        f"ws n=100 k=8 p=log:1e-3:1:7 -d {name}"
        if kind == "distance"
        else f"{name} n=100 p=0.1,0.3"
    )
    for path, template in layout.items():
        text = (files(__package__) / "templates" / f"{template}.txt").read_text("utf-8")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        filled = Template(text).substitute(name=name, module=module, kind=kind, example=example)
        (folder / path).write_text(filled, "utf-8")
    return folder

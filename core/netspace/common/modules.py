"""Tell a user's own modules, which may be edited at any time, from installed libraries."""

import ast
import site
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

_OWN_PACKAGES = ("netspace", "netspace_cli", "netspace_migrations", "netspace_plugins")


@cache
def _library_folders() -> tuple[Path, ...]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders += [*site.getsitepackages(), site.getusersitepackages()]
    return tuple(Path(folder).resolve() for folder in folders)


@cache
def is_library_file(file: str) -> bool:
    """Whether a source file is one of Python's, or was installed as a copy."""
    if file.startswith("<frozen"):
        return True
    return any(Path(file).resolve().is_relative_to(folder) for folder in _library_folders())


def is_user_module(name: str | None) -> bool:
    """Whether code from the module of this name is a script, a notebook or a file of the user's."""
    if name is None or name == "__main__" or name not in sys.modules:
        return True
    if name.partition(".")[0] in _OWN_PACKAGES:
        return False
    file = getattr(sys.modules[name], "__file__", None)
    return isinstance(file, str) and not is_library_file(file)


def user_files_of(name: str, folder: Path | None = None) -> list[Path]:
    """The source files of a top-level module or package, or none if it is a library.

    `folder` is searched after Python's own path. Nothing is imported.
    """
    if name in _OWN_PACKAGES or name in sys.stdlib_module_names:
        return []
    spec = PathFinder.find_spec(name, [*sys.path, *([str(folder)] if folder else [])])
    if spec is None:
        return []
    places = spec.submodule_search_locations or [spec.origin or ""]
    own = [Path(place) for place in places if not is_library_file(place)]
    return [file for place in own for file in source_files(place)]


def source_files(place: Path) -> list[Path]:
    """A module's file, or the Python files and compiled extensions under a package's folder."""
    if not place.is_dir():
        return [place]
    return sorted(file for file in place.rglob("*") if file.suffix in (".py", ".so", ".pyd"))


def imported_user_files(files: list[Path], folder: Path | None = None) -> dict[str, list[Path]]:
    """The user's modules that some files import, in a function or not, and those import in turn."""
    found: dict[str, list[Path]] = {}
    waiting = list(files)
    while waiting:
        for name in _imported_names(waiting.pop()) - found.keys():
            found[name] = user_files_of(name, folder)
            waiting += found[name]
    return {name: found[name] for name in sorted(found) if found[name]}


def _imported_names(file: Path) -> set[str]:
    names: set[str] = set()
    with suppress(SyntaxError, ValueError, OSError):  # importing it will say what is wrong
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module)
    return {name.partition(".")[0] for name in names}

"""Find plugins: installed ones by entry point, and loose files through `NETSPACE_PLUGINS`."""

import logging
import os
import sys
import types
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from importlib.metadata import entry_points
from pathlib import Path

from netspace.errors import InputError, one_line
from netspace.keys import digest
from netspace.plugins.catalog import Catalog, Owner

LOOSE_FILES = "NETSPACE_PLUGINS"
LOOSE_PREFIX = "netspace_loose_"

log = logging.getLogger("netspace")


def current_catalog() -> Catalog:
    """The installed plugins and the loose files, as those files read now."""
    paths = [path for path in os.environ.get(LOOSE_FILES, "").split(os.pathsep) if path]
    if not paths:
        return _announced(installed_catalog())
    try:
        files = dict.fromkeys(Path(path).expanduser().resolve() for path in paths)
        texts = tuple((file, file.read_bytes()) for file in files)
    except OSError as error:
        raise InputError(f"cannot read the plugin {error.filename}: {error.strerror}") from None
    return _announced(_with_loose_files(texts))


@lru_cache(maxsize=8)
def _announced(catalog: Catalog) -> Catalog:
    """Report the problems once, and not again from each worker."""
    for problem in catalog.problems:
        log.warning(problem)
    return catalog


def add_loose_files(files: Iterable[Path]) -> None:
    """Load these files too, for the rest of this process."""
    os.environ[LOOSE_FILES] = os.pathsep.join([os.environ.get(LOOSE_FILES, ""), *map(str, files)])


@cache
def installed_catalog() -> Catalog:
    """The plugins in the entry-point group `netspace`, netspace's own first."""
    catalog = Catalog()
    points = entry_points(group="netspace")
    # Each look at a distribution's name parses its metadata again, README and all.
    packages = {dist: f"{dist.name} {dist.version}" for dist in {p.dist for p in points} if dist}
    for point in sorted(points, key=lambda it: (not _is_built_in(it.module), it.value)):
        package = packages[point.dist] if point.dist else ""
        _load(catalog, point.load, Owner(point.module, _is_built_in(point.module), package))
    return catalog


def _is_built_in(module: str) -> bool:
    return module.startswith("netspace_plugins.")


@lru_cache(maxsize=8)
def _with_loose_files(files: tuple[tuple[Path, bytes], ...]) -> Catalog:
    catalog = installed_catalog().copy()
    for path, text in files:
        source = digest(text).hex()
        _load(catalog, partial(_run_file, path, text, source), Owner(path.name, source=source))
    return catalog


def _run_file(path: Path, text: bytes, source: str) -> types.ModuleType:
    """Run the very bytes that were hashed. An import could pick up stale bytecode."""
    import cloudpickle

    module = sys.modules[LOOSE_PREFIX + source] = types.ModuleType(LOOSE_PREFIX + source)
    module.__file__ = str(path)
    exec(compile(text, path, "exec"), module.__dict__)
    cloudpickle.register_pickle_by_value(module)  # workers may not have the file
    return module


def _load(catalog: Catalog, load: Callable[[], object], owner: Owner) -> None:
    try:
        catalog.register(load(), owner)
    except (Exception, SystemExit) as error:
        catalog.problems.append(f"the plugin {owner.name} was not loaded: {one_line(error)}")

"""Everything that the plugins offer, by kind and name, with who offers it."""

from __future__ import annotations

import logging
import os
import sys
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal, get_args

import pluggy

from netspace.common.errors import InputError, one_line, unknown
from netspace.common.keys import digest
from netspace.plugins import hooks
from netspace.plugins.parts import Descriptor, Distance, Metric

Kind = Literal["ensemble", "descriptor", "metric", "distance", "reader"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Owner:
    """Where a plugin came from."""

    name: str
    built_in: bool = False
    package: str = ""
    """The distribution and its version, for an installed plugin."""
    source: str | None = None
    """A hash of the text, for a loose file."""


@dataclass(eq=False)
class Registry:
    """The registered parts. Names and labels are matched in any case."""

    owners: dict[Any, Owner] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """A line for each plugin that could not be loaded and each name that was refused."""
    _names: dict[tuple[Kind, str], Any] = field(default_factory=dict)
    _clashes: dict[tuple[Kind, str], str] = field(default_factory=dict)

    def copy(self) -> Registry:
        return Registry({**self.owners}, [*self.problems], {**self._names}, {**self._clashes})

    def register(self, plugin: object, owner: Owner) -> None:
        """Add what one plugin offers. A manager of its own keeps its faults from the others."""
        manager = pluggy.PluginManager("netspace")
        manager.add_hookspecs(hooks)
        manager.register(plugin, owner.name)
        manager.check_pending()
        offers = [
            offer
            for kind in KINDS
            for parts in getattr(manager.hook, f"netspace_{kind}s")()
            for part in parts
            for offer in _with_held_parts(kind, part)
        ]
        if not offers:
            raise InputError("it registers nothing: mark a netspace_… function with @ns.hookimpl")
        for kind, part in offers:
            if part not in self.owners:
                self._add(kind, part, owner)

    def _add(self, kind: Kind, part: Any, owner: Owner) -> None:
        self.owners[part] = owner
        names = [(kind, name.lower()) for name in _spellings(part)]
        taken = [name for name in names if name in self._names]
        if not taken:
            self._names.update(dict.fromkeys(names, part))
            return
        first = self.owners[self._names[taken[0]]].name
        problem = f"{first} and {owner.name} both offer the {kind} {taken[0][1]!r}: rename one"
        self.problems.append(problem)
        self._clashes.update(dict.fromkeys([*taken, names[0]], problem))

    def all(self, kind: Kind) -> list[Any]:
        """Every part of a kind: the paper's distances in its order, and the rest by name."""
        parts = {part for (its_kind, _), part in self._names.items() if its_kind == kind}
        return sorted(parts, key=lambda part: (getattr(part, "paper", None) or 1000, part.name))

    def get(self, kind: Kind, name: str) -> Any:
        """The part with this name or label, or None."""
        return self._names.get((kind, name.lower()))

    def find(self, kind: Kind, name: str) -> Any:
        """The part with this name or label. A misspelt one gets a suggestion."""
        if (part := self.get(kind, name)) is None:
            raise unknown(kind, name, [text for it in self.all(kind) for text in _spellings(it)])
        return part

    def choose(self, kind: Kind, name: str) -> Any:
        """`find` for a name that a user gave, which must not be one that two plugins claim."""
        if clash := self._clashes.get((kind, name.lower())):
            raise InputError(clash)
        return self.find(kind, name)


def _spellings(part: Any) -> list[str]:
    return [part.name, part.label] if getattr(part, "label", "") else [part.name]


def _with_held_parts(kind: Kind, part: Any) -> Iterator[tuple[Kind, Any]]:
    """A part, and the descriptors and metrics that it holds as objects rather than by name."""
    if type(part).__name__.lower() != kind:
        raise InputError(f"netspace_{kind}s returned {part!r}, which is no ns.{kind.title()}")
    yield kind, part
    for held in _held(part):
        yield "descriptor" if isinstance(held, Descriptor) else "metric", held


def _held(part: Any) -> Iterator[Descriptor | Metric]:
    inner: list[Any] = []
    if isinstance(part, Distance):
        inner = [part.descriptor, part.metric, part.approximation, *part.parts]
    elif isinstance(part, Descriptor):
        inner = list(part.needs)
    for each in inner:
        if isinstance(each, Descriptor | Metric):
            yield each
        yield from _held(each)


LOOSE_FILES = "NETSPACE_PLUGINS"
LOOSE_PREFIX = "netspace_loose_"

log = logging.getLogger("netspace")


def current_registry() -> Registry:
    """The installed plugins and the loose files, as those files read now."""
    paths = [path for path in os.environ.get(LOOSE_FILES, "").split(os.pathsep) if path]
    if not paths:
        return _announced(installed_registry())
    try:
        files = dict.fromkeys(Path(path).expanduser().resolve() for path in paths)
        texts = tuple((file, file.read_bytes()) for file in files)
    except OSError as error:
        raise InputError(f"cannot read the plugin {error.filename}: {error.strerror}") from None
    return _announced(_with_loose_files(texts))


@lru_cache(maxsize=8)
def _announced(registry: Registry) -> Registry:
    """Report the problems once, and not again from each worker."""
    for problem in registry.problems:
        log.warning(problem)
    return registry


@cache
def installed_registry() -> Registry:
    """The plugins in the entry-point group `netspace`, netspace's own first."""
    registry = Registry()
    points = entry_points(group="netspace")
    # Each look at a distribution's name parses its metadata again, README and all.
    packages = {dist: f"{dist.name} {dist.version}" for dist in {p.dist for p in points} if dist}
    for point in sorted(points, key=lambda it: (not _is_built_in(it.module), it.value)):
        package = packages[point.dist] if point.dist else ""
        _load(registry, point.load, Owner(point.module, _is_built_in(point.module), package))
    return registry


def _is_built_in(module: str) -> bool:
    return module.startswith("netspace_plugins.")


@lru_cache(maxsize=8)
def _with_loose_files(files: tuple[tuple[Path, bytes], ...]) -> Registry:
    registry = installed_registry().copy()
    for path, text in files:
        source = digest(text).hex()
        _load(registry, partial(_run_file, path, text, source), Owner(path.name, source=source))
    return registry


def _run_file(path: Path, text: bytes, source: str) -> types.ModuleType:
    """Run the very bytes that were hashed. An import could pick up stale bytecode."""
    import cloudpickle

    module = sys.modules[LOOSE_PREFIX + source] = types.ModuleType(LOOSE_PREFIX + source)
    module.__file__ = str(path)
    exec(compile(text, path, "exec"), module.__dict__)
    cloudpickle.register_pickle_by_value(module)  # workers may not have the file
    return module


def _load(registry: Registry, load: Callable[[], object], owner: Owner) -> None:
    try:
        registry.register(load(), owner)
    except (Exception, SystemExit) as error:
        registry.problems.append(f"the plugin {owner.name} was not loaded: {one_line(error)}")

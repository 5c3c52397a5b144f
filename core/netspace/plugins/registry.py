"""Find plugins, by entry point and in `NETSPACE_PLUGINS`, and list what they offer."""

from __future__ import annotations

import difflib
import logging
import os
import re
import sys
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from importlib import invalidate_caches
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal

import pluggy

from netspace.common.errors import InputError, describe_fault, unknown
from netspace.common.keys import digest
from netspace.common.modules import imported_user_files, source_files
from netspace.plugins import hooks
from netspace.plugins.parts import Descriptor, Distance, Ensemble, Metric
from netspace.plugins.readers import Reader

Kind = Literal["ensemble", "descriptor", "metric", "distance", "reader"]
KINDS: dict[Kind, type] = {
    "ensemble": Ensemble,
    "descriptor": Descriptor,
    "metric": Metric,
    "distance": Distance,
    "reader": Reader,
}

_LOOSE_FILES = "NETSPACE_PLUGINS"
_LONGEST_BEGINNING = 40
_loose_folders: list[str] = []
"""The folders that were added to `sys.path` for the helpers of loose files."""

log = logging.getLogger("netspace")


@dataclass(frozen=True)
class Owner:
    """Where a plugin came from."""

    name: str
    built_in: bool = False
    package: str = ""
    """The distribution and its version, for an installed plugin."""
    source: str | None = None
    """For a loose file, a hash of its text and of the user's modules that it imports."""

    @cached_property
    def code(self) -> str:
        """A hash of the plugin's files, which an edit changes even where no version does."""
        if self.source:
            return self.source
        package = sys.modules[self.name.partition(".")[0]]
        places = getattr(package, "__path__", None) or [package.__file__]
        files = [file for place in places for file in source_files(Path(place or ""))]
        return _hash_with_imports(files, None)[0]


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

    def load(self, load_plugin: Callable[[], object], owner: Owner) -> None:
        """Add what one plugin offers, or note why it cannot be loaded."""
        try:
            offers = _offers(load_plugin(), owner)
        except (Exception, SystemExit) as error:
            self.problems.append(f"the plugin {owner.name} was not loaded: {describe_fault(error)}")
            log.debug(f"the plugin {owner.name} was not loaded", exc_info=error)
            return
        for part in offers:
            if part not in self.owners:
                self._add(part, owner)

    def _add(self, part: Any, owner: Owner) -> None:
        self.owners[part] = owner
        kind = kind_of(part)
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
        parts = {part for name, part in self._names.items() if name[0] == kind}
        return sorted(parts, key=lambda part: (getattr(part, "paper", None) or 1000, part.name))

    def get(self, kind: Kind, name: str) -> Any:
        """The part with this name or label, or None."""
        return self._names.get((kind, name.lower()))

    def find(self, kind: Kind, name: str) -> Any:
        """The part with this name or label. A misspelt one gets a suggestion."""
        if (part := self.get(kind, name)) is None:
            raise unknown_part(kind, name, self.all(kind))
        return part

    def choose(self, kind: Kind, name: str) -> Any:
        """`find` for a name that a user gave, which must not be one that two plugins claim."""
        if clash := self._clashes.get((kind, name.lower())):
            raise InputError(clash)
        return self.find(kind, name)


def kind_of(part: object) -> Kind:
    return next(kind for kind, part_type in KINDS.items() if isinstance(part, part_type))


def _spellings(part: Any) -> list[str]:
    return [part.name, part.label] if getattr(part, "label", "") else [part.name]


def unknown_part(what: str, name: str, parts: list[Any]) -> InputError:
    """The error for a name that none of these parts has, with the one that was probably meant.

    Other libraries name a distance by its full title, as in `PortraitDivergence`. So the titles
    count too, with which the distances' docs begin.
    """
    known = [spelling for part in parts for spelling in _spellings(part)]
    meanings = {_title(part): part.name for part in parts if isinstance(part, Distance)}
    meanings |= {_letters(spelling): spelling for spelling in known}
    given = _letters(name)
    nearest = difflib.get_close_matches(given, meanings, n=1, cutoff=0.75)
    # Failing a close match, a shared beginning says more than letters shared here and there.
    for length in range(len(given[:_LONGEST_BEGINNING]), 2, -1):
        nearest += [text for text in meanings if text.startswith(given[:length])]
    if nearest:
        return InputError(f"unknown {what} {name!r}: did you mean {meanings[nearest[0]]!r}?")
    return unknown(what, name, known)


def _title(distance: Distance) -> str:
    return _letters((distance.doc or "").strip().partition("\n")[0].partition(":")[0])


def _letters(text: str) -> str:
    """Without case, punctuation or the word "distance", which tells no two names apart."""
    return re.sub(r"[\W_]|distance", "", text.lower())


def _offers(plugin: object, owner: Owner) -> list[Any]:
    """What a plugin's hooks return. A manager of its own keeps its faults from the others."""
    manager = pluggy.PluginManager("netspace")
    manager.add_hookspecs(hooks)
    manager.register(plugin, owner.name)
    manager.check_pending()
    offers = []
    for kind, part_type in KINDS.items():
        for returned in getattr(manager.hook, f"netspace_{kind}s")():
            for part in returned:
                if not isinstance(part, part_type):
                    expected = f"ns.{part_type.__name__}"
                    raise InputError(f"netspace_{kind}s returned {part!r}, which is no {expected}")
                offers += [part, *_held_parts(part)]
    if not offers:
        raise InputError("it registers nothing: mark a netspace_… function with @ns.hookimpl")
    return offers


def _held_parts(part: Any) -> Iterator[Descriptor | Metric]:
    """The descriptors and metrics that a part holds as objects rather than by name."""
    held: list[Any] = []
    if isinstance(part, Distance):
        held = [part.descriptor, part.metric, part.approximation, part.extension, *part.parts]
    elif isinstance(part, Descriptor):
        held = list(part.needs)
    for inner in held:
        if isinstance(inner, Descriptor | Metric):
            yield inner
        yield from _held_parts(inner)


def current_registry() -> Registry:
    """The installed plugins and the loose files, as those files read now."""
    paths = [path for path in os.environ.get(_LOOSE_FILES, "").split(os.pathsep) if path]
    if not paths:
        return _announced(installed_registry())
    files = dict.fromkeys(Path(path).expanduser().resolve() for path in paths)
    for folder in _loose_folders:  # or an earlier plugin's helper could pass for this one's
        if folder in sys.path:
            sys.path.remove(folder)
    try:
        loose = tuple((file, *_hash_with_imports([file], file.parent)) for file in files)
    except OSError as error:
        raise InputError(f"cannot read the plugin {error.filename}: {error.strerror}") from None
    registry = _with_loose_files(loose)
    _loose_folders[:] = {str(file.parent) for file, _, helpers in loose if helpers} - {*sys.path}
    sys.path += _loose_folders  # for the helpers that a plugin imports only when it runs
    return _announced(registry)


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
    distributions = {point.dist for point in points if point.dist}
    packages = {dist: f"{dist.name} {dist.version}" for dist in distributions}
    for point in sorted(points, key=lambda point: (not _is_built_in(point.module), point.value)):
        package = packages[point.dist] if point.dist else ""
        registry.load(point.load, Owner(point.module, _is_built_in(point.module), package))
    return registry


def _is_built_in(module: str) -> bool:
    return module.startswith("netspace_plugins.")


def _hash_with_imports(files: list[Path], folder: Path | None) -> tuple[str, tuple[str, ...]]:
    """A hash of some files and of the user's modules that they import, and those modules' names."""
    invalidate_caches()
    helpers = imported_user_files(files, folder)
    every_file = [*files, *(file for found in helpers.values() for file in found)]
    return digest(*(file.read_bytes() for file in every_file)).hex(), tuple(helpers)


@lru_cache(maxsize=1)
def _with_loose_files(loose: tuple[tuple[Path, str, tuple[str, ...]], ...]) -> Registry:
    registry = installed_registry().copy()
    for file, source, helpers in loose:
        registry.load(partial(_run_file, file, source, helpers), Owner(file.name, source=source))
    return registry


def _run_file(file: Path, source: str, helpers: tuple[str, ...]) -> types.ModuleType:
    """Run a loose file and its helpers as they read now. An import could find stale bytecode."""
    import cloudpickle

    for name in [name for name in sys.modules if name.partition(".")[0] in helpers]:
        del sys.modules[name]
    name = f"netspace_loose_{source}"
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(file)
    settings = sys.path[:], sys.dont_write_bytecode
    sys.path.append(str(file.parent))
    sys.dont_write_bytecode = True
    try:
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), module.__dict__)
    finally:
        sys.path[:], sys.dont_write_bytecode = settings
    siblings = [name for name in helpers if any(file.parent.glob(f"{name}*"))]
    for sent_along in filter(None, map(sys.modules.get, [module.__name__, *siblings])):
        cloudpickle.register_pickle_by_value(sent_along)  # workers may not have the files
    return module

"""Options and parameters: typed keyword arguments, read from a plugin's own signature."""

from __future__ import annotations

import inspect
import math
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Literal

from netspace.common.errors import InputError, require, unknown
from netspace.common.notation import as_lists, rounded, spell
from netspace.graph.convert import from_object
from netspace.graph.graph import Graph

if TYPE_CHECKING:
    from pydantic import TypeAdapter

REQUIRED: Any = inspect.Parameter.empty
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_NOUNS = {int: "an integer", float: "a number", bool: "true or false", Graph: "a graph"}


@dataclass(frozen=True)
class Range:
    """The values that a number may take, as in ``Annotated[float, Range(0, 1)]``.

    Parameters
    ----------
    low, high : float, optional
        The ends, which are included. By default there are none.
    above : bool, default False
        Leave out `low` itself.
    """

    low: float = -math.inf
    high: float = math.inf
    above: bool = False

    def __contains__(self, value: float) -> bool:
        return (value > self.low if self.above else value >= self.low) and value <= self.high

    def __str__(self) -> str:
        bounds = []
        if math.isfinite(self.low):
            bounds.append(f"{'above' if self.above else 'at least'} {self.low:,.12g}")
        if math.isfinite(self.high):
            bounds.append(f"at most {self.high:,.12g}")
        return " and ".join(bounds)


NodeCount = Annotated[int, Range(2, 10_000_000)]
Probability = Annotated[float, Range(0, 1)]
Positive = Annotated[float, Range(0, above=True)]
NonNegative = Annotated[float, Range(0)]
Count = Annotated[int, Range(1)]


@dataclass(frozen=True)
class Option:
    """One keyword-only argument of a plugin's function."""

    name: str
    type: type
    default: Any = REQUIRED
    allowed: Range | tuple[Any, ...] | None = None
    optional: bool = False
    entry: Option | None = None
    """For a list, what each of its entries must be."""

    @property
    def required(self) -> bool:
        return self.default is REQUIRED

    @property
    def depth(self) -> int:
        """0 for a single value, 1 for a list and 2 for a matrix."""
        return 1 + self.entry.depth if self.entry else 0

    @property
    def expected(self) -> str:
        """The values that it takes, in words."""
        if self.entry and self.entry.entry:
            return f"a list of lists, with each entry {self.entry.entry.expected}"
        if self.entry:
            return f"a list, with each entry {self.entry.expected}"
        if isinstance(self.allowed, tuple):
            return " or ".join(map(str, self.allowed))
        noun = _NOUNS.get(self.type, "text")
        return f"{noun}, {self.allowed}" if self.allowed else noun

    def coerce(self, given: Any) -> Any:
        """The value in its declared type, so that `0.3` and `"0.30"` are one value."""
        if self.optional and (given is None or str(given).lower() == "none"):
            return None
        if self.type is Graph:
            return from_object(given)
        value = as_lists(given) if self.entry else given
        try:
            if self._is_well_typed(value):  # pydantic takes longer to import than many distances
                return self._in_standard_form(value)
            adapter = _adapter(replace(self, default=None))
            return self._in_standard_form(adapter.validate_python(value))
        except (KeyError, TypeError, ValueError, OverflowError):
            shown = spell(value) if self.entry else given
            raise InputError(
                f"{self.name}={shown} is not allowed: {self.name} must be {self.expected}"
            ) from None

    def _is_well_typed(self, value: Any) -> bool:
        if self.entry:
            return type(value) is list and all(map(self.entry._is_well_typed, value))
        if self.type is float:
            return type(value) is int or isinstance(value, float)
        return type(value) is self.type

    def _in_standard_form(self, value: Any) -> Any:
        """A well-typed value as keys hold it. Raises `ValueError` if it is not allowed."""
        if self.entry:
            require(value, "the list is empty")
            return [self.entry._in_standard_form(entry) for entry in value]
        if self.type is float:
            value = rounded(value)
            require(math.isfinite(value), "the number is not finite")
        require(self.allowed is None or value in self.allowed, "the value is not allowed")
        return value


@lru_cache(maxsize=256)
def _adapter(option: Option) -> TypeAdapter[Any]:
    """What converts text, and values of other types, to an option's type."""
    from pydantic import TypeAdapter

    return TypeAdapter(_annotation(option))


def _annotation(option: Option) -> Any:
    from pydantic import BeforeValidator, Strict

    if option.entry:
        entries = types.GenericAlias(list, _annotation(option.entry))
        return Annotated[entries, Strict()]  # a set has no order
    readers: dict[type, Callable[[Any], Any]] = {
        int: _read_integer,
        float: _read_number,
        bool: lambda given: _TRUTHS[str(given).lower()],
        str: lambda given: str(given),
    }
    return Annotated[option.type, BeforeValidator(readers[option.type])]


def _read_number(given: Any) -> float:
    require(not isinstance(given, bool), "true and false are not numbers")
    return rounded(float(given))


def _read_integer(given: Any) -> float:
    """Digits exactly, since a seed may have more than a float holds, and `1e3` as a number."""
    if str(given).isdecimal():
        return int(given)
    number = _read_number(given)
    return int(number) if number.is_integer() else number


def options_of(function: Callable[..., Any]) -> dict[str, Option]:
    """The keyword-only arguments of a function."""
    options = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY:
            option = _option(name, _hint(parameter, function), parameter.default)
            if option is None:
                raise InputError(
                    f"annotate {name!r} of {function.__name__} as int, float, bool, str or Graph, "
                    "or as a list of numbers or of such lists"
                )
            options[name] = option
    return options


def _hint(parameter: inspect.Parameter, function: Callable[..., Any]) -> Any:
    """A parameter's annotation, or else the type of its default."""
    hint = parameter.annotation
    if isinstance(hint, str):  # only this hint is resolved: others may name type-checking imports
        holder = types.SimpleNamespace(__annotations__={"hint": hint})
        scope = inspect.unwrap(function).__globals__
        return typing.get_type_hints(holder, scope, include_extras=True)["hint"]
    return type(parameter.default) if hint is REQUIRED else hint


def _option(name: str, hint: Any, default: Any = REQUIRED) -> Option | None:
    """The option that a type hint describes, or None if no option can have that type."""
    allowed: Any = None
    optional = type(None) in typing.get_args(hint)
    if optional:
        hint = next(member for member in typing.get_args(hint) if member is not type(None))
    if typing.get_origin(hint) is list:
        entry = _option(name, typing.get_args(hint)[0])
        if entry is None or entry.type not in (int, float, list) or entry.depth > 1:
            return None
        return Option(name, list, default, optional=optional, entry=entry)
    if typing.get_origin(hint) is Annotated:
        hint, *notes = typing.get_args(hint)
        allowed = next((note for note in notes if isinstance(note, Range)), None)
    if typing.get_origin(hint) is Literal:
        allowed = typing.get_args(hint)
        hint = type(allowed[0])
    if hint not in (int, float, bool, str, Graph):
        return None
    return Option(name, hint, default, allowed, optional)


def bind(
    owner: str, options: Mapping[str, Option], given: Mapping[str, Any], noun: str = "option"
) -> dict[str, Any]:
    """Check and coerce the given values and fill in the defaults."""
    for name in given:
        if name not in options:
            raise unknown(f"{owner} {noun}", name, options)
    values = {name: given.get(name, option.default) for name, option in options.items()}
    if missing := [name for name, value in values.items() if value is REQUIRED]:
        wanted = "; ".join(f"{name}= ({options[name].expected})" for name in missing)
        raise InputError(f"{owner} needs {wanted}")
    try:
        return {name: options[name].coerce(value) for name, value in values.items()}
    except InputError as error:
        raise InputError(f"{owner}: {error}") from None

"""Options and parameters: typed keyword arguments, read from a plugin's own signature."""

import inspect
import math
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from netspace.common.errors import InputError, unknown
from netspace.common.notation import rounded
from netspace.graph.convert import from_object
from netspace.graph.graph import Graph

REQUIRED: Any = inspect.Parameter.empty
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Range:
    """The values that a number may take, as in `Annotated[float, Range(0, 1)]`."""

    low: float = -math.inf
    high: float = math.inf
    above: bool = False
    """Whether `low` itself is left out."""

    def __contains__(self, value: float) -> bool:
        return (value > self.low if self.above else value >= self.low) and value <= self.high

    def __str__(self) -> str:
        low = f"{'above' if self.above else 'at least'} {self.low:,.12g}"
        bounds = {low: self.low, f"at most {self.high:,.12g}": self.high}
        return " and ".join(text for text, bound in bounds.items() if math.isfinite(bound))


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

    @property
    def expected(self) -> str:
        """The values that it takes, in words."""
        if isinstance(self.allowed, tuple):
            return " or ".join(map(str, self.allowed))
        nouns = {int: "an integer", float: "a number", bool: "true or false", Graph: "a graph"}
        noun = nouns.get(self.type, "text")
        return f"{noun}, {self.allowed}" if self.allowed else noun

    def coerce(self, given: Any) -> Any:
        """The value in its declared type, so that `0.3` and `"0.30"` are one value."""
        if self.optional and (given is None or str(given).lower() == "none"):
            return None
        if self.type is Graph:
            return from_object(given)
        try:
            value = _convert(given, self.type)
            if self.allowed is None or value in self.allowed:
                return value
        except (KeyError, TypeError, ValueError, OverflowError):
            pass
        raise InputError(f"{self.name}={given} is not allowed: {self.name} must be {self.expected}")


def _convert(given: Any, kind: type) -> Any:
    if kind is bool:
        return _TRUTHS[str(given).lower()]
    if kind is str:
        return str(given)
    if kind is int and str(given).isdecimal():
        return int(given)
    number = rounded(float(given))
    if isinstance(given, bool) or not math.isfinite(number) or kind(number) != number:
        raise ValueError(given)
    return kind(number)


def options_of(function: Callable[..., Any]) -> dict[str, Option]:
    """The keyword-only arguments of a function."""
    return {
        name: _option(parameter, function)
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    }


def _option(parameter: inspect.Parameter, function: Callable[..., Any]) -> Option:
    hint = parameter.annotation
    if isinstance(hint, str):  # only this hint is resolved: others may name type-checking imports
        holder = types.SimpleNamespace(__annotations__={"hint": hint})
        scope = inspect.unwrap(function).__globals__
        hint = typing.get_type_hints(holder, scope, include_extras=True)["hint"]
    if hint is REQUIRED:
        hint = type(parameter.default)
    allowed: Any = None
    optional = type(None) in typing.get_args(hint)
    if optional:
        hint = next(member for member in typing.get_args(hint) if member is not type(None))
    if typing.get_origin(hint) is Annotated:
        hint, *notes = typing.get_args(hint)
        allowed = next((note for note in notes if isinstance(note, Range)), None)
    if typing.get_origin(hint) is Literal:
        allowed = typing.get_args(hint)
        hint = type(allowed[0])
    if hint not in (int, float, bool, str, Graph):
        raise InputError(
            f"annotate {parameter.name!r} of {function.__name__} as int, float, bool, str or Graph"
        )
    return Option(parameter.name, hint, parameter.default, allowed, optional)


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

"""The library advises Python keywords. The command line shows each as the flag that does it."""

import ast
import re
import shlex
from collections.abc import Iterable
from typing import Any

_KEYWORD = re.compile(r"`([a-z_]+)=([^`]*)`")
_RENAMED = {
    "format": "--input-format",
    "executor": "--scheduler",
    "distance": "-d",
    "distances": "-d",
}

_opposites: dict[str, str | None] = {}
"""Each flag of the running command, with the flag that turns it off if there is one."""


def use_flags_of(parameters: Iterable[Any]) -> None:
    """Tell `as_flags` the parameters of the command that is about to run."""
    _opposites.clear()
    for parameter in parameters:
        opposite = next(iter(parameter.secondary_opts), None)
        _opposites.update(dict.fromkeys(parameter.opts, opposite))


def as_flags(message: str) -> str:
    """A message with `nodes="union"` as --nodes union, `directed=False` as --undirected, and so on.

    What is not an option of the running command stays as it is, such as an ensemble's `fit=exact`.
    """
    return _KEYWORD.sub(lambda match: _flag(match[1], match[2]) or match[0], message)


def _flag(keyword: str, literal: str) -> str | None:
    flag = _RENAMED.get(keyword, f"--{keyword.replace('_', '-')}")
    if flag not in _opposites:
        return None
    if literal in ("", "True"):
        return flag
    if literal == "False":
        return _opposites[flag]
    try:
        value = ast.literal_eval(literal)
    except (ValueError, SyntaxError):  # not Python, so a distance's own option: approximate=true
        return None
    values = value if isinstance(value, list | tuple) else [value]
    return f"{flag} {shlex.quote(','.join(map(str, values)))}"

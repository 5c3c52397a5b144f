"""How values are written: `0.1`, `0.1,0.2`, `lin:0:1:11`, `log:1e-4:1:9`, `name:option=value`."""

import ast
import math
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from netspace.common.errors import InputError, require

MAX_POINTS = 100_000


def rounded(number: float) -> float:
    """A number at the 12 significant digits that identify a point."""
    return float(f"{number:.12g}") + 0.0  # adding 0.0 turns -0.0 into 0.0


def spell(value: Any) -> str:
    """A value as it would be typed on the command line."""
    if isinstance(value, list):
        return f"[{','.join(map(spell, value))}]"
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def as_lists(given: Any) -> Any:
    """Sequences, arrays and texts such as `[20, 30]` as plain lists. Other values stay."""
    if isinstance(given, str):
        try:
            written = ast.literal_eval(given.strip())
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            return given
        return as_lists(written) if isinstance(written, list | tuple) else given
    if hasattr(given, "__array__"):
        return np.asarray(given).tolist()
    return [as_lists(entry) for entry in given] if isinstance(given, Sequence) else given


def depth_of(value: Any) -> int:
    """0 for a single value, 1 for a list, 2 for a list of lists, and so on."""
    return 1 + max(map(depth_of, value), default=0) if isinstance(value, list) else 0


def split_names(text: str) -> list[str]:
    """A list of distances as its members, each with its own options.

    >>> split_names("POR,quantum:beta=0.5,q=2,JAC")
    ['POR', 'quantum:beta=0.5,q=2', 'JAC']
    """
    names: list[str] = []
    for item in text.split(","):
        # A bare number, as in "beta=0,5", is a mistake in an option and is reported as one.
        is_option = "=" in item.partition(":")[0] or re.fullmatch(r"[-+.\d\s]*", item)
        if is_option and names and ":" in names[-1]:
            names[-1] += f",{item}"
        else:
            names.append(item)
    return names


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """`quantum:beta=0.5,q=2` as its name and its options."""
    name, _, rest = text.partition(":")
    items = re.split(r",(?![^=]*\])", rest)  # at commas that are not inside a list
    return name.strip(), assignments(item for item in items if item.strip())


def assignments(items: Iterable[str]) -> dict[str, str]:
    """Texts of the form `name=value`, as a dictionary."""
    found: dict[str, str] = {}
    for item in items:
        name, equals, value = (piece.strip() for piece in item.partition("="))
        require(name and equals and value, f"expected NAME=VALUE, not {item!r}")
        require(name not in found, f"{name} is given twice")
        found[name] = value
    return found


def spread(given: Any, *, whole: bool = False, depth: int = 0) -> list[Any]:
    """The values that a single value, a list or a range stands for.

    A range of `whole` numbers is rounded. Where one value is itself a list, of this `depth`, only
    a deeper list stands for several.

    >>> spread("log:10:1000:5", whole=True)
    [10, 32, 100, 316, 1000]
    """
    if depth:
        lists = as_lists(given)
        return lists if depth_of(lists) > depth else [lists]
    if not isinstance(given, str):
        return list(given) if isinstance(given, Iterable) else [given]
    if not given.lower().startswith(("lin:", "log:")):
        return [item.strip() for item in given.split(",")]
    scale, *fields = given.lower().split(":")
    try:
        start, stop, count = map(float, fields)
    except ValueError:
        raise InputError(f"{given!r} is not a range: write {scale}:START:STOP:COUNT") from None
    require(math.isfinite(start) and math.isfinite(stop), f"{given!r} needs finite ends")
    require(
        count.is_integer() and 1 <= count <= MAX_POINTS,
        f"{given!r} needs a whole COUNT from 1 to {MAX_POINTS:,}",
    )
    require(scale == "lin" or min(start, stop) > 0, f"{given!r} needs ends above 0")
    if scale == "log":
        values = np.geomspace(start, stop, int(count))
    else:  # rounding relative to the ends, so that a range through 0 hits it
        digits = 14 - math.ceil(math.log10(max(abs(start), abs(stop)) or 1))
        values = np.linspace(start, stop, int(count)).round(digits)
    return [round(value) if whole else rounded(value) for value in values.tolist()]


def redact(text: str) -> str:
    """Hide the password of any database address in a text.

    Parameters
    ----------
    text : str

    Returns
    -------
    str

    Examples
    --------
    >>> redact("postgresql://ada:secret@db/lab")
    'postgresql://ada:***@db/lab'
    """
    text = re.sub(r"(://[^:/@\s]*|\w(?=:[^/\\])):\S*@", r"\1:***@", text)
    return re.sub(r"(?i)(password\s*=\s*)[^&\s]+", r"\1***", text)


def readable_name(file_name: str) -> str:
    """A file's name with an escape for each byte that is not text, so that it can be written."""
    return os.fsencode(file_name).decode(sys.getfilesystemencoding(), "backslashreplace")


def some_of(names: Sequence[Any], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(map(str, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"

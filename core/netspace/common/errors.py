"""Every way in which netspace says no.

A message that advises an option writes it in backticks as Python does: `nodes="union"`,
`largest_component=True`, or `max_nodes=` for any value. The command line shows each as its flag.
"""

import difflib
from collections.abc import Iterable


class NetspaceError(Exception):
    """The base of netspace's errors. The message is one line, fit to show a user."""


class InputError(NetspaceError, ValueError):
    """A bad name, parameter, file or graph."""


class NoStore(InputError):
    """There is no store at an address yet."""


class StoreError(NetspaceError):
    """The store could not be read or written."""


class NoValue(NetspaceError):
    """A distance has no value on a pair. The subclass says why.

    Attributes
    ----------
    status : str
        What tables call this outcome: "undefined", "too_large" or "failed".
    """

    status: str


class Undefined(NoValue):
    """The mathematics gives no value. Plugins raise this with the reason, and it is final."""

    status = "undefined"


class TooLarge(NoValue):
    """The graphs are past a distance's size limit."""

    status = "too_large"


class Failed(NoValue):
    """A plugin raised, returned something that is not a distance, or killed its worker."""

    status = "failed"


def require(condition: object, message: str) -> None:
    """Refuse bad input.

    Parameters
    ----------
    condition : object
        What must hold.
    message : str
        What was wrong and what to do, in one line.

    Raises
    ------
    InputError
        With the message, unless the condition is true.
    """
    if not condition:
        raise InputError(message)


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    spellings = {candidate.lower(): candidate for candidate in known}
    if nearest := difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0.5):
        return InputError(f"unknown {what} {name!r}: did you mean {spellings[nearest[0]]!r}?")
    choices = f"choose from {', '.join(spellings.values())}" if spellings else "there are none"
    return InputError(f"unknown {what} {name!r}: {choices}")


def one_line(error: BaseException) -> str:
    """Any exception as a short single line, with its type unless it is netspace's own."""
    text = " ".join(str(error).split())[:500]
    return text if isinstance(error, NetspaceError) else f"{type(error).__name__}: {text}"

"""Every way in which netspace says no.

A message that advises an option writes it in backticks as Python does: `nodes="union"`,
`largest_component=True`, or `max_nodes=` for any value. The command line shows each as its flag.
"""

import difflib
import traceback
from collections.abc import Iterable
from pathlib import PurePath

_CALLERS = ("netspace", "pluggy", "importlib", "_frozen_importlib", "_frozen_importlib_external")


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
    """A plugin raised, returned something that is not a distance, or killed its worker.

    What the plugin raised is the ``__cause__``.
    """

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
    """Any exception as a short line that can be stored, with its type unless it is netspace's."""
    try:
        text = " ".join(str(error).split())[:500]
    except Exception:
        text = "(its message cannot be shown)"
    text = text.replace("\0", "\\x00").encode(errors="backslashreplace").decode()
    return text if isinstance(error, NetspaceError) else f"{type(error).__name__}: {text}"


def describe_fault(error: BaseException) -> str:
    """An exception from a plugin in one line, with the file and line at which to look."""
    from netspace.common.modules import is_library_file

    # After the frames that called the plugin comes its own, and then any that it called.
    frames = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in _CALLERS
    ]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames.append((error.filename, error.lineno))
    if not frames:
        return one_line(error)
    own = [(file, line) for file, line in frames if not is_library_file(file)]
    file, line = own[-1] if own else frames[0]
    path = PurePath(file.encode(errors="backslashreplace").decode())
    name = f"{path.parent.name}/{path.name}" if path.stem == "__init__" else path.name
    return f"{one_line(error)} (at {name}:{line})"

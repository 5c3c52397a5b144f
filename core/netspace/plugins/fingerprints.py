"""Hash a function with all that it reads, so that changed code never meets its old results."""

import dis
import hashlib
import inspect
import linecache
import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from netspace.common.keys import key_of
from netspace.common.modules import is_user_module, user_files_of

_READS_A_FILE = re.compile(r"open|read(_\w+)?|load(txt|mat|_npz)?|genfromtxt|fromfile|mmread")
"""The names of the usual functions and methods for that, as in `np.load` and `pd.read_csv`."""


def fingerprint(*functions: Callable[..., Any]) -> str | None:
    """A hash of functions' code, globals, closures and the user's helpers, or None if it has none.

    There is none where something that they read cannot be pickled, such as an open file, or is
    not known until they run, such as a file that they read or a module of the user's that they
    import.
    """
    first = functions[0]
    try:
        if len(functions) == 1 and isinstance(first, FunctionType) and not _values_read(first):
            return _code_key(first.__code__)
        return _hash(functions, [])
    except Exception:
        return None


def _hash(value: Any, seen: list[Any]) -> str:
    state = hashlib.sha256()
    pickler = _Hasher(SimpleNamespace(write=state.update), 5)
    pickler.fast = True  # with its memo, the bytes would depend on which objects are shared
    pickler.seen = seen
    pickler.dump(value)
    return state.hexdigest()[:32]


class _Hasher(pickle.Pickler):
    """Pickles data as usual, the user's code by its content, and a library's by its name."""

    seen: list[Any]

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, set | frozenset):  # their order differs between processes
            return sorted(_hash(member, [*self.seen]) for member in value)
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, ModuleType | type | FunctionType):
            if any(value is earlier for earlier in self.seen):
                return [value.__name__]
            self.seen.append(value)
            return _content(value)
        wrapped = inspect.getattr_static(value, "__wrapped__", None)
        return None if wrapped is None else [value.__wrapped__]


def _content(code: ModuleType | type | FunctionType) -> list[Any]:
    if isinstance(code, FunctionType):
        if is_user_module(code.__globals__.get("__name__")) or code.__closure__:
            return [_code_key(code.__code__), code.__kwdefaults__, _values_read(code)]
        return [code.__module__, code.__qualname__, getattr(code, "__wrapped__", None)]
    module = code.__name__ if isinstance(code, ModuleType) else code.__module__
    if not is_user_module(module):
        return [module, code.__name__]
    members = {
        name: member
        for name, member in vars(code).items()
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
        if not inspect.ismemberdescriptor(member)
    }
    return [getattr(code, "__bases__", ()), members]


def _values_read(function: FunctionType) -> list[tuple[str, Any]]:
    """What a function takes from outside its text and its options, apart from whole libraries."""
    code, scope = function.__code__, function.__globals__
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    values = dict(zip(code.co_freevars, cells, strict=True))
    if function.__defaults__:
        values["defaults"] = function.__defaults__
    if attributes := {key: value for key, value in vars(function).items() if key[:2] != "__"}:
        values["attributes"] = attributes
    if is_user_module(scope.get("__name__")):
        if any(_READS_A_FILE.fullmatch(name) for inner in _nested(code) for name in inner.co_names):
            raise LookupError(function.__name__)
        for operation, name in _names_used(code):
            if operation == "IMPORT_NAME" and (not name or user_files_of(name.partition(".")[0])):
                raise LookupError(name)
            if name in ("eval", "exec", "globals") and name not in scope:
                raise LookupError(name)
            if name in scope:
                values[name] = scope[name]
    return [
        (name, value)
        for name, value in values.items()
        if not isinstance(value, ModuleType) or is_user_module(value.__name__)
    ]


@lru_cache(maxsize=1024)
def _names_used(code: CodeType) -> list[tuple[str, str]]:
    return [
        (instruction.opname, instruction.argval)
        for inner in _nested(code)
        for instruction in dis.get_instructions(inner)
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME", "IMPORT_NAME")
    ]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@lru_cache(maxsize=1024)
def _code_key(code: CodeType) -> str:
    """A hash of the text, which any Python shares, or of the bytecode if the file has changed."""
    with suppress(OSError, SyntaxError, ValueError):
        text = inspect.getsource(code)
        whole_file = "".join(linecache.getlines(code.co_filename))
        if code.co_name != "<lambda>" and code in _compiled(whole_file):
            return key_of(text)
    parts = [
        (inner.co_code, inner.co_names, inner.co_exceptiontable, _constants(inner))
        for inner in _nested(code)
    ]
    return _hash(parts, [])


@lru_cache(maxsize=16)
def _compiled(text: str) -> list[CodeType]:
    return list(_nested(compile(text, "", "exec", dont_inherit=True)))


def _constants(code: CodeType) -> list[Any]:
    return [constant for constant in code.co_consts if not isinstance(constant, CodeType)]

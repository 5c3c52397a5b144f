"""Send plugins to workers: installed ones by name and version, and all others by value."""

import io
import pickle
import socket
from functools import cached_property, lru_cache
from typing import Any

from netspace.errors import InputError, one_line
from netspace.plugins.catalog import Kind
from netspace.plugins.loading import installed_catalog
from netspace.plugins.parts import Distance, FunctionPart


class Parcel:
    """Measures or a point, pickled once however many calls use them."""

    def __init__(self, content: Any) -> None:
        self.content = content

    @cached_property
    def data(self) -> bytes:
        import cloudpickle

        class Packer(cloudpickle.Pickler):  # type: ignore[misc]
            persistent_id = staticmethod(_reference)

        stream = io.BytesIO()
        try:
            Packer(stream).dump(self.content)
        except (pickle.PicklingError, TypeError) as error:
            advice = "pass jobs=0 to compute in this process"
            raise InputError(
                f"a plugin cannot go to workers ({one_line(error)}): {advice}"
            ) from None
        return stream.getvalue()


def _reference(part: object) -> tuple[Kind, str, int, str] | None:
    if not isinstance(part, Distance | FunctionPart):
        return None
    catalog = installed_catalog()
    kind: Any = type(part).__name__.lower()
    if catalog.get(kind, part.name) is not part:
        return None
    return kind, part.name, part.version, catalog.owners[part].name


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, reference: tuple[Kind, str, int, str]) -> Any:
        kind, name, version, plugin = reference
        part = installed_catalog().get(kind, name)
        if part is None or part.version != version:
            has = "lacks" if part is None else f"has version {part.version}, not {version}, of"
            raise InputError(
                f"a worker on {socket.gethostname()} {has} the {kind} {name!r}: "
                f"install the same {plugin} there"
            )
        return part


@lru_cache(maxsize=8)
def unpack(data: bytes) -> Any:
    """A parcel's content, in a worker."""
    try:
        return _Unpacker(io.BytesIO(data)).load()
    except ImportError as error:
        raise InputError(f"a worker on {socket.gethostname()} lacks a module: {error}") from None

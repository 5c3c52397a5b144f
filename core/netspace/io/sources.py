"""The files that a path stands for: itself, a folder's or an archive's, each decompressed."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import IO, Any

from netspace.common.errors import InputError, one_line, require
from netspace.common.output import check_input
from netspace.io.layout import find_table
from netspace.io.tables import Table

MAX_UNPACKED_BYTES = 2**30
MAX_NESTING = 4
MAX_DECLARED_NODES = 50_000_000

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_COMPRESSED_SUFFIXES = {".gz", ".tgz", ".bz2", ".tbz2", ".xz", ".txz"}
_FORMATS_THAT_ARE_ZIPS = {".npz", ".xlsx", ".ods", ".docx"}
_CLUTTER = re.compile(
    r"(\.|~\$|__MACOSX|__pycache__).*|(readme|licen[sc]e|citation)(\W.*|_.*)?|thumbs\.db"
    r"|.*\.(md|rst|pdf|html?|png|jpe?g|svg|py|r|ipynb|bib|ini|db)",
    re.IGNORECASE,
)
_DAMAGE = (
    EOFError,
    OSError,
    RuntimeError,  # an encrypted zip
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True, eq=False)
class Source:
    """One file's content, decompressed. The host adds the path to a reader's errors."""

    path: PurePath
    """Where it lies, through any archive, without a suffix such as `.gz`."""
    data: bytes = field(repr=False)
    sibling: Callable[[str], Source | None] = field(default=lambda name: None, repr=False)
    """The file of a given name in the same folder, if there is one."""
    notes: list[str] = field(default_factory=list)
    """What a reader adds here ends the line that tells the user what was read."""

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def start(self) -> bytes:
        """Enough of the beginning to tell a format by."""
        return self.data[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()

    @cached_property
    def text(self) -> str:
        """The content with `\\n` line ends and one spelling for each accented letter."""
        problem = "it is binary or not UTF-8 text: save it as UTF-8 (from a spreadsheet, CSV UTF-8)"
        require(b"\0" not in self.data, problem)
        try:
            text = io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8-sig").read()
        except UnicodeDecodeError:
            raise InputError(problem) from None
        require(text and not text.isspace(), "the file is empty")
        return unicodedata.normalize("NFC", text)

    def table(self, header: bool | None = None) -> Table:
        """The content as delimited text. By default a header is a row of words above numbers."""
        return find_table(self.text, header, self.notes)

    def members(self) -> list[Source]:
        """The files inside, for a format that is a zip archive."""
        with _unpacking():
            return _Unpacker().members(self)

    @staticmethod
    def declared_nodes(count: int) -> int:
        """A node count that a header merely claims, checked before memory is spent on it."""
        limit = MAX_DECLARED_NODES
        require(0 <= count <= limit, f"it declares {count:,} nodes, and the limit is {limit:,}")
        return count


def sources(path: str | os.PathLike[str]) -> list[Source]:
    """The files at a path in natural order, less hidden files, READMEs, pictures and scripts."""
    root = Path(path).expanduser()
    with blaming(root):
        require(os.fspath(path), "the path is empty")
        files = list(_files_under(root)) if root.is_dir() else [root]
    found = [source for file in files for source in _load(file)]
    require(found, f"{root}: it holds no data files")
    return sorted(found, key=lambda source: natural_order(source.path.as_posix()))


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts day2 before day10."""
    pieces = re.split(r"(\d+)", name.casefold())
    return [int(piece) if i % 2 else piece for i, piece in enumerate(pieces)], name


@contextmanager
def blaming(path: PurePath) -> Iterator[None]:
    """Turn whatever goes wrong with a file into one line that names it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or one_line(error)}") from None
    except Exception as error:  # parsers, a plugin's included, raise anything on a bad file
        cause = None if isinstance(error, InputError) else error
        raise InputError(f"{path}: {one_line(error)}") from cause


def _files_under(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if _CLUTTER.fullmatch(entry.name):
            continue
        if entry.is_dir():
            yield from _files_under(entry)
        else:
            yield entry


def _load(file: Path) -> list[Source]:
    check_input(file)
    with blaming(file):
        source = Source(file, file.read_bytes(), partial(_load_sibling, file))
        with _unpacking():
            return _Unpacker().unpack(source)


def _load_sibling(file: Path, name: str) -> Source | None:
    spellings = (file.with_name(name + suffix) for suffix in ("", *sorted(_COMPRESSED_SUFFIXES)))
    return next((source for path in spellings if path.is_file() for source in _load(path)), None)


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"it is truncated, damaged or locked: {error}") from None


@dataclass
class _Unpacker:
    """Unpacks one file. All its layers and members draw on one allowance."""

    spent: int = 0

    def unpack(self, source: Source, depth: int = 0) -> list[Source]:
        require(depth <= MAX_NESTING, f"it is packed more than {MAX_NESTING} layers deep")
        for signature, decompress in _COMPRESSIONS.items():
            if re.match(signature, source.data):
                data = self._read(decompress(io.BytesIO(source.data)))
                return self.unpack(replace(source, data=data), depth + 1)
        if source.suffix in _COMPRESSED_SUFFIXES:
            source = replace(source, path=source.path.with_suffix(""))
        if source.suffix in _FORMATS_THAT_ARE_ZIPS or not (_is_zip(source) or _is_tar(source)):
            return [source]
        return _as_siblings(
            [
                file
                for member in self.members(source)
                if not any(map(_CLUTTER.fullmatch, member.path.relative_to(source.path).parts))
                for file in self.unpack(member, depth + 1)
            ]
        )

    def members(self, archive: Source) -> list[Source]:
        streams = _tar_streams if _is_tar(archive) else _zip_streams
        return [
            Source(archive.path / name.lstrip("/"), self._read(stream))
            for name, stream in streams(io.BytesIO(archive.data))
        ]

    def _read(self, stream: IO[bytes]) -> bytes:
        content = io.BytesIO()
        with stream:
            while chunk := stream.read(2**20):
                self.spent += content.write(chunk)
                require(
                    self.spent <= MAX_UNPACKED_BYTES,
                    f"it unpacks to more than {MAX_UNPACKED_BYTES / 2**30:g} GiB: "
                    "if that is right, unpack it first",
                )
        return content.getvalue()


def _is_zip(source: Source) -> bool:
    return source.data.startswith((b"PK\3\4", b"PK\5\6"))


def _is_tar(source: Source) -> bool:
    return source.data[257:265] in (b"ustar\x0000", b"ustar  \0")


def _zip_streams(packed: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(packed) as archive:
        for entry in archive.infolist():
            # zipfile expands the other methods in one piece, whatever the size.
            usual = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            require(usual, "it is a zip of an unusual compression method: unpack it first")
            if not entry.is_dir():
                yield entry.filename, archive.open(entry)


def _tar_streams(packed: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=packed, mode="r:") as archive:
        for entry in archive:
            if entry.isfile() and (stream := archive.extractfile(entry)):
                yield entry.name, stream


def _as_siblings(files: list[Source]) -> list[Source]:
    by_path = {file.path: file for file in files}

    def beside(path: PurePath, name: str) -> Source | None:
        return by_path.get(path.with_name(name))

    return [replace(file, sibling=partial(beside, file.path)) for file in files]

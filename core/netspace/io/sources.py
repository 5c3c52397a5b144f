"""The files that a path stands for: itself, a folder's or an archive's, each decompressed."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import logging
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
from typing import IO, TYPE_CHECKING, Any

from netspace.common.errors import InputError, one_line, require
from netspace.common.output import check_input
from netspace.graph.graph import Graph
from netspace.io import sheets
from netspace.io.edge_lists import declared_nodes
from netspace.io.layout import find_table, with_evident_header
from netspace.io.readings import table_graphs
from netspace.io.tables import Table
from netspace.io.unread import UNREAD_SUFFIXES, refuse_unread
from netspace.plugins.readers import ReadOptions

if TYPE_CHECKING:
    import pandas as pd

MAX_UNPACKED_BYTES = 2**30
MAX_NESTING = 4

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_COMPRESSED_SUFFIXES = {".gz", ".tgz", ".bz2", ".tbz2", ".xz", ".txz"}
_FORMATS_THAT_ARE_ZIPS = {".npz", *sheets.WORKBOOK_SUFFIXES, *UNREAD_SUFFIXES}
_HIDDEN = re.compile(r"(\.|~\$|__MACOSX|__pycache__).*|thumbs\.db", re.IGNORECASE)
_NO_DATA = re.compile(
    r"readme([\W_].*)?(?<!\.[ct]sv)|(licen[sc]e|citation)(\.txt)?"
    r"|.*\.(md|rst|pdf|html?|png|jpe?g|svg|py|r|m|ipynb|bib|cff|ini|db)",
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

log = logging.getLogger("netspace")


@dataclass(frozen=True, eq=False)
class Source:
    """One file's content, decompressed. The host adds the path to a reader's errors.

    Attributes
    ----------
    path : PurePath
        Where it lies, through any archive, without a suffix such as `.gz`.
    data : bytes
    sibling : callable
        Gives the file of a given name in the same folder, if there is one.
    notes : list of str
        What a reader adds here ends the line that tells the user what was read.
    encoding : str, optional
        That of `text`, if it is not UTF-8.
    header : bool, optional
        Whether the first row holds names, where the table came in a form that says so.
    """

    path: PurePath
    data: bytes = field(repr=False)
    sibling: Callable[[str], Source | None] = field(default=lambda name: None, repr=False)
    notes: list[str] = field(default_factory=list)
    encoding: str | None = None
    header: bool | None = None

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, *, row_labels: bool = True) -> Source:
        """A table in memory, to be read as one in a file is.

        Parameters
        ----------
        frame : DataFrame
        row_labels : bool, default True
            Whether its index may matter, as that of a matrix does.
        """
        text, header = sheets.frame_text(frame, row_labels=row_labels)
        return cls(PurePath("the table"), text, header=header)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def start(self) -> bytes:
        """Enough of the beginning to tell a format by."""
        start = self.data[:4096]
        if self.encoding:
            start = start.decode(self.encoding, "ignore").encode()
        return start.removeprefix(codecs.BOM_UTF8).lstrip()

    @cached_property
    def text(self) -> str:
        """The content with `\\n` line ends and one spelling for each accented letter."""
        try:
            text = io.TextIOWrapper(io.BytesIO(self.data), self.encoding or "utf-8-sig").read()
        except UnicodeError:
            raise self._not_text() from None
        if "\0" in text:
            raise self._not_text()
        require(text and not text.isspace(), "the file is empty")
        return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))

    def _not_text(self) -> InputError:
        refuse_unread(self.data[:4096], self.suffix)
        wide = self.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if not wide and re.search(rb"[\0-\x08]", self.data[:4096]):
            return InputError("it is binary, and in no format that netspace reads")
        return InputError(
            f"it is not {self.encoding or 'UTF-8'} text: give its encoding, "
            f'such as `encoding="{"utf-16" if wide else "cp1252"}"`'
        )

    def table(self, header: bool | None = None) -> Table:
        """The content as delimited text. By default a header is a row of words above numbers.

        Parameters
        ----------
        header : bool, optional
            Whether the first row holds names.
        """
        refuse_unread(self.start, self.suffix)
        return with_evident_header(find_table(self.text, self.notes), header)

    def sheets(self, options: ReadOptions) -> dict[str, Source]:
        """The tables in a workbook, a Parquet file or a text, each as text. A lone one is "".

        Parameters
        ----------
        options : ReadOptions
            Its `variable` picks a sheet.
        """
        if self.data.startswith(b"PAR1") and (self.data.endswith(b"PAR1") or b"\0" in self.start):
            table = self.of_frame(sheets.parquet_frame(self.data))
            return {"": replace(table, path=self.path, notes=self.notes)}
        if not sheets.is_workbook(self.data, self.suffix):
            return {"": self}
        if _is_zip(self):
            self.members()  # to hold it to the limit on unpacking
        texts = sheets.workbook_texts(self.data, options, self.notes)
        return {
            name if len(texts) > 1 else "": replace(self, data=text, encoding=None)
            for name, text in texts.items()
        }

    def table_graphs(self, options: ReadOptions, kind: str | None = None) -> dict[str, Graph]:
        """The graph of each sheet or layer.

        Parameters
        ----------
        options : ReadOptions
        kind : {"edgelist", "adjacency", "incidence"}, optional
            By default it is whichever of the first two fits.
        """
        graphs: dict[str, Graph] = {}
        for name, sheet in self.sheets(options).items():
            header = sheet.header if options.header is None else options.header
            try:
                found = table_graphs(sheet.table(False), replace(options, header=header), kind)
            except InputError as error:
                if not name:
                    raise
                raise InputError(f"sheet {name!r} (`variable=` picks one): {error}") from None
            layers = found if isinstance(found, dict) else {"": found}
            graphs |= {"/".join(filter(None, (name, key))): layers[key] for key in layers}
        return graphs

    def members(self) -> list[Source]:
        """The files inside, for a format that is a zip archive."""
        with _unpacking():
            return _Unpacker().members(self)

    declared_nodes = staticmethod(declared_nodes)


def sources(path: str | os.PathLike[str], encoding: str | None = None) -> list[Source]:
    """The files at a path in natural order. READMEs, pictures and scripts are named and skipped."""
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise InputError(f"unknown `encoding=` {encoding!r}: try cp1252 or utf-16") from None
    root, skipped = Path(path).expanduser(), list[str]()
    with blaming(root):
        require(os.fspath(path), "the path is empty")
        files = list(_files_under(root, skipped)) if root.is_dir() else [root]
    found = [replace(one, encoding=encoding) for file in files for one in _load(file, skipped)]
    if skipped:
        log.info("%s: skipped %s", root, ", ".join(sorted(skipped, key=natural_order)))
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


def _is_clutter(path: PurePath, skipped: list[str]) -> bool:
    if any(map(_HIDDEN.fullmatch, path.parts)):
        return True
    if no_data := bool(_NO_DATA.fullmatch(path.name)):
        skipped.append(path.name)
    return no_data


def _files_under(folder: Path, skipped: list[str]) -> Iterator[Path]:
    for entry in folder.iterdir():
        if not entry.is_dir():
            if not _is_clutter(PurePath(entry.name), skipped):
                yield entry
        elif not _HIDDEN.fullmatch(entry.name):
            yield from _files_under(entry, skipped)


def _load(file: Path, skipped: list[str]) -> list[Source]:
    check_input(file)
    with blaming(file):
        source = Source(file, file.read_bytes(), partial(_load_sibling, file))
        with _unpacking():
            return _Unpacker(skipped).unpack(source)


def _load_sibling(file: Path, name: str) -> Source | None:
    spellings = (file.with_name(name + suffix) for suffix in ("", *sorted(_COMPRESSED_SUFFIXES)))
    return next((one for path in spellings if path.is_file() for one in _load(path, [])), None)


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"it is truncated, damaged or locked: {error}") from None


@dataclass
class _Unpacker:
    """Unpacks one file. All its layers and members draw on one allowance."""

    skipped: list[str] = field(default_factory=list)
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
                if not _is_clutter(member.path.relative_to(source.path), self.skipped)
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

"""A file's bytes, unpacked within the limits, and its kind. A workbook's sheet becomes text."""

import bz2
import gzip
import io
import lzma
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

from tasks.io.options import DoubtError
from tasks.support.errors import InputError, suggestion

MOST_NODES = 50_000_000
MOST_LINKS = 250_000_000
MOST_CELLS = 50_000_000
MOST_COLUMNS = 100_000
MOST_BYTES = 4 * 2**30
MOST_LINE_BYTES = 256 * 2**20
MOST_WORKBOOK_BYTES = 512 * 2**20
UNPACKING_ERRORS = (EOFError, OSError, lzma.LZMAError, zlib.error)

_HELD_BYTES = 2**28
# Less than any table takes while it is read, beside its own bytes.
_BYTES_A_LINE = 48
_PACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_KINDS = {
    rb"PAR1": "Parquet", rb"PK(\x03\x04|\x05\x06)": "zip", rb"\xd0\xcf\x11\xe0": "xls",
    rb"MATLAB 5": "MATLAB", rb"\x93NUMPY": "NumPy",
}  # fmt: skip
_EXPORT = "Export it as CSV or GraphML"
_UNREAD_ENDINGS = {
    ".gephi": "a Gephi project", ".cys": "a Cytoscape session", ".rds": "R data", ".rda": "R data",
    ".rdata": "R data", ".ods": "an OpenDocument spreadsheet", ".xlsb": "a binary Excel workbook",
    ".numbers": "a Numbers spreadsheet", ".docx": "a Word document", ".shp": "a shapefile",
    ".pbf": "OpenStreetMap data", ".g6": "graph6", ".s6": "sparse6", ".lgl": "LGL",
    ".nt": "RDF", ".ttl": "RDF", ".pt": "PyTorch's pickle", ".pth": "PyTorch's pickle",
}  # fmt: skip
_UNREAD_OPENINGS = {
    rb"\x1f\x8b|BZh.1AY|\xfd7zXZ": "compressed. Let its name end in .gz, .bz2 or .xz",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "packed by Zstandard, 7-Zip or RAR. Unpack it",
    rb".{257}ustar[\0 ]": "a tar archive. Unpack it, and give the network's file",
    rb"MATLAB 7.3": "a MATLAB 7.3 file. Save it with save(NAME, '-v7')",
    rb"[\0-5]\0{3}.{8}[\0\1]\0{3}.\0{3}\w+\0": "a MATLAB 4 file. Save it with save(NAME, '-v7')",
    rb"\x80[\x02-\x05]": f"a Python pickle. {_EXPORT}",
    rb"\xe2\x9b\xbe gt": f"a graph-tool file. {_EXPORT}",
    rb"\x89HDF": f"an HDF5 file. {_EXPORT}",
    rb"ARROW1": f"a Feather file. {_EXPORT}",
    rb"SQLite format": f"an SQLite database. {_EXPORT}",
    rb"%PDF-|\x89PNG|\xff\xd8\xff": "a PDF or a picture. Give the data that it shows",
    rb"version https://git-lfs": "a Git LFS pointer, not the file itself. Download the file",
    rb"(?i)\s*[45]0\d:? +(not found|forbidden|bad )": "an error page. Download the file again",
    rb".{4}\x00[\x0c\x0d\x10\x11]\x00[\x00-\x0b]\x00|\s*(BGP4MP|TABLE_DUMP)\w*\|": (
        "a file of BGP routes. List their links first: geodesica topology FILE --out links.csv"
    ),
}
_ASIDE = r"(?i)(read.?me|licen[cs]e|notes?|about|legend|info|metadata|citation|gprops)\b|meta\."
# By what is being read, the names that single out its sheet or its file among others.
_SUBJECTS = {
    "network": r"(?i)(.*[\W_])?(edge|link)(s|.?list)(\W|$)|out\.",
    "nodes": r"(?i)(.*[\W_])?(node|vert(ex|ices))",
    "pairs": r"(?i)(.*[\W_])?pair",
    "genes": r"(?i)(.*[\W_])?gene(s|.?list)(\W|$)",
}
_NODES = r"(?i)(.*[\W_])?(nodes|vertices)\.[ct]sv$"


@dataclass(frozen=True)
class File:
    """`nodes` is the table of nodes that an archive holds beside its links."""

    origin: str
    data: bytes
    kind: str = "text"
    remarks: tuple[str, ...] = ()
    nodes: "File | None" = None
    subject: str = ""


def check_size(place: str, **counts: int) -> None:
    limits = {"nodes": MOST_NODES, "links": MOST_LINKS, "lines": MOST_LINKS}
    limits |= {"cells": MOST_CELLS, "columns": MOST_COLUMNS}
    for what, count in counts.items():
        if count > (most := limits[what]):
            raise InputError(
                f"{place}: {count:,} {what} are more than the limit of {most:,}. "
                "Correct the number, or read a part of the network."
            )


@contextmanager
def within_memory(source: object) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        name = source if isinstance(source, str | Path) else "The network"
        raise InputError(f"{name} does not fit in memory. Read a part of it.") from None


@contextmanager
def reading_as(origin: str, kind: str) -> Iterator[None]:
    """Around a library, which may raise anything at a damaged file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"{origin} is cut off, damaged or not {kind} ({error}). Get or export it again."
        ) from error


def plain_name(path: str | Path) -> Path:
    """The file's name in lower case, without the ending of its compression."""
    name = Path(Path(path).name.lower())
    return Path(name.stem) if name.suffix in _PACKERS else name


def open_unpacked(path: str | Path) -> Any:
    """Open a file for reading bytes, through gzip, bzip2 or xz if its name ends that way."""
    file = Path(path).expanduser()
    try:
        return _PACKERS.get(file.suffix.lower(), open)(file, "rb")
    except FileNotFoundError:
        beside = [each.name for each in file.parent.iterdir()] if file.parent.is_dir() else []
        raise InputError(f"There is no file {path}. {suggestion(file.name, beside)}") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_file(path: str | Path, part: str | None = None, subject: str = "") -> File:
    """The file or, if it is a zip archive, its file `part` or the one that holds the `subject`."""
    with open_unpacked(path) as stream:
        file = replace(_identified(str(path), stream), subject=subject)
    if file.kind != "zip":
        return file
    with reading_as(file.origin, "a zip archive"), zipfile.ZipFile(io.BytesIO(file.data)) as zipped:

        def member(name: str) -> File:
            packer = _PACKERS.get(Path(name).suffix.lower(), lambda stream: stream)
            return _identified(f"{path}/{name}", packer(zipped.open(name)))

        names = [name for name in zipped.namelist() if not re.search(r"(^|/)(\.|__)|/$", name)]
        tables = [name for name in names if subject == "network" and re.match(_NODES, name)]
        # A text file with the name of a GML or Pajek file describes it.
        aside = {f"{name[:-4]}.txt" for name in names if name.endswith((".gml", ".net", ".paj"))}
        aside |= {*tables, *(name for name in names if name.endswith((".md", ".pdf")))}
        name, remarks = choose_part(file.origin, "file", names, part, aside, subject)
        nodes = member(tables[0]) if len(tables) == 1 and name not in tables else None
        return replace(member(name), remarks=remarks, nodes=nodes, subject=subject)


def choose_part(
    origin: str,
    what: str,
    names: list[str],
    part: str | None,
    aside: Iterable[str] = (),
    subject: str = "network",
) -> tuple[str, tuple[str, ...]]:
    """The sheet, file, matrix or network to read, and a remark if there are others."""
    if part is not None:
        found = [each for each in names if part.lower() in (each.lower(), Path(each).name.lower())]
        if not found:
            raise InputError(f"{origin} has no {what} {part!r}. {suggestion(part, names)}")
        return found[0], ()
    left = [each for each in names if each not in aside and not re.match(_ASIDE, Path(each).name)]
    named = [each for each in left if subject and re.match(_SUBJECTS[subject], Path(each).name)]
    left = named or left or names
    if not left:
        raise InputError(f"{origin} is empty: it holds no {what} with data. Export it again.")
    if len(left) > 1:
        listed = ", ".join(map(repr, left[:8]))
        hint = f", or name it {subject!r}" if subject not in ("", "network") else ""
        raise DoubtError(
            f"{origin} holds more than one {what}: {listed}. Save the right one by itself{hint}.",
            *({"part": name} for name in left[:8]),
        )
    return left[0], (f"Read the {what} {left[0]!r}, of {len(names)}.",) if len(names) > 1 else ()


def _identified(origin: str, stream: Any) -> File:
    if unread := _UNREAD_ENDINGS.get(plain_name(origin).suffix):
        raise InputError(f"{origin}: this is {unread}, which is not read. {_EXPORT}.")
    data = _within_limits(origin, stream)
    kind = next((kind for mark, kind in _KINDS.items() if re.match(mark, data)), "text")
    for opening, unread in _UNREAD_OPENINGS.items():
        if kind == "text" and re.match(opening, data[:300], re.DOTALL):
            raise InputError(f"{origin}, line 1: this is {unread}.")
    if kind == "zip":
        with reading_as(origin, "a zip archive or a workbook"):
            sizes = {e.filename: e.file_size for e in zipfile.ZipFile(io.BytesIO(data)).infolist()}
        kind = "xlsx" if "xl/workbook.xml" in sizes else "SciPy" if "format.npy" in sizes else kind
        # `zipfile` never unpacks more than an archive states.
        _check_bytes(origin, sum(sizes.values()), kind)
    return File(origin, data, kind)


def _check_bytes(origin: str, size: int, kind: str = "text", line: int = 0) -> None:
    most = MOST_WORKBOOK_BYTES if kind == "xlsx" else MOST_BYTES
    if size > most or line > MOST_LINE_BYTES:
        limit = f"{most / 2**30:g} GiB unpacked, or {MOST_LINE_BYTES / 2**20:g} MiB a line"
        raise InputError(f"{origin} is past the limit of {limit}. Read a part of it.")


def _within_limits(origin: str, stream: Any) -> bytes:
    """A large file is measured before it is held, so that one past the limit takes no memory."""
    blocks, size, lines, unbroken = [], 0, 0, 0
    with reading_as(origin, "compressed as its name says"):
        while block := stream.read(_HELD_BYTES):
            first = min((at for at in map(block.find, b"\n\r") if at >= 0), default=len(block))
            _check_bytes(origin, size := size + len(block), line=unbroken + first)
            breaks = block.count(b"\n") or block.count(b"\r")
            check_size(origin, lines=(lines := lines + breaks))
            tail = len(block) - 1 - max(map(block.rfind, b"\n\r"))
            unbroken = tail if breaks else unbroken + tail
            blocks.append(block)
            if size > _HELD_BYTES and stream.seekable():
                blocks.clear()
        if size + _BYTES_A_LINE * lines > psutil.virtual_memory().total:
            raise MemoryError  # The system would kill the process without a word.
        if size and not blocks:
            stream.seek(0)
            return stream.read()
        return b"".join(blocks)


def sheet_text(file: File, part: str | None) -> File:
    tables, cells = {}, 0
    # openpyxl warns of the styles and extensions that it skips.
    with reading_as(file.origin, "a workbook"), warnings.catch_warnings(action="ignore"):
        for name, sheet in _sheets(file):
            rows = []
            for row in sheet:
                check_size(file.origin, cells=(cells := cells + max(len(row), 1)))
                ends = (end for end, cell in enumerate(row, 1) if cell not in (None, ""))
                rows.append(list(map(_spelt, row[: max(ends, default=0)])))
            if any(rows):
                tables[name] = rows
    name, remarks = choose_part(file.origin, "sheet", list(tables), part, subject=file.subject)
    width = max(map(len, tables[name]))
    check_size(file.origin, cells=width * len(tables[name]))
    padded = pd.DataFrame([row + [""] * (width - len(row)) for row in tables[name]], dtype=object)
    text = padded.to_csv(sep="\t", header=False, index=False)
    return replace(file, data=text.encode(), remarks=(*file.remarks, *remarks))


def _sheets(file: File) -> Iterator[tuple[str, Iterable[Sequence]]]:
    """Row by row where a sheet can be huge, as pandas would hold every cell up to the farthest."""
    if file.kind == "xls":
        book = pd.ExcelFile(io.BytesIO(file.data), engine_kwargs={"logfile": io.StringIO()})
        sheets = book.parse(None, header=None, dtype=object, na_filter=False)
        yield from ((name, each.fillna("#N/A").to_numpy()) for name, each in sheets.items())
        return
    import openpyxl

    for sheet in openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True):
        sheet.reset_dimensions()
        yield sheet.title, sheet.values


def _spelt(value: Any) -> str:
    if value is None or isinstance(value, str):
        return " ".join((value or "").replace("\t", " ").splitlines())
    return str(value).removesuffix(".0").removesuffix(" 00:00:00")

"""Digests of source code that change with its meaning, not with comments or docstrings."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tasks.support.errors import InputError
from tasks.support.project import PROJECT_ROOT

_WHEEL_PREFIX = "geodesica."
_TIMES_AT_IMPORT = {file: file.stat().st_mtime_ns for file in PROJECT_ROOT.glob("tasks/**/*.py")}


@dataclass(frozen=True)
class Source:
    digest: str
    imports: frozenset[str]
    texts: frozenset[str]


def read_source(path: Path) -> Source:
    """Digest one file and list its texts and the absolute and relative names that it imports."""
    return _parse(path.read_bytes(), path.name)


def reachable(path: Path) -> dict[Path, Source]:
    """The file at `path` and the project's files that it imports, however indirectly."""
    found = {path: read_source(path)}
    waiting = [path]
    while waiting:
        for name in found[waiting.pop()].imports:
            for imported in _files_of(name):
                if imported not in found:
                    found[imported] = read_source(imported)
                    waiting.append(imported)
    return found


def digest_of(sources: dict[Path, Source]) -> str:
    """One digest for a set of files, wherever they are installed."""
    digests = sorted(source.digest for source in sources.values())
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def refuse_changed_code(files: Iterable[Path]) -> None:
    """A digest reads the disk, and must not vouch for older code that Python has already loaded."""
    for file in files:
        if file in _TIMES_AT_IMPORT and file.stat().st_mtime_ns != _TIMES_AT_IMPORT[file]:
            raise InputError(f"{file} has changed since Geodesica was imported. Restart Python.")


@cache
def _parse(text: bytes, name: str) -> Source:
    tree = ast.parse(text, name)
    imports: set[str] = set()
    texts: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            node.module = (node.module or "").removeprefix(_WHEEL_PREFIX)
            module = "." * node.level + node.module
            joint = "." if node.module else ""
            imports.update([module, *(module + joint + alias.name for alias in node.names)])
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            texts.add(node.value)
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [line for line in node.body if not _is_docstring(line)]
    digest = hashlib.sha256(ast.unparse(tree).encode()).hexdigest()
    return Source(digest, frozenset(imports), frozenset(texts))


def _is_docstring(line: ast.stmt) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)


def _files_of(name: str) -> Iterator[Path]:
    stem = PROJECT_ROOT.joinpath(*name.split("."))
    for candidate in (stem.parent / f"{stem.name}.py", stem / "__init__.py"):
        if candidate.is_file():
            yield candidate

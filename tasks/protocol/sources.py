"""Whose a source file is, and what it means."""

import ast
import hashlib
import sysconfig
from functools import cache
from pathlib import Path

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


@cache
def is_installed(file: str) -> bool:
    path = Path(file)
    return bool({"site-packages", "dist-packages"} & {*path.parts}) or (
        path.is_relative_to(_STANDARD_LIBRARY)
    )


@cache
def meaning_of(source: bytes) -> str:
    """A digest of source code that ignores its comments, docstrings and layout."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return hashlib.sha256(source).hexdigest()
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest()

"""The code and the versions that results depend on."""

import hashlib
import re
import subprocess
from functools import cache, lru_cache
from importlib import metadata
from pathlib import Path

from tasks.protocol.user_code import UserCode
from tasks.support.errors import InputError
from tasks.support.files import PROJECT_ROOT

_PRESENTING = ("commands", "figures", "results")
# A new release of any of these may change a result, so they are part of every stage's key.
COMPUTING_LIBRARIES = (
    "numpy",
    "scipy",
    "numba",
    "igraph",
    "pandas",
    "pyarrow",
    "scikit-learn",
)


def own_version() -> str:
    try:
        return metadata.version("geodesica")
    except metadata.PackageNotFoundError:
        # A job's working directory runs without being installed.
        return "source"


@cache
def library_versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in COMPUTING_LIBRARIES}


@lru_cache(1)
def commit_of(code: UserCode) -> str:
    """The git commit that the user's code stands on, if it is in a repository."""
    files = [Path(source.file) for source in code.sources.values() if not source.portions]
    inside = [str(file) for file in files if file.is_relative_to(code.folder)]
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--"]
    try:
        done = subprocess.run(
            [*command, *(inside or ["."])], cwd=code.folder, capture_output=True, timeout=10
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    if not (commit := re.search(rb"# branch.oid ([0-9a-f]+)", done.stdout)):
        return ""
    edited = re.search(rb"(?m)^[^#]", done.stdout.strip())
    return commit[1].decode() + ("+edits" if edited else "")


def own_code() -> str:
    """A digest of Geodesica's code, without its comments and what only draws or prints."""
    if (digest := _read_own_code()) != _AT_IMPORT:
        raise InputError("Geodesica has changed on disk since it was imported. Restart Python.")
    return digest


def _read_own_code() -> str:
    files = [*PROJECT_ROOT.glob("tasks/**/*.py"), *PROJECT_ROOT.glob("runner/**/*.py")]
    computing = (file for file in sorted(files) if file.parent.name not in _PRESENTING)
    text = b"".join(file.read_bytes() for file in computing)
    return hashlib.sha256(re.sub(rb"(?m)^\s*(#.*)?\n", b"", text)).hexdigest()


_AT_IMPORT = _read_own_code()

"""The versions that results depend on."""

from functools import cache
from importlib import metadata

# A new release of any of these may change a result, so they are part of every stage's key.
COMPUTING_LIBRARIES = (
    "numpy",
    "scipy",
    "numba",
    "igraph",
    "pandas",
    "gensim",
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

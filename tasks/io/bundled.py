"""The networks that come with the package, by name."""

from pathlib import Path

from tasks.support.project import PROJECT_ROOT

BUNDLED = {"as-22july06": PROJECT_ROOT / "experiments" / "data" / "as-22july06.tsv.gz"}


def network_file(name: str | Path) -> Path:
    """The file of that name or, if there is none, the bundled network."""
    return Path(name) if Path(name).exists() else BUNDLED.get(str(name), Path(name))

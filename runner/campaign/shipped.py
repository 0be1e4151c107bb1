"""The campaigns that come with Geodesica."""

from pathlib import Path

import pandas as pd
import yaml

from tasks.support.errors import InputError, suggestion
from tasks.support.files import PROJECT_ROOT


def shipped_files() -> dict[str, Path]:
    return {file.stem: file for file in sorted((PROJECT_ROOT / "experiments").glob("*.yaml"))}


def campaign_file(campaign: str | Path) -> Path:
    """The file at that path, or else the shipped campaign of that name."""
    path, shipped = Path(campaign), shipped_files()
    if path.is_file():
        return path
    if str(campaign) in shipped:
        return shipped[str(campaign)]
    nearby = [str(file) for file in path.parent.glob("*.y*ml")]
    advice = suggestion(campaign, [*nearby, *shipped])
    raise InputError(f"{campaign} is neither a file nor a shipped campaign. {advice}")


def campaigns() -> pd.DataFrame:
    """The shipped campaigns: `name`, `description` and the `path` to copy as a starting point."""
    return pd.DataFrame(
        {
            "name": name,
            "description": " ".join(yaml.safe_load(file.read_bytes())["description"].split()),
            "path": file,
        }
        for name, file in shipped_files().items()
    )

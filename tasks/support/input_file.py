"""A file that a campaign reads: on disk, or at a URL with a checksum."""

import os
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import Field, PrivateAttr, ValidationInfo, model_validator

from tasks.support.errors import InputError, suggestion
from tasks.support.files import PROJECT_ROOT, content_digest, parameters_beside
from tasks.support.options import Options, key_error


def data_folders(campaign_folder: Path) -> list[Path]:
    """Where a campaign's files are looked for, in order."""
    data = os.environ.get("GEODESICA_DATA")
    return [campaign_folder, Path(data)] if data else [campaign_folder]


def input_digest(path: Path) -> str:
    """A file that cannot be opened has one too, so that only the stage that reads it fails."""
    try:
        return content_digest(path)
    except OSError:
        return f"unreadable {path.name}"


class InputFile(Options):
    """Written as a path, or as a block. Stages are keyed by the file's content."""

    path: str | None = None
    """Relative to the campaign file, else to $GEODESICA_DATA."""
    url: str | None = None
    """Where to download the file, once, if there is no `path`."""
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = None
    """The checksum of the file at `url`."""
    published: str | None = None
    """Where the file is published, shown when it is absent."""

    _found: Path | None = PrivateAttr(None)
    _downloads: dict[tuple[str, str], Path] = PrivateAttr(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        return {"path": str(given)} if isinstance(given, str | Path) else given

    @model_validator(mode="after")
    def _find(self, info: ValidationInfo) -> Self:
        if (self.path is None) == (self.url is None):
            raise InputError("give either 'path' or 'url'.")
        if (self.url is None) != (self.sha256 is None):
            raise InputError("'url' and 'sha256' go together, so that a download can be checked.")
        if self.path is not None and self._found is None:
            context = info.context or {}
            # A path typed on the command line is first tried from where it was typed.
            typed = self.path in context.get("typed", ()) and Path(self.path).is_file()
            self._found = self._search(
                self.path, Path() if typed else context.get("folder", Path())
            )
        # Shared by a campaign's cases, and carried to the task that reads the file.
        self._downloads = (info.context or {}).get("downloads", self._downloads)
        return self

    @property
    def file_name(self) -> str:
        return Path(self.path or urlsplit(self.url or "").path).name

    def __str__(self) -> str:
        return self.path or self.file_name

    def local(self) -> Path:
        """The file on this machine, downloaded first if need be."""
        if self._found is not None:
            return self._found
        if (wanted := (str(self.sha256).lower(), self.file_name)) not in self._downloads:
            self._downloads[wanted] = self._download(*wanted)
        return self._downloads[wanted]

    def digests(self) -> dict[Path, str]:
        """Of the file and of any that is read with it."""
        paths = [self.local(), parameters_beside(self.local())]
        return {path: input_digest(path) for path in paths if path}

    def _download(self, checksum: str, name: str) -> Path:
        import pooch

        cache = pooch.os_cache("geodesica") / checksum
        try:
            return Path(pooch.retrieve(self.url, f"sha256:{checksum}", name, cache))
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot download {self.url}: {error}") from error

    def _search(self, path: str, campaign_folder: Path) -> Path:
        # Last, so that a copy of a shipped campaign still finds the files that came with it.
        folders = [*data_folders(campaign_folder), PROJECT_ROOT / "experiments"]
        places = [(folder / Path(path).expanduser()).absolute() for folder in folders]
        for place in places:
            if place.is_file() or (place.is_symlink() and not place.exists()):
                return place
        advice = f"It is published at: {self.published}." if self.published else ""
        if not advice and places[0].parent.is_dir():
            advice = suggestion(places[0].name, [file.name for file in places[0].parent.iterdir()])
        where = os.environ.get("GEODESICA_DATA") or "$GEODESICA_DATA (not set)"
        message = f"there is no file {path!r} in {campaign_folder.absolute()} or {where}. {advice}"
        raise key_error("path", message.strip())

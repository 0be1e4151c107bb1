"""Build hook: a wheel keeps everything inside one package, `geodesica`.

Top-level `tasks` and `runner` packages would collide with users' own files of those names.
"""

import re
import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

OWN_IMPORT = re.compile(r"^(\s*from )(?=(?:tasks|runner)[. ])", re.MULTILINE)
SHIPPED = [
    "runner/**/*.py",
    "runner/**/*.html",
    "tasks/**/*.py",
    "tasks/figures/explorer/*.css",
    "tasks/figures/explorer/*.html",
    "tasks/figures/explorer/*.js",
    "experiments/*.yaml",
    "experiments/*.py",
    "experiments/data/*",
]


class WheelLayout(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        sources = {
            f"geodesica/{file.relative_to(root).as_posix()}": file
            for pattern in SHIPPED
            for file in root.glob(pattern)
        }
        sources["geodesica/__init__.py"] = root / "geodesica.py"
        sources["runner.py"] = root / "runner" / "__main__.py"
        self.staging = tempfile.TemporaryDirectory()
        for number, (name, source) in enumerate(sorted(sources.items())):
            if source.suffix == ".py":
                text = OWN_IMPORT.sub(r"\1geodesica.", source.read_text("utf-8"))
                source = Path(self.staging.name, str(number))
                source.write_text(text, "utf-8")
                source.chmod(0o644)
            build_data["force_include"][str(source)] = name
        stub = Path(self.staging.name, "stub")
        stub.write_text(_api_stub(root))
        stub.chmod(0o644)
        build_data["force_include"][str(stub)] = "geodesica/__init__.pyi"


def _api_stub(root: Path) -> str:
    """The API as plain imports, since editors cannot follow its lazy ones."""
    homes = runpy.run_path(str(root / "geodesica.py"))["_HOMES"]
    return "".join(f"from .{home} import {name} as {name}\n" for name, home in homes.items())

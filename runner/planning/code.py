"""Which source code a function or class stands for."""

import inspect
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from tasks.fingerprint import PROJECT_ROOT, digest_of, reachable, read_source

_OWN_FOLDERS = (PROJECT_ROOT / "tasks", PROJECT_ROOT / "runner")


class CodeIndex:
    """Digests of the code that a plan uses, and the users' modules that workers will lack."""

    def __init__(self) -> None:
        self._digests: dict[str, str] = {}
        self._user_files: set[Path] = set()

    def digest(self, definition: Any) -> str:
        """A digest of the file that holds `definition` and of all the code that it imports."""
        name = definition.__module__
        if name not in self._digests:
            self._digests[name] = self._digest_module(sys.modules[name])
        return self._digests[name]

    def user_modules(self) -> list[ModuleType]:
        return [
            module
            for module in list(sys.modules.values())
            if inspect.ismodule(module)
            and Path(vars(module).get("__file__") or "") in self._user_files
        ]

    def _digest_module(self, module: ModuleType) -> str:
        file = Path(inspect.getfile(module))
        if any(file.resolve().is_relative_to(folder) for folder in _OWN_FOLDERS):
            return digest_of(reachable(file.resolve(), PROJECT_ROOT))
        depth = module.__name__.count(".") + (file.name == "__init__.py")
        root = file.parents[depth]
        if root.name in ("site-packages", "dist-packages"):
            package = root / module.__name__.partition(".")[0]
            sources = reachable(file, root, lambda path, _: path.is_relative_to(package))
        else:
            sources = reachable(file, root)
            self._user_files |= {
                path
                for path in sources
                if not any(path.is_relative_to(folder) for folder in _OWN_FOLDERS)
            }
        # A user's code can reach any of ours through `import geodesica`.
        ours = {path: read_source(path) for path in _OWN_FOLDERS[0].rglob("*.py")}
        return digest_of(sources | ours)

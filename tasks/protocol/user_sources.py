"""The source files that a user's module stands on, found without importing anything."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import metadata, util
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from tasks.protocol.named_files import named_file_digests
from tasks.support.fingerprint import PROJECT_ROOT, read_source

_OWN_FILES = [PROJECT_ROOT / name for name in ("tasks", "runner", "geodesica.py", "__init__.py")]


@dataclass(frozen=True)
class UserModule:
    file: str
    text: bytes
    folders: tuple[str, ...] | None
    """Where its submodules are, if it is a package."""


def find_sources(
    module: str, folder: Path, imports: Iterable[str] = ()
) -> tuple[dict[str, UserModule], set[str]]:
    """By name, the uninstalled modules that `module` and `imports` reach; and facts to key them.

    The facts cover their code, the data files that they name and installed packages' versions.
    """
    PathFinder.invalidate_caches()
    search = [str(folder.absolute()), *sys.path, str(Path.cwd())]
    modules: dict[str, UserModule] = {}
    facts: set[str] = set()
    waiting, seen = [module, *imports], set()
    while waiting:
        for name, spec in _lineage(waiting.pop(), search):
            if name in seen:
                continue
            seen.add(name)
            top, file = name.partition(".")[0], Path(spec.origin or "")
            if any(file.resolve().is_relative_to(own) for own in _OWN_FILES):
                # Through `import geodesica` it can reach all of the science.
                facts |= {read_source(each).digest for each in _OWN_FILES[0].rglob("*.py")}
                continue
            installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
            if installed:
                facts |= {f"{each} {metadata.version(each)}" for each in _providers().get(top, ())}
            if file.suffix != ".py" or (installed and top != module.partition(".")[0]):
                continue
            source = read_source(file)
            facts.add(f"{name} {source.digest}")
            folders = spec.submodule_search_locations
            package = name.rpartition(".")[0] if folders is None else name
            waiting += [util.resolve_name(each, package) for each in source.imports]
            if not installed:
                found = None if folders is None else tuple(folders)
                modules[name] = UserModule(str(file), file.read_bytes(), found)
                facts |= named_file_digests(source.texts, [file.parent, folder, Path()])
    return modules, facts


def _lineage(name: str, search: list[str]) -> Iterator[tuple[str, ModuleSpec]]:
    """The packages that importing `name` runs, then the module itself."""
    top, *inner = name.split(".")
    if top == "__main__" or top in sys.stdlib_module_names or not top.isidentifier():
        return
    # An editable installation may be found only by an import hook.
    spec = PathFinder.find_spec(top, search) or util.find_spec(top)
    while spec is not None:
        yield top, spec
        if not inner or spec.submodule_search_locations is None:
            return
        part = inner.pop(0)
        top, spec = f"{top}.{part}", PathFinder.find_spec(part, [*spec.submodule_search_locations])


@cache
def _providers() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())

"""The user's modules and objects in one campaign.

Modules are read afresh for each run and carried as text, so what runs is what was keyed: on any
worker, and whatever has been edited or imported under the same name since.
"""

import importlib
import sys
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import wraps
from importlib.abc import SourceLoader
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from tasks.protocol.file_watch import FileWatch, is_installed
from tasks.protocol.reach import Tracer, meaning_of
from tasks.support.errors import InputError, suggestion
from tasks.support.files import PROJECT_ROOT, current_folder, is_ours

# Put before the name of a user's module that another, such as `statistics`, already has.
ALIAS = "_own_"
# The loaded modules that are known to be none of the user's, so that each is looked at once.
_INSTALLED: set[str] = set()
# Searched last, so that a copy of a shipped campaign still finds the module that came with it.
_SHIPPED = str(PROJECT_ROOT / "experiments")


@dataclass(frozen=True)
class Source:
    file: str
    text: bytes
    portions: tuple[str, ...] = ()
    """The folders of a package that has no `__init__.py`; `file` is then the first of them."""

    def folders(self) -> list[str]:
        """Where a package has its modules. Any other module has none."""
        if self.portions:
            return [self.file, *self.portions[1:]]
        return [str(Path(self.file).parent)] if Path(self.file).name == "__init__.py" else []


@dataclass(eq=False)
class UserCode:
    folder: Path
    """Where modules are looked for first: beside the campaign file."""
    cwd: Path = field(default_factory=current_folder)
    search: list[str] = field(default_factory=lambda: [str(Path(x).absolute()) for x in sys.path])
    """The driver's import path, which a worker's does not repeat."""
    sources: dict[str, Source] = field(default_factory=dict)
    """By name, the modules imported so far."""
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    named: list[str] = field(default_factory=list)
    """The modules that the campaign names."""
    live: list[Any] = field(default_factory=list)
    """What a campaign written in Python holds as objects: functions, classes and graphs."""
    files: list[Path] = field(default_factory=list)
    """What the code is known to read, and all that other machines may be sent."""
    loading: bool = False
    _modules: dict[str, ModuleType] = field(default_factory=dict)
    _foreign: set[str] = field(default_factory=set)
    _entered: ExitStack | None = None

    def __post_init__(self) -> None:
        self.watch = FileWatch(self.folder)
        """What the code has read in this process, where it may since have cached it."""

    def enter(self) -> None:
        """Until `leave`, this campaign's modules stand in for all other uninstalled ones."""
        if self._entered is not None:
            return
        others, finder = _take_user_modules(), _Finder(self)
        sys.modules.update(self._modules)
        sys.meta_path.insert(0, finder)
        self._entered = ExitStack()
        self._entered.callback(sys.modules.update, others)
        self._entered.callback(lambda: self._modules.update(_take_user_modules()))
        self._entered.callback(sys.meta_path.remove, finder)

    def leave(self) -> None:
        if self._entered is not None:
            self._entered.close()
            self._entered = None

    @contextmanager
    def active(self) -> Iterator[None]:
        outermost = self._entered is None
        self.enter()
        try:
            yield
        finally:
            if outermost:
                self.leave()

    def load(self, reference: str) -> Any:
        """What `module:name` names, in `folder`, the installed packages or the current folder."""
        module, _, name = (part.strip() for part in reference.partition(":"))
        if module == "__main__":
            raise InputError(f"{reference} has no file. Give the function itself, without quotes.")
        self.enter()
        self.loading = True
        try:
            with self.watch.watching():
                found = vars(self._import(module))
        except (Exception, SystemExit) as error:
            raise InputError(
                f"cannot load {reference} from {self.folder} or the installed packages: "
                f"{type(error).__name__}: {error}."
            ) from error
        finally:
            self.loading = False
        if name not in found:
            advice = suggestion(name, [each for each in found if not each.startswith("_")])
            raise InputError(f"{module} has no function {name!r}. {advice}")
        return found[name]

    def _import(self, name: str) -> ModuleType:
        taken = is_ours(name) or name in sys.stdlib_module_names
        if taken and (file := self.folder / f"{name}.py").is_file() and name != "geodesica":
            name = ALIAS + name
            self.sources.setdefault(name, Source(str(file), file.read_bytes()))
        if name not in self.named:
            importlib.invalidate_caches()
            self.named.append(name)
        return importlib.import_module(name)

    def tracer(self) -> Tracer:
        return Tracer(self._source_of, lambda: list(self.sources))

    def _source_of(self, name: str) -> tuple[bytes, str] | None:
        """The text and the package of a module of the user's, which need not have been imported."""
        parent = name.rpartition(".")[0]
        if name not in self.sources and name not in self._foreign:
            self._foreign.add(name)
            if name.strip(".") and (not parent or self._source_of(parent)):
                path = self.sources[parent].folders() if parent else None
                if path != []:
                    _Finder(self).search(name, path)
        if (source := self.sources.get(name)) is None:
            return None
        return source.text, name if source.folders() else parent


def load_function(reference: str) -> Any:
    """`module:function` outside a campaign, from the current folder."""
    code = UserCode(current_folder())
    with code.active():
        function = code.load(reference)
    return wraps(function)(code.active()(function)) if callable(function) else function


def _take_user_modules() -> dict[str, ModuleType]:
    """Remove the uninstalled modules from `sys.modules`, and return them."""
    found, compiled = {}, set()
    for name in sys.modules.keys() - _INSTALLED:
        module = sys.modules.get(name)
        spec = vars(module).get("__spec__") if type(module) is ModuleType else None
        if spec is None or name in ("__main__", "__mp_main__") or is_ours(name):
            continue
        places = [spec.origin] if spec.has_location else [*(spec.submodule_search_locations or ())]
        if places and not any(map(is_installed, places)):
            found[name] = module
            if places[0].endswith(tuple(EXTENSION_SUFFIXES)):
                compiled.add(name.partition(".")[0])
        else:
            _INSTALLED.add(name)
    # A package with compiled parts cannot be imported twice.
    return {name: sys.modules.pop(name) for name in found if name.partition(".")[0] not in compiled}


class _Finder(SourceLoader):
    """Imports from the carried text, never from bytecode that may be a second out of date."""

    def __init__(self, code: UserCode) -> None:
        self._code = code

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        code = self._code
        if name not in code.sources:
            spec = self.search(name, path)
            if name not in code.sources:
                return spec if spec and spec.origin else None
            # Imported only now, by a computed name: no key has covered it.
            if not code.loading and not (source := code.sources[name]).portions:
                place = code.watch.place(source.file)
                code.watch.read.setdefault(f"code:{place}", meaning_of(source.text))
        if not (source := code.sources[name]).portions:
            return spec_from_file_location(name, source.file, loader=self)
        package = ModuleSpec(name, None, is_package=True)
        package.submodule_search_locations = source.folders()
        return package

    def search(self, name: str, path: Any) -> ModuleSpec | None:
        """Find a module, and carry its text if it is the user's."""
        code = self._code
        if is_ours(name) or name.partition(".")[0] in sys.stdlib_module_names:
            return None
        uninstalled = [each for each in code.search if not is_installed(each)]
        search = [str(code.folder), *sys.path, *uninstalled, str(code.cwd), _SHIPPED]
        spec = PathFinder.find_spec(name, path or search)
        if spec is None or not spec.origin:
            # An editable installation may be found only by an import hook.
            hooks = (each for each in sys.meta_path if not isinstance(each, _Finder))
            specs = (each.find_spec(name, path) for each in hooks)
            spec = next((each for each in specs if each and each.origin), spec)
        if spec and _is_users(spec):
            if spec.origin is None:
                portions = tuple(spec.submodule_search_locations or ())
                code.sources[name] = Source(portions[0], b"", portions)
            else:
                code.sources[name] = Source(spec.origin, Path(spec.origin).read_bytes())
        return spec

    def is_package(self, name: str) -> bool:
        return bool(self._code.sources[name].folders())

    def get_filename(self, name: str) -> str:
        return self._code.sources[name].file

    def get_data(self, path: str) -> bytes:
        texts = (source.text for source in self._code.sources.values() if source.file == path)
        return Path(path).read_bytes() if (text := next(texts, None)) is None else text


def _is_users(spec: ModuleSpec) -> bool:
    places = [spec.origin] if spec.origin else list(spec.submodule_search_locations or ())
    return (spec.origin or ".py").endswith(".py") and not any(map(is_installed, places))

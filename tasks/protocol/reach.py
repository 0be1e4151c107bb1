"""What a function of the user's can reach: the code that it names, and all that this code names.

A module's text is split into its statements. One that only defines a name counts if the name is
reached. One that may do more as the module is imported, such as a call, always counts. Where names
are computed, as by `getattr(module, ...)` or `globals()`, the whole module counts.
"""

import ast
import copy
import dis
import hashlib
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.util import resolve_name
from types import CodeType
from typing import NamedTuple, TypeAlias

from tasks.support.files import is_ours

# A name and the attributes that are taken of it: `helper.rates.get` is three long.
Chain: TypeAlias = tuple[str, ...]

_Documented: TypeAlias = ast.Module | ast.ClassDef | ast.FunctionDef

# With these, code can get at any name of its module, or of any module.
ANY_GLOBAL = frozenset({"eval", "exec", "globals", "__globals__"})
_IMPORTERS = {"__import__", "import_module", "run_module", "run_path"}
_ANY_MODULE = {*_IMPORTERS, "modules", "pickle", "read_pickle", "joblib"}
# Calling these changes nothing, and calls none of their arguments.
_INERT_CALLS = {"Study", "Roles", "Field", "field", "partial", "Path", "dict", "set", "range"}

# Libraries that open files only through Python, where that is seen, but for the names given.
_PLAIN_LIBRARIES = {
    "geodesica": "read_graph|load_.*",
    "igraph": "(?i:read|load)(?!_text|_bytes|_csv).*",
    "pandas": "read_(?!text|bytes|csv).*|HDFStore",
    "scipy": "mmread",
    **dict.fromkeys(["matplotlib", "networkx", "numba", "numpy", "pydantic", "seaborn"], ""),
    **dict.fromkeys(["sklearn", "statsmodels", "sympy", "tqdm", "yaml"], ""),
}
_READING_STANDARD = {"ctypes", "dbm", "ftplib", "http", "shelve", "sqlite3", "urllib"}
_LAUNCHERS = {"subprocess": ".*", "os": r"system|popen|(posix_)?spawn.*|exec[lv].*"}


@dataclass
class Reach:
    """What the reached code mentions."""

    libraries: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)

    def add(self, other: "Reach") -> None:
        self.libraries |= other.libraries
        self.names |= other.names
        self.texts |= other.texts

    def add_library(self, module: str) -> None:
        top = module.partition(".")[0]
        # `os.system` belongs to `posix` or `nt`.
        self.libraries.add("geodesica" if is_ours(top) else "os" if top in ("posix", "nt") else top)

    def runs_programs(self) -> bool:
        return any(self._uses(library, names) for library, names in _LAUNCHERS.items())

    def reads_environment(self) -> bool:
        return self._uses("os", "environb?|getenvb?")

    def unseen_reader(self) -> str:
        """A library through which the code may read files without Python knowing, if any."""
        for library in sorted(self.libraries):
            if library in _PLAIN_LIBRARIES:
                if self._uses(library, _PLAIN_LIBRARIES[library]):
                    return library
            elif library in _READING_STANDARD or library not in sys.stdlib_module_names:
                return library
        if self.names & _IMPORTERS:
            return "a module that it imports by a computed name"
        return "another program" if self.runs_programs() else ""

    def _uses(self, library: str, pattern: str) -> bool:
        return library in self.libraries and any(re.fullmatch(pattern, x) for x in self.names)


class Mentions(NamedTuple):
    chains: frozenset[Chain]
    """The globals that it reads."""
    imports: frozenset[tuple[str, Chain]]
    """Each module that it imports, as written, with the name that it takes from it."""
    names: frozenset[str]
    texts: frozenset[str]


def mentions_of(code: CodeType) -> Mentions:
    """Of some compiled code, and of the functions and classes inside it."""
    chains: set[Chain] = set()
    imports: set[tuple[str, Chain]] = set()
    names, texts = set(code.co_names), set(_texts_in(code.co_consts))
    # As in `table.query("size > @LIMIT")`.
    chains.update((name,) for text in texts for name in re.findall(r"@(\w+)", text))
    steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    for at, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
            end = at + 1
            while steps[end].opname in ("LOAD_ATTR", "LOAD_METHOD"):
                end += 1
            chains.add(tuple(each.argval for each in steps[at:end]))
        elif step.opname == "IMPORT_NAME":
            module, taken = "." * steps[at - 2].argval + step.argval, steps[at - 1].argval
            imports.update((module, () if name == "*" else (name,)) for name in taken or "*")
    found = [Mentions(*map(frozenset, (chains, imports, names, texts)))]  # type: ignore[arg-type]
    found += [mentions_of(each) for each in code.co_consts if isinstance(each, CodeType)]
    return Mentions(*(frozenset().union(*parts) for parts in zip(*found, strict=True)))


def _texts_in(constants: tuple[object, ...] | frozenset[object]) -> Iterator[str]:
    for each in constants:
        if isinstance(each, tuple | frozenset):
            yield from _texts_in(each)
        elif isinstance(each, str):
            yield each


@dataclass(eq=False)
class _Statement:
    node: ast.stmt
    mentions: Mentions
    meaning: str


class _Module:
    """A module's statements, by the names that they define."""

    def __init__(self, text: bytes) -> None:
        self.statements: list[_Statement] = []
        self.defining: dict[str, list[_Statement]] = defaultdict(list)
        self.imported: dict[str, list[tuple[str, Chain]]] = defaultdict(list)
        """For each imported name, its module as written and what is taken from it."""
        self.loads: list[tuple[str, Chain]] = []
        """All that the plain imports at the top bring in, used or not."""
        for node in _statements_in(text):
            if isinstance(node, ast.Import | ast.ImportFrom) and node.names[0].name != "*":
                self._add_import(node)
            elif not _is_idle(node):
                code = compile(ast.Module([node], []), "", "exec", dont_inherit=True)
                statement = _Statement(node, mentions_of(code), _meaning(copy.deepcopy(node)))
                self.statements.append(statement)
                for step in dis.get_instructions(code):
                    if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
                        self.defining[step.argval].append(statement)

    def _add_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            if isinstance(node, ast.ImportFrom):
                self.loads.append(("." * node.level + (node.module or ""), (alias.name,)))
                self.imported[name].append(self.loads[-1])
            else:
                self.loads.append((alias.name, ()))
                self.imported[name].append((alias.name if alias.asname else name, ()))


_module_of = cache(_Module)


def _statements_in(text: bytes) -> list[ast.stmt]:
    """None of a broken module, whose import fails where a function asks for it."""
    try:
        compile(text, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return []
    return ast.parse(text).body


def _is_idle(node: ast.stmt) -> bool:
    """A docstring, or what runs only in a script."""
    if isinstance(node, ast.If):
        return ast.unparse(node.test) == "__name__ == '__main__'" and not node.orelse
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _only_defines(node: ast.AST, is_own: Callable[[str], bool]) -> bool:
    """Whether running it changes nothing but its own names. A function's body does not run."""
    inner: list[ast.AST] = list(ast.iter_child_nodes(node))
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            given = [*node.decorator_list, *getattr(node, "bases", ())]
            given += [each.value for each in getattr(node, "keywords", ())]
            # The user's own decorator or base class may keep a register of what it is given.
            names = (x.id for each in given for x in ast.walk(each) if isinstance(x, ast.Name))
            harmless = not any(map(is_own, names))
            inner = [node.args] if isinstance(node, ast.FunctionDef) else [*node.body]
        case ast.Lambda():
            harmless, inner = True, [node.args]
        case ast.Call():
            harmless = ast.unparse(node.func).rpartition(".")[2] in _INERT_CALLS
        case ast.Attribute() | ast.Subscript():
            harmless = isinstance(node.ctx, ast.Load)
        case ast.stmt():
            harmless = isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr | ast.Pass)
        case _:
            harmless = True
    return harmless and all(_only_defines(each, is_own) for each in inner)


class Tracer:
    """Follows names through the user's modules, and collects the statements that count."""

    def __init__(
        self, source_of: Callable[[str], tuple[bytes, str] | None], modules: Callable[[], list[str]]
    ) -> None:
        """`source_of` gives the text and the package of a module, if it is the user's."""
        self._source_of, self._all_modules = source_of, modules
        self.reach = Reach()
        self.loaded: dict[str, _Module] = {}
        self._counted: dict[str, set[_Statement]] = defaultdict(set)
        self._followed: set[tuple[str, Chain]] = set()
        self._bindings: set[str] = set()

    def meanings(self) -> list[str]:
        """Of all that has been reached, in an order that no other edit changes."""
        return sorted(self._bindings) + [
            f"{name} {each.meaning}"
            for name, module in sorted(self.loaded.items())
            for each in module.statements
            if each in self._counted[name]
        ]

    def load(self, name: str) -> _Module | None:
        """Count what importing a module does."""
        if name in self.loaded or (source := self._source_of(name)) is None:
            return self.loaded.get(name)
        module = self.loaded[name] = _module_of(source[0])

        def is_own(root: str) -> bool:
            origins = (self._absolute(x, source[1]) for x, _ in module.imported.get(root, ()))
            return root in module.defining or any(map(self._source_of, origins))

        self.load(name.rpartition(".")[0])
        for origin, taken in module.loads:
            self.load(origin := self._absolute(origin, source[1]))
            self.load(".".join([origin, *taken]))
        starred = any(isinstance(each.node, ast.ImportFrom) for each in module.statements)
        for statement in module.statements:
            if not _only_defines(statement.node, lambda root: starred or is_own(root)):
                self._count(name, statement)
        return module

    def follow(self, name: str, chain: Chain) -> None:
        """Count what `chain` stands for in a module, or all of it if the chain is empty."""
        if (name, chain) in self._followed:
            return
        self._followed.add((name, chain))
        self.reach.names.update(chain)
        if (module := self.load(name)) is None:
            self.reach.add_library(name)
        elif chain and (chain[0] in module.defining or chain[0] in module.imported):
            self._follow_global(name, chain)
            # In a package, `from . import part` defines the name by that very name.
            if self._source_of(f"{name}.{chain[0]}"):
                self.follow(f"{name}.{chain[0]}", chain[1:])
        elif chain and self._source_of(f"{name}.{chain[0]}"):
            self.follow(f"{name}.{chain[0]}", chain[1:])
        else:
            for statement in module.statements:
                self._count(name, statement)
            for each in list(module.imported):
                self._follow_global(name, (each,))
            for part in [each for each in self._all_modules() if each.startswith(f"{name}.")]:
                self.follow(part, ())

    def note(self, mentions: Mentions, package: str) -> None:
        """Count what some code imports, and take down what it mentions."""
        self.reach.add(Reach(set(), set(mentions.names), set(mentions.texts)))
        for origin, taken in mentions.imports:
            self.follow(self._absolute(origin, package), taken)
        # Geodesica's own functions take a user's as `module:function`.
        for named in filter(None, map(re.compile(r"([\w.]+):(\w+)").fullmatch, mentions.texts)):
            if self._source_of(named[1]):
                self.follow(named[1], (named[2],))

    def _follow_global(self, name: str, chain: Chain) -> None:
        module = self.loaded[name]
        for statement in module.defining.get(chain[0], ()):
            self._count(name, statement)
        for origin, taken in module.imported.get(chain[0], ()):
            self._bindings.add(f"{name} {chain[0]} {origin} {taken}")
            self.follow(self._absolute(origin, self._package(name)), (*taken, *chain[1:]))

    def _count(self, name: str, statement: _Statement) -> None:
        if statement in self._counted[name]:
            return
        self._counted[name].add(statement)
        self.note(statement.mentions, self._package(name))
        for chain in statement.mentions.chains:
            self._follow_global(name, chain)
        if statement.mentions.names & _ANY_MODULE:
            for each in self._all_modules():
                self.follow(each, ())
        elif statement.mentions.names & ANY_GLOBAL:
            self.follow(name, ())

    def _package(self, name: str) -> str:
        return (self._source_of(name) or (b"", ""))[1]

    @staticmethod
    def _absolute(written: str, package: str) -> str:
        try:
            return resolve_name(written, package)
        except ImportError:
            return written


@cache
def meaning_of(source: bytes) -> str:
    """A digest of source code that ignores its comments, docstrings and layout."""
    try:
        return _meaning(ast.parse(source))
    except (SyntaxError, ValueError):
        return hashlib.sha256(source).hexdigest()


def _meaning(tree: ast.AST) -> str:
    for node in ast.walk(tree):
        if isinstance(node, _Documented) and ast.get_docstring(node):
            del node.body[0]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest()

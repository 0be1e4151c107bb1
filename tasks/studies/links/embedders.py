"""What `embedding-quality` can compare: our embedders, a function, a program or a ready map."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    PrivateAttr,
    SerializeAsAny,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from tasks.embedding.embedder import Hyperbolic, UserEmbedder
from tasks.geometry.map_files import load_map
from tasks.geometry.map_import import import_map
from tasks.geometry.sides import map_for_graph, sides, with_sides
from tasks.graph.graph import Graph
from tasks.links.spaces import FlatMap, Metric, Space, read_flat_map
from tasks.paths.method import Evidence, Method
from tasks.paths.ranking import choose_method
from tasks.protocol.user_call import with_options
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.options import Options, key_error, known_name

SpaceName = Literal["hyperbolic", "euclidean", "cosine", "dot"]
_FLAT_METHODS: dict[str, Metric] = {"node2vec": "cosine", "deepwalk": "cosine", "mds": "euclidean"}
_PLACEHOLDER = re.compile(r"\{(edges|out|seed|missing)\}")


class Contender(Options):
    label: str | None = None
    """What tables and figures call it."""

    def place(self, graph: Graph, missing: float, seed: int) -> Space:
        """The map of a graph that lacks the share `missing` of its links, in its node order."""
        raise NotImplementedError

    def seconds(self, links: float) -> float:
        return 0.1 + links * 3e-5


class Ours(Contender, Hyperbolic):
    def place(self, graph: Graph, missing: float, seed: int) -> Space:
        return Hyperbolic(**self._chosen()).embed(graph, missing, seed)

    def _chosen(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"label"})

    def __str__(self) -> str:
        return self.label or with_options("hyperbolic", self._chosen())


class Flat(Contender):
    """The points of the path-finding method of the same name, which ignore direction."""

    method: SerializeAsAny[Method]
    space: Metric | None = None

    def place(self, graph: Graph, missing: float, seed: int) -> Space:
        points = self.method.fit(Evidence(graph.undirected(), missing, seed))
        return FlatMap(graph.labels, points, self.space or _FLAT_METHODS[self.method.kind])

    def seconds(self, links: float) -> float:
        return self.method.cost(links, 0).fit

    def __str__(self) -> str:
        return self.label or with_options(
            str(self.method), {"space": self.space} if self.space else {}
        )


class Function(UserEmbedder, Contender):
    """It returns what any embedder may, or an array with a row of flat coordinates a node."""

    space: SpaceName | None = None

    def place(self, graph: Graph, missing: float, seed: int) -> Space:
        found = self.call(seed, graph, missing=missing, start=None)
        rows = isinstance(found, np.ndarray) and found.ndim == 2 and len(found) == graph.node_count
        if self.space == "hyperbolic" or (self.space is None and not rows):
            return self.map_from(found.T if rows else found, graph, missing)
        if isinstance(found, pd.DataFrame):
            return read_flat_map(found, graph.labels, self.space or "euclidean")
        wanted = f"an array with a row for each of the {graph.node_count:,} nodes"
        points = self.numbers(found, wanted)
        if points.ndim != 2 or len(points) != graph.node_count:
            raise InputError(f"{self.name} returned shape {points.shape}. Return {wanted}.")
        self.check_points(points)
        if self.space is None and points.shape[1] == 2 and np.nanmin(points[:, 0]) >= 0:
            raise InputError(
                f"{self.name} returned two columns, which could be r and theta or x and y. "
                "Add 'space: hyperbolic' or 'space: euclidean'."
            )
        return FlatMap(graph.labels, points, self.space or "euclidean")

    def __str__(self) -> str:
        return self.label or super().__str__()


class Outside(Contender):
    """An embedder whose map arrives as a file."""

    space: SpaceName
    """`hyperbolic` for a file that `import-map` reads; else rows of a node and its coordinates."""
    layout: Literal["r", "kappa"] | None = None
    degrees: bool = False

    def read(self, path: Path, graph: Graph) -> Space:
        if self.space != "hyperbolic":
            return read_flat_map(path, graph.labels, self.space)
        if self.layout is None and not self.degrees:
            return load_map(path, graph)
        return map_for_graph(
            import_map(path, graph, layout=self.layout, degrees=self.degrees), graph
        )


class Ready(Outside):
    map: InputFile

    def place(self, graph: Graph, missing: float, seed: int) -> Space:
        return self.read(self.map.local(), graph)

    def __str__(self) -> str:
        return self.label or self.map.file_name


class Program(Outside):
    command: Annotated[tuple[str, ...], Field(min_length=2)]
    """The program and its arguments. {edges}, {out}, {seed} and {missing} are filled in."""
    output: str = "{out}"
    """The file that it writes, such as `{out}.inf_coord`."""
    timeout: PositiveFloat | None = None
    """Seconds after which it is stopped, and counts as failed."""

    _files: dict[str, InputFile] = PrivateAttr(default_factory=dict)
    """The program and the files that its arguments name, so that a change of one runs it again."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_shell_line(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and isinstance(given.get("command"), str):
            example = '[embedder, "{edges}", "{out}"]'
            raise key_error("command", f"no shell reads it, so write a list, as in {example}.")
        return given

    @model_validator(mode="after")
    def _find_files(self, info: ValidationInfo) -> Self:
        if self._files:
            return self
        if not any("{edges}" in each for each in self.command):
            raise key_error("command", "no argument holds {edges}, the file of links to embed.")
        folder, (program, *arguments) = (info.context or {}).get("folder", Path()), self.command
        found = shutil.which(folder.absolute() / Path(program).expanduser()) or shutil.which(
            program
        )
        if found is None:
            raise key_error("command", f"{program!r} is no program in {folder} or on the PATH.")
        # Unlike `Path.is_file`, `isfile` takes any text.
        named = {each: folder / each for each in arguments if os.path.isfile(folder / each)}  # noqa: PTH113
        for name, path in {**named, program: Path(found)}.items():
            self._files[name] = InputFile(path=str(path.absolute()))
        return self

    def place(self, graph: Graph, missing: float, seed: int) -> Space:
        # Programs get plain numbers from 0, with no gap, whatever the labels hold.
        linked = np.flatnonzero(graph.undirected().degrees)
        numbered = Graph.from_links(
            len(linked), *graph.subgraph(linked).links(), directed=graph.directed
        )
        with TemporaryDirectory() as scratch:
            values = {"edges": Path(scratch, "graph.edges"), "out": Path(scratch, "map")}
            np.savetxt(values["edges"], np.column_stack(numbered.links()), fmt="%d")
            written = self._run(scratch, values | {"seed": seed % 2**31, "missing": missing})
            found = self.read(written, numbered)
        if isinstance(found, FlatMap):
            points = np.full((graph.node_count, found.points.shape[1]), np.nan)
            points[linked] = found.points
            return FlatMap(graph.labels, points, found.metric)
        renamed = (replace(side, labels=graph.labels[linked]) for side in sides(found).values())
        return map_for_graph(with_sides(renamed), graph)

    def _run(self, scratch: str, values: dict[str, Any]) -> Path:
        def filled(text: str) -> str:
            if text in self._files:
                return str(self._files[text].local())
            return _PLACEHOLDER.sub(lambda match: str(values[match[1]]), text)

        try:
            done = subprocess.run(
                list(map(filled, self.command)),
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=self.timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"{self} ran past its 'timeout' of {self.timeout:g} s.") from None
        if done.returncode:
            said = (done.stderr or done.stdout)[-1000:].decode(errors="replace").strip()
            raise InputError(f"{self} ended with status {done.returncode}. {said}")
        if not (output := Path(scratch, filled(self.output))).is_file():
            written = ", ".join(sorted(file.name for file in Path(scratch).iterdir()))
            raise InputError(
                f"{self} did not write {self.output}, where {{out}} is 'map'. Its folder holds: "
                f"{written}. Name the right file as 'output'."
            )
        return output

    def __str__(self) -> str:
        return self.label or " ".join(Path(each).name for each in self.command if "{" not in each)


def choose_contender(given: Any, info: ValidationInfo) -> Contender:
    if isinstance(given, Contender):
        return given
    if (own := Function.from_written(given, info)) is not None:
        return own
    block = dict(given) if isinstance(given, Mapping) else {"name": given}
    if "command" in block or "map" in block:
        return (Program if "command" in block else Ready).from_block(block, info)
    name = known_name(block.pop("name", "hyperbolic"), ["hyperbolic", *_FLAT_METHODS], "embedder")
    if name == "hyperbolic":
        return Ours.from_block(block, info)
    ours = {key: block.pop(key) for key in ("label", "space") if key in block}
    return Flat.from_block(ours | {"method": choose_method(block | {"name": name}, info)}, info)


ContenderOption = Annotated[
    SerializeAsAny[Contender],
    BeforeValidator(choose_contender),
    WithJsonSchema({"type": ["string", "object"]}),
]

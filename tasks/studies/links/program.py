"""An outside program as an embedder. It gets its arguments as a list, and no shell."""

import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Annotated, Any, Self

import numpy as np
import psutil
from pydantic import Field, PositiveFloat, PrivateAttr, ValidationInfo, model_validator

from tasks.geometry.sides import map_for_graph, sides, with_sides
from tasks.geometry.spaces import FlatMap, Space
from tasks.graph.graph import Graph
from tasks.protocol.file_watch import RunsProgram, is_installed
from tasks.studies.links.embedders import Outside
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.options import key_error

_LAST_WORDS = 1000
_PLACEHOLDER = re.compile(r"\{(edges|out|seed|missing)\}")


class Program(Outside, RunsProgram):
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

    def folders(self) -> list[Path]:
        files = [file.local() for file in self._files.values() if not _is_installed(file)]
        listed = [Path(x) for x in os.environ.get("PYTHONPATH", "").split(os.pathsep) if x]
        folders = [*(file.parent for file in files), *(x for x in listed if x.is_absolute())]
        return [each for each in folders if not is_installed(str(each))]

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

        with TemporaryFile() as said:
            arguments = list(map(filled, self.command))
            process = psutil.Popen(arguments, cwd=scratch, stdin=DEVNULL, stdout=said, stderr=said)
            try:
                status = process.wait(self.timeout)
            except psutil.TimeoutExpired:
                raise InputError(f"{self} ran past its 'timeout' of {self.timeout:g} s.") from None
            finally:
                _end(process)
            if status:
                said.seek(max(said.seek(0, os.SEEK_END) - _LAST_WORDS, 0))
                words = said.read().decode(errors="replace").strip()
                raise InputError(f"{self} ended with status {status}. {words}")
        if not (output := Path(scratch, filled(self.output))).is_file():
            written = ", ".join(sorted(file.name for file in Path(scratch).iterdir()))
            raise InputError(
                f"{self} did not write {self.output}, where {{out}} is 'map'. Its folder holds: "
                f"{written}. Name the right file as 'output'."
            )
        return output

    def __str__(self) -> str:
        return self.label or " ".join(Path(each).name for each in self.command if "{" not in each)


def _is_installed(file: InputFile) -> bool:
    """An interpreter, say, whose neighbours have nothing to do with it."""
    return file.local().parent.name in ("bin", "Scripts")


def _end(process: psutil.Popen) -> None:
    """Stop a program that still runs, with any that it started, as a wrapping script does."""
    with suppress(psutil.NoSuchProcess):
        for each in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()

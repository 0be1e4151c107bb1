"""Expanding an experiment's listed cases, zip, grid and sample into settings."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from runner.campaign.columns import follow, key_in
from runner.campaign.document import Document
from runner.campaign.ranges import Files, Range, Span
from runner.campaign.schema import ExperimentKeys
from tasks.protocol.study import StudyOptions
from tasks.protocol.user_call import UserCall, parameters_of
from tasks.sources.graph_source import FileGraph
from tasks.support.errors import InputError
from tasks.support.input_file import data_folders
from tasks.support.options import Place
from tasks.support.randomness import derive_seed


@dataclass(frozen=True)
class Setting:
    """One swept option's value in one case, and where it was written."""

    key: str
    value: Any
    place: Place


@dataclass
class Design:
    """Every combination of a listed case, a row of the zip, a point of the grid and a sample."""

    keys: ExperimentKeys
    document: Document
    place: Place
    context: dict[str, Any]

    def __post_init__(self) -> None:
        self._refuse_repeats()
        self._listed = [
            [Setting(key, value, (*self.place, "cases", at, key)) for key, value in case.items()]
            for at, case in enumerate(self.keys.cases)
        ]
        self._zipped = {key: self._settings("zip", key, x) for key, x in self.keys.zip.items()}
        self._grid = {key: self._settings("sweep", key, x) for key, x in self.keys.sweep.items()}
        self._spans = self.keys.sample.spans if self.keys.sample else {}
        if len(set(map(len, self._zipped.values()))) > 1:
            lengths = ", ".join(f"{key} has {len(each)}" for key, each in self._zipped.items())
            message = f"the lists must be equally long, but {lengths}."
            raise self.document.mistake((*self.place, "zip"), message)

    def count(self) -> int:
        zipped = max(map(len, self._zipped.values()), default=1)
        sampled = self.keys.sample.count if self.keys.sample else 1
        grid = math.prod(map(len, self._grid.values()))
        return len(self._listed) * zipped * grid * sampled * self.keys.replicates

    def cases(
        self, seed: int, validate: Callable[[list[Setting]], StudyOptions]
    ) -> Iterator[list[Setting]]:
        """`validate` makes a first case, which tells the options that take whole numbers."""
        first = [each[0] for each in (*self._zipped.values(), *self._grid.values())]
        first += [self._sampled(key, float(span.start)) for key, span in self._spans.items()]
        find, searched = self.keys.find, []
        if find:
            start, end = (
                Setting(find.option, float(value), (*self.place, "find", key))
                for key, value in (("from", find.start), ("to", find.to))
            )
            is_whole = _is_whole(validate([*self._listed[0], *first, end]), find.option, find)
            searched = [replace(start, value=round(start.value)) if is_whole else start]
        described = any(isinstance(x, Range) for x in (self.keys.zip | self.keys.sweep).values())
        first = [*self._listed[0], *first, *searched]
        example = validate(first) if described or self._spans else None

        def column(given: Any, settings: list[Setting], *, once: bool) -> list[Setting]:
            key, values = settings[0].key, [each.value for each in settings]
            if not isinstance(given, Range) or not _is_whole(example, key, given, values):
                return settings
            whole = [round(value) for value in values]
            kept = dict.fromkeys(whole) if once else whole
            return [Setting(key, value, settings[0].place) for value in kept]

        zipped = [column(self.keys.zip[key], x, once=False) for key, x in self._zipped.items()]
        grid = [column(self.keys.sweep[key], x, once=True) for key, x in self._grid.items()]
        rows, points = list(zip(*zipped, strict=True)) or [()], self._points(seed, example)
        for case, row in itertools.product(self._listed, rows):
            for point, sampled in itertools.product(itertools.product(*grid), points):
                yield [*case, *row, *point, *sampled, *searched]

    def _points(self, seed: int, example: StudyOptions | None) -> list[list[Setting]]:
        if self.keys.sample is None:
            return [[]]
        columns = []
        for key, shares in self.keys.sample.shares(derive_seed(seed, "sample")).items():
            span = self._spans[key]
            columns.append(map(span.whole_at if _is_whole(example, key, span) else span.at, shares))
        points = dict.fromkeys(zip(*columns, strict=True))
        return [list(map(self._sampled, self._spans, point)) for point in points]

    def _sampled(self, key: str, value: float) -> Setting:
        return Setting(key, value, (*self.place, "sample", key))

    def _settings(self, section: str, key: str, given: list[Any] | Range | Files) -> list[Setting]:
        place = (*self.place, section, key)
        if isinstance(given, Range):
            return [Setting(key, value, place) for value in given.values()]
        if not isinstance(given, Files):
            return [Setting(key, value, (*place, at)) for at, value in enumerate(given)]
        folders = data_folders(self.context["folder"])
        # A pattern typed on the command line is first tried from where it was typed.
        typed = given.files in self.context["typed"]
        try:
            values = given.values([Path(), *folders] if typed else folders)
        except InputError as error:
            raise self.document.mistake(place, str(error)) from None
        if typed:
            self.context["typed"].update(x if isinstance(x, str) else x["path"] for x in values)
        return [Setting(key, value, place) for value in values]

    def _refuse_repeats(self) -> None:
        keys = self.keys
        varied = {key: "cases" for case in keys.cases for key in case}
        sampled = keys.sample.spans if keys.sample else {}
        searched = [keys.find.option] if keys.find else []
        sections = {
            "zip": [*keys.zip],
            "sweep": [*keys.sweep],
            "sample": [*sampled],
            "find": searched,
        }
        for section, names in sections.items():
            for key in names:
                if varied.setdefault(key, section) != section:
                    message = f"{key!r} is also varied under {varied[key]!r}. Keep one of them."
                    raise self.document.mistake((*self.place, section, key), message)


def _is_whole(case: Any, key: str, span: Span, values: list[float] | None = None) -> bool:
    """Whether a span stands for whole numbers, given a case in which `key` was set to a float.

    The option's type decides. Where it has none, both ends must be written as whole numbers; and
    either all `values` are whole, or the default is and rounding makes no two values equal.
    """
    outer, _, name = key.rpartition(".")
    holder = follow(case, outer) if outer else getattr(case, "call", None)
    own = parameters_of(holder.function).get(name) if isinstance(holder, UserCall) else None
    if type(follow(case, key)) is int or (own and own.annotation in (int, "int")):
        return True
    if type(span.start) is not int or type(span.to) is not int:
        return False
    if values and all(value.is_integer() for value in values):
        return True
    if not own or own.annotation is not own.empty or type(own.default) is not int:
        return False
    return len(set(map(round, values))) == len(values) if values else abs(span.to - span.start) > 1


def with_value(block: Any, path: list[str], value: Any) -> Any:
    """A copy of nested blocks with one value set."""
    if not path:
        return value
    if block is not None and not isinstance(block, dict):
        # The short form of a block: a graph or its path, or the name of a transform or a method.
        source = "path" if isinstance(block, str) else "graph"
        block = {source if path[0] in FileGraph.model_fields else "name": block}
    key = key_in(block := block or {}, path[0])
    return block | {key: with_value(block.get(key), path[1:], value)}

"""The option `split`: files of test pairs, one for each replicate."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError, ValidationInfo, WithJsonSchema

from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.options import Options

_NUMBER = "{split}"


class GivenSplits(Options):
    """The files of each split, from a name in which `{split}` may count from 1."""

    label: str
    hidden: tuple[InputFile, ...]
    unlinked: tuple[InputFile, ...] = ()

    def __str__(self) -> str:
        return self.label

    def files(self, replicate: int) -> dict[str, InputFile | None]:
        found: dict[str, InputFile | None] = {"unlinked": None}
        for key, files in (("hidden", self.hidden), ("unlinked", self.unlinked)):
            if 1 < len(files) <= replicate:
                raise InputError(f"split: there are {len(files)} splits. Set no more 'replicates'.")
            if files:
                found[key] = files[replicate % len(files)]
        return found


def _given_splits(given: Any, info: ValidationInfo) -> Any:
    if isinstance(given, GivenSplits):
        return given
    block = dict(given) if isinstance(given, Mapping) else {"hidden": given}
    block.setdefault("label", str(block.get("hidden")))
    for key in block.keys() & {"hidden", "unlinked"}:
        name = str(block[key])
        block[key] = list(_numbered(name, info)) if _NUMBER in name else [block[key]]
    return block


def _numbered(name: str, info: ValidationInfo) -> Iterator[InputFile | str]:
    for number in count(1):
        try:
            yield InputFile.model_validate(name.replace(_NUMBER, str(number)), context=info.context)
        except ValidationError:
            if number == 1:
                # Validated again, and reported at its place.
                yield name.replace(_NUMBER, "1")
            return


SplitOption = Annotated[
    GivenSplits, BeforeValidator(_given_splits), WithJsonSchema({"type": ["string", "object"]})
]

"""Validated, immutable options, and options that pick a class by its name."""

import ast
import inspect
import re
import reprlib
import sys
from collections.abc import Collection, Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import PydanticCustomError

from tasks.support.errors import InputError, suggestion

MOST_DIMENSIONS = 16

Probability = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(ge=0, lt=1)]
# Of a flat space. A hyperbolic one has at most `MOST_DIMENSIONS`.
Dimensions = Annotated[int, Field(ge=1, le=1000)]
Place = tuple[str | int, ...]


class Options(BaseModel):
    """Base of every block of options in a campaign. A docstring under a field describes it."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
    )

    def __init__(self, /, **given: Any) -> None:
        try:
            super().__init__(**given)
        except ValidationError as error:
            place, message = explain(error)
            path = ".".join(map(str, place))
            raise InputError(f"{path}: {message}" if place else message) from None

    # Else pydantic would send nested blocks through `__init__`, and their errors lose their place.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @classmethod
    def descriptions(cls) -> dict[str, str]:
        """By field, its docstring or else its `description`.

        Pydantic can collect these itself, but then does so for every class as it is imported.
        """
        found = {name: field.description or "" for name, field in cls.model_fields.items()}
        for base in reversed(cls.__mro__):
            if issubclass(base, Options):
                file = getattr(sys.modules.get(base.__module__), "__file__", None)
                found |= _field_docstrings(file).get(base.__name__, {}) if file else {}
        return {name: found[name] for name in cls.model_fields}

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        found = handler(schema)
        properties = handler.resolve_ref_schema(found).get("properties", {})
        for name, text in cls.descriptions().items():
            key = cls.model_fields[name].alias or name
            if text and key in properties:
                properties[key]["description"] = text
        return found

    @classmethod
    def from_block(cls, given: Mapping[Any, Any], info: ValidationInfo | None) -> Self:
        """Validate a block, as part of the validation that `info` belongs to, if any."""
        if info is None:
            return cls(**{str(key): value for key, value in given.items()})
        return cls.model_validate(given, context=info.context)

    def value_of(self, option: str) -> Any:
        """An option's value by the name that a campaign gives it, if it has one."""
        return getattr(self, option, None)

    @model_validator(mode="before")
    @classmethod
    def _read_as_meant(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        given = dict(given)
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        for key, value in given.items():
            if key not in fields:
                if cls.model_config.get("extra") == "allow":
                    continue
                raise key_error(key, f"unknown key. {suggestion(key, fields)}")
            if isinstance(value, bool) and fields[key].annotation in (int, float):
                raise key_error(key, f"needs a number, not {str(value).lower()}.")
            # A list of one may be written as that one.
            listed = get_origin(fields[key].annotation) is tuple
            if listed and isinstance(value, str | int | float | Mapping):
                given[key] = [value]
        return given


@cache
def _field_docstrings(file: str) -> dict[str, dict[str, str]]:
    """By class and field, the strings that stand under the fields in a source file."""
    classes = (x for x in ast.parse(Path(file).read_bytes()).body if isinstance(x, ast.ClassDef))
    return {
        kind.name: {
            ast.unparse(field.target): inspect.cleandoc(str(below.value.value))
            for field, below in pairwise(kind.body)
            if isinstance(field, ast.AnnAssign)
            and isinstance(below, ast.Expr)
            and isinstance(below.value, ast.Constant)
        }
        for kind in classes
    }


def explain(error: ValidationError) -> tuple[Place, str]:
    """The keys that lead to the first mistake, and what is wrong there."""
    first = error.errors()[0]
    place, context = first["loc"], first.get("ctx", {})
    if first["type"] == "key":
        return (*place, context["key"]), context["message"]
    if first["type"] == "value_error":
        return place, str(context["error"])
    if first["type"] == "missing":
        return place, "this key is required. Add it."
    value = reprlib.repr(first["input"])
    if first["type"] == "literal_error":
        choices = re.findall("'(.*?)'", context["expected"])
        return place, f"{value} is not a choice. {suggestion(first['input'], choices)}"
    if first["type"] in ("tuple_type", "list_type"):
        return place, f"{value} should be a list, as in [a, b]."
    if first["type"] in ("model_type", "dict_type"):
        return place, f"{value} should be a block of 'key: value' lines."
    return place, f"{value} is not valid: {first['msg'][0].lower()}{first['msg'][1:]}."


def key_error(key: object, message: str) -> PydanticCustomError:
    """An error from a whole-block validator that is reported at one of the block's keys."""
    return PydanticCustomError("key", "{message}", {"key": key, "message": message})


def known_name(name: object, choices: Collection[str], kind: str) -> str:
    """`name` as one of `choices`, whatever its letter case, or an error with a suggestion."""
    folded = str(name).casefold()
    if folded not in choices:
        raise InputError(f"unknown {kind} {name!r}. {suggestion(name, choices)}")
    return folded


def choose(
    choices: Mapping[str, type[Options]], kind: str, given: Any, info: ValidationInfo | None = None
) -> Any:
    """Validate `name` or `{kind: name, option: ...}` with the class of that name."""
    if isinstance(given, Options):
        return given
    options = dict(given) if isinstance(given, Mapping) else {kind: given}
    if kind not in options:
        raise InputError(f"add the key {kind!r}, one of: {', '.join(choices)}.")
    return choices[known_name(options.pop(kind), choices, kind)].from_block(options, info)

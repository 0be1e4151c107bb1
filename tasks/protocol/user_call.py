"""A user's own function as one part of a study: a method, an embedder, a generator and so on."""

import inspect
import itertools
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer, ValidationInfo, model_validator

from tasks.protocol.independence import keeping_global_generators, seed_global_generators
from tasks.protocol.user_code import ALIAS, load_function
from tasks.support.errors import InputError, without_secrets
from tasks.support.options import Options


def is_own(name: object) -> bool:
    """Whether a choice is the user's: an object, or `module:name`."""
    return callable(name) or (isinstance(name, str) and ":" in name)


def imported(given: Any, info: ValidationInfo | None) -> Any:
    if not is_own(given):
        raise InputError(f"write a function as module:function, not {given!r}.")
    code = _context(info).get("code")
    found = given if callable(given) else code.load(given) if code else load_function(given)
    if not callable(found):
        raise InputError(f"{given} is a {type(found).__name__}, not a function.")
    return found


def name_of(function: Callable[..., Any]) -> str:
    """`module:function`, with those of a partial's options that suit a label."""
    if isinstance(function, partial):
        texts = {
            key: without_secrets(str(getattr(each, "__name__", each)))
            for key, each in function.keywords.items()
        }
        # Data would swamp a figure, and an address would change at each restart.
        brief = (key for key, text in texts.items() if len(text) <= 40 and text.isprintable())
        fixed = (f"{key}={texts[key]}" for key in brief if " at 0x" not in texts[key])
        return " ".join([name_of(function.func), *fixed])
    name = getattr(function, "__name__", type(function).__name__)
    return f"{str(getattr(function, '__module__', '__main__')).removeprefix(ALIAS)}:{name}"


def _distinct_name(given: Any, info: ValidationInfo | None) -> str:
    """A name that no other function of the campaign has."""
    name = (name_of(given) if callable(given) else given).removeprefix("__main__:")
    taken = _context(info).setdefault("names", {})
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(each for each in names if taken.setdefault(each, given) == given)


def _context(info: ValidationInfo | None) -> dict[str, Any]:
    return {} if info is None or info.context is None else info.context


UserFunction = Annotated[Callable[..., Any], BeforeValidator(imported), PlainSerializer(name_of)]


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters


def asked_for(function: Callable[..., Any], offered: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the offered arguments that the function names, and that no partial has fixed."""
    fixed, named = getattr(inspect.unwrap(function), "keywords", {}), parameters_of(function)
    return {name: each for name, each in offered.items() if name in named and name not in fixed}


@dataclass(frozen=True)
class _Same:
    """A key for any function, since an object that can be called need not have a hash."""

    function: Callable[..., Any]

    def __hash__(self) -> int:
        return id(self.function)


@lru_cache(16)
def _names_asked(same: _Same, positional: int) -> list[str]:
    """What a function takes by name. Reading a signature takes longer than a quick trial."""
    parameters = parameters_of(same.function)
    first = list(parameters.values())[:positional]
    filled = [each.name for each in first if each.kind != each.KEYWORD_ONLY]
    return [name for name in asked_for(same.function, parameters) if name not in filled]


class UserCall(Options):
    """A function with its options. A subclass says what else the function is given."""

    function: UserFunction
    arguments: dict[str, Any] = Field(default_factory=dict)
    called: str = ""
    """Its name in tables and messages, which is no part of what it computes."""

    positional: ClassVar[tuple[str, ...]] = ()
    offered: ClassVar[tuple[str, ...]] = ()
    """What it gets by name if it asks, beside `seed` and `rng`."""

    @classmethod
    def from_written(
        cls, given: Any, info: ValidationInfo | None, key: str = "name"
    ) -> Self | None:
        """Validate a function, or a block with one under `key`. Any other choice gives None."""
        block = dict(given) if isinstance(given, Mapping) else {key: given}
        if not is_own(block.get(key)):
            return None
        called = _distinct_name(block[key], info)
        function = imported(block.pop(key), info)
        theirs = {*UserCall.model_fields, *parameters_of(function)} - {"label"}
        ours = {name: block.pop(name) for name in cls.model_fields.keys() & block.keys() - theirs}
        return cls.from_block(
            {"function": function, "arguments": block, "called": called, **ours}, info
        )

    @model_validator(mode="after")
    def _refuse_wrong_signature(self) -> Self:
        self.check()
        return self

    def check(self) -> None:
        """Refuse, before any work, a function that cannot take its arguments."""
        asked = _names_asked(_Same(self.function), len(self.positional))
        offered = dict.fromkeys({*self.offered, "seed", "rng"}.intersection(asked))
        try:
            inspect.signature(self.function).bind(*self.positional, **offered | self.arguments)
        except TypeError as error:
            call = ", ".join([*self.positional, *(f"{name}=..." for name in self.arguments)])
            raise InputError(f"{self.name} cannot be called with ({call}): {error}.") from None

    def value_of(self, option: str) -> Any:
        if option in self.arguments or option not in parameters_of(self.function):
            return self.arguments.get(option, super().value_of(option))
        default = parameters_of(self.function)[option].default
        return None if default is inspect.Parameter.empty else default

    def asks_for(self, name: str) -> bool:
        return name in asked_for(self.function, {name: None}) and name not in self.arguments

    def call(self, seed: int, /, *positional: Any, **offered: Any) -> Any:
        asked = _names_asked(_Same(self.function), len(self.positional))
        # 32 bits, which every library accepts.
        offered["seed"] = seed % 2**32
        if "rng" in asked:
            offered["rng"] = np.random.default_rng(seed)
        named = {name: offered[name] for name in asked if name in offered} | self.arguments
        with keeping_global_generators():
            seed_global_generators(seed)
            found = self.function(*positional, **named)
        if found is None:
            raise InputError(f"{self.name} returned nothing. Does it lack a 'return'?")
        return found

    def numbers(self, found: Any, wanted: str) -> np.ndarray:
        try:
            return np.asarray(found, float)
        except (TypeError, ValueError):
            raise InputError(f"{self.name} did not return numbers. Return {wanted}.") from None

    @property
    def name(self) -> str:
        return self.called or name_of(self.function).removeprefix("__main__:")

    def __str__(self) -> str:
        return getattr(self, "label", None) or with_options(self.name, self.arguments)


def with_options(name: str, options: Mapping[str, Any]) -> str:
    """A label such as `walk steps=3`."""
    return " ".join([name, *(f"{key}={_brief(value)}" for key, value in options.items())])


def _brief(value: Any) -> str:
    """A long value would swamp a figure, so it ends in a checksum that tells it from others."""
    text = name_of(value).rpartition(":")[2] if callable(value) else without_secrets(str(value))
    return text if len(text) <= 60 else f"{text[:24]}...{zlib.crc32(text.encode()):08x}"

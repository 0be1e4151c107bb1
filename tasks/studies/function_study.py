"""A study made of one function of the user's, which is called once a trial."""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import (
    BeforeValidator,
    ConfigDict,
    PositiveInt,
    PydanticUserError,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from tasks.protocol.stages import Rows, for_each, substitute
from tasks.protocol.study import Output, Study, StudyOptions, first_line
from tasks.protocol.user_call import UserCall, asked_for, name_of
from tasks.sources.graph_source import GraphOption
from tasks.studies.graph_stages import GraphOptions
from tasks.support.errors import InputError, suggestion
from tasks.support.options import explain, key_error
from tasks.support.randomness import derive_seed

_GRAPHS = ("graph", "full_graph", "network_map")
_TOLD = (*_GRAPHS, "rng", "seed", "trial", "trials", "replicate")
_AS_WRITTEN = ConfigDict(coerce_numbers_to_str=True, arbitrary_types_allowed=True)


class Trial(UserCall):
    def check(self) -> None:
        """The study has checked each option against the signature."""


class _Trials(StudyOptions):
    trials: PositiveInt = 1
    """How often the function is called for each case."""
    call: Trial

    function: ClassVar[Any]
    own: ClassVar[dict[str, tuple[inspect.Parameter, TypeAdapter[Any]]]]
    """The function's options."""

    @classmethod
    def option_names(cls) -> list[str]:
        return list(dict.fromkeys([*cls.own, *(n for n in super().option_names() if n != "call")]))

    def value_of(self, option: str) -> Any:
        return self.call.value_of(option) if option in self.own else super().value_of(option)

    @model_validator(mode="wrap")
    @classmethod
    def _own_options_apart(cls, given: Mapping[str, Any], validate: Any) -> Any:
        arguments = {}
        for key in given.keys() - cls.option_names():
            raise key_error(key, f"unknown key. {suggestion(key, cls.option_names())}")
        for name, (parameter, kind) in cls.own.items():
            if name in given:
                arguments[name] = _validated(name, given[name], parameter, kind)
            elif isinstance(parameter.default, list | dict | set):
                # So that each trial gets a copy, and not the one object that Python keeps.
                arguments[name] = parameter.default
            elif parameter.default is parameter.empty:
                raise key_error(
                    name,
                    f"{name_of(cls.function)} needs this option. Add it; or did you mean one of "
                    f"the things that a function is given: {', '.join(_TOLD)}?",
                )
        rest = {key: value for key, value in given.items() if key not in cls.own}
        return validate(rest | {"call": Trial(function=cls.function, arguments=arguments)})


class _OnGraph(_Trials, GraphOptions):
    pass


class _WithoutGraph(_Trials):
    graph: GraphOption | None = None


def study_of(function: Callable[..., Any], written: Collection[str] = ()) -> Study:
    """A function's `**options` are the keys in `written` that nothing else takes."""
    try:
        parameters = dict(inspect.signature(function, eval_str=True).parameters)
    except (NameError, AttributeError, SyntaxError):
        parameters = dict(inspect.signature(function).parameters)
    base = _OnGraph if parameters.keys() & _GRAPHS else _WithoutGraph
    told = (*_TOLD, "missing") if base is _OnGraph else _TOLD
    missing = parameters.get("missing")
    unclear = missing and missing.default is not missing.empty and "full_graph" not in parameters
    if unclear and base is _OnGraph:
        raise InputError(
            f"'missing' removes links before {name_of(function)} sees the graph. If the function "
            "only wants to know that share, take away the parameter's default. If it removes "
            "links itself, rename the parameter."
        )
    own: dict[str, tuple[inspect.Parameter, TypeAdapter[Any]]] = {}
    for name, parameter in parameters.items():
        if parameter.kind is parameter.POSITIONAL_ONLY:
            raise InputError(f"{name_of(function)} gets its arguments by name. Remove the '/'.")
        if parameter.kind is parameter.VAR_KEYWORD:
            others = [key for key in written if key not in (*base.model_fields, *parameters)]
            own |= dict.fromkeys(
                others,
                (inspect.Parameter(name, parameter.KEYWORD_ONLY, default=None), TypeAdapter(Any)),
            )
        elif parameter.kind is not parameter.VAR_POSITIONAL and name not in told:
            own[name] = (parameter, _adapter(parameter))
    members = {"function": staticmethod(function), "own": own, "__module__": __name__}
    return Study(first_line(function), type("Trials", (base,), members), _outputs)


def _adapter(parameter: inspect.Parameter) -> TypeAdapter[Any]:
    kind = parameter.annotation
    if kind is parameter.empty:
        kind = {int: int | float, float: int | float, bool: bool}.get(type(parameter.default), Any)
    elif kind is np.ndarray:
        kind = Annotated[kind, BeforeValidator(np.asarray)]
    if parameter.default is None and not isinstance(kind, str):
        kind = kind | None
    # A model or a dataclass brings its own settings, and a name that is not defined checks nothing.
    for settings in (_AS_WRITTEN, None) if not isinstance(kind, str) else ():
        with suppress(PydanticUserError):
            return TypeAdapter(kind, config=settings)
    return TypeAdapter(Any)


def _validated(name: str, value: Any, parameter: inspect.Parameter, kind: TypeAdapter[Any]) -> Any:
    numeric = parameter.annotation in (int, float) or type(parameter.default) in (int, float)
    if isinstance(value, bool) and numeric:
        raise key_error(name, f"needs a number, not {str(value).lower()}.")
    try:
        found = kind.validate_python(value)
    except ValidationError as error:
        listed = isinstance(value, list)
        advice = f" To try each, write 'sweep: {{{name}: [...]}}'." if listed else ""
        raise key_error(name, explain(error)[1] + advice) from None
    return substitute(found, float, float)


def _outputs(case: Any) -> Iterator[Output]:
    offered: dict[str, Any] = {"trials": lambda: case.trials, "replicate": lambda: case.replicate}
    if isinstance(case, GraphOptions):
        offered |= {
            "graph": case.observed_stage if case.is_damaged else case.full_stage,
            "full_graph": case.full_stage,
            "network_map": case.map_stage,
            "missing": lambda: case.missing,
        }
    given = {name: make() for name, make in asked_for(case.call.function, offered).items()}
    trials = for_each(case.trials, run_trial, call=case.call, seed=case.seed_for("trials"), **given)
    yield Output(trials, counted_as="trial")


def run_trial(trial: int, call: Trial, seed: int, **given: Any) -> Rows:
    return call.call(derive_seed(seed, trial), trial=trial, **given)

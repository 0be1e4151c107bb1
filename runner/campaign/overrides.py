"""`--set KEY=VALUE`: changing a campaign without editing its file."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from runner.campaign.document import Document, as_written, parse_document
from runner.campaign.schema import CampaignKeys
from runner.campaign.sweeps import with_value
from tasks.support.errors import InputError, suggestion
from tasks.support.options import Place


class Override(NamedTuple):
    key: str
    value: Any
    origin: str


def parse_overrides(overrides: Iterable[str] | Mapping[str, Any]) -> Iterator[Override]:
    if isinstance(overrides, Mapping):
        for key, value in as_written(overrides).items():
            yield Override(key, value, f"the override of {key}")
        return
    for override in [overrides] if isinstance(overrides, str) else overrides:
        origin = f"--set {override}"
        key, equals, text = override.partition("=")
        if not equals:
            raise InputError(f"{origin}: write it as KEY=VALUE, as in --set pairs=100.")
        yield Override(key, parse_document(text, origin).data, origin)


def apply_override(
    document: Document, override: Override, keys: Mapping[str, list[str]]
) -> set[str]:
    """Change the document, and return the texts that were typed, some of which may be paths.

    KEY is a campaign key, `EXPERIMENT.OPTION`, or an option of every experiment that has it
    among its `keys`.
    """
    key, value, origin = override
    path = key.strip().removeprefix("experiments.").split(".")
    experiments = document.data["experiments"]
    if len(path) == 1 and path[0] in CampaignKeys.model_fields:
        document.data[path[0]] = value
        _claim(document, (path[0],), origin)
        # An experiment's own seed would hide the new one.
        chosen = [name for name in experiments if path == ["seed"] and _seeded(experiments[name])]
    elif len(path) > 1 and path[0] in experiments:
        chosen = [path.pop(0)]
    elif not (chosen := [x for x in experiments if _takes(experiments[x], keys[x], path)]):
        known = {key for own in keys.values() for key in own}
        advice = suggestion(path[-1], sorted(known))
        raise InputError(f"{origin}: no experiment has the option {key!r}. {advice}")
    for name in chosen:
        for place in _set_option(experiments[name], path, value):
            _claim(document, ("experiments", name, *place), origin)
    return set(_texts(value))


def _seeded(experiment: dict[str, Any]) -> bool:
    varied = [experiment.get("sweep", {}), experiment.get("zip", {}), *experiment.get("cases", [])]
    return any("seed" in block for block in [experiment, *varied])


def _takes(experiment: dict[str, Any], keys: list[str], path: list[str]) -> bool:
    if len(path) > 1 and path[0] in ("sample", "find"):
        return path[0] in experiment
    option = path[1] if len(path) > 1 and path[0] in ("sweep", "zip") else path[0]
    return option in keys


def _set_option(experiment: dict[str, Any], path: list[str], value: Any) -> list[Place]:
    """Set an option wherever the experiment gives it a value, and list those places."""
    if len(path) > 1 and path[0] in ("sweep", "zip"):
        section, key = path[0], ".".join(path[1:])
        experiment[section] = experiment.get(section, {}) | {key: value}
        return [(section, key)]
    key = ".".join(path)
    cases = experiment.get("cases", []) if key != "cases" else []
    outer = [".".join(path[:length]) for length in range(len(path), 0, -1)]
    # A new block, such as another graph, ends the sweeps over the old block's options.
    for varied in [experiment.get("sweep", {}), experiment.get("zip", {}), *cases]:
        for inner in [each for each in varied if each.startswith(f"{key}.")]:
            del varied[inner]
    for name, section in itertools.product(outer, ("sweep", "zip", "sample")):
        lists, inside = experiment.get(section), path[name.count(".") + 1 :]
        if not isinstance(lists, dict) or not isinstance(lists.get(name), list | dict):
            continue
        if section != "sample" or inside or isinstance(value, dict):
            lists[name] = _set_in_list(lists[name], inside, value, zipped=section == "zip")
            return [(section, name)]
        # A sampled option that is given one value is sampled no more.
        del lists[name]
        if len(lists) == 1:
            del experiment[section]
    experiment.update(with_value(experiment, path, value))
    places: list[Place] = [tuple(path)]
    for at, case in enumerate(cases):
        if any(name in case for name in outer):
            case[key] = value
            places.append(("cases", at, key))
    return places


def _set_in_list(old: Any, inside: list[str], value: Any, *, zipped: bool) -> Any:
    """A swept list, range or pattern with other values, or with a new value inside each."""
    described = isinstance(old, dict)
    if inside:
        if described:
            return with_value(old, inside, value)
        return [with_value(each, inside, value) for each in old]
    is_range = isinstance(value, dict) and ("files" in value or {"from", "to"} <= value.keys())
    if is_range or _depth(value) > (0 if described else _depth(old[0])):
        return value
    length = old.get("steps", 1) if described else len(old)
    return [value] * (length if zipped else 1)


def _depth(value: Any) -> int:
    """How many lists deep a value is."""
    return 1 + _depth(value[0]) if isinstance(value, list) and value else 0


def _claim(document: Document, place: Place, origin: str) -> None:
    document.origins = {
        at: written for at, written in document.origins.items() if at[: len(place)] != place
    } | {place: origin}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)

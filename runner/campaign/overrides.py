"""`--set KEY=VALUE`: changing a campaign without editing its file."""

import itertools
from collections.abc import Iterator
from typing import Any

from runner.campaign.document import Document, parse_document
from runner.campaign.schema import CampaignKeys, keys_of
from runner.campaign.sweeps import with_value
from tasks.studies.catalogue import study_named
from tasks.support.errors import InputError, suggestion
from tasks.support.options import Place


def apply_override(document: Document, override: str) -> set[str]:
    """Change the document, and return the texts that were typed, some of which may be paths.

    KEY is a campaign key, `EXPERIMENT.OPTION`, or an option of every experiment that has it.
    """
    origin = f"--set {override}"
    key, equals, text = override.partition("=")
    if not equals:
        raise InputError(f"{origin}: write it as KEY=VALUE, as in --set pairs=100.")
    value = parse_document(text, origin).data
    path = key.strip().removeprefix("experiments.").split(".")
    experiments = document.data["experiments"]
    if len(path) == 1 and path[0] in CampaignKeys.model_fields:
        document.data[path[0]] = value
        _claim(document, (path[0],), origin)
        # An experiment's own seed would hide the new one.
        chosen = [name for name in experiments if path == ["seed"] and _seeded(experiments[name])]
    elif len(path) > 1 and path[0] in experiments:
        chosen = [path.pop(0)]
    elif not (chosen := [name for name, each in experiments.items() if _takes(each, path)]):
        known = {key for experiment in experiments.values() for key in _option_names(experiment)}
        advice = suggestion(path[-1], sorted(known))
        raise InputError(f"{origin}: no experiment has the option {key!r}. {advice}")
    for name in chosen:
        for place in _set_option(experiments[name], path, value):
            _claim(document, ("experiments", name, *place), origin)
    return set(_texts(value))


def _seeded(experiment: dict[str, Any]) -> bool:
    varied = [experiment.get("sweep", {}), experiment.get("zip", {}), *experiment.get("cases", [])]
    return any("seed" in block for block in [experiment, *varied])


def _option_names(experiment: dict[str, Any]) -> list[str]:
    return keys_of(study_named(experiment["study"]))


def _takes(experiment: dict[str, Any], path: list[str]) -> bool:
    option = path[1] if len(path) > 1 and path[0] in ("sweep", "zip") else path[0]
    return option in _option_names(experiment)


def _set_option(experiment: dict[str, Any], path: list[str], value: Any) -> list[Place]:
    """Set an option wherever the experiment gives it a value, and list those places."""
    if len(path) > 1 and path[0] in ("sweep", "zip"):
        section, key = path[0], ".".join(path[1:])
        experiment[section] = experiment.get(section, {}) | {key: value}
        return [(section, key)]
    key = ".".join(path)
    cases = experiment.get("cases", []) if key != "cases" else []
    # A new block, such as another graph, ends the sweeps over the old block's options.
    for varied in [experiment.get("sweep", {}), experiment.get("zip", {}), *cases]:
        for inner in [each for each in varied if each.startswith(f"{key}.")]:
            del varied[inner]
    outer = [".".join(path[:length]) for length in range(len(path), 0, -1)]
    for name, section in itertools.product(outer, ("sweep", "zip")):
        lists = experiment.get(section, {})
        if name in lists:
            inside = path[name.count(".") + 1 :]
            several = not inside and _depth(value) > _depth(lists[name][0])
            lists[name] = (
                value if several else [with_value(each, inside, value) for each in lists[name]]
            )
            return [(section, name)]
    experiment.update(with_value(experiment, path, value))
    places: list[Place] = [tuple(path)]
    for at, case in enumerate(cases):
        if any(name in case for name in outer):
            case[key] = value
            places.append(("cases", at, key))
    return places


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

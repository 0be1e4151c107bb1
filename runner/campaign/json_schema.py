"""A JSON Schema of campaigns, for completion in editors. The loader remains the judge."""

from collections.abc import Mapping
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from runner.campaign.ranges import Files
from runner.campaign.schema import RESERVED, CampaignKeys, ExperimentKeys, keys_of, runner_keys
from tasks.embedding.embedder import EMBEDDERS
from tasks.graph.transform import TRANSFORMS
from tasks.paths.ranking import METHODS
from tasks.protocol.study import Study
from tasks.sources.generate import GENERATORS
from tasks.sources.graph_source import FileGraph
from tasks.studies.catalogue import STUDIES, study_named
from tasks.support.options import Options

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}


class _AsWritten(GenerateJsonSchema):
    def callable_schema(self, schema: Any) -> Schema:
        return dict(_TEXT)

    def str_schema(self, schema: Any) -> Schema:
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def tuple_schema(self, schema: Any) -> Schema:
        # Some lists may be written as their only item.
        listed = super().tuple_schema(schema)
        return {"anyOf": [listed, listed["items"]]} if listed.get("items") else listed


def json_schema() -> Schema:
    definitions: Schema = {}

    def block(model: type[Options], **more: Schema) -> Schema:
        schema = model.model_json_schema(schema_generator=_AsWritten)
        definitions.update(schema.pop("$defs", {}))
        # A sweep may supply any key.
        schema.pop("required", None)
        return schema | {"properties": schema["properties"] | more}

    def choices(named: Mapping[str, type[Options]], key: str) -> list[Schema]:
        return [
            block(x, **{key: {"const": name}}) | {"required": [key]} for name, x in named.items()
        ]

    own_keys = block(ExperimentKeys)["properties"]
    own_function = _TEXT | {"pattern": ":"}
    own_keys["study"] |= {"anyOf": [{"enum": sorted(STUDIES)}, own_function]}

    def experiment_of(study: Study) -> Schema:
        schema = block(study.options, **{key: own_keys[key] for key in runner_keys(study)})
        keys = {key: schema["properties"][key] for key in keys_of(study)}
        option = {"pattern": rf"^({'|'.join(study.options.option_names())})(\.|$)"}
        varied = {key: keys[key] | {"propertyNames": option} for key in ("sweep", "zip")}
        return schema | {"properties": keys | varied}

    by_study = [
        {
            "if": {"properties": {"study": {"const": name}}},
            "then": experiment_of(study_named(name)),
        }
        for name in sorted(STUDIES)
    ]

    def own_block(key: str) -> Schema:
        return {"type": "object", "properties": {key: own_function}, "required": [key]}

    own = [own_function, own_block("name")]
    embedders = [block(kind, name={"const": name}) for name, kind in EMBEDDERS.items()]
    alternatives = {
        "GraphSource": [
            _TEXT,
            block(FileGraph),
            Files.model_json_schema(),
            own_block("generator"),
            *choices(GENERATORS, "generator"),
        ],
        "Transform": [{"enum": list(TRANSFORMS)}, *own, *choices(TRANSFORMS, "name")],
        "Embedder": [{"enum": list(EMBEDDERS)}, *own, *embedders],
        "UserMeasure": own,
        "UserPoints": own,
        "Method": [{"enum": sorted(METHODS)}, *own, *choices(METHODS, "name")],
    }
    for name, definition in definitions.items():
        if name in alternatives:
            definitions[name] = {"anyOf": alternatives[name]}
        elif "sha256" in definition.get("properties", ()):
            definitions[name] = {"anyOf": [_TEXT, definition]}
    # Any other key may be an option of the user's function; it is offered, and takes any value.
    reserved = {key: x if key in RESERVED else {"anyOf": [x, {}]} for key, x in own_keys.items()}
    experiment = {"required": ["study"], "properties": reserved, "allOf": by_study}
    campaign = block(
        CampaignKeys, experiments={"type": "object", "additionalProperties": experiment}
    )
    return {"$schema": _AsWritten.schema_dialect, **campaign, "$defs": definitions}

"""A plan as the record that a run leaves."""

import platform
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from importlib import metadata
from typing import Any

from runner.planning.backlog import with_inputs
from runner.planning.plan import Plan, Section, Step
from runner.provenance import commit_of, library_versions, own_version
from runner.storage.records import (
    ExperimentRecord,
    Provenance,
    RunRecord,
    SectionRecord,
    StepRecord,
    TableLabel,
)
from tasks.support.errors import without_secrets


def record_of(plan: Plan) -> RunRecord:
    provenance = _provenance(plan)
    experiments = {name: experiment_record(plan, name, provenance) for name in plan.tables}
    steps = [
        StepRecord(
            name=step.identity.name,
            experiment=step.experiment,
            case=step.case,
            items=step.items,
            recipe=step.identity.recipe,
            data=step.identity.data,
            key=step.key,
            inputs=[source.key for source in step.inputs],
            fills_table=step.fills_table,
            shelf=step.shelf,
            without_code=step.identity.without_code,
        )
        for step in plan.steps.values()
    ]
    designs = {name: each.design() for name, each in experiments.items()}
    return RunRecord(provenance=provenance, designs=designs, steps=steps, experiments=experiments)


def experiment_record(plan: Plan, name: str, whole: Provenance | None = None) -> ExperimentRecord:
    """It says nothing of the other experiments, since its label travels with the tables."""
    place = list(plan.tables).index(name)
    experiment, tables = plan.campaign.experiments[place], plan.tables[name]
    keys, roles = experiment.keys, experiment.study.roles
    provenance = (whole or _provenance(plan)).of(name)
    steps = with_inputs(x.step for own in tables.values() for x in own)
    provenance.inputs = _inputs_of(steps, provenance)
    provenance = provenance.model_copy(update=_code_of(steps, plan))
    constants = (x for section in tables.get("", ()) for x in section.columns if x != "replicate")
    groups = dict.fromkeys([*constants, *roles.groups, *keys.group_by])
    label = TableLabel(
        provenance=provenance,
        experiment=name,
        place=place,
        study=experiment.study_name,
        swept=experiment.swept,
        tables=list(tables),
        absent=[],
        question=experiment.study.question,
        groups=[each for each in groups if each not in experiment.swept],
        units=list(roles.units),
        notes=list(roles.notes),
        ends=roles.ends,
        recurring=roles.recurring,
        infers=bool(keys.group_by) or "group_by" not in keys.model_fields_set,
        fill=keys.fill,
        baseline=keys.baseline,
        csv=keys.csv,
        own_figures=":" in experiment.study_name and experiment.study.present is not None,
        sampled=list(keys.sample.spans) if keys.sample else [],
        plots=[plot.model_dump(exclude_unset=True) for plot in keys.plot],
        warnings=plan.warnings.get(name, []),
        partial=bool(plan.undecided.get(name)),
        glossary=experiment.glossary(),
    )
    sections = {table: list(map(section_record, own)) for table, own in tables.items()}
    return ExperimentRecord.model_construct(label=label, tables=sections)


def section_record(section: Section) -> SectionRecord:
    step, charged = section.step, [(each.key, each.items) for each in section.charged]
    return SectionRecord(
        section.columns, step.key, step.shelf, section.items, section.counted_as, charged
    )


def _provenance(plan: Plan) -> Provenance:
    campaign = plan.campaign
    return Provenance(
        name=campaign.name,
        description=campaign.description,
        seed=campaign.seed,
        campaign=without_secrets(campaign.written),
        inputs=without_secrets(plan.keyer.input_hashes),
        versions=_versions(),
        **_code_of(plan.steps.values(), plan),
    )


def _code_of(steps: Collection[Step], plan: Plan) -> dict[str, Any]:
    """The fields of a `Provenance` that tell of the user's code in these steps."""
    digests = defaultdict(set)
    inputs: dict[str, str] = {}
    for own in dict.fromkeys(step.identity.own for step in steps if step.identity.own):
        digests[own.name].add(own.digest)
        if own.unseen and own.unseen.declared and plan.keyer.editions:
            inputs |= plan.keyer.editions.digests(own.unseen)
    return {
        "code": {name: " ".join(sorted(each)) for name, each in digests.items()},
        "code_inputs": inputs,
        "commit": commit_of(plan.campaign.code) if digests else "",
        "kept_results": any(step.key != step.identity.as_coded for step in steps),
    }


@cache
def _versions() -> dict[str, str]:
    own = {"geodesica": own_version(), "python": platform.python_version()}
    return own | {"ray": metadata.version("ray")} | library_versions()


def _inputs_of(steps: list[Step], provenance: Provenance) -> dict[str, str]:
    """The files that some steps rest on. Of equal files, only those that their options name."""
    digests = {digest for step in steps for digest in step.identity.files.values()}
    written = str(provenance.campaign)
    named = {digest for name, digest in provenance.inputs.items() if name in written}
    return {
        name: digest
        for name, digest in provenance.inputs.items()
        if digest in digests and (name in written or digest not in named)
    }

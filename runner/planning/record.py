"""A plan as the record that a run leaves."""

import platform
from importlib import metadata

from runner.planning.plan import Plan
from runner.provenance import library_versions, own_version
from runner.secrets import without_secrets
from runner.storage.records import Provenance, RunRecord, StepRecord


def record_of(plan: Plan) -> RunRecord:
    campaign = plan.campaign
    versions = {
        "geodesica": own_version(),
        "python": platform.python_version(),
        "ray": metadata.version("ray"),
    }
    provenance = Provenance(
        name=campaign.name,
        description=campaign.description,
        seed=campaign.seed,
        campaign=without_secrets(campaign.written),
        inputs=without_secrets(plan.keyer.input_hashes),
        versions=versions | library_versions(),
    )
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
        )
        for step in plan.steps.values()
    ]
    return RunRecord(provenance=provenance, steps=steps)

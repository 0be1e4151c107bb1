"""What a plan still lacks, given what is stored."""

from runner.planning.plan import Plan, Step
from runner.storage.store import Store

# For stages that give no estimate.
_USUAL_SECONDS = {"stage": 0.02, "item": 0.005}


def backlog(plan: Plan, store: Store) -> dict[Step, list[range]]:
    """The items to compute of each step that a table needs, inputs first.

    A stored result needs none of its inputs, so those may be absent.
    """
    read: set[Step] = set()
    found = {}
    for step in reversed(plan.steps.values()):
        missing = store.missing(step.shelf, step.items) if step.fills_table else []
        if step in read:
            missing = missing or store.missing(step.key, step.items)
        if missing:
            found[step] = missing
            read.update(step.inputs)
    return dict(reversed(found.items()))


def estimated_seconds(step: Step) -> float:
    """Core seconds for one item."""
    return step.stage.seconds or _USUAL_SECONDS["item" if step.batched else "stage"]

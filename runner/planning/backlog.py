"""What a plan still lacks, given what is stored."""

from runner.planning.plan import Plan, Step
from runner.storage.store import Store

# For stages that give no estimate.
_USUAL_SECONDS = {"stage": 0.1, "item": 0.01}


def backlog(plan: Plan, store: Store) -> dict[Step, list[range]]:
    """The missing items of each step that a table needs, inputs first.

    A stored result needs none of its inputs, so those may be absent.
    """
    needed = plan.outputs()
    found = {}
    for step in reversed(plan.steps.values()):
        if step in needed and (missing := store.missing(step.key, step.items)):
            found[step] = missing
            needed.update(step.inputs)
    return dict(reversed(found.items()))


def estimated_seconds(step: Step) -> float:
    """Core seconds for one item."""
    return step.stage.seconds or _USUAL_SECONDS["item" if step.batched else "stage"]

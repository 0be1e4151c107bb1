"""What a plan still lacks, given what is stored."""

from collections import defaultdict
from collections.abc import Iterable

from runner.planning.plan import Plan, Step
from runner.storage.records import latest_run, read_manifest, steps_of
from runner.storage.store import Store

# For stages that give no estimate.
_USUAL_SECONDS = {"stage": 0.02, "item": 0.005}


def backlog(steps: Iterable[Step], store: Store) -> dict[Step, list[range]]:
    """The items to compute of each step that a table needs. Both have inputs first.

    A stored result needs none of its inputs, so those may be absent.
    """
    read: set[Step] = set()
    found = {}
    for step in reversed(list(steps)):
        missing = store.missing(step.shelf, step.items) if step.fills_table else []
        if step in read:
            missing = missing or store.missing(step.key, step.items)
        if missing:
            found[step] = missing
            read.update(step.inputs)
    return dict(reversed(found.items()))


def with_inputs(steps: Iterable[Step]) -> list[Step]:
    """The steps and all that they rest on, each after its inputs."""
    found: dict[Step, None] = {}

    def add(step: Step) -> None:
        if step not in found:
            for source in step.inputs:
                add(source)
            found[step] = None

    for step in steps:
        add(step)
    return list(found)


def estimated_seconds(step: Step) -> float:
    """Core seconds for one item."""
    return step.stage.seconds or _USUAL_SECONDS["item" if step.batched else "stage"]


def vouched_keys(plan: Plan, store: Store) -> dict[str, str]:
    """For each step that differs from one of the last run in the user's code alone, that one's key.

    Where either run has several such steps, none is taken for another. Nor is a step that stored
    an item which fits no table, since that item would never be mended.
    """
    last = latest_run(store.folder, plan.campaign.name)
    before, now = defaultdict(set), defaultdict(set)
    for record in steps_of(last, store.folder) if last else ():
        before[record.without_code].add(record.key)
    manifests = filter(None, (read_manifest(store.folder, name) for name in plan.tables))
    odd = {each.key for manifest in manifests for each in manifest.failures if each.odd}
    for step in plan.steps.values():
        now[step.identity.without_code].add(step.identity.as_coded)
    pairs = [(*now[x], *before[x]) for x in now if len(now[x]) == len(before[x]) == 1]
    return {new: old for new, old in pairs if new != old and old not in odd}

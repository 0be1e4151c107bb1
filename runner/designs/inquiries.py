"""The cases of an experiment whose trials are decided as they run, by `precision` or `find`."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from runner.campaign.campaign import Case, Experiment
from runner.campaign.columns import Cell, describe
from runner.campaign.ranges import Find, Precision
from runner.designs.rules import Search, half_width, next_count
from tasks.support.statistics import Estimate

_MOST_NAMED = 5


@dataclass(frozen=True)
class Means:
    """The summary's rows for one measure, or those of its differences from a baseline."""

    keys: list[dict[str, Cell]]
    estimates: list[Estimate]
    is_yes_or_no: bool


@dataclass
class Findings:
    rows: list[dict[str, Any]] = field(default_factory=list)
    """For the experiment's table `precision` or `threshold`."""
    shortfalls: list[tuple[str, dict[str, Cell]]] = field(default_factory=list)
    """What could not be done, and for which case."""


# It yields the cases to run and is sent their means, until it returns what it found.
Inquiry = Generator[list[Case], Means, Findings]


def inquiries_of(experiment: Experiment) -> Iterator[Inquiry]:
    """Each is decided apart from all others, and so is each replicate."""
    if find := experiment.keys.find:
        yield from (_threshold(experiment, case, find) for case in experiment.cases)
    elif precision := experiment.precision:
        for family in _families(experiment):
            yield _to_precision(experiment, family, precision)


def table_of(experiment: Experiment, findings: list[Findings]) -> dict[str, pd.DataFrame]:
    table = pd.DataFrame(row for each in findings for row in each.rows)
    if experiment.keys.replicates == 1:
        table = table.drop(columns="replicate", errors="ignore")
    return {"threshold" if experiment.keys.find else "precision": table} if len(table) else {}


def warnings_of(experiment: Experiment, findings: list[Findings]) -> list[str]:
    cases: dict[str, list[str]] = {}
    for sentence, columns in (each for found in findings for each in found.shortfalls):
        if experiment.keys.replicates == 1:
            columns = {key: value for key, value in columns.items() if key != "replicate"}
        cases.setdefault(sentence, []).append(describe(columns))
    warnings = []
    for sentence, own in cases.items():
        more = f"; and {len(own) - _MOST_NAMED:,} more" if len(own) > _MOST_NAMED else ""
        named = f": {'; '.join(own[:_MOST_NAMED])}{more}" if any(own) else ""
        warnings.append(f"{sentence}{named}.")
    return warnings


def with_count(experiment: Experiment, case: Case, count: int) -> Case:
    """The case with another number of trials or pairs."""
    return replace(case, options=case.options.model_copy(update={experiment.counted: count}))


def count_of(experiment: Experiment, case: Case) -> int:
    return getattr(case.options, experiment.counted)


def _families(experiment: Experiment) -> list[list[Case]]:
    """Cases that share a swept baseline grow together, since their trials are paired."""
    chosen, families = experiment.keys.baseline, dict[Any, list[Case]]()
    if isinstance(chosen, str):
        columns = (each for case in experiment.cases for each in case.columns.items())
        apart = {name for name, value in columns if str(value) == chosen} - {"replicate"}
    else:
        apart = set(chosen or ())
    for case in experiment.cases:
        shared = tuple(value for name, value in case.columns.items() if name not in apart)
        families.setdefault(shared, []).append(case)
    return list(families.values())


def _to_precision(experiment: Experiment, family: list[Case], goal: Precision) -> Inquiry:
    count = count_of(experiment, family[0])
    while True:
        means = yield [with_count(experiment, case, count) for case in family]
        # A step that only some trials reach has no mean, however many there are.
        judged = [x for x in means.estimates if not (x.n and math.isnan(x.mean))]
        width = max((half_width(x) if x.n > 1 else math.inf for x in judged), default=math.nan)
        all_equal = not means.is_yes_or_no and any(
            each.low == each.high or each.mean in (0, 1) for each in judged
        )
        more = next_count(count, width, goal.precision, all_equal=all_equal)
        if more is None or count >= goal.most or math.isnan(width):
            break
        count = min(more, goal.most)
    reached = width <= goal.precision
    outcome = {experiment.counted: count, "half_width": width, "reached": reached}
    found = Findings([case.columns | outcome for case in family])
    if not reached:
        sentence = f"The precision {goal.precision:g} of {goal.of} was not reached"
        if count >= goal.most:
            sentence += f" in the most {experiment.counted}, {goal.most:,}"
        found.shortfalls = [(sentence, case.columns) for case in family]
    return found


def _threshold(experiment: Experiment, case: Case, find: Find) -> Inquiry:
    whole = type(case.columns[find.option]) is int
    search = Search(
        (lambda share: round(find.at(share))) if whole else find.at,
        find.equals,
        find.precision,
        first=count_of(experiment, case),
    )
    points: dict[float, Case] = {}
    while True:
        counts = dict(sorted(search.counts.items()))
        points |= {x: experiment.varied(case, find.option, x) for x in counts if x not in points}
        means = yield [with_count(experiment, points[x], n) for x, n in counts.items()]
        curves: dict[tuple[tuple[str, Cell], ...], dict[Any, Estimate]] = {}
        for keys, estimate in zip(means.keys, means.estimates, strict=True):
            at = keys.pop(find.option)
            curves.setdefault(tuple(keys.items()), {})[at] = estimate
        is_settled = not search.advance(list(curves.values()))
        if is_settled or sum(search.counts.values()) > find.most:
            break
    found, span = Findings(), f"{find.option} from {find.start:g} to {find.to:g}"
    swept = tuple(each for each in case.columns.items() if each[0] != find.option)
    for group, curve in (curves or {swept: {}}).items():
        columns = dict(group) | {"replicate": case.options.replicate}
        crossing = search.crossing(curve)
        found.rows.append(columns | crossing._asdict())
        if math.isnan(crossing.value):
            sentence = f"No crossing of {find.measure} = {find.equals:g} was found for {span}"
            found.shortfalls.append((sentence, columns))
        elif not is_settled and half_width(crossing) > find.precision:
            sentence = (
                f"The threshold is less precise than asked after the most trials, {find.most:,}"
            )
            found.shortfalls.append((sentence, columns))
    return found

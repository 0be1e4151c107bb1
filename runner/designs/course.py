"""A plan that grows with its results: each inquiry is carried as far as the store allows."""

from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from runner.campaign.campaign import Case, Experiment
from runner.designs.inquiries import (
    Findings,
    Inquiry,
    Means,
    count_of,
    inquiries_of,
    table_of,
    warnings_of,
    with_count,
)
from runner.planning.plan import Plan, Section, Step, add_case
from runner.planning.record import experiment_record, section_record
from runner.results.stored_rows import StoredRows
from runner.results.summaries import summaries_of
from runner.storage.store import Store
from tasks.support.errors import InputError, suggestion
from tasks.support.statistics import Estimate


@dataclass(eq=False)
class Question:
    """An inquiry, with the cases that it now waits for or else ended with."""

    experiment: Experiment
    inquiry: Inquiry
    turn: int
    cases: list[Case]
    sections: list[tuple[str, Section]]
    findings: Findings | None = None


class Course:
    def __init__(self, plan: Plan, store: Store) -> None:
        self.plan, self._store = plan, store
        self.questions: dict[str, list[Question]] = {}
        self.has_grown = False
        """Whether a decision has been made since the plan's tables were updated."""
        self._labels = {}
        self._without_measure: set[Question] = set()
        for experiment in plan.campaign.experiments:
            if inquiries := list(inquiries_of(experiment)):
                self._check_count(experiment)
                self._labels[experiment.name] = experiment_record(plan, experiment.name).label
                first = min(x.step.turn for x in plan.tables[experiment.name][""])
                own = [
                    Question(experiment, x, first + at, [], []) for at, x in enumerate(inquiries)
                ]
                self.questions[experiment.name] = own
                for question in own:
                    self._pose(question, next(question.inquiry))
        self.update_tables()

    def open_questions(self) -> list[Question]:
        return [x for own in self.questions.values() for x in own if x.findings is None]

    def decide(self, question: Question) -> None:
        """Call this once the trials that the question waits for have ended, well or badly."""
        self.has_grown = True
        try:
            self._pose(question, question.inquiry.send(self._means(question)))
        except StopIteration as end:
            question.findings = end.value

    def run_ahead(self, question: Question, more: int) -> list[Step]:
        """Steps with further items, which a later decision may want and no table has yet."""
        experiment = question.experiment
        longer = (with_count(experiment, x, count_of(experiment, x) + more) for x in question.cases)
        added = (add_case(self.plan, experiment, each, question.turn) for each in longer)
        return [x.step for own in added for _, x in own if x.step.batched]

    def update_tables(self) -> None:
        """Give the plan's tables the cases as they now stand."""
        self.has_grown = False
        for name, questions in self.questions.items():
            tables = self.plan.tables[name] = {}
            for table, section in (each for question in questions for each in question.sections):
                tables.setdefault(table, []).append(section)
            findings = [each.findings for each in questions if each.findings]
            self.plan.warnings[name] = warnings_of(questions[0].experiment, findings)
            self.plan.undecided[name] = len(questions) - len(findings)

    def extra_tables(self, name: str) -> dict[str, pd.DataFrame]:
        questions = self.questions.get(name, [])
        findings = [each.findings for each in questions if each.findings]
        return table_of(questions[0].experiment, findings) if findings else {}

    def _pose(self, question: Question, cases: list[Case]) -> None:
        added = (add_case(self.plan, question.experiment, x, question.turn) for x in cases)
        question.cases, question.sections = cases, [each for own in added for each in own]
        if not any(self._store.missing(x.step.shelf, x.items) for _, x in question.sections):
            self.decide(question)

    def _check_count(self, experiment: Experiment) -> None:
        """More trials must add rows to the main table, and leave those before them as they are."""
        case, counted = experiment.cases[0], experiment.counted
        trial = replace(self.plan, steps={})
        fewer, more = (
            [section for table, section in add_case(trial, experiment, each, 0) if not table]
            for each in (case, with_count(experiment, case, count_of(experiment, case) + 1))
        )
        pairs = zip(fewer, more, strict=False)
        if not fewer or not all(x.step is y.step and y.items == x.items + 1 for x, y in pairs):
            raise InputError(
                f"{experiment.name}: 'precision' and 'find' add {counted} one by one, but the "
                f"results of {experiment.study_name} depend on how many {counted} there are. "
                f"Give {counted} a number, and sweep the values."
            )

    def _means(self, question: Question) -> Means:
        """Just as the summary is made, so that the interval which stops a case is the one shown."""
        experiment, label = question.experiment, self._labels[question.experiment.name]
        if find := experiment.keys.find:
            place, measure = "find.measure", find.measure
            label = label.model_copy(update={"baseline": None})
        elif experiment.precision:
            place, measure = f"{experiment.counted}.of", experiment.precision.of
        sections = [section_record(each) for table, each in question.sections if not table]
        rows = StoredRows(sections, self._store, label.groups or (), own=":" in label.study)
        observed = rows.observations("")
        if not observed.kept.any():
            return Means([], [], is_yes_or_no=False)
        found = summaries_of(observed, label, only=measure)
        if measure not in (measures := found.layout.measures):
            # One case may well lack it, such as the length of an outbreak where there is none.
            self._without_measure.add(question)
            if not self._without_measure.issuperset(self.questions[experiment.name]):
                return Means([], [], is_yes_or_no=False)
            raise InputError(
                f"experiments.{experiment.name}.{place}: the trials return no measure {measure!r}. "
                f"{suggestion(measure, measures)}"
            )
        table = found.summary if found.differences is None else found.differences
        keys = table.iloc[:, : table.columns.get_loc("measure")].astype(object)
        if measure in observed.scalars:
            keys = keys.drop(columns=found.layout.arrays, errors="ignore")
        numbers = table[["mean", "low", "high", "count"]].itertuples(index=False)
        return Means(
            keys.where(keys.notna(), None).to_dict("records"),
            [Estimate(*each) for each in numbers],
            observed.types[measure] == pa.bool_(),
        )

"""Commands for campaigns and their results."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runner.commands.outputs import Out, show
from runner.execution.process_server import process_context
from runner.terminal import Terminated, printable, remark
from tasks.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from runner.results.report import Report

_MOST_ROWS = 40

Campaign = Annotated[str, typer.Argument(help="A YAML file, or the name of a shipped campaign.")]
ResultsFolder = Annotated[str, typer.Argument(metavar="DIR", help="A results folder or URI.")]
OutFolder = Annotated[
    str | None,
    typer.Option(metavar="DIR", help="A folder or a URI such as s3://...; results/NAME if absent."),
]
Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change an option: pairs=100, precision.seed=2."
    ),
]


def run(
    campaign: Campaign,
    out: OutFolder = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Cores to run Ray on.")] = None,
    address: Annotated[str | None, typer.Option(help="A running Ray cluster, or auto.")] = None,
    serial: Annotated[bool, typer.Option("--serial", help="One process, to debug.")] = False,
    overrides: Overrides = None,
    fail_fast: Annotated[bool, typer.Option("--fail-fast", help="Stop at a failure.")] = False,
    batch_size: Annotated[
        int | None, typer.Option(min=1, help="Items per task; about a second's worth if absent.")
    ] = None,
    keep_results: Annotated[
        bool, typer.Option("--keep-results", help="Vouch that your edits of code change no result.")
    ] = False,
) -> None:
    """Run a campaign, computing only what is not stored yet."""
    if not (serial or workers or address):
        # The workers' imports then go on beside ours.
        process_context()
    from runner import run as running

    try:
        _present(
            lambda: running.run(
                campaign,
                out=out,
                overrides=overrides or (),
                workers=workers,
                address=address,
                serial=serial,
                fail_fast=fail_fast,
                batch_size=batch_size,
                keep_results=keep_results,
            )
        )
    except KeyboardInterrupt as interruption:
        remark("Interrupted. Finished work is kept: run again to go on.")
        raise typer.Exit(143 if isinstance(interruption, Terminated) else 130) from None


def plan(campaign: Campaign, out: OutFolder = None, overrides: Overrides = None) -> None:
    """Show what would run and why, what is stored, and the estimated time, memory and disk."""
    from runner import run as running
    from runner.planning.forecast import in_words

    stages = running.plan(campaign, out=out, overrides=overrides or ())
    kinds = stages.groupby(["experiment", "stage", "reason"], sort=False, as_index=False).agg(
        cases=("case", "size"), stored=("stored", "sum"), to_run=("to_run", "sum")
    )
    kinds = kinds[["experiment", "stage", "cases", "stored", "to_run", "reason"]]
    show(kinds.rename(columns={"stored": "items stored", "to_run": "items to run"}), len(kinds))
    print(f"\n{in_words(stages)}")


def status(
    results: ResultsFolder,
    details: Annotated[bool, typer.Option("--details", help="Show tracebacks.")] = False,
) -> None:
    """Count the trials that are done, failed and waiting, and give the reason for each failure."""
    from runner.results.status import status as read_status
    from runner.results.status import trial_counts

    stages = read_status(results)
    show(counts := trial_counts(stages), len(counts))
    for failed in stages[stages["state"] == "failed"].itertuples():
        print(printable(f"\n{failed.experiment} ({failed.case}): {failed.reason}"))
        if details:
            print(printable(failed.details))


def replay(
    campaign: Campaign,
    experiment: Annotated[str, typer.Argument(help="The experiment's name.")],
    trial: Annotated[int, typer.Option(help="The trial's or pair's number, from 0.")],
    case: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Pick a swept option, method or replicate."),
    ] = None,
    debug: Annotated[bool, typer.Option("--pdb", help="Run it under Python's debugger.")] = False,
    out: Out = None,
    results: Annotated[
        str | None, typer.Option(metavar="DIR", help="The run's folder; results/NAME if absent.")
    ] = None,
    overrides: Overrides = None,
) -> None:
    """Run one trial again with the same inputs and random numbers. Nothing stored changes."""
    if not debug:
        process_context()
    from runner.replay import replay as run_again
    from tasks.io.table_files import write_table

    if unclear := [each for each in case or () if "=" not in each]:
        raise InputError(f"Write --case as KEY=VALUE, not {unclear[0]!r}.")
    chosen = {key: value for key, _, value in (each.partition("=") for each in case or ())}
    settings: dict[str, Any] = {"results": results, "overrides": overrides or (), "debug": debug}
    for name, table in run_again(campaign, experiment, trial, case=chosen, **settings).items():
        if out:
            write_table(table, out.with_stem(f"{out.stem}-{name}") if name else out)
        print(printable(f"\n{name}:\n") if name else "", end="")
        show(table, _MOST_ROWS)


def report(
    results: ResultsFolder,
    width: Annotated[
        str | None, typer.Option(help="Of each figure, such as 85mm or 3.5in.", metavar="LENGTH")
    ] = None,
    font_size: Annotated[float | None, typer.Option(help="In points; 9 if absent.")] = None,
) -> None:
    """Redraw the figures and report.html from the tables alone."""
    from runner.results.report import report as redraw

    _present(lambda: redraw(results, width=width, font_size=font_size))


def campaigns(
    name: Annotated[
        str | None, typer.Argument(help="Print this one's YAML, to start from.")
    ] = None,
) -> None:
    """List the shipped campaigns, or print one: geodesica campaigns quickstart > mine.yaml"""
    from runner.campaign import shipped

    if name:
        print(shipped.campaign_file(name).read_text("utf-8"), end="")
        return
    for row in shipped.campaigns().itertuples():
        question, mark, _ = row.description.partition("?")
        print(f"{row.name:<26}{question}{mark}")


def schema() -> None:
    """Print a JSON Schema of campaigns, for completion in editors."""
    import json

    from runner.campaign.json_schema import json_schema

    print(json.dumps(json_schema(), indent=1))


def _present(make_report: Callable[[], "Report"]) -> None:
    from runner.results.report import IncompleteError

    try:
        finished = make_report()
    except IncompleteError as error:
        _print_summaries(error.report)
        remark(f"Error: {error}")
        raise typer.Exit(1) from None
    _print_summaries(finished)
    remark(f"Tables, figures and report.html are in {finished.folder.name}")


def _print_summaries(finished: "Report") -> None:
    for experiment, tables in finished.summaries.items():
        for summary in tables[:1]:
            print(printable(f"\n{experiment}: {summary.caption}"))
            show(summary.table, _MOST_ROWS)
            if len(summary.table) > _MOST_ROWS:
                print(f"The report has all {len(summary.table):,} rows.")
        # Of a user's own study, the runner has had to guess what the columns are.
        if ":" in (label := finished.labels[experiment]).study:
            for text in label.remarks:
                if text not in (*label.warnings, label.mistake):
                    remark(f"{experiment}: {text}")
        timings = finished.timings.get(experiment)
        if timings is not None and "method" in timings:
            totals = timings.groupby("method", sort=False)[["fit_seconds", "run_seconds"]].sum()
            each = (f"{name} {seconds:,.1f}" for name, seconds in totals.sum(axis=1).items())
            remark(f"CPU seconds: {', '.join(each)}")


def diff(first: ResultsFolder, second: ResultsFolder) -> None:
    """Compare two results folders: their options, code, inputs, and means with 95% intervals."""
    from runner.results import upkeep

    found = upkeep.diff(first, second)
    if len(found.settings):
        # The start of a hash is enough to tell it from another.
        brief = found.settings.map(
            lambda text: re.sub(r"\b([0-9a-f]{12})[0-9a-f]{12,}", r"\1", text)
        )
        show(brief, len(brief))
    else:
        print("The options, the code, the named inputs and the versions are the same.")
    for table, means in found.means.items():
        print(printable(f"\n{table}:"))
        show(_side_by_side(means.sort_values("apart", ascending=False, kind="stable")), _MOST_ROWS)
        if len(means) > _MOST_ROWS:
            print(f"{len(means):,} rows differ. In Python, geodesica.diff gives them all.")
    if not found.means:
        print("\nNo mean differs in the experiments that both have.")


def _side_by_side(means: "pd.DataFrame") -> "pd.DataFrame":
    """The keys of the means that differ, and each folder's mean and interval as text."""
    table = means.iloc[:, : means.columns.get_loc("mean_first")].copy()
    for side in ("first", "second"):
        numbers = means[[f"{name}_{side}" for name in ("mean", "low", "high")]].to_numpy(float)
        texts = (f"{mean:.4g} ({low:.4g} to {high:.4g})" for mean, low, high in numbers)
        table[side] = [text.removesuffix(" (nan to nan)").removesuffix("nan") for text in texts]
    have_intervals = means[["low_first", "low_second"]].notna().all(axis=1)
    apart = means["apart"].map({True: "apart", False: "overlap"})
    return table.assign(change=means["change"], intervals=apart.where(have_intervals, ""))


def clean(results: ResultsFolder) -> None:
    """Drop the stored work that the last campaign does not use. No table is touched."""
    from runner.results import upkeep

    freed = upkeep.clean(results)
    print(f"Freed {freed / 1e6:,.2f} MB." if freed else "All stored work is in use.")

"""Commands for campaigns and their results."""

from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from runner.commands.console import show
from runner.execution.process_server import process_context
from runner.terminal import Terminated, printable, remark

if TYPE_CHECKING:
    from runner.results.report import Report

_MOST_SUMMARY_ROWS = 40
_START_AND_REPORT_SECONDS = 8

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

    stages = running.plan(campaign, out=out, overrides=overrides or ())
    kinds = stages.groupby(["experiment", "stage", "reason"], sort=False, as_index=False).agg(
        cases=("case", "size"), stored=("stored", "sum"), to_run=("to_run", "sum")
    )
    kinds = kinds[["experiment", "stage", "cases", "stored", "to_run", "reason"]]
    show(kinds.rename(columns={"stored": "items stored", "to_run": "items to run"}), len(kinds))
    if not stages["to_run"].any():
        print("\nEverything is stored: nothing to compute.")
        return
    seconds = stages["seconds"].sum() + _START_AND_REPORT_SECONDS
    print(
        f"\nTo run: {stages['to_run'].sum():,} items. Estimated time: "
        f"{timedelta(seconds=round(seconds))} on one core. "
        f"Estimated memory of the largest stage: {max(stages['memory'].max() / 1e6, 1):,.0f} MB. "
        f"Estimated disk: {stages['disk'].sum() / 1e6 + 1:,.0f} MB."
    )


def status(
    results: ResultsFolder,
    details: Annotated[bool, typer.Option("--details", help="Show tracebacks.")] = False,
) -> None:
    """Show done, failed and waiting work, with the reason for each failure."""
    from runner.results.status import status as read_status

    stages = read_status(results)
    counts = stages.value_counts(["experiment", "state"], sort=False).unstack(fill_value=0)
    counts = counts.reindex(columns=["done", "failed", "waiting"], fill_value=0)
    show(counts.rename_axis(columns=None).reset_index(), len(counts))
    for failed in stages[stages["state"] == "failed"].itertuples():
        print(printable(f"\n{failed.experiment} ({failed.case}): {failed.reason}"))
        if details:
            print(printable(failed.details))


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
            show(summary.table, _MOST_SUMMARY_ROWS)
            if len(summary.table) > _MOST_SUMMARY_ROWS:
                print(f"The report has all {len(summary.table):,} rows.")
        timings = finished.timings.get(experiment)
        if timings is not None and "method" in timings:
            totals = timings.groupby("method", sort=False)[["fit_seconds", "run_seconds"]].sum()
            each = (f"{name} {seconds:,.1f}" for name, seconds in totals.sum(axis=1).items())
            remark(f"CPU seconds: {', '.join(each)}")


COMMANDS = [run, plan, status, report, campaigns, schema]

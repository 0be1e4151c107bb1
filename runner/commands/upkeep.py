"""The commands `diff` and `clean`."""

import re
from typing import TYPE_CHECKING

from runner.commands.campaigns import ResultsFolder
from runner.commands.console import show
from runner.terminal import printable

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 40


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
        shown = means.loc[:, :"mean_first"].iloc[:, :-1]
        shown = shown.assign(first=_estimates(means, "first"), second=_estimates(means, "second"))
        apart = means["apart"].map({True: "apart", False: "overlap"})
        shown = shown.assign(change=means["change"], intervals=apart.where(_both(means), ""))
        show(
            shown.loc[means["apart"].sort_values(ascending=False, kind="stable").index], _MOST_ROWS
        )
        if len(means) > _MOST_ROWS:
            print(f"{len(means):,} rows differ. In Python, geodesica.diff gives them all.")
    if not found.means:
        print("\nNo mean differs in the experiments that both have.")


def _both(means: "pd.DataFrame") -> "pd.Series":
    return means[["low_first", "low_second"]].notna().all(axis=1)


def _estimates(means: "pd.DataFrame", side: str) -> list[str]:
    columns = means[[f"{name}_{side}" for name in ("mean", "low", "high")]].astype(float)
    texts = (f"{x:.4g} ({low:.4g} to {high:.4g})" for x, low, high in columns.to_numpy())
    return [text.removesuffix(" (nan to nan)").removesuffix("nan") for text in texts]


def clean(results: ResultsFolder) -> None:
    """Drop the stored work that the last campaign does not use. No table is touched."""
    from runner.results import upkeep

    freed = upkeep.clean(results)
    print(f"Freed {freed / 1e6:,.2f} MB." if freed else "All stored work is in use.")

"""How the results of any study are shown, if it does not say."""

from collections.abc import Iterator

from tasks.figures.measures import MOST_LINES, means_figure, spread_figure
from tasks.io.paper_tables import as_text
from tasks.protocol.study import Picture, Results, Summary


def present(results: Results) -> Iterator[Summary | Picture]:
    summary = results.summary
    if summary.empty:
        yield Summary("The first rows", next(iter(results.tables.values())).head(20))
        return
    yield Summary("Means, with their 95% intervals", as_text(summary))
    varied = [key for key in list(summary)[:-5] if summary[key].nunique(dropna=False) > 1]
    if not varied:
        measures = list(summary["measure"])
        yield Picture(
            "spread", "How each measure is spread.", spread_figure(results.main, measures)
        )
        return
    along = max(varied, key=lambda key: (summary[key].dtype.kind in "iuf", summary[key].nunique()))
    apart = [key for key in varied if key != along]
    # An option that changes in step with the axis parts no lines.
    apart = [x for x in apart if summary.groupby(along, dropna=False)[x].nunique().max() > 1]
    caption = f"Each measure's mean against {along}, with 95% intervals."
    if len(summary[apart].drop_duplicates()) > MOST_LINES and apart:
        caption += f" Only the first {MOST_LINES} lines are drawn; the tables have all."
    yield Picture("means", caption, means_figure(summary, along, apart))

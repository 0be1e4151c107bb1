"""How well each method finds path nodes as links go missing (Kitsak et al. 2023, Fig. 2b)."""

from collections.abc import Iterator

from tasks.figures.accuracy import MOST_PANELS, accuracy_figure, variants_figure
from tasks.figures.arrangement import MEASURES
from tasks.protocol.study import Picture, Results, Study, Summary
from tasks.studies.paths.removal_stages import LinkRemoval, outputs
from tasks.studies.paths.summaries import (
    ROLES,
    accuracy_summaries,
    arrange,
    interval_note,
    with_zipped_axis,
)

_CAPTIONS = {
    "precision": "The share of true path nodes among as many top-ranked nodes",
    "average_precision": "The mean precision at the rank of each true path node",
    "removals": "Top-ranked nodes to remove until the pair is cut apart; fewer is better",
}


def present(results: Results) -> Iterator[Summary | Picture]:
    table, layout = with_zipped_axis(results.main, arrange(results))
    yield from accuracy_summaries(table, layout)
    bars = f"Bars are {interval_note(table, layout)}."
    varied = [key for key in table if key.startswith("method.") and table[key].nunique() > 1]
    if varied and len(table[layout.keys].drop_duplicates()) == 1:
        caption = f"Precision as the methods' own options vary. {bars}"
        yield Picture("options", caption, variants_figure(table, varied))
    # Linked pairs have no number of removals.
    captions = {key: text for key, text in _CAPTIONS.items() if table[key].notna().any()}
    if layout.panels:
        if len(table[layout.panels].drop_duplicates()) > MOST_PANELS:
            bars += f" Only the first {MOST_PANELS} cases are drawn; the tables have all."
        for measure, caption in captions.items():
            yield Picture(measure, f"{caption}. {bars}", accuracy_figure(table, layout, [measure]))
    else:
        parts = " ".join(f"{MEASURES[key]}: {text.lower()}." for key, text in captions.items())
        yield Picture("accuracy", f"{parts} {bars}", accuracy_figure(table, layout, list(captions)))


STUDY = Study(
    "Which nodes lie on short paths between two others, when links are missing?",
    LinkRemoval,
    outputs,
    present,
    ROLES,
)

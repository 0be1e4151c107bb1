import pandas as pd

from tasks.figures.measures import means_figure


def test_a_line_keeps_its_colour_in_a_panel_that_lacks_the_others():
    rows = [("found", "a"), ("found", "b"), ("error", "b"), ("error", "c")]
    summary = pd.DataFrame(rows, columns=["measure", "method"]).assign(top=1, mean=1, low=0, high=2)
    figure = means_figure(summary, "top", ["method"])
    first, second = (
        {bars.get_label(): bars.lines[0].get_color() for bars in axes.containers}
        for axes in figure.axes
    )
    assert first["b"] == second["b"] and len({*first.values(), *second.values()}) == 3
    assert [text.get_text().strip() for text in figure.legends[0].get_texts()] == ["a", "b", "c"]

"""The summary of what trials return: its grouping, its means and its intervals."""

import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from scipy import stats

import geodesica
from runner.results import stored_rows
from tasks.support.errors import InputError
from tasks.support.statistics import summarise
from tests.runner.returned import stored, summarised, tables_of


def drawn(function, trials, **settings):
    return stored(lambda *place: function(default_rng(place)), trials, **settings)


def test_a_scalar_beside_an_array_counts_once_a_trial_and_no_trial_vanishes():
    def trial(rng):
        count = rng.poisson(1.0)
        return {"size": rng.random(count), "clusters": count}

    rows = drawn(trial, 200)
    table, found = tables_of(rows)[""].to_pandas(), summarised(rows).summary.set_index("measure")
    counts = table.groupby("trial")["clusters"].first()
    assert len(counts) == 200 and counts.mean() == pytest.approx(1, abs=0.2)
    assert found.loc["clusters", ["mean", "count"]].tolist() == [counts.mean(), 200]
    assert found.loc["size", ["count", "left_out"]].tolist() == [
        (counts > 0).sum(),
        (counts == 0).sum(),
    ]
    assert found.loc["size", "mean"] == pytest.approx(table["size"].mean())


@pytest.mark.parametrize(
    ("fill", "mean", "count"),
    [(None, np.nan, 2), ("last", 0.2 + 0.8 / 9, 10), (0, 0.2, 10), ("skip", 1, 2)],
)
def test_unequal_series_are_averaged_only_as_fill_says(fill, mean, count):
    def trial(case, replicate, number):
        t = np.arange(2 if number % 5 else 10)
        return {"t": t, "recovered": t / 9, "steps": len(t)}

    found = summarised(stored(trial, 10), fill=fill)
    steps, first, *_, last = found.summary.to_dict("records")
    assert (steps["measure"], steps["mean"], first["mean"], last["t"]) == ("steps", 3.6, 0, 9)
    assert (last["mean"], last["count"]) == pytest.approx((mean, count), nan_ok=True)
    assert last.get("left_out", 0) == 10 - count
    assert ("'fill: last'" in "".join(found.layout.warnings)) == (fill is None)


T = np.arange(6)


@pytest.mark.parametrize(
    ("trial", "trials", "groups", "steps"),
    [
        (lambda rng: {"t": T, "y": (T >= 3) * 1.0}, 1, [], ["t"]),
        (lambda rng: {"y": T**2, "t": T / 10}, 3, [], ["t"]),
        (lambda rng: {"size": 2.0**T, "y": rng.random(6)}, 1, [], ["size"]),
        (lambda rng: {"y": rng.random(6), "total": rng.random(6).cumsum()}, 1, [], []),
        (lambda rng: {"when": rng.random(6).cumsum(), "y": rng.random(6)}, 5, [], []),
        (lambda rng: [{"infected": int(rng.integers(3)), "wave": x} for x in T], 20, [], ["wave"]),
        (lambda rng: {"y": rng.random(3), "k": [5, 1, 10]}, 3, [], ["k"]),
        (lambda rng: {"day": np.datetime64("2020-01-01") + T, "y": rng.random(6)}, 2, [], ["day"]),
        (lambda rng: {"value": T}, 3, [], []),
        (lambda rng: {"p": [0.1, 0.2, 0.3], "r": rng.random(3), "kind": [*"abc"]}, 1, ["kind"], []),
        (lambda rng: {"t": T % 3, "kind": [*"SSSIII"], "y": rng.random(6)}, 2, ["kind"], ["t"]),
        (lambda rng: {"t": T, "phase": rng.choice([*"ab"], 6), "y": rng.random(6)}, 4, [], ["t"]),
        (lambda rng: {"t": T // 2, "age": T % 2, "y": rng.random(6)}, 1, [], ["t", "age"]),
    ],
)
def test_a_column_is_a_step_only_on_clear_evidence(trial, trials, groups, steps):
    found = summarised(drawn(trial, trials))
    assert (found.layout.groups, found.layout.steps) == (groups, steps)
    returned = pd.DataFrame(trial(default_rng(0)))
    said = " ".join(found.layout.remarks)
    assert all(name in set(found.summary["measure"]) or name in said for name in returned)


def test_no_name_is_reserved_and_group_by_overrides_the_evidence():
    names = ["target", "source", "node", "pair", "p_value", "mean"]
    found = summarised(drawn(lambda rng: dict(zip(names, rng.random(6), strict=True)), 3))
    assert found.summary["measure"].tolist() == names
    curve = drawn(lambda rng: {"count": T, "y": rng.random(6)}, 3)
    assert summarised(curve, infers=False).summary["measure"].tolist() == ["count", "y"]
    assert summarised(curve).summary["count_value"].tolist() == T.tolist()


def test_a_mean_counts_what_it_leaves_out():
    def trial(case, replicate, number):
        return None if case and number == 0 else {"x": 1.0, "y": np.nan if number > 2 else 2.0}

    found = summarised(stored(trial, 5, cases=2)).summary
    assert found[["count", "left_out"]].to_numpy().tolist() == [[5, 0], [3, 2], [4, 1], [2, 3]]


def test_a_mean_shows_its_count_where_some_trials_lack_the_group():
    def trial(case, replicate, number):
        return [{"stage": stage, "x": 0.5} for stage in ["egg", "larva", "fly"][: number + 1]]

    found = summarised(stored(trial, 3)).summary
    assert found[["stage", "count", "left_out"]].to_numpy().tolist() == [
        ["egg", 3, 0],
        ["larva", 2, 1],
        ["fly", 1, 2],
    ]


def test_the_first_unit_is_the_independent_one():
    def trial(case, replicate, number):
        recall = number / 7 + default_rng([replicate, number]).random(4) / 100
        return {"pathway": f"p{number}", "split": np.arange(4), "recall": recall}

    rows, roles = stored(trial, 8, replicates=3), {"units": ["pathway", "split"]}
    means = tables_of(rows)[""].to_pandas().groupby("pathway")["recall"].mean()
    (found,) = summarised(rows, recurring=True, **roles).summary.to_dict("records")
    assert (found["low"], found["high"]) == pytest.approx(
        stats.ttest_1samp(means, 0).confidence_interval()
    )
    assert found["count"] == 8 and summarised(rows, **roles).summary["count"][0] == 3


def test_a_pair_that_is_drawn_again_counts_once():
    def trial(case, replicate, number):
        source, target = ["ab", "bc", "ca", "ba", "cb", "ac"][number % 6]
        return {"pair": number, "source": source, "target": target, "x": number % 3}

    found = summarised(stored(trial, 60), units=["pair"], ends=("source", "target")).summary
    assert found[["mean", "count"]].to_numpy().tolist() == [[1, 3]]


@pytest.mark.parametrize("replicates", [1, 3])
@pytest.mark.parametrize("fill", ["last", 0.5, "skip"])
def test_streaming_agrees_with_the_whole_table_in_pandas(monkeypatch, replicates, fill):
    def trial(case, replicate, number):
        rng = default_rng([case, replicate, number])
        t = np.sort(rng.choice(6, rng.integers(2, 7), replace=False))
        return {"t": t, "y": rng.normal(size=len(t))}

    monkeypatch.setattr(stored_rows, "_WINDOW_VALUES", 120)
    rows = stored(trial, 8, cases=2, replicates=replicates, batch=3)
    found = summarised(rows, groups=["t"], fill=fill, baseline={"case": 0})
    wide = (
        tables_of(rows)[""]
        .to_pandas()
        .pivot(index=["case", "replicate", "trial"], columns="t", values="y")
    )
    wide = {"last": wide.ffill(axis=1), "skip": wide}.get(fill, wide.fillna(0.5))
    differences = wide.loc[[1]] - wide.loc[0]
    for own, values in ((found.summary, wide), (found.differences, differences)):
        slow = summarise(
            values.stack().reset_index(name="y").sort_values(["case", "t"]), "y", ["case", "t"]
        )
        np.testing.assert_allclose(own[["case", "t", "mean", "low", "high", "count"]], slow)


def test_a_difference_is_not_taken_over_the_baselines_survivors():
    def trial(case, replicate, number):
        t = np.arange(2 if (case, number) == (0, 0) else 3)
        return {"t": t, "y": t * 0.5 + case + number}

    found = summarised(stored(trial, 4, cases=2), baseline={"case": 0}).differences
    np.testing.assert_array_equal(found["mean"], [1, 1, np.nan])


REPEATS = 400
# By name: the outcomes of many experiments' replicates, trials and rows, and their true mean.
OUTCOMES = {
    "normal": (lambda rng: rng.normal(size=(REPEATS, 1, 8, 1)), 0),
    "exponential": (lambda rng: rng.exponential(size=(REPEATS, 1, 20, 1)), 1),
    "lognormal": (lambda rng: rng.lognormal(size=(REPEATS, 1, 50, 1)), np.exp(0.5)),
    "rare": (lambda rng: rng.random((REPEATS, 1, 50, 1)) < 0.01, 0.01),
    "rows of a trial": (
        lambda rng: rng.normal(size=(REPEATS, 1, 8, 1)) + rng.normal(size=(REPEATS, 1, 8, 9)) / 9,
        0,
    ),
    "trials of a replicate": (
        lambda rng: rng.normal(size=(REPEATS, 4, 1, 1)) + rng.normal(size=(REPEATS, 4, 5, 1)) / 9,
        0,
    ),
    "rare in clusters": (
        lambda rng: rng.random((REPEATS, 1, 20, 10)) < rng.beta(0.1, 1.9, (REPEATS, 1, 20, 1)),
        0.05,
    ),
}


def in_groups(values):
    """Each experiment is a group of the rows, so that one summary makes all their intervals."""
    repeats = np.repeat(np.arange(REPEATS), values.shape[-1]).astype(str)
    return stored(
        lambda case, replicate, trial: {
            "repeat": repeats,
            "x": values[case, :, replicate, trial].ravel(),
        },
        values.shape[3],
        cases=len(values),
        replicates=values.shape[2],
    )


@pytest.mark.parametrize("name", OUTCOMES)
def test_intervals_hold_the_true_mean(name):
    draw, truth = OUTCOMES[name]
    found = summarised(in_groups(draw(default_rng(1))[None]), groups=["repeat"]).summary
    assert len(found) == REPEATS
    assert ((found["low"] <= truth) & (truth <= found["high"])).mean() >= 0.92


def test_intervals_hold_the_difference_of_rare_events():
    draws = default_rng(1).random((REPEATS, 1, 60, 1))
    rows = in_groups(np.array([draws < 0.02, draws < 0.04]))
    found = summarised(rows, groups=["repeat"], baseline={"case": 0}).differences
    assert ((found["low"] <= 0.02) & (found["high"] >= 0.02)).mean() >= 0.92


def test_an_event_that_never_happened_may_still_have_a_chance_of_seven_percent():
    (found,) = summarised(drawn(lambda _: {"outbreak": False}, 50)).summary.to_dict("records")
    assert (found["low"], found["high"]) == pytest.approx((0, 0.071), abs=1e-3)


@pytest.mark.usefixtures("no_figures")
def test_fill_and_group_by_compute_no_trial_and_set_no_table_aside(project, caplog):
    project.code("def f(trial): return {'t': range(trial + 1), 'y': [trial] * (trial + 1)}")
    assert project.run(trials=3)["x-summary"]["mean"].isna().tolist() == [False, True, True]
    assert "2 of 3 steps have no mean" in caplog.text
    asked = {"trials": 3, "fill": "last", "group_by": "t"}
    assert not geodesica.plan(project.campaign(**asked))["to_run"].any()
    tables = project.run(**asked)
    assert tables["x-summary"]["mean"].tolist() == [1, 1, 1] and tables.labels["x"].steps == ["t"]
    assert not (project.root / "results/x/previous").exists()
    (project.root / "results/x/tables/x-summary.parquet").unlink()
    assert geodesica.load_results("results/x")["x-summary"].equals(tables["x-summary"])
    with pytest.raises(InputError, match="'lats' is not 'last', 'skip' or a number"):
        project.run(fill="lats")
    with pytest.raises(
        geodesica.IncompleteError, match=r"no column 'tt'. Did you mean 't'"
    ) as error:
        project.run(trials=3, group_by="tt")
    assert list(error.value.report) == ["x"]


@pytest.mark.usefixtures("no_figures")
def test_the_command_says_that_a_curve_without_a_step_was_pooled(project, cli):
    project.code("def f(rng): return {'infected': rng.random(4)}")
    outcome = cli("run", str(project.campaign(trials=3)), "--serial")
    assert "x: The rows of one trial are pooled" in outcome.err


@pytest.mark.usefixtures("no_figures")
def test_the_command_names_what_it_left_out_or_inferred_in_any_table(project, cli):
    project.code("def f(rng): return {'end': 'died', 'by_age': {'young': rng.random()}}")
    outcome = cli("run", str(project.campaign(trials=3)), "--serial")
    assert "want of numbers: end." in outcome.err and "each value of key." in outcome.err
    assert "by_age" in outcome.out and "value" not in outcome.out


@pytest.mark.parametrize("steps", [[1.0, 0.75, 0.5], [0.5, 0.75, 1.0]])
def test_a_last_value_is_carried_the_way_that_the_step_runs(steps):
    def trial(case, replicate, number):
        return {"keep": steps[: number + 1], "size": [10 * number + 1, 20, 60][: number + 1]}

    summary = summarised(stored(trial, 3), fill="last", groups=["keep"]).summary.set_index("keep")
    assert summary.loc[steps, "mean"].tolist() == pytest.approx([11, 41 / 3, 27])
    assert summary["count"].tolist() == [3, 3, 3]


@pytest.mark.usefixtures("no_figures")
def test_a_baseline_says_that_it_leaves_a_returned_table_alone(project):
    project.code("def f(rng, k=0): return {'by_age': {'young': k + rng.random()}}")
    label = project.run(trials=3, sweep={"k": [0, 1]}, baseline={"k": 0}).labels["x"]
    assert "x-by_age: Only the main table is set against the baseline." in label.remarks

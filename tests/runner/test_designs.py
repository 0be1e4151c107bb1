"""Running to a precision and finding a threshold: the rules by simulation, and whole runs."""

from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from scipy.special import ndtr

import geodesica
from runner.campaign.ranges import FIRST_TRIALS
from runner.designs.rules import Search, half_width, next_count
from tasks.support.errors import InputError
from tasks.support.statistics import Estimate, Tally

pytestmark = pytest.mark.usefixtures("no_figures")


def estimate(values):
    tally = Tally()
    tally.see(values)
    tally.add(np.zeros(len(values), int), values, np.ones(len(values)))
    return Estimate(*next(tally.estimates(1).itertuples(index=False)))


@cache
def share_of(hits, trials):
    return estimate((np.arange(trials) < hits) * 1.0)


@pytest.mark.parametrize(
    ("draw", "mean", "deviation", "precision"),
    [
        (lambda rng, n: rng.normal(size=n), 0, 1, 0.1),
        (lambda rng, n: rng.lognormal(size=n), np.exp(0.5), 2.161, 0.2),
        (lambda rng, n: 1.0 * (rng.random(n) < 0.01), 0.01, 0.0995, 0.005),
        (lambda rng, n: 100.0 * (rng.random(n) < 0.01), 1, 9.95, 0.5),
    ],
    ids=["normal", "skewed", "rare", "rare and large"],
)
def test_intervals_hold_after_stopping_and_few_trials_are_spare(draw, mean, deviation, precision):
    rng, covered, counts = np.random.default_rng(0), [], []
    for _ in range(300):
        values, more = draw(rng, 20_000), FIRST_TRIALS
        while more:
            found = estimate(values[:more])
            equal = np.ptp(values[:more]) == 0
            more = next_count(more, half_width(found), precision, all_equal=equal)
        covered.append(found.low <= mean <= found.high)
        counts.append(found.n)
    assert np.mean(covered) >= 0.92
    assert np.mean(counts) <= 1.6 * (1.96 * deviation / precision) ** 2


@pytest.mark.parametrize(("root", "shared"), [(0.5, True), (0.5, False), (0.4713, True)])
def test_a_thresholds_interval_holds_whether_or_not_points_share_their_numbers(root, shared):
    rng, covered = np.random.default_rng(1), []
    for _ in range(100):
        search, draws = Search(lambda share: 0.3 + 0.4 * float(share), 0.5, 0.005, 32), {}
        while True:
            curve = {}
            for x, n in search.counts.items():
                if (key := shared or x) not in draws:
                    draws[key] = rng.random(10_000)
                curve[x] = share_of(int(np.sum(draws[key][:n] < ndtr(20 * (x - root)))), n)
            if not search.advance([curve]):
                break
        found = search.crossing(curve)
        assert half_width(found) <= 0.005
        covered.append(found.low <= root <= found.high)
    assert np.mean(covered) >= 0.9


TRIALS = """
    def f(rng, trial, spread: float = 1.0):
        if trial == int(os.environ.get("STOP_AT", -1)):
            raise KeyboardInterrupt
        return {"x": rng.normal() * spread}

    def paired(rng, shift: float):
        return {"x": rng.normal() + shift + 0.1 * shift * rng.normal()}

    def groups(rng):
        return [{"kind": "calm", "x": rng.normal() / 9}, {"kind": "wild", "x": rng.normal()}]

    def rare(rng):
        return {"size": 100 * (rng.random() < 0.01)}

    def spans(rng, keep: float, side: int = 24):
        from scipy import ndimage
        # Bonds and sites on one grid, with a column more than rows: the chance is 1/2 at 1/2.
        grid = rng.random((2 * side - 1, 2 * side + 1)) < keep
        grid[::2, ::2], grid[1::2, 1::2] = True, False
        parts = ndimage.label(grid)[0]
        return {"spans": bool(set(parts[::2, 0]) & set(parts[::2, -1]))}

    def steps(size: int):
        return {"large": size > 37}

    def outbreak(rng, beta: float, vaccinated: bool = False):
        curve = {"t": [0, 1, 2], "infected": rng.random(3)}
        return curve if vaccinated else curve | {"size": beta + rng.normal() / 99}

    def knows(trials):
        return {"x": trials}
"""


def widths(table):
    return (table["high"] - table["low"]) / 2


def test_each_case_runs_until_it_is_precise_or_has_the_most_trials(project, caplog):
    project.code(TRIALS)
    goal = {"precision": 0.1, "of": "x", "most": 900}
    tables = project.run(trials=goal, sweep={"spread": [0.1, 1, 5]})
    summary, told = tables["x-summary"], tables["x-precision"]
    assert summary["count"].tolist() == told["trials"].tolist()
    assert summary["count"][0] == FIRST_TRIALS < summary["count"][1] < summary["count"][2] == 900
    assert (widths(summary) <= 0.1).tolist() == told["reached"].tolist() == [True, True, False]
    assert "not reached in the most trials, 900: spread=5.0" in caplog.text


def test_batches_and_interruptions_change_nothing_and_more_precision_only_adds(
    project, monkeypatch
):
    project.code(TRIALS)
    goal = {"precision": 0.1, "of": "x"}
    calm = project.run(trials=goal)["x"]
    (project.root / "results").rename(project.root / "calm")
    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setenv("STOP_AT", "200")
        project.run(trials=goal, batch_size=7)
    assert geodesica.load_results("results/x").labels["x"].partial
    assert project.run(trials=goal, batch_size=50)["x"].equals(calm)
    assert geodesica.plan("x.yaml")["to_run"].sum() == 0
    (stage,) = geodesica.plan("x.yaml", overrides={"trials.precision": 0.05}).itertuples()
    assert stage.stored == len(calm) and 0 < stage.to_run < stage.at_most <= 100_000
    assert project.run(trials=goal | {"precision": 0.05})["x"][: len(calm)].equals(calm)


def test_a_precision_holds_for_each_group_and_for_a_difference(project):
    project.code(TRIALS)
    summary = project.run(study="sims:groups", trials={"precision": 0.1, "of": "x"})["x-summary"]
    assert len(summary) == 2 and 0.08 < widths(summary).max() <= 0.1
    options = {"sweep": {"shift": [0, 1, 2]}, "baseline": {"shift": 0}}
    tables = project.run(study="sims:paired", trials={"precision": 0.02, "of": "x"}, **options)
    assert 0.016 < widths(tables["x-differences"]).max() <= 0.02 < widths(tables["x-summary"]).min()


def test_equal_outcomes_do_not_end_a_rare_event(project):
    project.code(TRIALS)
    tables = project.run(study="sims:rare", trials={"precision": 1, "of": "size"}, replicates=6)
    assert (tables["x"].groupby("replicate")["size"].max() == 100).all()


def test_pairs_of_our_own_study_run_to_a_precision_on_one_fit(project):
    graph = {"generator": "hyperbolic", "nodes": 300}
    options = {"graph": graph, "methods": ["degree", "network"], "trials": 64, "missing": 0.3}
    goal = {"precision": 0.03, "of": "precision"}
    tables = project.run(study="link-removal", pairs=goal, **options)
    summary = tables["x-summary"].query("measure == 'precision'")
    assert len(summary) == 2 and widths(summary).max() <= 0.03
    count = int(tables["x-precision"]["pairs"][0])
    assert count > FIRST_TRIALS
    adaptive = tables["x"]
    (project.root / "results").rename(project.root / "adaptive")
    assert project.run(study="link-removal", pairs=count, **options)["x"].equals(adaptive)


def test_the_square_lattice_percolates_at_one_half(project, caplog):
    project.code(TRIALS)
    find = {"option": "keep", "from": 0.3, "to": 0.7, "measure": "spans", "equals": 0.5}
    find["precision"] = 0.005
    tables = project.run(study="sims:spans", find=find)
    (found,) = tables["x-threshold"].itertuples()
    assert found.low <= 0.5 <= found.high <= found.low + 0.01 and abs(found.value - 0.5) < 0.005
    assert len(tables["x"]) < 10_000 and tables["x"]["keep"].is_monotonic_increasing
    tables = project.run(study="sims:spans", find=find | {"to": 0.4}, sweep={"side": [16, 24]})
    assert tables["x-threshold"]["side"].tolist() == [16, 24]
    assert tables["x-threshold"]["value"].isna().all() and "No crossing of spans" in caplog.text
    assert "replicate" not in caplog.text


def test_a_whole_option_is_bracketed_by_whole_numbers(project):
    project.code(TRIALS)
    find = {"option": "size", "from": 1, "to": 100, "measure": "large", "equals": 0.5}
    table = project.run(study="sims:steps", find=find | {"precision": 0.1})["x-threshold"]
    assert table[["low", "high"]].to_numpy().tolist() == [[37, 38]]


def test_a_case_that_lacks_the_measure_costs_only_itself(project, caplog):
    project.code(TRIALS)
    options = {"study": "sims:outbreak", "sweep": {"vaccinated": [True, False]}}
    told = project.run(trials={"precision": 0.1, "of": "size"}, beta=1, **options)["x-precision"]
    assert told["reached"].tolist() == [False, True]
    find = {"option": "beta", "from": 0, "to": 1, "measure": "size", "equals": 0.4}
    found = project.run(find=find | {"precision": 0.1}, **options)["x-threshold"]
    assert list(found) == ["vaccinated", "value", "low", "high"]
    assert found["value"].tolist() == pytest.approx([np.nan, 0.4], abs=0.01, nan_ok=True)
    assert "was not reached: vaccinated" in caplog.text and "No crossing" in caplog.text


FIND = {"option": "spread", "from": 0, "to": 1, "measure": "x", "equals": 1, "precision": 0.1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"trials": {"precision": 0.1, "of": "y"}},
            r"trials\.of: the trials return no measure 'y'",
        ),
        ({"trials": {"precision": 0, "of": "x"}}, r"trials\.precision.*greater than 0"),
        ({"trials": {"precision": 0.1}}, "'of'|trials.of"),
        ({"trials": {"precision": 0.1, "of": "x"}, "study": "sims:knows"}, "depend on how many"),
        ({"find": FIND | {"option": "sprad"}}, "no option 'sprad'.*spread"),
        ({"find": FIND, "sweep": {"spread": [1]}}, "also varied"),
        ({"find": FIND | {"measure": "y"}}, r"find\.measure: the trials return no measure"),
        ({"find": FIND, "trials": {"precision": 0.1, "of": "x"}}, "a precision of its own"),
    ],
)
def test_a_mistake_gets_one_message(project, options, message):
    project.code(TRIALS)
    with pytest.raises(InputError, match=message):
        project.run(**options)

import io

import pandas as pd
import pytest

import geodesica

pytestmark = pytest.mark.usefixtures("no_figures")

TRIAL = """
    def f(graph, rng, trial, keep: float):
        drawn = rng.random() + np.random.random() + graph.link_count
        if trial == 3 and keep == 0.5:
            raise ValueError("no good")
        if trial == 4 and os.environ.get("CRASH"):
            os.abort()
        return {"drawn": drawn}
"""


@pytest.fixture
def table(project):
    project.code(TRIAL)
    with pytest.raises(geodesica.IncompleteError) as caught:
        project.run(graph="ring.txt", missing=0.2, trials=6, sweep={"keep": [0.5, 1]})
    return caught.value.report["x"]


def test_a_trial_gives_its_stored_row_and_nothing_changes(project, table, cli):
    def files():
        return {x: x.read_bytes() for x in (project.root / "results").rglob("*") if x.is_file()}

    before = files()
    outcome = cli("replay", "x.yaml", "x", "--trial=5", "--case=keep=1", "--out=row.parquet")
    assert outcome.status == 0 and files() == before
    assert pd.read_parquet("row.parquet").equals(table.tail(1).reset_index(drop=True))


def test_a_failure_or_a_crash_is_shown_with_its_line(table, cli, monkeypatch):
    outcome = cli("replay", "x.yaml", "x", "--trial=3", "--case=keep=0.5")
    assert outcome.status == 1 and "ValueError: no good (sims.py, line" in outcome.err
    monkeypatch.setenv("CRASH", "1")
    outcome = cli("replay", "x.yaml", "x", "--trial=4", "--case=keep=0.5")
    assert outcome.status == 1 and "crashed: Aborted (sims.py, line" in outcome.err


@pytest.mark.parametrize(("trial", "typed"), [(3, "p drawn > 40\nq\n"), (2, "p trial == 2\nc\n")])
def test_the_debugger_opens_in_the_users_frame(table, cli, monkeypatch, trial, typed):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    outcome = cli("replay", "x.yaml", "x", f"--trial={trial}", "--case=keep=0.5", "--pdb")
    assert "(Pdb) True" in outcome.out and outcome.status == (trial == 3)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["x", "--trial=1"], "keep=0.5; keep=1.0"),
        (["y", "--trial=1"], "no experiment 'y'"),
        (["x", "--trial=6", "--case=keep=1"], "from 0 to 5"),
        (["x", "--trial=1", "--case=keep=2"], "No case has keep=2"),
        (["x", "--trial=1", "--case=kep=1"], "keep"),
    ],
)
def test_a_wrong_choice_lists_the_right_ones(table, cli, words, message):
    outcome = cli("replay", "x.yaml", *words)
    assert outcome.status == 1 and message in outcome.err


FIND = {"option": "shift", "from": 0, "to": 1, "measure": "x", "equals": 0.4, "precision": 0.2}


@pytest.mark.parametrize(
    "design",
    [
        {"trials": {"precision": 0.1, "of": "x"}, "sweep": {"shift": [0.1 + 0.2]}},
        {"find": FIND},
    ],
)
def test_any_trial_of_an_adaptive_design_is_replayed_even_after_an_edit(project, design):
    source = "def f(rng, shift: float): return {'x': shift + rng.normal()}"
    project.code(source)
    table = project.run(**design)["x"]
    row = table.loc[table["trial"].idxmax()]
    project.code(source.replace("return", "print(shift); return"))
    again = geodesica.replay("x.yaml", "x", int(row["trial"]), case={"shift": str(row["shift"])})
    assert row["trial"] >= 64 and again[""]["x"].tolist() == [row["x"]]

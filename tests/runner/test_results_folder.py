"""When an experiment's files are written, and what a reader of the folder sees meanwhile."""

import io
import threading

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import geodesica
from runner.results import exports
from runner.results.gather import Gathering
from runner.results.publish import Publisher
from runner.storage.folder import Folder
from tasks.io.table_files import csv_text

pytestmark = pytest.mark.usefixtures("no_figures")

SIMS = """
def f(trial, k=1):
    if Path("interrupt").exists() and trial == 6:
        raise KeyboardInterrupt
    return {"x": trial * k}

def odd_type(trial):
    return {"x": "failed" if trial == 3 else 1 / (trial - 5)}

def odd_case(k):
    return {"x": "n/a" if k == 0 else 1 / k}

def nodes(graph, note):
    return {"x": graph.node_count}
"""


@pytest.fixture
def run(project):
    project.code(SIMS)

    def run(batch_size=None, **experiments):
        blocks = {name: {"study": "sims:f"} | block for name, block in experiments.items()}
        campaign = {"experiments": blocks}
        return geodesica.run(campaign, out="out", serial=True, batch_size=batch_size)

    return run


def test_a_trial_or_case_of_an_odd_type_is_named_and_costs_only_itself(run, project):
    with pytest.raises(geodesica.IncompleteError) as error:
        run(
            a={"study": "sims:odd_type", "trials": 10},
            b={"study": "sims:odd_case", "trials": 2, "sweep": {"k": [0, 1, 2]}},
        )
    tables = error.value.report
    assert tables["a"]["trial"].tolist() == [0, 1, 2, 4, 6, 7, 8, 9]
    assert tables["a-summary"][["count", "left_out"]].to_numpy().tolist() == [[8, 2]]
    assert tables["b-summary"]["mean"].tolist() == [1, 0.5]
    failures = pd.read_csv("out/failures.csv")
    assert list(failures) == ["experiment", "case", "trial", "kind", "message"]
    assert sorted(failures["trial"][:2]) == [3, 5] and set(failures["kind"]) == {"error"}
    assert failures["case"][2:].tolist() == ["k=0, replicate=0"] * 2
    assert "returned text as 'x'" in failures["message"][3] and "returned text" in tables.page
    assert geodesica.load_results("out").failures["trial"].tolist() == failures["trial"].tolist()
    assert geodesica.status("out")[["done", "failed"]].sum().tolist() == [12, 4]
    run(b={"study": "sims:odd_case", "trials": 2, "sweep": {"k": [1, 2]}})
    assert not (project.root / "out/failures.csv").exists()


def test_an_interrupted_run_gives_its_rows_so_far(run, project, caplog):
    run(a={"trials": 3, "k": 5})
    project.write("interrupt", "")
    with pytest.raises(KeyboardInterrupt):
        run(2, a={"trials": 10}, b={"trials": 9, "k": 2})
    (project.root / "sims.py").unlink()
    for tables in (geodesica.load_results("out"), geodesica.report("out")):
        assert tables["a"]["x"].tolist() == [0, 1, 2, 3, 4, 5] and "partial: a, b" in repr(tables)
        assert tables["a-summary"]["mean"].tolist() == [2.5] and tables.labels["b"].partial
    assert "a is partial" in caplog.text and "partial" in tables.page.lower()
    (project.root / "interrupt").unlink()
    project.code(SIMS)
    assert not run(a={"trials": 10}).labels["a"].partial


def test_only_an_experiment_that_changed_is_gathered_again(run, monkeypatch):
    first = run(a={"trials": 2}, b={"trials": 3})
    written, write = [], Gathering.write

    def noted(*arguments, **known):
        written.append((manifest := write(*arguments, **known)).label.experiment)
        return manifest

    monkeypatch.setattr(Gathering, "write", noted)
    assert run(a={"trials": 2}, b={"trials": 3})["b-summary"].equals(first["b-summary"])
    assert geodesica.load_results("out").stamps == first.stamps and not written
    run(new={"k": 3}, a={"trials": 2}, b={"trials": 4})
    assert written == ["new", "b"]


def test_a_table_says_nothing_of_other_experiments(run, project):
    project.write("private.txt", "a b\n")
    tables = run(
        a={"study": "sims:nodes", "graph": "ring.txt", "note": "plain"},
        b={"study": "sims:nodes", "graph": "private.txt", "note": "private"},
    )
    assert list(tables.labels["a"].provenance.inputs) == ["ring.txt"]
    for file in project.root.glob("out/tables/a*.parquet"):
        assert "private" not in str(parquet.read_schema(file).metadata)


def test_two_runs_of_one_experiment_leave_one_whole_and_the_other_in_previous(
    run, project, monkeypatch
):
    finish = Publisher.finish

    def overtaken(publisher, plan, record):
        monkeypatch.setattr(Publisher, "finish", finish)
        publisher.write(plan, record, "a")
        assert run(a={"trials": 3, "k": 10})["a-summary"]["mean"][0] == 10
        return finish(publisher, plan, record)

    monkeypatch.setattr(Publisher, "finish", overtaken)
    assert run(a={"trials": 3})["a-summary"]["mean"][0] == 1
    folders = [project.root / "out", *sorted(project.root.glob("out/previous/*"))]
    found = [geodesica.load_results(each) for each in folders]
    assert [(x["a"]["x"].mean(), x["a-summary"]["mean"][0]) for x in found] == [
        (1, 1),
        (1, 1),
        (10, 10),
    ]


def test_one_run_at_a_time_holds_the_folder_and_a_dead_ones_claim_lapses(tmp_path):
    Folder(tmp_path).write("runs/writing/1000-dead", b"")

    def count():
        with Folder(tmp_path).locked():
            before = len(list(tmp_path.glob("*.mark")))
            threading.Event().wait(0.01)
            (tmp_path / f"{before}.mark").touch()

    threads = [threading.Thread(target=count) for _ in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert len(list(tmp_path.glob("*.mark"))) == 4


def test_a_long_table_is_written_as_csv_only_on_request(run, project, monkeypatch):
    run(a={"trials": 2})
    monkeypatch.setattr(exports, "MOST_CSV_ROWS", 2)
    tables = run(a={"trials": 3})
    assert (tables.has_csv("a"), tables.has_csv("a-summary"), tables.rows("a")) == (False, True, 3)
    run(a={"trials": 3, "csv": True})
    assert len(pd.read_csv("out/tables/a.csv")) == 3


@pytest.mark.parametrize("word", ["plain 1.txt", "=1+1", "a,b", "", " é", None])
def test_the_quick_csv_reads_back_as_that_of_pandas(word):
    numbers = [1.0, -2.0, 1e22, 1e-7, 0.1 + 0.2, np.inf, np.nan]
    rows = pa.record_batch(
        {"x": numbers, "whole": [3.0] * 7, "n": range(7), "b": [True] * 7, "w": ["a"] * 6 + [word]}
    )
    quick, slow = exports._csv_lines(rows), csv_text(rows.to_pandas(), header=False).encode()
    quick, slow = (pd.read_csv(io.BytesIO(x), header=None) for x in (quick, slow))
    pd.testing.assert_frame_equal(quick, slow, check_exact=True)

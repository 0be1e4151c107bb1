import hashlib
import http.server
import json
import re
import shutil
import sys
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng

import geodesica
from runner.execution import scheduler, work
from runner.execution.watchdog import Watchdog
from runner.planning.call import Call
from runner.results import stored_rows
from runner.results.publish import Publisher
from runner.storage.folder import Folder
from runner.storage.store import Store
from tasks.protocol.user_code import UserCode
from tasks.support.errors import InputError


def test_tables_are_tidy_and_keep_labels(desk):
    tables = desk.run(overrides={"items": 40})
    heights = tables["heights"]
    assert list(heights) == ["scale", "replicate", "note", "draw", "node", "height", "mixed"]
    assert len(heights) == 2 * sum(item % 3 for item in range(40))
    degrees = {"a": 4, "b": 2, "c": 3, "007": 2, "=1+1": 1}
    assert set(heights["node"]) == set(degrees)
    assert (heights["height"] == heights["node"].map(degrees) * heights["scale"]).all()
    assert tables["heights-totals"]["picks"].tolist() == [len(heights) / 2] * 2
    assert "'=1+1" in set(pd.read_csv(desk.out / "tables" / "heights.csv")["node"])


def test_files_do_not_depend_on_the_batch_size(desk, monkeypatch):
    monkeypatch.setattr(stored_rows, "_WINDOW_VALUES", 20)
    desk.run(batch_size=1)
    desk.run(batch_size=4, out=desk.root / "other")
    assert desk.tables() == desk.tables(desk.root / "other")
    assert len(pd.read_csv(desk.out / "tables" / "heights.csv")) == 12


def test_rows_depend_on_the_seed_but_not_on_other_sweep_values(desk):
    def rows(name, **overrides):
        table = desk.run(out=desk.root / name, overrides=overrides)["heights"]
        return table[table["scale"] == 2].reset_index(drop=True)

    assert rows("a").equals(rows("b", scale=[9, 2]))
    assert not rows("a").equals(rows("c", seed=4))


def test_equal_stages_run_once_across_cases_and_experiments(desk):
    with desk.campaign.open("a") as file:
        file.write("  again: {study: toy, graph: {path: links.txt, label: x}, scale: 2.0}\n")
    desk.run()
    counts = desk.computed()
    assert (counts["place"], counts["pick-0"], counts["measure-0"], counts["total"]) == (2, 1, 2, 1)


def test_only_what_is_missing_runs_and_a_finished_campaign_starts_no_ray(desk, monkeypatch):
    desk.run()
    desk.computed()
    monkeypatch.setitem(sys.modules, "ray", None)
    desk.run(serial=False)
    assert not desk.computed()
    desk.run(overrides={"items": 7})
    # What `place` gives is quicker made again than stored.
    assert desk.computed() == {"place": 2, "pick-6": 1, "measure-6": 2, "total": 1}
    assert len(desk.run(overrides={"items": 2})["heights"]) == 2


def pieces_in(out):
    return [piece for shelf in Store(Folder(out))._pieces.values() for piece in shelf]


def reasons(desk, **overrides):
    stages = geodesica.plan(desk.campaign, out=desk.out, overrides=overrides)
    return set(stages.loc[stages["to_run"] > 0, "reason"])


def test_a_changed_option_or_file_is_never_served_stale(desk):
    assert reasons(desk) == {"new"}
    assert not desk.out.exists()
    before = desk.run()["heights"]
    assert reasons(desk) == set()
    assert reasons(desk, scale=3) == {"new options", "not stored, so made again"}
    shutil.copy(desk.root / "links.txt", desk.root / "renamed.txt")
    assert reasons(desk, graph="renamed.txt") == set()
    (desk.root / "links.txt").write_text("x y\n")
    assert reasons(desk) == {"input file changed"}
    assert set(desk.run()["heights"]["node"]).isdisjoint(before["node"])


def test_a_failure_shows_at_once_spares_the_rest_and_is_retried_alone(desk, cli):
    order = desk.order("fail measure-4")
    failed = cli("run", desk.campaign, "--out", desk.out, "--serial")
    assert failed.status == 1 and "Traceback" not in failed.err
    assert (
        "Failed: trial 4 of measure in heights (scale=2.0, replicate=0, note=plain)" in failed.err
    )
    tables = geodesica.load_results(desk.out)
    assert set(tables["heights"]["draw"]) == {1, 2, 5}
    assert [(gap.items, gap.of) for gap in tables.labels["heights"].absent] == [(1, 6)] * 2
    assert "ordered to fail at measure-4" in (desk.out / "report.html").read_text()
    assert "ordered to fail" in cli("status", desk.out).out
    assert reasons(desk) == {"failed", "not stored, so made again"}
    order.unlink()
    desk.computed()
    desk.run()
    assert desk.computed() == {"place": 2, "measure-4": 2}
    assert set(geodesica.status(desk.out)["state"]) == {"done"}
    desk.run(out=desk.root / "calm")
    assert desk.tables() == desk.tables(desk.root / "calm")


def test_work_behind_a_failure_waits_and_old_rows_do_not_linger(desk):
    desk.run()
    desk.order("fail place")
    with pytest.raises(geodesica.IncompleteError, match="place: ArithmeticError"):
        desk.run(overrides={"scale": 5})
    assert geodesica.load_results(desk.out)["heights"].empty
    assert not list((desk.out / "figures").iterdir())
    (previous,) = (desk.out / "previous").iterdir()
    assert len(geodesica.load_results(previous)["heights"]) == 12
    stages = geodesica.status(desk.out).set_index("stage")
    assert stages["state"][["place", "measure", "total"]].tolist() == ["failed", "waiting", "done"]


def test_one_failed_item_holds_back_only_itself(desk, caplog):
    desk.order("fail pick-2")
    with pytest.raises(geodesica.IncompleteError):
        desk.run()
    tables = geodesica.load_results(desk.out)
    assert set(tables["heights"]["draw"]) == {1, 4, 5} and tables["heights-totals"].empty
    assert "heights is incomplete: pick: ArithmeticError" in caplog.text


def test_a_file_that_changes_during_the_run_is_not_stored_under_its_old_key(desk, monkeypatch):
    from runner import run

    def edit_then_plan(*arguments):
        (desk.root / "links.txt").write_text("x y\n")
        return backlog(*arguments)

    backlog = run.backlog
    monkeypatch.setattr(run, "backlog", edit_then_plan)
    with pytest.raises(geodesica.IncompleteError, match="changed during the run"):
        desk.run()
    assert not desk.computed()


def test_a_campaign_can_be_python_data(desk):
    experiment = {"study": "toy", "graph": desk.root / "links.txt", "note": "1e5"}
    campaign = {"experiments": {"a": experiment | {"sweep": {"scale": np.linspace(1, 2, 2)}}}}
    table = geodesica.run(campaign, out=desk.out, serial=True, overrides="items=2")["a"]
    assert table[["scale", "note"]].to_numpy().tolist() == [[1.0, "1e5"], [2.0, "1e5"]]


def test_a_trial_run_changes_no_result_in_hand_and_loses_none_on_disk(desk):
    first = desk.run()
    real = first["heights"]
    desk.run()
    assert not (desk.out / "previous").exists()
    assert len(desk.run(overrides="items=2")["heights"]) < len(real)
    desk.run(overrides="items=3")
    assert first["heights"].equals(real)
    oldest, _ = sorted((desk.out / "previous").iterdir())
    assert geodesica.report(oldest)["heights"].equals(real)


def test_a_replaced_table_is_kept_with_the_others_of_its_experiment(desk, monkeypatch):
    real = desk.run()["heights"]
    # As after an edit of a user's function: the same campaign, and one table differs.
    shutil.rmtree(desk.out / "stages")
    monkeypatch.setattr(sys.modules["tasks.studies.toy"], "stream", lambda *_: default_rng(0))
    assert not desk.run()["heights"].equals(real)
    (previous,) = (desk.out / "previous").iterdir()
    assert geodesica.report(previous)["heights"].equals(real)


def test_without_a_run_record_no_experiment_hides_another(desk):
    experiment = {"study": "toy", "graph": desk.root / "links.txt"}
    for name in ("early", "late"):
        geodesica.run({"experiments": {name: experiment}}, out=desk.out, serial=True)
    assert list(geodesica.load_results(desk.out).labels) == ["late"]
    shutil.copytree(desk.out / "tables", desk.root / "sent" / "tables")
    assert list(geodesica.report(desk.root / "sent").summaries) == ["early", "late"]


@pytest.mark.parametrize("batched", [False, True])
def test_a_worker_that_ray_ends_is_not_a_failed_item(batched, tmp_path):
    from ray._raylet import raise_sys_exit_with_custom_error_message as on_sigterm

    def perform(function):
        job = work.Compute("k", Call(function, {}, batched), range(2), [], None, False, False, 0)
        order = work.Order([job], set(), 1)
        return work.perform(order, {}, UserCode(tmp_path), [], Watchdog())[0].results[0]

    assert perform(lambda *_: sys.exit(1)).failures
    with pytest.raises(SystemExit):
        perform(lambda *_: on_sigterm("SIGTERM"))


@pytest.mark.parametrize("count", [{"batch_size": -1}, {"batch_size": 2.5}, {"workers": 0}])
def test_an_impossible_count_is_refused(tmp_path, count):
    with pytest.raises(InputError, match="whole number from 1"):
        geodesica.run("quickstart", out=tmp_path, **count)


def test_a_batch_that_outlasts_its_estimate_hands_back_the_rest(desk, monkeypatch):
    desk.run(overrides="items=12", out=desk.root / "calm")
    desk.computed()
    monkeypatch.setattr(scheduler, "OVERRUN", 0)
    desk.run(overrides="items=12")
    assert max(piece.stop - piece.start for piece in pieces_in(desk.out)) == 1
    assert desk.computed()["pick-11"] == 1 and desk.tables() == desk.tables(desk.root / "calm")


def test_a_figure_that_cannot_be_drawn_costs_only_itself(desk, cli, monkeypatch):
    monkeypatch.setattr("runner.results.chapter._save", lambda *_: 1 / 0)
    outcome = cli("run", desk.campaign, "--serial", "--out", desk.out)
    assert outcome.status == 1 and "ZeroDivisionError" in outcome.err and "Heights" in outcome.out
    assert "Not every figure could be drawn" in (desk.out / "report.html").read_text()


def test_a_failure_names_its_row_and_the_users_own_line(desk, cli):
    desk.order("fail measure-1")
    errors = cli("run", desk.campaign, "--serial", "--out", desk.out).err
    assert re.search(r"trial 1 of measure in heights \(.*plain\): .*\(toy.py, line \d+", errors)


def test_finished_work_is_done_without_its_cache(desk):
    desk.run()
    shutil.rmtree(desk.out / "stages")
    assert set(geodesica.status(desk.out)["state"]) == {"done"}


def test_credentials_reach_no_message():
    with pytest.raises(InputError, match="s4://bucket/x") as caught:
        geodesica.status("s4://key:TOP/SEC#RET@bucket/x")
    assert not any(part in str(caught.value) for part in ("TOP", "SEC", "RET"))


def test_fail_fast_stops_at_the_first_failure(desk):
    desk.order("fail place")
    with pytest.raises(geodesica.IncompleteError):
        desk.run(fail_fast=True)
    assert desk.computed() == {"place": 1}


def test_a_cut_or_damaged_piece_is_recomputed(desk):
    desk.run(batch_size=2)
    whole = desk.tables()
    desk.computed()
    for piece in (each for each in pieces_in(desk.out) if each.start == 2):
        with (desk.out / "stages" / piece.pack).open("r+b") as pack:
            pack.seek(piece.offset + piece.size // 2)
            pack.write(b"damage")
    (desk.out / "tables" / "heights.csv").unlink()
    desk.run()
    again = {"place": 2, "pick-2": 1, "pick-3": 1, "measure-2": 2, "measure-3": 2}
    assert desk.computed() == again and desk.tables() == whole
    desk.run()
    assert not desk.computed()
    for pack in (desk.out / "stages").iterdir():
        pack.write_bytes(pack.read_bytes()[:-9])
    desk.run()
    assert desk.computed()["measure-0"] == 2 and desk.tables() == whole


def test_overlapping_pieces_of_two_runs_count_once(desk):
    desk.run(batch_size=4)
    whole = desk.tables()
    desk.run(batch_size=3, out=desk.root / "other")
    shutil.copytree(desk.root / "other" / "stages", desk.out / "stages", dirs_exist_ok=True)
    desk.run()
    assert desk.tables() == whole


@pytest.mark.every_format
def test_a_moved_folder_resumes_and_its_tables_alone_give_the_report(desk, cli):
    desk.run()
    desk.computed()
    moved = desk.out.rename(desk.root / "moved here")
    desk.run(out=f"file://{moved}".replace(" ", "%20"))
    assert not desk.computed()
    shutil.copytree(moved / "tables", desk.out / "tables")
    assert cli("report", desk.out).status == 0
    assert (desk.out / "report.html").read_text() == (moved / "report.html").read_text()
    assert {file.suffix for file in (desk.out / "figures").iterdir()} == {".png", ".pdf", ".svg"}


@pytest.mark.every_format
def test_the_users_own_files_are_never_replaced(desk):
    desk.run()
    (figure,) = (desk.out / "figures").glob("*.png")
    kept = [desk.out / "notes.txt", desk.out / "tables" / "mine.parquet", figure.with_stem("copy")]
    for file in kept:
        file.write_bytes(figure.read_bytes())
    desk.run(overrides={"scale": 50})
    assert all(file.exists() for file in kept) and not figure.exists()
    edited = desk.out / "tables" / "heights.csv"
    edited.write_text("my edits")
    desk.computed()
    with pytest.raises(InputError, match=r"heights\.csv was not written by Geodesica"):
        desk.run(overrides={"scale": 6})
    assert edited.read_text() == "my edits" and not desk.computed()


def test_users_text_stays_text_in_the_report(desk):
    desk.run(overrides={"note": "<script>$\\oops$", "description": "<b>"})
    page = (desk.out / "report.html").read_text()
    assert "<script>" not in page and "<b>" not in page and "&lt;script&gt;" in page


def test_a_run_records_its_provenance_and_a_newer_format_is_refused(desk):
    desk.run(overrides=["items=2"])
    (file,) = (desk.out / "runs").glob("*.json")
    record = json.loads(file.read_text())
    provenance = record["provenance"]
    digest = hashlib.sha256((desk.root / "links.txt").read_bytes()).hexdigest()
    assert provenance["inputs"] == {"links.txt": digest} and provenance["seed"] == 3
    assert provenance["campaign"]["experiments"]["heights"]["items"] == 2
    assert {"geodesica", "python", "ray", "numba"} <= set(provenance["versions"])
    file.write_text(json.dumps(record | {"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        desk.run()


def test_a_job_refuses_an_output_that_would_vanish(desk, monkeypatch):
    monkeypatch.setenv("RAY_JOB_CONFIG_JSON_ENV_VAR", "{}")
    monkeypatch.chdir(desk.root)
    for out in (None, "results", desk.root / "runtime_resources" / "job" / "out"):
        with pytest.raises(InputError, match="s3://"):
            desk.run(out=out)
    assert not desk.computed()


def test_a_graph_is_downloaded_once_and_checked(desk, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(desk.root / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=desk.root)
    digest = hashlib.sha256((desk.root / "links.txt").read_bytes()).hexdigest()
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/links.txt?token=SECRET"
        with pytest.raises(InputError, match="does not match"):
            desk.run(overrides={"graph": {"url": url, "sha256": "a" * 64}})
        desk.run(overrides={"graph": {"url": url, "sha256": digest}})
        server.shutdown()
    downloaded = desk.run(overrides={"graph": {"url": url, "sha256": digest}})["heights"]
    assert not any(b"SECRET" in file.read_bytes() for file in desk.out.rglob("*") if file.is_file())
    assert downloaded.equals(desk.run(out=desk.root / "local")["heights"])


def test_a_costly_value_is_stored_and_a_cheap_one_is_made_again(desk, monkeypatch):
    monkeypatch.setattr(work, "WORTH_STORING_SECONDS", 0)
    desk.run()
    desk.computed()
    longer = desk.run(overrides="items=7")["heights"]
    assert desk.computed() == {"pick-6": 1, "measure-6": 2, "total": 1}
    assert longer.equals(desk.run(overrides="items=7", out=desk.root / "afresh")["heights"])


def test_many_cases_leave_few_files_and_an_idle_rerun_adds_none(desk):
    def files():
        return {file for file in desk.out.rglob("*") if file.is_file()}

    desk.run(overrides={"scale": list(range(100)), "items": 2})
    before = files()
    assert len(list((desk.out / "stages").iterdir())) < 50
    desk.run(overrides={"scale": list(range(100)), "items": 2})
    assert files() == before


def test_two_campaigns_in_one_folder_keep_their_own_tables(desk, monkeypatch):
    finish = Publisher.finish

    def campaign(name):
        return {
            "name": name,
            "experiments": {name: {"study": "toy", "graph": desk.root / "links.txt"}},
        }

    def overtaken(*arguments):
        monkeypatch.setattr(Publisher, "finish", finish)
        assert list(geodesica.run(campaign("quick"), out=desk.out, serial=True).labels) == ["quick"]
        return finish(*arguments)

    monkeypatch.setattr(Publisher, "finish", overtaken)
    slow = geodesica.run(campaign("slow"), out=desk.out, serial=True)
    assert list(slow.labels) == list(slow.summaries) == ["slow"] and "quick" not in slow
    assert set(geodesica.load_results(desk.out).labels) == {"slow", "quick"}
    page = (desk.out / "report.html").read_text()
    assert ">slow</h2>" in page and ">quick</h2>" in page


def test_a_trial_keeps_a_table_that_lacked_a_few_rows_and_a_repair_need_not(desk):
    order = desk.order("fail measure-4")
    for out in (desk.out, desk.root / "repaired"):
        with pytest.raises(geodesica.IncompleteError):
            desk.run(out=out, overrides="items=30")
    order.unlink()
    desk.run(overrides="items=2")
    (previous,) = (desk.out / "previous").iterdir()
    assert len(geodesica.load_results(previous)["heights"]) == 58
    desk.run(out=desk.root / "repaired", overrides="items=30")
    kept = list((desk.root / "repaired").glob("previous/*/tables/heights.parquet"))
    assert kept == []


def test_without_runs_a_folder_is_taken_over_and_no_edit_is_lost(desk):
    desk.run()
    shutil.rmtree(desk.out / "runs")
    (desk.out / "tables" / "heights.csv").write_text("my edits")
    assert len(desk.run(overrides="items=3")["heights"]) == 6
    assert [x.read_text() for x in desk.out.glob("previous/*/tables/heights.csv")] == ["my edits"]


def test_an_empty_failure_file_of_format_1_harms_nothing(desk):
    desk.run()
    (desk.out / "stages" / "abc").mkdir()
    (desk.out / "stages" / "abc" / "failure.json").touch()
    desk.run()
    assert set(geodesica.status(desk.out)["state"]) == {"done"}


def test_a_file_that_is_only_touched_during_the_run_is_unchanged(desk, monkeypatch):
    from runner import run

    def rewrite_then_plan(*arguments):
        (desk.root / "links.txt").write_text((desk.root / "links.txt").read_text())
        return backlog(*arguments)

    backlog = run.backlog
    monkeypatch.setattr(run, "backlog", rewrite_then_plan)
    assert len(desk.run()["heights"]) == 12


def test_an_interrupted_upload_publishes_nothing(tmp_path):
    class Cut(bytes):
        def __len__(self):
            return 1 << 30

    folder = Folder(tmp_path)
    folder.local = None
    with pytest.raises(TypeError):
        folder.write("table", Cut(b"first half"), "not bytes")
    assert list(tmp_path.iterdir()) == []


def test_an_address_of_rays_client_is_refused_with_the_way_out(desk):
    with pytest.raises(InputError, match=r"HOST:6379.*ray job submit"):
        desk.run(serial=False, address="ray://head:10001")

"""Results that a released format wrote must keep opening. Never regenerate the samples."""

import shutil
from pathlib import Path

import pandas as pd

import geodesica

SAMPLES = Path(__file__).with_name("samples")


def test_results_of_format_1_open_whole(tmp_path):
    folder = shutil.copytree(SAMPLES / "results-1", tmp_path / "old")
    tables = geodesica.load_results(folder)
    as_written = pd.read_csv(
        folder / "tables" / "precision.csv", dtype={"source": "str", "target": "str"}
    )
    pd.testing.assert_frame_equal(tables["precision"], as_written, check_dtype=False)
    assert len(as_written) == 12 and tables.labels["precision"].swept == ["missing"]
    assert set(geodesica.status(folder)["experiment"]) == {"precision"}
    assert geodesica.report(folder).summaries["precision"]
    assert "data:image/png" in (folder / "report.html").read_text()


def test_results_of_format_2_open_whole(tmp_path):
    folder = shutil.copytree(SAMPLES / "results-2", tmp_path / "old")
    tables = geodesica.load_results(folder)
    files = list(folder.glob("tables/*.csv"))
    assert len(files) == 5 and set(tables) == {file.stem for file in files}
    for file in files:
        as_written = pd.read_csv(file, dtype={"source": "str", "target": "str"})
        pd.testing.assert_frame_equal(tables[file.stem], as_written, check_dtype=False)
    assert tables.labels["own"].swept == ["keep"] and len(tables.timings["precision"]) == 4
    stages = geodesica.status(folder)
    assert set(stages["experiment"]) == {"precision", "own"} and set(stages["state"]) == {"done"}
    assert all(map(geodesica.report(folder).summaries.get, ["precision", "own"]))
    assert (folder / "report.html").read_text().count("data:image/png") == 2


def test_results_of_format_3_open_whole(tmp_path):
    folder = shutil.copytree(SAMPLES / "results-3", tmp_path / "old")
    tables = geodesica.load_results(folder)
    files = list(folder.glob("tables/*.csv"))
    assert len(files) == 5 and set(tables) == {file.stem for file in files}
    for file in files:
        pd.testing.assert_frame_equal(tables[file.stem], pd.read_csv(file), check_dtype=False)
    label = tables.labels["own"]
    assert (label.steps, label.returned, label.partial) == (["t"], ["ages"], False)
    assert tables.failures[["trial", "kind"]].to_numpy().tolist() == [[2, "error"]]
    assert len(tables.timings["own"]) == 2 and len(geodesica.status(folder)) == 2
    assert "no start" in geodesica.report(folder).page

"""Results that a released format wrote must keep opening. Never regenerate the samples."""

import shutil
from pathlib import Path

import pandas as pd

import geodesica


def test_results_of_format_1_open_whole(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("samples") / "results-1", tmp_path / "old")
    tables = geodesica.load_results(folder)
    as_written = pd.read_csv(
        folder / "tables" / "precision.csv", dtype={"source": "str", "target": "str"}
    )
    pd.testing.assert_frame_equal(tables["precision"], as_written, check_dtype=False)
    assert len(as_written) == 12 and tables.labels["precision"].swept == ["missing"]
    assert set(geodesica.status(folder)["experiment"]) == {"precision"}
    assert geodesica.report(folder).summaries["precision"]
    assert "data:image/png" in (folder / "report.html").read_text()

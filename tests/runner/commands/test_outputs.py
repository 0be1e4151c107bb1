import inspect
import re

import pytest

from runner.commands.catalogue import COMMANDS, command_named
from runner.commands.outputs import Writes


@pytest.fixture
def files(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("generate", "--nodes", 40, "--out", "g.csv", "--map", "m.csv")
    cli("generate", "--nodes", 40, "--seed", 1, "--map", "other.csv")
    (tmp_path / "p.csv").write_text("source,target\n1,2\n")
    (tmp_path / "paths.txt").write_text("1 2 3\n")
    (tmp_path / "link.csv").symlink_to("g.csv")
    return lambda: {file.name: file.read_bytes() for file in tmp_path.iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        "embed g.csv --out g.csv",
        "embed g.csv --out link.csv",
        "info g.csv --graphml ./g.csv",
        "info g.csv --aliases p.csv --graphml p.csv",
        "fit g.csv --map m.csv --out m.csv",
        "links m.csv 1 2 --out m.csv",
        "links m.csv --pairs p.csv --out p.csv",
        "align m.csv other.csv --out other.csv",
        "align m.csv other.csv --shifts m.csv",
        "analyse m.csv --graph g.csv --out g.csv",
        "routes g.csv paths.txt --out paths.txt",
        "topology paths.txt --out paths.txt",
    ],
)
def test_no_input_is_written_over(cli, files, command):
    before = files()
    outcome = cli(*command.split())
    assert (outcome.status, files()) == (1, before)
    assert "would replace the input" in outcome.err


def test_other_files_are_replaced_and_a_map_is_aligned_in_place(cli, files):
    before = files()
    assert cli("links", "m.csv", 1, 2, "--out", "p.csv").status == 0
    assert cli("align", "m.csv", "other.csv", "--out", "m.csv").status == 0
    assert {name for name, content in files().items() if content != before[name]} == {
        "p.csv",
        "m.csv",
    }


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("mds absent.csv --out map.geojson", "Cannot write map.geojson in that format"),
        ("embed absent.csv --plot map.jpg", "End it in .png"),
        ("generate --out same.csv --map ./same.csv", "Two options would write same.csv"),
    ],
)
def test_an_output_that_cannot_be_is_refused_before_any_work(cli, files, command, expected):
    before = files()
    assert expected in cli(*command.split()).err and files() == before


def test_every_option_that_writes_is_marked():
    unmarked = [
        (command, name)
        for command in COMMANDS
        for name, parameter in inspect.signature(command_named(command)).parameters.items()
        if re.search(r"\bwrite\b|^draw", parameter.annotation.__metadata__[-1].help, re.IGNORECASE)
        and not isinstance(parameter.annotation.__metadata__[0], Writes)
    ]
    assert unmarked == []

import pytest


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

import shutil
from pathlib import Path

import pytest

import geodesica
from runner.commands import campaigns
from tasks.support.errors import InputError

pytestmark = pytest.mark.usefixtures("no_figures")
SOURCE = "def f(graph, rng, k=0):\n    return {'x': k * SCALE + rng.random(), 'y': rng.random()}\n"


def test_diff_names_the_options_the_code_the_inputs_and_the_means_that_moved(project, capsys):
    project.code(SOURCE + "SCALE = 1")
    project.run(graph="ring.txt", trials=20, sweep={"k": [0, 1, 2]})
    shutil.copytree("results/x", "old")
    same = geodesica.diff("old", "results/x")
    assert same.settings.empty and not same.means
    project.code(SOURCE + "SCALE = 10")
    project.write("ring.txt", "1 2\n")
    project.run(graph="ring.txt", trials=20, sweep={"k": [0, 1, 3]})
    found = geodesica.diff("old", "results/x")
    listed = set(zip(found.settings["kind"], found.settings["name"], strict=True))
    assert listed == {("option", "sweep.k"), ("input", "ring.txt"), ("code", "sims:f")}
    means = found.means["x-summary"]
    assert means["k"].tolist() == [1, 2, 2, 3, 3] and means["apart"].tolist()[:2] == [True, False]
    assert means["change"][0] == pytest.approx(9) and means["change"][1:].isna().all()
    campaigns.diff(str(next(Path("results/x/previous").iterdir())), "results/x")
    printed = capsys.readouterr().out
    assert "[0, 1, 3]" in printed and f"{means['low_second'][0]:.4g} to" in printed


def test_clean_keeps_all_that_the_last_campaign_uses_and_nothing_else(project):
    def files():
        return {x: x.read_bytes() for x in Path("results").rglob("*") if x.is_file()}

    project.code("def f(rng, k):\n    open('w.txt').read()\n    return {'x': rng.random(999)}")
    project.write("w.txt", "")
    project.run(trials=10, sweep={"k": [0, 1, 2]})
    table = project.run(trials=10, sweep={"k": [1]})["x"]
    project.write("results/x/stages/mine.txt", "")
    before = files()
    freed = geodesica.clean("results/x")
    assert freed > 2 * 10 * 999 * 7 and geodesica.clean("results/x") == 0
    assert all(x.name.startswith("pack-") for x, _ in before.items() ^ files().items())
    assert not geodesica.plan("x.yaml")["to_run"].any()
    shutil.rmtree("results/x/tables")
    assert project.run(trials=10, sweep={"k": [1]})["x"].equals(table)
    assert geodesica.plan("x.yaml", overrides={"k": [0, 1]})["to_run"].tolist() == [10, 0]
    with pytest.raises(InputError, match="holds no run"):
        geodesica.clean(".")


@pytest.mark.parametrize("sample", ["results-1", "results-2"])
def test_folders_of_earlier_formats_can_be_cleaned_and_compared(tmp_path, sample):
    original = Path(__file__).parent / "samples" / sample
    shutil.copytree(original, copy := tmp_path / "copy")
    geodesica.clean(copy)
    found = geodesica.diff(original, copy)
    assert found.settings.empty and not found.means
    assert geodesica.status(copy).equals(geodesica.status(original))


def two_experiments(trials):
    block = {"study": lambda rng: {"v": rng.random()}, "trials": 3}
    experiments = {"a": block | {"trials": trials}, "b": block}
    return geodesica.run({"experiments": experiments}, out="out", serial=True)


def test_the_experiments_that_a_run_left_alone_are_no_difference_from_previous(project):
    two_experiments(4), two_experiments(5)
    found = geodesica.diff(next(Path("out/previous").iterdir()), "out")
    assert found.settings.to_numpy().tolist() == [["a", "option", "trials", "4", "5"]]


def test_status_lists_each_of_the_experiments_that_share_their_trials(project):
    two_experiments(5)
    assert geodesica.status("out").groupby("experiment")["done"].sum().to_dict() == {"a": 5, "b": 3}

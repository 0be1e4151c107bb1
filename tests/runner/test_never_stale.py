"""An edited data file never serves an old result, and nothing else costs a rerun."""

import os

import pandas as pd
import pytest

import geodesica
from tasks.support.errors import InputError

pytestmark = pytest.mark.usefixtures("no_figures")

LOG = "open('calls.log', 'a').write('.')"
READERS = {
    "joined": "open(os.path.join('data', 'raw', 'w.txt')).read()",
    "beside the module": "(Path(__file__).parent / 'data' / 'raw' / 'w.txt').read_text()",
    "glob": "open(glob.glob('data/raw/*')[0]).read()",
    "rglob": "next(Path('data').rglob('w*')).read_text()",
    "folder option": "open(folder + '/raw/w.txt').read()",
    "script option": "runpy.run_path(script)['W']",
    "late import": "__import__('weights').W",
    "numpy": "np.loadtxt('da' + 'ta/raw/w.txt')",
    "at import": "AT_IMPORT",
    "cached": "cached()",
    "pyarrow": "__import__('pyarrow.parquet').parquet.read_table('w' + '.parquet')['w'][0].as_py()",
    "environment": "os.environ['W']",
    "program": "__import__('subprocess').check_output(['cat', 'data/raw/w.txt'])",
}
PREAMBLES = {
    "at import": "AT_IMPORT = open('data/raw/w.txt').read()",
    "cached": "cached = __import__('functools').cache(lambda: open('data/raw/w.txt').read())",
}


def calls(project):
    log = project.root / "calls.log"
    count = len(log.read_text()) if log.exists() else 0
    log.write_text("")
    return count


@pytest.mark.parametrize("way", READERS)
def test_every_way_of_reading_gives_the_fresh_result(project, monkeypatch, way):
    body = f"    {LOG}\n    return {{'w': float({READERS[way]})}}\n"
    project.code(f"{PREAMBLES.get(way, '')}\ndef f(folder='', script=''):\n{body}")
    options = {"folder option": {"folder": "data"}, "script option": {"script": "weights.py"}}

    def run():
        return set(project.run(trials=20, batch_size=7, **options.get(way, {}))["x"]["w"])

    for weight in (1, 2):
        project.write("data/raw/w.txt", str(weight))
        project.write("weights.py", f"W = {weight}")
        pd.DataFrame({"w": [weight]}).to_parquet("w.parquet")
        monkeypatch.setenv("W", str(weight))
        assert run() == {weight} and calls(project) >= 20
    assert run() == {2} and calls(project) <= 2


def test_a_file_that_only_one_trial_reads_counts_and_undoing_an_edit_costs_nothing(project):
    project.code(f"def f(trial):\n    {LOG}\n    return {{'w': open(f'data/{{trial}}').read()}}")
    for trial in range(20):
        project.write(f"data/{trial}", "old")
    for content, most in ("old", 20), ("new", 22), ("old", 2):
        project.write("data/13", content)
        assert project.run(trials=20)["x"]["w"][13] == content and calls(project) <= most


def test_a_file_that_joins_a_listed_folder_counts(project):
    project.code("def f(trial):\n    return {'n': len(os.listdir('data')) if trial == 5 else 0}")
    for count, name in enumerate("ab", 1):
        project.write(f"data/{name}", "")
        assert project.run(trials=9)["x"]["n"][5] == count


def test_one_case_of_many_that_pyarrow_reads_is_checked(project):
    project.code(
        """
        from pyarrow import parquet
        def f(year):
            return {"w": parquet.read_table(f"{year}.parquet")["w"][0].as_py()}
        """
    )
    for year in range(12):
        pd.DataFrame({"w": [0]}).to_parquet(f"{year}.parquet")
    project.run(sweep={"year": list(range(12))})
    pd.DataFrame({"w": [1]}).to_parquet("3.parquet")
    assert project.run(sweep={"year": list(range(12))})["x"]["w"].sum() == 1


def test_what_follows_from_a_users_generator_is_fresh_too(project):
    project.code(
        """
        import networkx
        from pyarrow import parquet
        def ring():
            return networkx.cycle_graph(parquet.read_table("n" + ".parquet")["n"][0].as_py())
        def f(graph):
            return {"nodes": graph.node_count}
        """
    )
    for nodes in (5, 8):
        pd.DataFrame({"n": [nodes]}).to_parquet("n.parquet")
        assert project.run(graph={"generator": "sims:ring"})["x"]["nodes"][0] == nodes


def test_a_log_an_output_folder_and_a_timing_do_not_stop_a_resume(project):
    project.write("pictures/old.txt", "")
    project.code(
        f"""
        def f(trial, rng, log, folder):
            {LOG}
            Path(folder, str(trial)).write_text("drawn")
            if trial == 15 and not os.path.exists("go"):
                raise KeyboardInterrupt
            return {{"x": rng.random(), "clock": time.perf_counter()}}
        """
    )
    options = {"trials": 20, "log": "calls.log", "folder": "pictures", "batch_size": 5}
    with pytest.raises(KeyboardInterrupt):
        project.run(**options)
    project.write("go", "")
    calls(project)
    assert len(project.run(**options)["x"]) == 20 and 5 <= calls(project) <= 5 + 4


def test_a_comment_and_a_new_neighbouring_file_rerun_nothing(project):
    source = f"def f(rng):\n    import helper\n    {LOG}\n    return {{'x': rng.random()}}\n"
    project.code(source)
    project.write("helper.py", "A = 1")
    project.run(trials=20)
    calls(project)
    project.code(f"# A comment\n{source}")
    project.write("helper.py", "A = 1  # one")
    project.write("notes.txt", "")
    project.run(trials=20)
    assert calls(project) <= 2
    assert not geodesica.plan("x.yaml")["to_run"].any()


def test_a_file_that_is_edited_during_the_run_gives_no_table(project):
    project.write("w.txt", "1")
    os.utime("w.txt", (0, 0))
    project.code(
        """
        W = open("w.txt").read()
        os.system("echo 2 > w.txt")
        def f():
            return {"w": W}
        """
    )
    with pytest.raises(InputError, match=r"w\.txt.* changed"):
        project.run()


@pytest.mark.parametrize("folder", ["tempfile.TemporaryDirectory()", "contextlib.nullcontext('.')"])
def test_what_an_outside_program_writes_is_no_input(project, folder):
    project.code(
        f"""
        import contextlib, tempfile
        def f(trial):
            {LOG}
            with {folder} as folder:
                os.system(f"echo {{trial}} > {{folder}}/answer.txt")
                return {{"x": int(Path(folder, "answer.txt").read_text())}}
        """
    )
    for _ in range(2):
        calls(project)
        assert project.run(trials=8)["x"]["x"].tolist() == list(range(8))
    assert calls(project) <= 2 or "Temporary" not in folder

"""An edited data file never serves an old result, and nothing else costs a rerun."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import geodesica
from runner.execution.worker import files_to_send
from tasks.protocol.file_watch import FileWatch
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
    # Only code that may read unseen is repeated when nothing has changed.
    unseen = "__import__" in PREAMBLES.get(way, READERS[way]) or way == "script option"
    assert run() == {2} and calls(project) == unseen


def test_a_file_that_only_one_trial_reads_counts_and_undoing_an_edit_costs_nothing(project):
    project.code(f"def f(trial):\n    {LOG}\n    return {{'w': open(f'data/{{trial}}').read()}}")
    for trial in range(20):
        project.write(f"data/{trial}", "old")
    for content, most in ("old", 21), ("new", 20), ("old", 0):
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
    project.write("ring.txt", "1 2")
    project.run(trials=20)
    assert calls(project) == 0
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
    assert calls(project) <= 2


RARE_READER = f"""
from pyarrow import parquet
def f(trial):
    {LOG}
    name = "".join(["data", "/w"])
    return {{"w": parquet.read_table(name)["w"][0].as_py() if trial == 37 else 0}}
"""


def write_weight(project, weight, name="part"):
    (project.root / "data/w").mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"w": [weight]}).to_parquet(f"data/w/{name}.parquet")


@pytest.mark.parametrize("declared", [{}, {"inputs": "data"}])
def test_what_one_trial_in_a_hundred_reads_unseen_counts(project, declared):
    project.code(RARE_READER)
    for weight, name in (1, "part"), (2, "part"), (3, "a new part"):
        write_weight(project, weight, name)
        assert project.run(trials=100, **declared)["x"]["w"][37] == weight
    calls(project)
    os.utime("data/w/part.parquet")
    for name in "figure.png", "new.csv", "x2.yaml":
        project.write(name, "new")
    project.run(trials=100, **declared)
    assert calls(project) <= (0 if declared else 1)


def test_with_inputs_no_other_file_counts(project, caplog):
    project.code(RARE_READER)
    write_weight(project, 1)
    project.run(trials=40)
    project.write("ring.txt", "1 2")
    assert geodesica.plan("x.yaml")["to_run"].sum() == 40
    assert "ring.txt has changed, and sims:f may read it through pyarrow" in caplog.text
    calls(project)
    assert project.run(trials=40, inputs=["data"]).labels["x"].provenance.code_inputs["data"]
    assert calls(project) == 0
    with pytest.raises(InputError, match=r"line \d+: .*inputs.0: .* 'dat' .*Did you mean 'data'"):
        project.run(inputs=["dat"])


def test_what_compiled_code_writes_is_no_input(project):
    project.code(
        f"""
        import pyarrow, pyarrow.parquet
        def f(trial, rng):
            {LOG}
            pyarrow.parquet.write_table(pyarrow.table({{"t": [time.time()]}}), f"{{trial % 3}}.pq")
            return {{"x": rng.random()}}
        """
    )
    for trials in 20, 25, 25, 25:
        calls(project)
        project.run(trials=trials)
    assert calls(project) == 1


EMBEDDER = """\
import sys
from helper import angle
open(sys.argv[2], "w").write("".join(f"{n} {angle(n).real} {angle(n).imag}\\n" for n in range(50)))
"""


@pytest.mark.slow
def test_an_outside_embedder_follows_the_modules_that_it_imports(project):
    project.write("embed.py", EMBEDDER)
    program = {
        "command": [sys.executable, "-B", "embed.py", "{edges}", "{out}"],
        "space": "euclidean",
    }
    experiment = {"study": "embedding-quality", "graph": "ring.txt", "embedders": [program]}
    keys = []
    for turn in "0.1", "2.1", "2.1  # the same":
        project.write(
            "helper.py", f"import cmath\nangle = lambda n: cmath.exp(1j * n * TURN)\nTURN = {turn}"
        )
        keys.append(geodesica.plan(project.campaign(**experiment))["to_run"].sum())
        project.run(**experiment)
    assert keys[0] > 0 and keys[1] > 0 and keys[2] == 0


def test_code_that_is_not_reproducible_is_told_so_and_harms_no_other(project, caplog):
    project.code(
        f"""
        def f():
            return {{"coin": np.random.default_rng().random(), "one": 1}}
        def g(rng):
            {LOG}
            return {{"x": rng.random()}}
        """
    )
    experiments = {name: {"study": f"sims:{name}", "trials": 9} for name in "fg"}
    tables = []
    for _ in range(2):
        calls(project), caplog.clear()
        tables.append(geodesica.run({"experiments": experiments}, serial=True)["f"])
        assert "f is not reproducible: sims:f gives different values of coin from" in caplog.text
        assert "without a seed" in caplog.text and "sims:g" not in caplog.text
    assert calls(project) == 0 and tables[0].equals(tables[1])


def test_a_change_of_the_environment_costs_only_the_code_that_reads_it(project, monkeypatch):
    project.code(
        f"def f(): return {{'w': os.getenv('W')}}\ndef g():\n    {LOG}\n    return {{'x': 1}}"
    )
    experiments = {name: {"study": f"sims:{name}", "trials": 9} for name in "fg"}
    for word in "ab":
        calls(project), monkeypatch.setenv("W", word)
        assert set(geodesica.run({"experiments": experiments}, serial=True)["f"]["w"]) == {word}
    assert calls(project) == 0


def test_keeping_results_after_mending_a_branch_runs_only_the_failed_trials(project):
    source = (
        f"def f(trial, k=1):\n    {LOG}\n    return {{'x': k * trial if trial % 10 else BRANCH}}"
    )
    project.code(source)
    with pytest.raises(geodesica.IncompleteError) as caught:
        project.run(trials=30)
    before = caught.value.report.labels["x"].provenance
    project.code(source.replace("BRANCH", "-1"))
    calls(project)
    table = project.run(trials=30, keep_results=True)["x"]
    # The three, and one to see that the new code repeats.
    assert len(table) == 30 and calls(project) == 4
    after = project.run(trials=30).labels["x"].provenance
    assert calls(project) == 0 and after.kept_results and not before.kept_results
    assert after.code.keys() == {"sims:f"} and after.code != before.code
    assert project.run(trials=30, k=2, keep_results=True)["x"]["x"][1] == 2


def test_keeping_results_keeps_no_trial_of_an_odd_type(project):
    source = "def f(trial): return {'x': 'failed' if trial == 3 else trial}"
    project.code(source)
    with pytest.raises(geodesica.IncompleteError):
        project.run(trials=6)
    project.code(source.replace("'failed'", "-1"))
    assert project.run(trials=6, keep_results=True)["x"]["x"].tolist() == [0, 1, 2, -1, 4, 5]


def test_keeping_results_vouches_for_no_data(project):
    project.code("def f(): return {'w': open('w.txt').read()}")
    for word in "ab":
        project.write("w.txt", word)
        assert project.run(keep_results=True)["x"]["w"][0] == word


def test_tables_name_the_commit_that_made_them_and_a_later_one_leaves_them_alone(project):
    def git(*words):
        command = ["git", "-c", "user.name=x", "-c", "user.email=x@example.org", *words]
        return subprocess.check_output(command, text=True).strip()

    project.code("def f(): return {'x': 1}")
    git("init", "-q"), git("add", "sims.py"), git("commit", "-qm", "First")
    first = git("rev-parse", "HEAD")
    for _ in range(2):
        assert project.run().labels["x"].provenance.commit == first
        git("commit", "-qm", "Later", "--allow-empty")
    project.code("def f(): return {'x': 2}")
    assert project.run().labels["x"].provenance.commit == git("rev-parse", "HEAD") + "+edits"


def test_other_machines_get_only_what_is_read_or_named(project, monkeypatch):
    for name in "id_rsa", "private/x.csv", "early.txt", "late.txt", "option.txt", "data/a.pq":
        project.write(name, "1")
    project.code(
        "A = open('early.txt').read()\ndef f(file, out): return {'x': open('late.txt').read()}"
    )
    sent = []
    monkeypatch.setattr(
        "runner.run.Recheck.tell_of_unsteady_code",
        lambda _, plan: sent.append(set(files_to_send(plan.campaign.code))),
    )
    for trials in 1, 2:
        project.run(trials=trials, file="option.txt", out="private", inputs=["data"])
    assert sent[0] == {"early.txt", "option.txt", "data/a.pq"} and sent[1] == sent[0] | {"late.txt"}


def test_on_a_copy_of_the_folder_asking_for_an_unsent_file_is_noticed(project):
    copy = Path(f"{project.root}/copy{project.root}")
    copy.mkdir(parents=True)
    project.write("data/a", "")
    with (away := FileWatch(copy, str(project.root / "copy"))).watching():
        assert not (copy / "ring.txt").exists() and not list((copy / "data").glob("*"))
        assert not (copy / "nowhere").exists()
    home = FileWatch(project.root)
    differing = {x.partition(":")[2] for x, state in away.read.items() if home.state(x) != state}
    assert differing == {"ring.txt", "data"}

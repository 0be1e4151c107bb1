"""The default way to run, in local processes, as a command that is watched and stopped."""

import os
import shutil
import signal
import sys

import pytest
import yaml

import geodesica
from tasks.support.files import PROJECT_ROOT
from tests.cluster.processes import family, finish, running, wait_for

pytestmark = pytest.mark.slow

TRIALS = """
    def quick(trial):
        return {"x": trial}

    def hangs(trial):
        time.sleep(1000 * (trial == 50))
        return {"x": trial}

    def waits(trial):
        Path(os.environ["MARKS"], "begun").touch()
        while not Path(os.environ["MARKS"], "go").exists():
            time.sleep(0.05)
        return {"x": trial}
"""
RUN = [sys.executable, "-m", "runner", "run", "x.yaml"]


@pytest.fixture
def settings(project):
    project.code(TRIALS)
    (scratch := project.root / "tmp").mkdir()
    more = {"PYTHONPATH": str(PROJECT_ROOT), "TMPDIR": str(scratch), "MARKS": str(project.root)}
    return {"cwd": project.root, "env": os.environ | more}


def left_behind(project):
    return list((project.root / "tmp").glob("geodesica-*"))


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
def test_a_trial_that_hangs_is_named_and_holds_back_nothing_else(project, settings, blow):
    experiments = {name: {"study": f"sims:{name}", "trials": 300} for name in ("hangs", "quick")}
    project.write("x.yaml", yaml.safe_dump({"experiments": experiments}))
    log, out = project.root / "log", project.root / "results" / "x"
    with running(RUN, log, **settings) as driver:
        wait_for(lambda: "Slow: trial 50 of sims:hangs" in log.read_text())
        wait_for(lambda: (out / "tables" / "quick.csv").exists())
        wait_for(lambda: len(geodesica.load_results(out)["hangs"]) == 299)
        (os.killpg if blow == signal.SIGINT else os.kill)(driver.pid, blow)
        assert driver.wait(60) == (-blow if blow == signal.SIGKILL else 128 + blow)
        wait_for(lambda: not family(driver), 30)
    assert "Traceback" not in log.read_text() and not left_behind(project)
    tables = geodesica.report(out)
    assert len(tables["hangs"]) == 299 and tables.labels["hangs"].partial
    assert not tables.labels["quick"].partial


def test_a_script_needs_no_guard_and_no_file_of_the_users_shadows_a_library(project, settings):
    project.write("statistics.py", "raise ImportError('the wrong one')")
    project.campaign(study="sims:quick", trials=9)
    lines = ["import geodesica", "print('script')", "print(len(geodesica.run('x.yaml')['x']))"]
    project.write("bin/script.py", "\n".join(lines))
    assert finish([sys.executable, "bin/script.py"], project.root / "said", **settings) == 0
    said = (project.root / "said").read_text().split()
    assert said.count("script") == 1 and "9" in said and not left_behind(project)


def test_a_working_directory_that_is_replaced_is_entered_again(project, settings):
    project.campaign(study="sims:waits", trials=4)
    (job := project.root / "job").mkdir()
    for name in ("x.yaml", "sims.py"):
        shutil.copy(project.root / name, job)
    command = [*RUN, "--out", project.root / "out"]
    with running(command, project.root / "log", **settings | {"cwd": job}) as driver:
        wait_for((project.root / "begun").exists)
        copy = shutil.copytree(job, project.root / "copy")
        shutil.rmtree(job)
        copy.rename(job)
        (project.root / "go").touch()
        assert driver.wait(120) == 0
    assert len(geodesica.load_results(project.root / "out")["x"]) == 4


def test_a_working_directory_that_is_gone_is_named(project, settings):
    script = ["sh", "-c", 'mkdir gone && cd gone && rmdir ../gone && exec "$@"', "-", *RUN]
    assert finish(script, project.root / "log", **settings) == 1
    assert "gone has been deleted" in (project.root / "log").read_text()

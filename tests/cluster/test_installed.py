"""The wheel, as a user meets it. `.ci/run` builds and installs it, since that needs the network."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import pytest

from tests.cluster.processes import finish

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loopback_only")]

NOBODY = 65534


@pytest.fixture
def installed():
    if "GEODESICA_WHEEL_ENV" not in os.environ:
        pytest.skip("needs GEODESICA_WHEEL_ENV, a virtual environment with the wheel installed")
    return Path(os.environ["GEODESICA_WHEEL_ENV"], "bin")


@pytest.fixture
def user():
    """Settings for a process in a folder with spaces and rival modules, with no right to write
    to the installation."""
    home = Path(tempfile.mkdtemp())
    folder = home / "my project"
    folder.mkdir()
    (folder / "tasks.py").write_text("def hubs(graph, source, target):\n    return graph.degrees\n")
    for rival in ("runner.py", "experiments.py"):
        (folder / rival).write_text("raise SystemExit('shadowed')\n")
    environment = {"HOME": str(home), "TMPDIR": str(home), "PATH": os.defpath}
    settings = {"cwd": folder, "env": environment}
    if os.geteuid() == 0:
        for path in (home, folder):
            os.chown(path, NOBODY, NOBODY)
        settings |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    yield settings
    shutil.rmtree(home)


def test_the_quickstart_runs_for_an_ordinary_user_beside_their_own_modules(
    installed, user, tmp_path
):
    methods = "--set=methods=[geodesic, degree, 'tasks:hubs']"
    command = [
        installed / "geodesica",
        "run",
        "quickstart",
        "--set=pairs=20",
        "--set=missing=0.5",
        methods,
    ]
    assert finish(command, tmp_path / "log", **user) == 0
    results = user["cwd"] / "results" / "quickstart"
    assert "data:image/png" in (results / "report.html").read_text()
    precision = pd.read_csv(results / "tables" / "precision.csv").groupby("method")["precision"]
    assert precision.size().to_dict() == {"degree": 20, "geodesic": 20, "tasks:hubs": 20}

    code = "import geodesica, tasks; print(tasks.hubs, geodesica.status('results/quickstart'))"
    assert b"<function hubs" in subprocess.check_output([installed / "python", "-c", code], **user)
    elsewhere = user | {"cwd": user["cwd"].parent}
    version = subprocess.check_output(
        [installed / "python", "-m", "runner", "--version"], **elsewhere
    )
    assert version.startswith(b"geodesica 0.")

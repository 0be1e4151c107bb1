"""Installations, as a user meets them. `.ci/run` makes them, since that needs the network."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import jsonschema
import pandas as pd
import pytest
import yaml

from tests.cluster.processes import finish
from tests.runner.test_user_studies import SURVIVE

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loopback_only")]

NOBODY = 65534


@pytest.fixture(params=["GEODESICA_WHEEL_ENV", "GEODESICA_GIT_ENV"])
def installed(request):
    if request.param not in os.environ:
        pytest.skip(f"needs {request.param}, a virtual environment with Geodesica installed")
    return Path(os.environ[request.param], "bin")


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
    code = "import geodesica as g; g.explore([(1, 2), (2, 3), (1, 3), (3, 4)]).save('map.html')"
    subprocess.check_call([installed / "python", "-c", code], **user)
    assert '"main": "data:text/javascript' in (user["cwd"] / "map.html").read_text()
    elsewhere = user | {"cwd": user["cwd"].parent}
    version = subprocess.check_output(
        [installed / "python", "-m", "runner", "--version"], **elsewhere
    )
    assert version.startswith(b"geodesica 0.")


def test_a_shipped_campaign_can_be_copied_out_and_meets_the_schema(installed, user):
    def output(*arguments):
        return subprocess.check_output([installed / "geodesica", *arguments], text=True, **user)

    assert "missing-links" in output("campaigns")
    (user["cwd"] / "mine.yaml").write_text(campaign := output("campaigns", "quickstart"))
    jsonschema.validate(yaml.safe_load(campaign), json.loads(output("schema")))
    assert "To run:" in output("plan", "mine.yaml")


@pytest.mark.parametrize("installed", ["GEODESICA_WHEEL_ENV"], indirect=True)
def test_a_users_study_gives_equal_tables_on_ray_and_serially_with_a_read_only_home(
    installed, user, tmp_path
):
    folder = user["cwd"]
    (folder / "sims.py").write_text(SURVIVE)
    (folder / "ring.txt").write_text("".join(f"{n} {(n + 1) % 50}\n" for n in range(50)))
    links = {"study": "sims:f", "graph": "ring.txt", "trials": 2000, "sweep": {"keep": [0.2, 0.7]}}
    routing = {"study": "greedy_routing:route", "graph": "ring.txt", "trials": 5}
    (folder / "x.yaml").write_text(yaml.safe_dump({"experiments": {"a": links, "b": routing}}))
    user["env"]["HOME"] = "/"
    for out, *more in (["ray"], ["serial", "--serial"]):
        command = [installed / "geodesica", "run", "x.yaml", "--out", out, *more]
        assert finish(command, tmp_path / "log", **user) == 0
    tables = [
        {x.name: x.read_bytes() for x in folder.glob(f"{out}/tables/*")}
        for out in ("ray", "serial")
    ]
    assert tables[0] == tables[1] and "a-summary.csv" in tables[0]

"""A real head and worker node, and a real S3 server, all on loopback."""

import os
import secrets
import shutil
import sys
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from pyarrow import fs

import geodesica
from tasks.support.project import PROJECT_ROOT
from tests.cluster.processes import (
    TOY,
    family,
    finish,
    free_port,
    kill_family,
    listening,
    running,
    wait_for,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loopback_only")]

RAY = Path(sys.executable).with_name("ray")
HEAD, WORKER = "127.0.0.2", "127.0.0.3"
S3_KEYS = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16)}

OWN_METHOD = """\
import os, pathlib, time, ray
from own_helper import PAUSE

def nearby(graph, source, target):
    if ray.is_initialized():
        pathlib.Path({marks!r}, ray.util.get_node_ip_address()).touch()
        # Slow until both nodes have had a task, so that one cannot take them all.
        time.sleep(PAUSE if len(os.listdir({marks!r})) < 2 else 0)
    return graph.degrees
"""


@dataclass
class Cluster:
    root: Path
    port: int
    dashboard: int
    environment: dict

    @contextmanager
    def node(self, address, *options):
        home = Path(tempfile.mkdtemp(dir=self.root))
        command = [RAY, "start", "--block", "--num-cpus=1", f"--node-ip-address={address}"]
        command += [f"--temp-dir={home}", "--object-store-memory=200000000", *options]
        # From an empty folder: a node has none of the project's files.
        with running(command, home / "log", env=self.environment, cwd=home) as leader:
            wait_for(lambda: "block" in (home / "log").read_text() or leader.poll() is not None)
            assert leader.poll() is None
            yield leader

    def worker(self):
        ports = [
            "--dashboard-agent-listen-port=0",
            "--min-worker-port=21000",
            "--max-worker-port=21999",
        ]
        return self.node(WORKER, f"--address={HEAD}:{self.port}", *ports)


@pytest.fixture(scope="module")
def cluster(loopback_only):
    # Not under pytest's folder: Ray's socket paths must be short.
    with tempfile.TemporaryDirectory() as root:
        environment = (
            os.environ
            | S3_KEYS
            | {
                "PATH": f"{RAY.parent}:{os.environ['PATH']}",
                "RAY_AUTH_MODE": "token",
                "RAY_AUTH_TOKEN": secrets.token_hex(16),
                "TOY_DESK": f"{root}/desk",
            }
        )
        made = Cluster(Path(root), free_port(), free_port(), environment)
        ports = [f"--port={made.port}", f"--dashboard-port={made.dashboard}"]
        with made.node(
            HEAD, "--head", "--disable-usage-stats", "--dashboard-host=127.0.0.1", *ports
        ):
            yield made


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS's `weed` on the PATH")
    for name, value in (S3_KEYS | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    port = 18333
    command = ["weed", "server", "-s3", f"-s3.port={port}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += [f"-dir={tmp_path}", "-master.volumeSizeLimitMB=64", "-master.telemetry=false"]
    query = f"?scheme=http&endpoint_override=127.0.0.1:{port}&region=us-east-1"

    def created():
        with suppress(OSError):
            files, _ = fs.FileSystem.from_uri(f"s3://results{query}&allow_bucket_creation=true")
            files.create_dir("results")
            files.open_output_stream("results/probe").close()
            return True

    with running(command, tmp_path / "weed.log", cwd=tmp_path):
        wait_for(lambda: listening("127.0.0.1", port) and created())
        yield f"s3://results/job{query}"


def test_a_job_runs_on_both_nodes_and_its_tables_reach_s3(cluster, bucket, tmp_path, cli):
    project, marks = tmp_path / "project", tmp_path / "marks"
    marks.mkdir()
    for name in ("runner", "tasks", "experiments"):
        shutil.copytree(
            PROJECT_ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    shutil.copy(PROJECT_ROOT / "geodesica.py", project)
    (project / "experiments" / "own_method.py").write_text(OWN_METHOD.format(marks=str(marks)))
    (project / "experiments" / "own_helper.py").write_text("PAUSE = 1\n")
    (project / "experiments" / "job.yaml").write_text(
        "experiments:\n  precision:\n    study: link-removal\n    graph: as-22july06\n"
        "    pairs: 60\n"
        "    methods: [network, 'own_method:nearby']\n    sweep: {missing: [0.3, 0.6]}\n"
    )
    submit = [RAY, "job", "submit", f"--address=http://127.0.0.1:{cluster.dashboard}"]
    submit += ["--working-dir=.", "--", "python", "-m", "runner", "run", "experiments/job.yaml"]
    settings = {"cwd": project, "env": cluster.environment}
    assert finish(submit, tmp_path / "refused", **settings) != 0
    assert "which Ray deletes" in (tmp_path / "refused").read_text()
    with cluster.worker():
        assert finish([*submit, "--out", bucket], tmp_path / "log", **settings) == 0
    assert "job: 100% in" in (tmp_path / "log").read_text()
    assert {mark.name for mark in marks.iterdir()} == {HEAD, WORKER}
    serial = geodesica.run(project / "experiments" / "job.yaml", out=tmp_path / "out", serial=True)
    assert geodesica.load_results(bucket)["precision"].equals(serial["precision"])
    assert set(geodesica.status(bucket)["state"]) == {"done"}
    assert cli("report", bucket).status == 0


def test_a_campaign_outlives_its_worker_node(cluster, desk):
    long = {"items": 100, "pause": 0.05}
    desk.run(out=desk.root / "calm", overrides=long)
    desk.computed()
    (cluster.root / "desk").symlink_to(desk.root)
    command = [*TOY, "run", desk.campaign, "--out", desk.out, f"--address={HEAD}:{cluster.port}"]
    command += ["--batch-size=4", *(f"--set={key}={value}" for key, value in long.items())]
    with (
        cluster.worker() as node,
        running(command, desk.root / "log", env=cluster.environment) as driver,
    ):

        def node_is_measuring():
            pids = {str(process.pid) for process in family(node)}
            return any(what.startswith("measure") and pid in pids for what, pid, _ in desk.marks())

        wait_for(node_is_measuring)
        kill_family(node)
        assert driver.wait(300) == 0
        wait_for(lambda: not family(driver))
    assert desk.computed().total() <= 303 + 2 * 4
    assert desk.tables() == desk.tables(desk.root / "calm")

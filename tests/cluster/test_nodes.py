"""A real head and worker node, and a real S3 server, all on loopback."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
import yaml

import geodesica
from runner.storage.folder import Folder
from tasks.support.files import PROJECT_ROOT
from tests.cluster import s3
from tests.cluster.processes import TOY, family, finish, free_port, kill_family, running, wait_for
from tests.runner.test_user_studies import SURVIVE

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loopback_only")]

RAY = Path(sys.executable).with_name("ray")
HEAD, WORKER = "127.0.0.2", "127.0.0.3"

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
    def node(self, address, *options, hidden=None):
        home = Path(tempfile.mkdtemp(dir=self.root))
        command = [RAY, "start", "--block", "--num-cpus=1", f"--node-ip-address={address}"]
        command += [f"--temp-dir={home}", "--object-store-memory=200000000", *options]
        if hidden:
            script = 'mount -t tmpfs none "$0" && exec "$@"'
            command = ["unshare", "--mount", "sh", "-c", script, hidden, *command]
        # From an empty folder: a node has none of the project's files.
        with running(command, home / "log", env=self.environment, cwd=home) as leader:
            wait_for(lambda: "block" in (home / "log").read_text() or leader.poll() is not None)
            assert leader.poll() is None
            yield leader

    def worker(self, hidden=None):
        ports = [
            "--dashboard-agent-listen-port=0",
            "--min-worker-port=21000",
            "--max-worker-port=21999",
        ]
        return self.node(WORKER, f"--address={HEAD}:{self.port}", *ports, hidden=hidden)


@pytest.fixture(scope="module")
def cluster(loopback_only):
    # Not under pytest's folder: Ray's socket paths must be short.
    with tempfile.TemporaryDirectory() as root:
        environment = (
            os.environ
            | s3.ENVIRONMENT
            | {
                "PATH": f"{RAY.parent}:{os.environ['PATH']}",
                "RAY_AUTH_MODE": "token",
                "RAY_worker_niceness": "0",
                "TMPDIR": f"{root}/tmp",
                "RAY_AUTH_TOKEN": secrets.token_hex(16),
                "TOY_DESK": f"{root}/desk",
            }
        )
        Path(root, "tmp").mkdir()
        made = Cluster(Path(root), free_port(), free_port(), environment)
        ports = [f"--port={made.port}", f"--dashboard-port={made.dashboard}"]
        with made.node(
            HEAD, "--head", "--disable-usage-stats", "--dashboard-host=127.0.0.1", *ports
        ):
            yield made


def test_a_job_runs_on_both_nodes_and_its_tables_reach_s3(cluster, bucket, tmp_path, cli):
    project, marks = tmp_path / "project", tmp_path / "marks"
    marks.mkdir()
    for name in ("runner", "tasks", "experiments"):
        shutil.copytree(
            PROJECT_ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    shutil.copy(PROJECT_ROOT / "geodesica.py", project)
    (project / "experiments" / "own_method.py").write_text(OWN_METHOD.format(marks=str(marks)))
    (project / "experiments" / "sims.py").write_text(SURVIVE)
    (project / "experiments" / "ring.txt").write_text(
        "".join(f"{n} {(n + 1) % 50}\n" for n in range(50))
    )
    (project / "experiments" / "own_helper.py").write_text("PAUSE = 1\n")
    (project / "experiments" / "job.yaml").write_text(
        "experiments:\n  precision:\n    study: link-removal\n    graph: as-22july06\n"
        "    pairs: 60\n"
        "    methods: [network, 'own_method:nearby']\n    sweep: {missing: [0.3, 0.6]}\n"
        "  links:\n    study: sims:f\n    graph: ring.txt\n    trials: 2000\n"
        "    sweep: {keep: [0.2, 0.7]}\n"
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
    from_job = geodesica.load_results(bucket)
    assert list(from_job) == list(serial) and all(from_job[x].equals(serial[x]) for x in serial)
    with pytest.raises(TypeError):
        Folder(bucket).write("cut-off", bytes(12 << 20), "an interruption")
    assert not Folder(bucket).exists("cut-off")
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
    assert desk.computed().total() <= 303 + 2 * 4 + 2
    assert desk.tables() == desk.tables(desk.root / "calm")


READER = """\
import glob, os, time, ray
from pathlib import Path
from pyarrow import parquet

def f(graph, trial, other=""):
    time.sleep(0.05)
    import helper
    found = parquet.read_table(Path(__file__).parent / "data" / "w.parquet")["w"][0].as_py()
    found += len(glob.glob("data/*")) + os.path.exists("data/w.parquet") + helper.ONE
    found += len(glob.glob(other + "/*")) if other else 0
    node = ray.util.get_node_ip_address()
    return {"found": found + graph.node_count, "node": node, "secret": os.path.exists(".env")}
"""


def test_a_node_that_has_none_of_the_users_files_gets_them(cluster, tmp_path):
    (project := tmp_path / "private" / "project").joinpath("data").mkdir(parents=True)
    (other := tmp_path / "private" / "elsewhere").mkdir()
    (other / "one").touch()
    pd.DataFrame({"w": [10]}).to_parquet(project / "data" / "w.parquet")
    files = {"sims.py": READER, "helper.py": "ONE = 1", "links.txt": "a b\nb c\n", ".env": "KEY=1"}
    for name, text in files.items():
        (project / name).write_text(text)

    def run(**options):
        experiment = {"study": "sims:f", "graph": "links.txt", "trials": 300, **options}
        (project / "x.yaml").write_text(yaml.safe_dump({"experiments": {"x": experiment}}))
        command = [
            sys.executable,
            "-m",
            "runner",
            "run",
            "x.yaml",
            f"--address={HEAD}:{cluster.port}",
        ]
        environment = cluster.environment | {"PYTHONPATH": str(PROJECT_ROOT)}
        assert finish(command, tmp_path / "log", cwd=project, env=environment) == 0
        assert not list((cluster.root / "tmp").glob("geodesica-*"))
        return geodesica.load_results(project / "results" / "x")["x"]

    with cluster.worker(hidden=tmp_path / "private"):
        assert set(run(trials=40)["node"]) == {HEAD}
        table = run(inputs=["data"])
        assert set(table["found"]) == {16} and set(table["node"]) == {HEAD, WORKER}
        assert table["secret"].equals(table["node"] == HEAD)
        assert set(run(other=str(other), trials=150, inputs=["data"])["found"]) == {17}


@pytest.mark.parametrize(("more", "cores"), [([], 500), (["--workers=32"], 32)])
def test_an_autoscaler_hears_the_whole_demand_and_no_more(cluster, project, more, cores):
    project.code("""
        from geodesica import Study, StudyOptions, for_each
        def nap(item):
            time.sleep(1000)
        f = Study("?", StudyOptions, lambda _: for_each(500, nap).costing(seconds=1000))
    """)
    address, log = f"{HEAD}:{cluster.port}", project.root / "log"
    command = [sys.executable, "-m", "runner", "run", project.campaign(), "--out", project.root]
    status = [RAY, "status", f"--address={address}"]

    def demands():
        return subprocess.run(
            status, env=cluster.environment, capture_output=True, text=True
        ).stdout

    with running([*command, f"--address={address}", *more], log, env=cluster.environment) as driver:
        wait_for(lambda: re.search(rf": {cores} from request_resources", demands()))
        driver.terminate()
        assert driver.wait(90) == 143


def test_a_campaign_grows_an_autoscaling_cluster_from_no_workers(desk):
    long = {"items": 30, "pause": 0.02}
    desk.run(out=desk.root / "calm", overrides=long)
    # Ray's own helper for this cluster begins with `ray stop`, so its head is started here.
    port = free_port()
    provider = {"type": "fake_multinode", "gcs_address": f"127.0.0.1:{port}"}
    flags = ("use_node_id_as_ip", "disable_node_updaters", "disable_launch_config_check")
    config = {"cluster_name": "test", "max_workers": 2, "head_node_type": "ray.head.default"}
    config |= {"provider": provider | dict.fromkeys(flags, True), "auth": {}, "docker": {}}
    config |= {"upscaling_speed": 1.0, "idle_timeout_minutes": 5, "cluster_synced_files": []}
    config |= {"file_mounts": {}, "file_mounts_sync_continuously": False}
    commands = ["initialization", "setup", "head_setup", "worker_setup"]
    commands += ["head_start_ray", "worker_start_ray"]
    config |= {f"{kind}_commands": [] for kind in commands}
    worker = {"resources": {"CPU": 1, "object_store_memory": 100_000_000}, "node_config": {}}
    config["available_node_types"] = {
        "ray.head.default": {"resources": {"CPU": 0}, "node_config": {}, "max_workers": 0},
        "worker": worker | {"min_workers": 0, "max_workers": 2},
    }
    (desk.root / "cluster.yaml").write_text(yaml.safe_dump(config))
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"RAY_FAKE_CLUSTER": "1", "AUTOSCALER_UPDATE_INTERVAL_S": "1"}
        environment |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(16)}
        environment |= {"RAY_enable_autoscaler_v2": "0", "RAY_TMPDIR": home}
        head = [RAY, "start", "--head", "--block", "--num-cpus=0", f"--port={port}"]
        head += [
            "--disable-usage-stats",
            "--include-dashboard=false",
            "--node-ip-address=127.0.0.1",
        ]
        head += [
            f"--autoscaling-config={desk.root}/cluster.yaml",
            "--object-store-memory=100000000",
        ]
        head += ["--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"]
        with running(head, desk.root / "head", env=environment, cwd=home):
            wait_for(lambda: "block" in (desk.root / "head").read_text())
            command = [*TOY, "run", desk.campaign, "--out", desk.out, f"--address=127.0.0.1:{port}"]
            command += [f"--set={key}={value}" for key, value in long.items()]
            assert finish(command, desk.root / "log", env=environment) == 0
    assert desk.tables() == desk.tables(desk.root / "calm")

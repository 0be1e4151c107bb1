import re
import subprocess
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from tasks.support.files import PROJECT_ROOT


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".ray").mkdir()
    (tmp_path / ".ray" / "auth_token").touch()
    return yaml.safe_load((PROJECT_ROOT / "cluster.yaml").read_text())


def test_ray_accepts_it_and_adds_no_unsafe_default(config):
    from ray.autoscaler._private.util import prepare_config, validate_config

    # Ray's validator misses typos under `provider`.
    assert set(config["provider"]) == {"type", "region", "cache_stopped_nodes"}
    config = prepare_config(config)
    validate_config(config)
    assert "0.0.0.0" not in str(config) and "ray-wheels/latest" not in str(config)
    assert config["provider"]["cache_stopped_nodes"] is False
    for node in config["available_node_types"].values():
        assert {"SecurityGroupIds", "IamInstanceProfile"} <= set(node["node_config"])
    for commands in (config["head_start_ray_commands"], config["worker_start_ray_commands"]):
        assert "RAY_AUTH_MODE=token ray start" in commands[-1]
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]


def test_every_dependency_is_pinned_to_a_version_that_the_project_allows(config):
    pins = dict(re.findall(r"([\w-]+)(?:\[\w+\])?==([\d.]+)", " ".join(config["setup_commands"])))
    project = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pins[needed.name] in needed.specifier


def test_the_slurm_recipe_gives_ray_the_jobs_cores_and_memory(tmp_path):
    page = (PROJECT_ROOT / "docs/how-to/clusters.md").read_text()
    (script,) = re.findall(r"```sh\n(#!/bin/bash.*?)```", page, re.DOTALL)
    for name in ("ray", "srun", "geodesica"):
        # Each only notes how it was called. The campaign lasts until both nodes have started.
        wait = 'until [ "$(grep -c block calls)" = 2 ]; do sleep 0.05; done' * (name == "geodesica")
        (tmp_path / name).write_text(f'#!/bin/sh\necho "{name} $*" >> calls\n{wait}\n')
    (tmp_path / "hostname").write_text("#!/bin/sh\necho 127.0.0.1\n")
    (tmp_path / "openssl").write_text("#!/bin/sh\necho token\n")
    for file in tmp_path.iterdir():
        file.chmod(0o755)
    job = {"CPUS_PER_TASK": 16, "MEM_PER_NODE": 1000, "JOB_ID": 7, "JOB_NUM_NODES": 4}
    environment = {f"SLURM_{key}": str(value) for key, value in job.items()}
    environment["PATH"] = f"{tmp_path}:/usr/bin:/bin"
    subprocess.run(["bash", "-c", script], cwd=tmp_path, env=environment, check=True, timeout=60)
    starts = [line for line in (tmp_path / "calls").read_text().splitlines() if "block" in line]
    assert all("--num-cpus=16" in line and "--memory=700000000 " in line for line in starts)
    assert any(re.match(r"srun .*--cpus-per-task=16 .*ray start", line) for line in starts)

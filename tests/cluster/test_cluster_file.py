import re
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from tasks.support.project import PROJECT_ROOT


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

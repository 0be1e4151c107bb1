import os
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from hypothesis import settings

pytest_plugins = ["tests.runner.desk", "tests.runner.project"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time of day, and parallel workers must agree on each test's name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def data():
    """The folder of real networks."""
    if not os.environ.get("GEODESICA_DATA"):
        pytest.skip("needs real data: point GEODESICA_DATA at it")
    return Path(os.environ["GEODESICA_DATA"])


@pytest.fixture(scope="session")
def loopback_only():
    """For tests that start Ray: `ray start` contacts outside addresses wherever it can."""
    if {name for name, link in psutil.net_if_stats().items() if link.isup} != {"lo"}:
        pytest.skip("starts Ray, so it needs a network namespace with only loopback, as in .ci/run")


@pytest.fixture(autouse=True)
def _one_format(request, monkeypatch):
    """A quick test's campaign draws each figure once, and not again as PDF, SVG or for phones."""
    if not any(map(request.node.get_closest_marker, ("slow", "every_format"))):
        monkeypatch.setattr("tasks.figures.style.FIGURE_KINDS", ("png",))
        monkeypatch.setattr("tasks.figures.style.for_a_phone", lambda _: None)


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""
    from runner.cli import main

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return call

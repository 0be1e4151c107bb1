"""A user's folder with a module and a campaign."""

import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

import geodesica
from runner.campaign.campaign import open_campaign

IMPORTS = "import glob, os, runpy, time\nfrom pathlib import Path\nimport numpy as np\n"


def load_campaign(source, overrides=()):
    with open_campaign(source, overrides) as campaign:
        return campaign


@dataclass
class Project:
    root: Path

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def code(self, text):
        self.write("sims.py", IMPORTS + textwrap.dedent(text))

    def campaign(self, **experiment):
        self.write(
            "x.yaml",
            yaml.safe_dump(
                {"experiments": {"x": {"study": "sims:f"} | experiment}}, sort_keys=False
            ),
        )
        return self.root / "x.yaml"

    def run(self, batch_size=None, keep_results=False, **experiment):
        file = self.campaign(**experiment)
        return geodesica.run(file, serial=True, batch_size=batch_size, keep_results=keep_results)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = Project(tmp_path)
    made.write("ring.txt", "".join(f"{node} {(node + 1) % 50}\n" for node in range(50)))
    return made


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a small campaign's time."""
    monkeypatch.setattr("tasks.studies.plain_report._pictures", lambda *_: ())
    monkeypatch.setattr("runner.results.chapter._spread", lambda *_: ())
    monkeypatch.setattr("runner.results.chapter._save", lambda *_: None)

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest

from tasks import studies
from tasks.studies.catalogue import STUDIES
from tests.runner.toy_cli import TOY_STUDIES

CAMPAIGN = """\
name: toy
seed: 3
experiments:
  heights:
    study: toy
    graph: links.txt
    sweep:
      scale: [1, 2]
"""


@dataclass
class Desk:
    """A folder with a toy campaign, and the marks that its computations leave."""

    root: Path

    def __post_init__(self):
        self.campaign, self.out = self.root / "toy.yaml", self.root / "out"
        self.campaign.write_text(CAMPAIGN)
        (self.root / "links.txt").write_text("a b\nb c\nc 007\n007 a\na c\n=1+1 a\n")
        (self.root / "marks").mkdir()

    def marks(self):
        return [mark.name.split() for mark in (self.root / "marks").iterdir()]

    def computed(self):
        """How often each piece of work ran since the last call."""
        counts = Counter(what for what, _, _ in self.marks())
        shutil.rmtree(self.root / "marks")
        (self.root / "marks").mkdir()
        return counts

    def order(self, what):
        (self.root / what).touch()
        return self.root / what

    def run(self, **settings):
        from runner.run import run

        return run(self.campaign, **{"out": self.out, "serial": True} | settings)

    def tables(self, out=None):
        return {file.name: file.read_bytes() for file in ((out or self.out) / "tables").iterdir()}


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setattr(studies, "__path__", [*studies.__path__, TOY_STUDIES])
    monkeypatch.setitem(STUDIES, "toy", "toy")
    # Else what is stored would depend on how busy the machine is.
    monkeypatch.setattr("runner.execution.work.WORTH_STORING_SECONDS", 1e9)
    monkeypatch.setenv("TOY_DESK", str(tmp_path))
    return Desk(tmp_path)

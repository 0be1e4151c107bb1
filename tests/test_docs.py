"""The manual's examples run, and its links lead somewhere.

Blocks fenced `bash` or `python` run in order in one folder. A block whose first line is a comment
with a file name is saved as that file. Examples that need outside data or long are fenced `sh`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from runner.commands.catalogue import COMMANDS
from tasks.studies.catalogue import STUDIES
from tasks.support.files import PROJECT_ROOT
from tests.runner.project import load_campaign

DOCS = PROJECT_ROOT / "docs"
PAGES = [PROJECT_ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def path_of(page):
    return page.relative_to(PROJECT_ROOT).as_posix()


each_page = pytest.mark.parametrize("page", PAGES, ids=path_of)


@pytest.mark.slow
@pytest.mark.usefixtures("loopback_only")
@each_page
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for language, code in BLOCK.findall(page.read_text()):
        if file := re.match(r"# ([\w-]+\.(py|yaml))\n", code):
            Path(file[1]).write_text(code)
        elif language == "bash":
            done = subprocess.run(["bash", "-euo", "pipefail", "-c", code], capture_output=True)
            assert done.returncode == 0, done.stderr.decode()
        elif language == "python":
            exec(code, names)
        if language == "yaml" and "experiments:" in code and ".bz2" not in code:
            Path("example.yaml").write_text(code)
            assert load_campaign("example.yaml").experiments


@each_page
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", file.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_every_page_command_and_study_is_listed():
    readme, reference = PAGES[0].read_text(), DOCS / "reference"
    assert [page for page in PAGES[1:] if path_of(page) not in readme] == []
    listed = (reference / "commands.md").read_text()
    assert [name for name in COMMANDS if f"`{name}" not in listed] == []
    campaigns = (reference / "campaigns.md").read_text()
    assert [name for name in sorted(STUDIES) if f"`{name}`" not in campaigns] == []

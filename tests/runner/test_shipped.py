import json
import subprocess
import sys

import jsonschema
import pytest
import yaml

import geodesica
from runner.campaign.json_schema import json_schema
from runner.campaign.shipped import shipped_files
from tasks.support.files import PROJECT_ROOT
from tasks.support.input_file import InputFile
from tests.runner.project import load_campaign


@pytest.fixture(scope="module")
def validator():
    return jsonschema.Draft202012Validator(json.loads(json.dumps(json_schema())))


@pytest.mark.parametrize("name", shipped_files())
def test_the_editor_schema_accepts_every_shipped_campaign(validator, name):
    campaign = yaml.safe_load(shipped_files()[name].read_text())
    validator.validate(campaign)
    assert campaign["name"] == name


@pytest.mark.parametrize(
    "wrong", [{"piars": 3}, {"methods": ["geodisic"]}, {"graph": {"paht": "x"}}]
)
def test_the_editor_schema_marks_a_typo(validator, wrong):
    assert not validator.is_valid({"experiments": {"a": {"study": "link-removal", **wrong}}})


def test_a_shipped_campaign_can_be_listed_and_copied_out(cli, tmp_path):
    assert "quickstart" in cli("campaigns").out
    (tmp_path / "mine.yaml").write_text(cli("campaigns", "quickstart").out)
    planned = cli("plan", tmp_path / "mine.yaml", "--out", tmp_path / "out")
    assert planned.status == 0 and "Estimated time" in planned.out
    assert "Did you mean 'quickstart'" in cli("run", "quikstart").err


def test_one_method_needs_no_brackets_and_shipped_files_follow_a_copy(tmp_path):
    (case,) = load_campaign("quickstart", ["methods=degree", "missing=0.5"]).experiments[0].cases
    assert list(map(str, case.options.methods)) == ["degree"]
    assert InputFile.model_validate("data/README.md", context={"folder": tmp_path}).local().exists()


def test_every_public_name_exists_and_is_documented():
    page = (PROJECT_ROOT / "docs/reference/python-api.md").read_text()
    for name in geodesica.__all__:
        assert getattr(geodesica, name).__doc__, name
        assert f"`{name}" in page, name


def test_help_imports_nothing_heavy():
    code = "import sys; from runner.cli import build_app; build_app(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=PROJECT_ROOT, text=True)
    assert not {"ray", "numba", "matplotlib", "pandas", "scipy", "pydantic"} & set(modules.split())


def test_no_command_imports_the_science_for_its_help():
    code = (
        "import sys; from runner.commands.catalogue import COMMANDS, command_named; "
        "[command_named(name) for name in COMMANDS]; print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=PROJECT_ROOT, text=True)
    assert not {"ray", "numba", "matplotlib", "pandas", "numpy"} & set(modules.split())

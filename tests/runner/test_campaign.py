import pytest

from runner.planning.plan import make_plan
from tasks.support.errors import InputError
from tests.runner.project import load_campaign

HEAD = "experiments:\n  heights:\n    study: toy\n    graph: links.txt\n"


def load(desk, text, *overrides):
    desk.campaign.write_text(text)
    return load_campaign(desk.campaign, overrides)


def columns(campaign):
    return [tuple(case.columns.values()) for case in campaign.experiments[0].cases]


def test_cases_zip_grid_and_replicates_multiply(desk):
    text = """\
    replicates: 2
    cases: [{note: x}, {}]
    zip: {items: [1, 2], pause: [0, 0.5]}
    sweep: {scale: [1, 1e1]}
"""
    rows = columns(load(desk, HEAD + text))
    assert len(set(rows)) == 16
    assert rows[:3] == [("x", 1, 0.0, 1.0, 0), ("x", 1, 0.0, 1.0, 1), ("x", 1, 0.0, 10.0, 0)]
    assert rows[-1] == ("plain", 2, 0.5, 10.0, 1)


def test_dotted_keys_reach_into_short_forms(desk):
    campaign = load(desk, HEAD + "    sweep: {graph.directed: [false, true]}\n")
    assert [case.options.graph.directed for case in campaign.experiments[0].cases] == [False, True]


def test_a_repeated_value_does_not_double_the_rows(desk, caplog):
    assert columns(load(desk, HEAD + "    sweep: {scale: [1, 1.0]}\n")) == [(1.0, 0)]
    assert "'replicates'" in caplog.text


def test_a_description_may_be_empty(desk):
    assert load(desk, f"description:\n{HEAD}    description:\n").description == ""


@pytest.mark.parametrize("word", ["007", "no", "NA", "2026-01-01", "1_000", "1:30", "1.10", "2e5"])
def test_text_stays_as_written(desk, word):
    assert load(desk, HEAD + f"    note: {word}\n").experiments[0].cases[0].options.note == word


def test_anchors_merge(desk):
    text = HEAD.replace("heights:", "heights: &base") + "  other:\n    <<: *base\n    items: 2\n"
    assert [each.cases[0].options.items for each in load(desk, text).experiments] == [6, 2]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (HEAD + "    itmes: 3\n", "line 5: experiments.heights.itmes: unknown key.*'items'"),
        (HEAD + "    sweeep: {}\n", "line 5: .*Did you mean 'sweep'"),
        (HEAD + "    items: 3\n    items: 4\n", r"line 6: the key 'items' is repeated \(.*line 5"),
        (HEAD + "    items: many\n", "line 5: .*items: 'many' is not valid"),
        (HEAD + "    items: true\n", "line 5: .*needs a number"),
        (HEAD + "    scale: nan\n", "line 5: .*finite"),
        (HEAD + "    sweep:\n      scale:\n      - 1\n      - 0,5\n", "line 8: .*'0,5'"),
        (HEAD + "    sweep:\n      scael: [1]\n", "line 6: .*Did you mean 'scale'"),
        (HEAD + "    sweep: {scale: 1}\n", "line 5: .*should be a list"),
        (HEAD + "    sweep:\n    - scale: [1]\n", "line 5: .*should be a block(?!.*sweep)"),
        (HEAD + "    sweep: {scale: []}\n", "line 5: .*at least 1"),
        (HEAD + "    zip: {scale: [1], items: [1, 2]}\n", "scale has 1, items has 2"),
        (HEAD + "    zip: {scale: [1]}\n    sweep: {scale: [2]}\n", "line 6: .*also varied"),
        (HEAD + "    replicate: 3\n", "Did you mean 'replicates'"),
        (HEAD + "    sweep: {graph: [links.txt, {path: links.txt, directed: true}]}\n", "'label'"),
        (HEAD.replace("links.txt", "link.txt"), "line 4: .*no file 'link.txt'.*'links.txt'"),
        (HEAD.replace("links.txt", "{path: x, published: the moon}"), "published at: the moon"),
        (HEAD.replace("study: toy", "study: tooy"), "line 3: .*Did you mean 'toy'"),
        (HEAD.replace("    graph: links.txt\n", ""), "line 2: .*graph: this key is required"),
        (HEAD.replace("heights", "../up"), "line 2: .*names files"),
        (HEAD.replace("    study", "\tstudy"), "line 3: this is not valid YAML"),
        (HEAD + "    scale: [1, 2]\n", r"line 5: .*write 'sweep: {scale: \[...\]}'"),
        (HEAD + "    directed: true\n", "line 5: .*belongs to the graph"),
        (HEAD + "    note: [a]\n    sweep: {note.size: [1]}\n", "line 6: .*'note' is a list"),
        ("Seed: 1\n" + HEAD, "line 1: Seed: .*Did you mean 'seed'"),
        ("", "a campaign is a block"),
        ("a\0b", "not YAML text"),
    ],
)
def test_mistakes_name_their_place(desk, text, expected):
    with pytest.raises(InputError, match=expected):
        load(desk, text)


def test_limits_refuse_huge_campaigns(desk):
    values = list(range(1000))
    with pytest.raises(InputError, match="1,000,000,000 cases"):
        load(desk, HEAD + f"    sweep: {{scale: {values}, items: {values}, pause: {values}}}\n")
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
    for text in (bomb, "a: &a [*a]", "[" * 5000):
        with pytest.raises(InputError, match=r"limits|not YAML text"):
            load(desk, text)
    with pytest.raises(InputError, match="items of work"):
        make_plan(load(desk, HEAD + "    items: 1000000000000\n"))


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("scale=5", [(5.0, 0)]),
        ("heights.scale=[3, 4]", [(3.0, 0), (4.0, 0)]),
        ("experiments.heights.sweep.scale=[7]", [(7.0, 0)]),
        ("sweep.items=[9]", [(1.0, 9, 0), (2.0, 9, 0)]),
        ("replicates=2", [(1.0, 0), (1.0, 1), (2.0, 0), (2.0, 1)]),
    ],
)
def test_set_changes_options_and_sweeps(desk, override, expected):
    assert columns(load_campaign(desk.campaign, [override])) == expected


def test_set_reaches_into_swept_blocks_and_past_an_own_seed(desk):
    graphs = "[{generator: tree, nodes: 5, label: a}, {generator: tree, nodes: 6, label: b}]"
    text = HEAD + f"    seed: 7\n    sweep: {{graph: {graphs}}}\n"
    cases = load(desk, text, "graph.nodes=9", "seed=2").experiments[0].cases
    assert [(case.options.graph.nodes, case.options.seed) for case in cases] == [(9, 2), (9, 2)]
    text = HEAD.replace("links.txt", "{generator: tree}") + "    cases: [{graph.nodes: 5}]\n"
    assert columns(load(desk, text, "graph=links.txt")) == [(0,)]


def test_set_is_blamed_for_its_own_mistakes(desk):
    for override, expected in [
        ("scale=big", "--set scale=big: .*'big'"),
        ("itmes=3", "--set itmes=3: .*'items'"),
        ("heights.itmes=3", "--set heights.itmes=3: .*'items'"),
        ("items", "KEY=VALUE"),
        ("scale=0.1,0.5", r"brackets, as in \[0.1, 0.5\]"),
    ]:
        with pytest.raises(InputError, match=expected):
            load_campaign(desk.campaign, [override])


def test_files_are_found_beside_the_campaign_then_in_the_data_folder(desk, monkeypatch):
    for folder in ("data", "here"):
        (desk.root / folder).mkdir()
        (desk.root / folder / "links.txt").touch()
    (desk.root / "data" / "only.txt").touch()
    monkeypatch.setenv("GEODESICA_DATA", str(desk.root / "data"))
    monkeypatch.chdir(desk.root / "here")

    def found(*overrides):
        return load_campaign(desk.campaign, overrides).experiments[0].cases[0].options.graph.local()

    assert found() == desk.root / "links.txt"
    assert found("graph=only.txt") == desk.root / "data" / "only.txt"
    assert found("graph=links.txt") == desk.root / "here" / "links.txt"

"""Ranges, samples, patterns of files, and what reaches a function's options."""

from pathlib import Path

import numpy as np
import pytest

import geodesica
from runner.results.report import IncompleteError
from tasks.support.errors import InputError
from tests.runner.project import load_campaign

pytestmark = pytest.mark.usefixtures("no_figures")
FUNCTION = "def f(n: int = 1, x: float = 0, free=None, count=3, graph=None): return {'y': 1}"


def load(project, text, *overrides, code=FUNCTION):
    project.code(code)
    project.write(
        "x.yaml", f"experiments:\n  x:\n    study: sims:f\n    graph: ring.txt\n    {text}"
    )
    return load_campaign("x.yaml", overrides).experiments[0]


def column(experiment, key):
    return [case.columns[key] for case in experiment.cases]


@pytest.mark.parametrize(
    ("key", "written", "expected"),
    [
        ("x", "from: 0.1, to: 0.5, steps: 5", [0.1, 0.2, 0.3, 0.4, 0.5]),
        ("x", "from: 0.2, to: -0.1, steps: 4", [0.2, 0.1, 0.0, -0.1]),
        (
            "x",
            "from: 1e-3, to: 0.1, steps: 5, log: true",
            [1e-3, 0.003162278, 0.01, 0.03162278, 0.1],
        ),
        ("x", "from: 1, to: 1.00000002, steps: 3", [1.0, 1.00000001, 1.00000002]),
        ("x", "from: 1, to: 3, steps: 3", [1.0, 2.0, 3.0]),
        ("n", "from: 10, to: 1e3, steps: 5, log: true", [10, 32, 100, 316, 1000]),
        ("n", "from: 1, to: 3, steps: 9", [1, 2, 3]),
        ("count", "from: 10, to: 100, steps: 3, log: true", [10, 32, 100]),
        ("count", "from: 0, to: 1, steps: 3", [0.0, 0.5, 1.0]),
        ("free", "from: 10, to: 30, steps: 3", [10, 20, 30]),
        ("free", "from: 1, to: 2, steps: 3", [1.0, 1.5, 2.0]),
    ],
)
def test_ranges_give_tidy_values(project, key, written, expected):
    assert repr(column(load(project, f"sweep: {{{key}: {{{written}}}}}"), key)) == repr(expected)


def test_a_range_inside_a_block_takes_that_options_type(project):
    text = "zip: {graph.nodes: {from: 100, to: 1000, steps: 3, log: true}, x: [1, 2, 3]}"
    found = load(
        project, text, "graph={generator: tree}", "zip.graph.nodes={from: 10, to: 15, steps: 3}"
    )
    assert column(found, "graph.nodes") == [10, 12, 15]


SAMPLE = "sample: {count: 16, x: {from: 0.01, to: 1, log: true}, n: {from: 1, to: 8}}"


def test_a_sample_fills_its_space_and_keeps_its_points_as_it_grows(project):
    few, many = load(project, SAMPLE), load(project, SAMPLE, "sample.count=21")
    assert [x.columns for x in many.cases[:16]] == [x.columns for x in few.cases]
    assert len(many.cases) == 21
    assert sorted(column(few, "n")) == sorted(2 * [*range(1, 9)])
    assert np.histogram(np.log10(column(few, "x")), 16, (-2, 0))[0].tolist() == [1] * 16
    assert column(load(project, SAMPLE, "seed=5"), "x") != column(few, "x")


def test_set_changes_ranges_and_samples(project):
    text = "sweep: {x: {from: 0, to: 1, steps: 2}}"
    assert column(load(project, text, "x.x.steps=3"), "x") == [0, 0.5, 1]
    assert column(load(project, text, "x=[4, 5]"), "x") == [4, 5]
    assert column(load(project, text, "x=4"), "x") == [4]
    assert column(load(project, "sweep: {x: [7]}", "x={from: 1, to: 2, steps: 2}"), "x") == [1, 2]
    assert load(project, SAMPLE, "n=3").swept == ["x"]
    assert max(column(load(project, SAMPLE, "n.to=2"), "n")) == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sweep: {x: {from: 0, to: 1}}", "x.steps: this key is required"),
        ("sweep: {x: {to: 1, steps: 3}}", "x.from: this key is required"),
        ("sweep: {x: {from: 0, to: 1, step: 0.1}}", "Did you mean 'steps'"),
        ("sweep: {x: {from: 0, to: 1, steps: 1}}", "x.steps: 1 .* 2"),
        ("sweep: {x: {from: 0, to: 1, steps: 1000000000}}", "x.steps: .* 100000"),
        ("sweep: {x: {from: 0, to: 1, steps: 3, log: true}}", "x.from: 0 has no logarithm"),
        ("sweep: {x: {from: 1, to: 1, steps: 3}}", "both ends are 1"),
        ("sweep: {x: {from: low, to: 1, steps: 3}}", "x.from: 'low' is not a number"),
        ("sweep: {n: {from: 0.5, to: 3, steps: 3}}", "sweep.n: 0.5 .*integer"),
        ("sweep: {missing: {from: 0, to: 1, steps: 3}}", "sweep.missing: 1.0 .*less than 1"),
        ("sweep: {graph: {files: 'nets/*.csv'}}", r"no file matches 'nets/\*.csv'"),
        ("sweep: {graph: {files: '*.txt', drected: true}}", "Did you mean 'directed'"),
        ("sample: {x: {from: 0, to: 1}}", "sample.count: this key is required"),
        ("sample: {count: 4}", "name an option to sample"),
        ("sample: {count: 4, x: [1, 2]}", "sample.x: .* should be a block"),
        ("sample: {count: 4, y: {from: 0, to: 1}}", "sample.y: unknown key"),
        ("timeout: 0", "timeout: 0 .*greater than 0"),
    ],
)
def test_a_bad_design_names_its_line(project, text, expected):
    with pytest.raises(InputError, match=f"line 5: .*{expected}"):
        load(project, text)


def test_each_file_is_a_case_and_a_bad_one_costs_only_itself(project):
    project.code("def f(graph): return {'links': graph.link_count, 'directed': graph.directed}")
    for name, text in {"b": "a,b\nb,a\n", "a": "x,y\ny,z\nz,q\n", "empty": "", ".a": ""}.items():
        project.write(f"nets/{name}.csv", text)
    Path("nets/lost.csv").symlink_to("nowhere")
    with pytest.raises(IncompleteError, match=r"empty\.csv") as caught:
        project.run(graph={"files": "nets/*.csv", "directed": True})
    table = geodesica.load_results("results/x")["x"]
    assert table[["graph", "links"]].to_numpy().tolist() == [["nets/a.csv", 3], ["nets/b.csv", 2]]
    failures = caught.value.report.failures["message"].tolist()
    assert len(failures) == 2 and "lost.csv" in failures[1] and "changed" not in failures[1]


@pytest.mark.parametrize("key", ["timeout", "inputs", "sample"])
def test_a_parameter_named_like_a_key_gets_its_value(project, key):
    found = load(project, f"{key}: -3", code=f"def f(graph, {key}): pass")
    assert found.cases[0].options.value_of(key) == -3
    assert not getattr(found.keys, key)


def test_options_arrive_as_they_were_written(project):
    text = "free: {1: a, 0.5: b, '2': c, false: d, x: {3: e}}"
    found = load(project, f"{text}\n    sweep: {{free.1: [z]}}").cases[0].options.value_of("free")
    assert repr(found) == repr({1: "z", 0.5: "b", "2": "c", False: "d", "x": {3: "e"}})

    def kinds(pair, array, path, keyed, name: str):
        return {"kinds": repr([pair, array, path, keyed, name])}

    given = {"array": np.arange(2), "path": Path("a"), "keyed": {(1, 2): 3}, "name": "b"}
    experiment = {"study": kinds, "sweep": {"pair": [(1, 2)]}, **given}
    table = geodesica.run({"experiments": {"x": experiment}}, serial=True)["x"]
    assert table.kinds[0] == repr([(1, 2), *given.values()])
    case = load_campaign({"experiments": {"x": experiment | {"name": Path("b")}}})
    assert case.experiments[0].cases[0].options.value_of("name") == "b"


def test_a_further_case_differs_in_one_option(project):
    found = load(project, "replicates: 2\n    sweep: {n: [4, 5]}")
    further = found.varied(found.cases[3], "x", 0.25)
    assert further.columns == {"n": 5, "x": 0.25, "replicate": 1}
    assert (further.options.value_of("x"), further.options.replicate) == (0.25, 1)


def test_a_swept_address_loses_its_secrets_and_its_cases_stay_apart(project):
    addresses = [f"https://me:hunter2@example.org/a?token={token}" for token in ("abc", "xyz")]
    found = load(
        project, f"sweep: {{free: {[*addresses, [addresses[0], 1], {'at': addresses[0]}]}}}"
    )
    shown = column(found, "free")
    assert shown[:2] == ["https://example.org/a", "https://example.org/a (2)"]
    assert len(set(shown)) == 4 and not any(x in str(shown) for x in ("hunter2", "abc", "xyz"))
    assert found.cases[1].options.value_of("free") == addresses[1]


def test_two_functions_of_one_name_are_not_taken_for_one_case():
    experiment = {"study": lambda how: None, "sweep": {"how": [lambda: 1, lambda: 2]}}
    with pytest.raises(InputError, match="two different cases"):
        load_campaign({"experiments": {"x": experiment}})

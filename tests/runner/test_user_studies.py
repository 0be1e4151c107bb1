"""A user's own study, from one function or from stages."""

import shutil

import igraph
import networkx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import geodesica
from tasks.support.errors import InputError

SURVIVE = """
def f(graph, network_map, rng, keep: float = 0.5):
    assert network_map.labels.equals(graph.labels)
    return {"kept": int((rng.random(graph.link_count) < keep).sum())}
"""
STAGES = """
from dataclasses import dataclass
import geodesica

Path("imported").touch()

class Options(geodesica.GraphOptions):
    hubs: int = 3

@dataclass(frozen=True)
class Ranking:
    order: np.ndarray

def rank(graph):
    return Ranking(np.argsort(-graph.degrees, kind="stable"))

def describe(item, graph, ranking):
    assert isinstance(ranking, Ranking)
    return {"hub": graph.labels[ranking.order[item]], "noise": np.random.rand()}

def outputs(case):
    graph = case.observed_stage()
    ranking = geodesica.stage(rank, graph=graph).keep()
    yield geodesica.Output(geodesica.for_each(case.hubs, describe, graph=graph, ranking=ranking))

def present(results):
    from matplotlib.figure import Figure
    yield geodesica.Summary("Mine", results.main)
    yield geodesica.Picture("own", "Drawn by me", Figure((1, 1)))

STUDY = geodesica.Study("Which are the hubs?", Options, outputs, present)
"""


@pytest.mark.every_format
def test_a_plain_function_gets_sweeps_replicates_a_summary_and_a_figure(project):
    project.code(SURVIVE)
    options = {"graph": "ring.txt", "trials": 300, "sweep": {"keep": [0.2, 0.7]}}
    table = project.run(**options)["x"]
    assert list(table) == ["keep", "replicate", "trial", "kept"] and len(table) == 600
    summary = geodesica.load_results("results/x")["x-summary"]
    assert list(summary) == ["keep", "measure", "mean", "low", "high", "count"]
    assert summary.equals(pd.read_parquet("results/x/tables/x-summary.parquet"))
    for row in summary.itertuples():
        kept = table.loc[table["keep"] == row.keep, "kept"]
        assert row.mean == pytest.approx(50 * row.keep, abs=0.6) and row.count == 300
        assert (row.low, row.high) == pytest.approx(
            stats.ttest_1samp(kept, 0).confidence_interval()
        )
    assert (project.root / "results/x/figures/x-means.pdf").exists()
    assert r"\toprule" in (project.root / "results/x/tables/x-summary.tex").read_text()
    shutil.rmtree("results")
    again = project.run(batch_size=7, replicates=2, **options)["x"]
    first, second = (again[again["replicate"] == each].reset_index(drop=True) for each in (0, 1))
    assert first.equals(table) and not second["kept"].equals(table["kept"])


@pytest.mark.usefixtures("no_figures")
class TestFunctions:
    def test_damage_options_give_the_observed_graph_and_the_full_one(self, project):
        project.code(
            "def f(graph, full_graph, missing):\n"
            "    return dict(seen=graph.link_count / full_graph.link_count, told=missing,\n"
            "                leak='theta' in graph.attributes)"
        )
        graph = {"generator": "hyperbolic", "nodes": 200}
        table = project.run(graph=graph, sweep={"missing": [0.2, 0.6]})["x"]
        assert table["seen"].tolist() == pytest.approx([0.8, 0.4], abs=0.01)
        assert table["told"].equals(table["missing"]) and not table["leak"].any()

    @pytest.mark.parametrize(
        "returned",
        [
            "[{'step': s, 'size': s * trial} for s in (1, 2)]",
            "{'step': [1, 2], 'size': np.array([1, 2]) * trial}",
            "__import__('pandas').DataFrame({'step': [1, 2], 'size': [trial, 2 * trial]})",
        ],
    )
    def test_several_rows_a_trial_are_summarised_step_by_step(self, project, returned):
        project.code(f"def f(trial):\n    return {returned}")
        summary = project.run(trials=3)["x-summary"]
        assert summary[["step", "measure", "mean"]].values.tolist() == [
            [1, "size", 1],
            [2, "size", 2],
        ]

    def test_a_returned_column_never_hides_a_swept_one(self, project):
        project.code("def f(a, b, trial):\n    return {'a': a, 'b': 9, 'trial': trial, 'item': 4}")
        table = project.run(trials=2, sweep={"a": [1, 2], "b": [5]})["x"]
        assert list(table) == ["a", "b", "replicate", "trial", "b_result", "item"]
        assert table.iloc[-1].tolist() == [2, 5, 0, 1, 9, 4]

    def test_options_are_converted_and_may_share_a_name_with_ours(self, project):
        project.code(
            "def f(graph, n: int, loss: float, name: str, **more):\n"
            "    return {'got': repr([n, loss, name, more, graph.link_count])}"
        )
        table = project.run(graph="ring.txt", n=1e3, loss=1, name=7, extra=[0.5])["x"]
        assert table["got"][0] == "[1000, 1.0, '7', {'extra': [0.5]}, 50]"

    def test_a_baseline_gives_paired_differences(self, project):
        project.code("def f(rng, shift):\n    return {'x': 100 * rng.random() + shift}")
        tables = project.run(trials=30, sweep={"shift": [0, 1, 3]}, baseline={"shift": 1})
        found = tables["x-differences"][["shift", "mean", "low", "high"]]
        np.testing.assert_allclose(found, [[0, -1, -1, -1], [3, 2, 2, 2]])
        assert list(tables.timings["x"]) == ["shift", "replicate", "fit_seconds", "run_seconds"]
        project.run(trials=30, sweep={"shift": [0, 1, 3]})
        assert not list(project.root.glob("results/x/tables/x-differences*"))

    @pytest.mark.parametrize(
        ("source", "options", "cause"),
        [
            ("def f(keep: float = 0.5): ...", {"kep": 1}, "line 4.*Did you mean 'keep'"),
            ("def f(keep: float = 0.5): ...", {"sweep": {"kep": [1]}}, "Did you mean 'keep'"),
            ("def f(keep=0.5): ...", {"keep": "half"}, "keep: 'half'"),
            ("def f(keep: float): ...", {"keep": True}, "needs a number"),
            ("def f(keep: float): ...", {"keep": [1, 2]}, "sweep"),
            ("def f(grpah): ...", {}, "grpah.*needs this option.*graph"),
            ("def f(graph): ...", {}, "graph: this key is required"),
            ("def f(graph, missing=0.1): ...", {"graph": "ring.txt"}, "rename the parameter"),
            ("def f(cases=1): ...", {}, "rename"),
            ("def f(k=1): ...", {"sweep": {"k": [1]}, "baseline": {"k": 2}}, "no k is 2"),
            ("f = 3", {}, "not a function or a Study"),
            ("def f(:", {}, "SyntaxError"),
        ],
    )
    def test_mistakes_are_refused_before_any_work(self, project, source, options, cause):
        project.code(source)
        with pytest.raises(InputError, match=cause):
            project.run(**options)
        assert not (project.root / "results").exists()

    @pytest.mark.parametrize(
        ("returned", "cause"),
        [
            ("None", "lack a 'return'"),
            ("3", "Return a dict"),
            ("{'a': object()}", "no table can keep exactly"),
            ("{'a': trial or 'none'}", "one kind of value"),
            ("1 / 0", r"ZeroDivisionError.*sims.py, line 5"),
        ],
    )
    def test_a_wrong_result_is_named(self, project, returned, cause):
        project.code(f"def f(trial):\n    return {returned}")
        with pytest.raises(geodesica.IncompleteError, match=cause):
            project.run(trials=2)

    def test_a_graph_in_memory_is_keyed_by_content_and_keeps_its_labels(self, project):
        def hub(graph):
            return {"hub": graph.labels[graph.degrees.argmax()], "links": graph.link_count}

        def run(**experiment):
            return geodesica.run({"experiments": {"x": {"study": hub, **experiment}}}, serial=True)[
                "x"
            ]

        star = networkx.star_graph([7, 8, 9])
        assert run(graph=star)["hub"].tolist() == [7]
        same = {"experiments": {"x": {"study": hub, "graph": star.copy()}}}
        assert not geodesica.plan(same)["to_run"].any()
        star.add_edges_from([(9, 1), (9, 2)])
        assert run(graph=star)["hub"].tolist() == [9]
        assert run(graph=networkx.grid_2d_graph(3, 3))["hub"].tolist() == ["(1, 1)"]
        ring = {
            "graph": networkx.cycle_graph(3, networkx.DiGraph),
            "directed": True,
            "label": "ring",
        }
        graphs = [igraph.Graph.Star(5), geodesica.read_graph(star), ring]
        table = run(sweep={"graph": [graphs[0]]})
        assert table[["graph", "links"]].values.tolist() == [["graph 1", 4]]
        assert run(sweep={"graph": graphs[1:]})["graph"].tolist() == ["graph 1", "ring"]


def test_a_study_of_stages_passes_its_dataclass_and_report_never_imports_it(project, monkeypatch):
    monkeypatch.setattr("runner.execution.work.WORTH_STORING_SECONDS", 0)
    project.code(STAGES)
    first = project.run(study="sims:STUDY", graph="ring.txt")
    assert first.summaries["x"][0].caption == "Mine"
    longer = project.run(study="sims:STUDY", graph="ring.txt", hubs=4)["x"]
    assert longer.head(3).equals(first["x"]) and longer["hub"].tolist() == list("0123")
    (project.root / "imported").unlink()
    page = geodesica.report("results/x").page
    assert not (project.root / "imported").exists()
    assert "Which are the hubs?" in page and "figures/x-own" in page
    assert (project.root / "results/x/figures/x-own.png").exists()


@pytest.mark.usefixtures("no_figures")
def test_labels_in_a_returned_index_are_kept_and_row_numbers_are_not(project):
    project.code("""
        import pandas as pd
        def f(named: bool):
            return pd.DataFrame({"size": [3, 4]}, ["oak", "ash"] if named else [7, 2])
    """)
    assert list(project.run(named=True)["x"]["index"]) == ["oak", "ash"]
    assert "index" not in project.run(named=False)["x"]


def test_taking_the_graph_for_networkx_s_names_the_way_to_one(project):
    project.code("def f(graph): return {'nodes': graph.number_of_nodes()}")
    with pytest.raises(geodesica.IncompleteError, match="to_networkx"):
        project.run(graph="ring.txt")

"""No trial sees what another did, whatever the batches."""

import random

import networkx
import numpy as np
import pytest

from tasks.protocol.independence import Copies

pytestmark = pytest.mark.usefixtures("no_figures")

MEDDLERS = """
    def appends(infected: list[int]):
        infected.append(1)
        return {"count": len(infected)}

    def appends_to_default(infected=[0]):
        return appends(infected)

    def appends_inside(rates):
        return appends(rates["a"])

    def appends_to_long(infected):
        return {"count": appends(infected)["count"] - 20_000}

    def cuts_long_once(infected):
        count = len(infected) - 19_999
        del infected[20_000:]
        return {"count": count}

    def marks(graph, trial):
        graph.attributes[f"mark{trial}"] = np.zeros(graph.node_count)
        return {"count": len(graph.attributes) + 1}
"""


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("appends", {"infected": [0]}),
        ("appends_to_default", {}),
        ("appends_inside", {"rates": {"a": [0]}}),
        ("appends_to_long", {"infected": list(range(20_001))}),
        ("cuts_long_once", {"infected": list(range(20_001))}),
        ("marks", {"graph": "ring.txt"}),
    ],
)
def test_a_trial_changes_only_its_own_arguments(project, name, options):
    project.code(MEDDLERS)
    table = project.run(study=f"sims:{name}", trials=12, batch_size=5, **options)["x"]
    assert table["count"].tolist() == [2] * 12


@pytest.mark.parametrize("nodes", [5, 2000], ids=["small", "large"])
def test_a_trial_changes_only_its_own_copy_of_a_stages_value(project, nodes):
    project.code(f"""
        import networkx
        from geodesica import Study, StudyOptions, for_each, stage

        def cut(item, network):
            network.remove_node(next(iter(network)))
            return {{"left": len(network)}}

        def outputs(case):
            return for_each(9, cut, network=stage(networkx.path_graph, n={nodes}))

        f = Study("?", StudyOptions, outputs)
    """)
    assert project.run(batch_size=4)["x"]["left"].tolist() == [nodes - 1] * 9


def test_reading_a_large_value_is_told_from_changing_it():
    copies = Copies(networkx.path_graph(3000), may_share=True)
    network = copies.next()
    assert network is copies.next() and network.degree[1] == len(network.adj[1]) == 2
    assert not copies.is_spoilt() and not copies.is_spoilt()
    for trials_before in (0, 1):
        copies = Copies(networkx.path_graph(3000), may_share=True)
        assert not any(copies.is_spoilt() for _ in range(trials_before))
        copies.next().nodes[0]["infected"] = True
        assert copies.is_spoilt()


def test_each_trial_begins_in_the_same_folder(project):
    project.code("""
        def f():
            began = os.getcwd()
            os.chdir("..")
            return {"began": began}
    """)
    assert set(project.run(trials=6, batch_size=4)["x"]["began"]) == {str(project.root)}


def test_a_buffer_that_is_returned_again_keeps_each_trials_values(project):
    project.code("""
        buffer = np.zeros(3)
        def f(trial):
            buffer[:] = trial
            return {"value": buffer}
    """)
    table = project.run(trials=6, batch_size=4)["x"]
    assert table["value"].tolist() == np.repeat(range(6), 3).tolist()


def test_compiled_code_draws_the_same_numbers_and_the_callers_states_stay(project):
    project.code("""
        import random, numba
        @numba.njit
        def draw():
            return np.random.random(), random.random()
        def f():
            return dict(zip("abcd", draw() + draw.py_func()))
    """)
    first = project.run(trials=6, batch_size=4)["x"]
    # Only now, since the first import of rich draws a number.
    before = random.getstate()
    (project.root / "results").rename(project.root / "first")
    assert first.equals(project.run(trials=6, batch_size=1)["x"])
    assert random.getstate() == before
    assert len(np.unique(first[[*"abcd"]])) == 24

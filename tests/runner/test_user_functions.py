"""How a user's code is found, keyed and carried."""

import importlib
import sys
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest

import geodesica
from runner.failure import failure_from
from tasks.protocol.fingerprint import fingerprint, trace
from tasks.protocol.parcel import pack, unpack
from tasks.protocol.user_call import UserCall, name_of
from tasks.protocol.user_code import UserCode, load_function
from tasks.support.errors import InputError


def write_package(folder, power="2", sign="1", other="0"):
    (folder / "own" / "inner").mkdir(parents=True, exist_ok=True)
    (folder / "own" / "__init__.py").write_text(f"SIGN = {sign}\n")
    (folder / "helper.py").write_text(f"POWER = {power}\n")
    (folder / "other.py").write_text(f"def f(): return {other}\n")
    (folder / "own" / "inner" / "method.py").write_text(
        "import functools, numpy\nfrom .. import SIGN\nfrom helper import POWER\n"
        "@functools.cache\ndef score(x):\n    return SIGN * x**POWER\n"
        "half = functools.partial(score)\n"
    )


def key_of(function):
    return trace(function, UserCode(Path.cwd()))[0]


def loaded(folder, name="score"):
    code = UserCode(folder)
    with code.active():
        code.load("other:f")
        function = code.load(f"own.inner.method:{name}")
        return trace(function, code)[0], function(3)


def test_a_function_is_keyed_by_the_meaning_of_the_modules_that_it_needs(tmp_path):
    def after(**edit):
        write_package(tmp_path, **edit)
        return loaded(tmp_path)

    first = after()
    assert after(power="(2)  # squared") == after(other="1") == first != loaded(tmp_path, "half")
    keys, values = zip(first, after(power="3"), after(sign="-1"), strict=True)
    assert len(set(keys)) == 3 and values == (9, 27, -9)
    assert "helper" not in sys.modules and "own" not in sys.modules


def test_the_source_that_was_keyed_is_what_a_worker_runs(tmp_path):
    write_package(tmp_path, power="5")
    with (driver := UserCode(tmp_path)).active():
        sent = pack(driver.load("own.inner.method:score"))
    write_package(tmp_path, power="1")
    with UserCode(tmp_path, sources=driver.sources).active():
        assert unpack(sent)(2) == 32


def test_a_module_may_have_the_name_of_one_of_pythons(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "statistics.py").write_text("def mine(): return 7\n")
    function = load_function("statistics:mine")
    assert function() == 7 and name_of(function) == "statistics:mine"


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("__main__:f", "Give the function itself"),
        ("absent:f", "No module named 'absent'"),
        ("own.inner.method:scroe", "Did you mean 'score'"),
    ],
)
def test_a_function_that_cannot_be_used_is_explained(tmp_path, monkeypatch, reference, expected):
    monkeypatch.chdir(tmp_path)
    write_package(tmp_path)
    with pytest.raises(InputError, match=expected):
        load_function(reference)


def test_the_object_is_as_in_memory_and_the_text_is_as_on_disk(tmp_path, monkeypatch):
    (tmp_path / "tuned.py").write_text("POWER = 2\ndef cube():\n    return {'x': 2**POWER}\n")
    monkeypatch.syspath_prepend(tmp_path)
    tuned = importlib.import_module("tuned")
    campaign = {"experiments": {"object": {"study": tuned.cube}, "text": {"study": "tuned:cube"}}}
    for tuned.POWER in (3, 4):
        tables = geodesica.run(campaign, out=tmp_path / "out", serial=True)
        assert (tables["object"]["x"][0], tables["text"]["x"][0]) == (2**tuned.POWER, 4)
    assert sys.modules.pop("tuned") is tuned


def test_a_campaign_in_python_takes_any_callable(tmp_path):
    def by_degree(graph, source, target, sign=1, how=None):
        return sign * graph.degrees if how is None else how(graph.degrees)

    methods = [by_degree, partial(by_degree, sign=-1), lambda *pair: by_degree(*pair)]
    methods += [lambda *pair: -by_degree(*pair), "degree", {"name": by_degree, "how": np.negative}]
    graph = {"generator": "hyperbolic", "nodes": 200}
    experiment = {"study": "link-removal", "graph": graph, "pairs": 3, "methods": methods}
    tables = geodesica.run({"experiments": {"x": experiment}}, out=tmp_path, serial=True)
    hubs, leaves, *rest = tables["x"].groupby("method", sort=False)["precision"].mean()
    assert rest == [hubs, leaves, hubs, leaves] and hubs > leaves
    assert "data:image/png" in tables._repr_html_()


CELLS = {
    "plain": "def score(x): return FACTOR * numpy.abs(x)",
    "class": "class Score:\n    def __call__(self, x): return FACTOR * x\nscore = Score()",
    "enum": "class Kind(enum.Enum):\n    A = 1\ndef score(x): return FACTOR * x * Kind.A.value",
    "cached": "@functools.cache\ndef score(x): return FACTOR + score(x - 1) if x else 0",
    "jitted": "@numba.njit\ndef score(x): return FACTOR * x",
    "looked up": "def score(x): return globals()['FACTOR'] * x + 0 * FACTOR",
}


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_a_notebooks_definitions_follow_their_globals_and_outlive_a_restart(cell):
    def start(above=""):
        notebook = ModuleType("__main__")
        exec(f"{above}import enum, functools, numba, numpy\nFACTOR = 2\n{cell}", vars(notebook))
        return notebook

    notebook = start()
    before = key_of(notebook.score), unpack(pack(notebook.score))
    notebook.FACTOR = 5
    after = key_of(notebook.score), unpack(pack(notebook.score))
    assert (before[1](3), after[1](3), notebook.score(3)) == (6, 15, 15)
    assert key_of(start("# moved\n").score) == before[0] != after[0]


def test_values_that_act_differently_have_different_fingerprints():
    values = [1, 1.0, "1", [1], (1,), {1}, {1: 1}, np.ones(1), np.ones(1, int), np.ones((1, 1))]
    values += [pd.Index([1]), pd.Index(["1"]), pd.Series([1]), pd.Series([1], [5]), np.int64(2)]
    values += [pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]}), np.int64(3), np.log, np.exp]
    assert len(set(map(fingerprint, values))) == len(values)
    assert list({0, 8}) != list({8, 0}) and fingerprint({0, 8}) == fingerprint({8, 0})


@pytest.mark.parametrize(("file", "place"), [("mine.py", "mine.py"), ("2718281.py", "score")])
def test_a_failure_names_the_line_of_a_function_given_as_an_object(tmp_path, file, place):
    notebook = ModuleType("__main__")
    exec(compile("def score(x):\n    return 1 / x\n", tmp_path / file, "exec"), vars(notebook))
    with pytest.raises(ZeroDivisionError) as caught:
        unpack(pack(notebook.score))(0)
    assert failure_from(caught.value).cause.endswith(f"({place}, line 2)")


def test_a_partials_name_holds_no_data_and_no_address():
    given = {"k": 2, "how": np.log, "weights": np.arange(100), "rows": np.eye(2), "key": lambda: 0}
    name = name_of(partial(max, **given, model=object()))
    assert name == "builtins:max k=2 how=log key=<lambda>"


def test_a_seed_that_a_partial_fixes_is_kept():
    def draw(seed=0):
        return seed

    assert [UserCall(function=each).call(9) for each in (draw, partial(draw, seed=5))] == [9, 5]

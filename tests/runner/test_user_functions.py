import importlib
import pickle
import shutil
import sys
from functools import partial
from types import ModuleType

import numpy as np
import pytest

import geodesica
from runner.failure import failure_from
from tasks.protocol.live_function import name_of
from tasks.protocol.user_call import UserCall
from tasks.protocol.user_function import campaign_function, import_function
from tasks.support.errors import InputError
from tasks.support.randomness import derive_seed
from tests.runner.test_keys import key_of


def write_package(folder, power="2", sign="1"):
    (folder / "own" / "inner").mkdir(parents=True, exist_ok=True)
    (folder / "own" / "__init__.py").write_text(f"SIGN = {sign}\n")
    (folder / "helper.py").write_text(f"POWER = {power}\n")
    (folder / "own" / "inner" / "method.py").write_text(
        "import functools, numpy\nfrom .. import SIGN\n"
        "@functools.cache\n"
        "def score(x):\n    from helper import POWER\n    return SIGN * x**POWER\n"
        "half = functools.partial(score)\n"
    )
    return import_function("own.inner.method:score", folder)


def test_a_users_function_runs_and_is_keyed_as_it_was_when_named(tmp_path):
    def key(function):
        return key_of(derive_seed, method=function).key

    first = write_package(tmp_path)
    assert key(write_package(tmp_path, power="(2)  # squared")) == key(first)
    assert key(import_function("own.inner.method:half", tmp_path)) != key(first)
    edits = [write_package(tmp_path, power="3"), write_package(tmp_path, sign="-1")]
    assert len({key(each) for each in [first, *edits]}) == 3
    assert [each(3) for each in [first, *edits]] == [9, 27, -9]
    assert "helper" not in sys.modules and "own" not in sys.modules


def test_a_users_function_carries_its_source_to_a_worker(tmp_path):
    sent = pickle.dumps(write_package(tmp_path / "gone", power="5"))
    shutil.rmtree(tmp_path / "gone")
    assert pickle.loads(sent)(2) == 32


def test_a_notebooks_function_is_keyed_by_its_code_its_globals_and_its_modules(tmp_path):
    def run_cell(factor=2, power=2, sign="+", above=""):
        (tmp_path / "helper.py").write_text(f"POWER = {power}\n")
        notebook = ModuleType("__main__")
        body = f"from helper import POWER; return {sign}FACTOR * numpy.power(x, POWER)"
        exec(f"{above}import numpy\nFACTOR = {factor}\ndef score(x): {body}", vars(notebook))
        return import_function("__main__:score", tmp_path, notebook.score)

    versions = [run_cell(), run_cell(factor=5), run_cell(power=3), run_cell(sign="-")]
    assert len({each.digest for each in [*versions, run_cell(above="# moved\n")]}) == 4
    assert [pickle.loads(pickle.dumps(each))(3) for each in versions] == [18, 45, 54, -18]


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("__main__:f", "Give the function itself"),
        ("absent:f", "No module named 'absent'"),
        ("own.inner.method:scroe", "Did you mean 'score'"),
    ],
)
def test_a_function_that_cannot_be_used_is_explained(tmp_path, reference, expected):
    write_package(tmp_path)
    with pytest.raises(InputError, match=expected):
        import_function(reference, tmp_path)


def test_a_module_is_taken_as_it_is_in_memory(tmp_path, monkeypatch):
    (tmp_path / "tuned.py").write_text("POWER = 2\ndef score(x):\n    return x**POWER\n")
    monkeypatch.syspath_prepend(tmp_path)
    tuned = importlib.import_module("tuned")
    before = import_function("tuned:score", tmp_path, tuned.score)
    tuned.POWER = 3
    after = import_function("tuned:score", tmp_path, tuned.score)
    del sys.modules["tuned"]
    assert (before(2), after(2)) == (4, 8) and before.digest != after.digest


def test_a_data_file_that_the_code_or_an_option_names_is_keyed(tmp_path):
    (tmp_path / "reader.py").write_text("def score(table):\n    return open('weights.txt')\n")

    def key(weights, table):
        (tmp_path / "weights.txt").write_text(weights)
        (tmp_path / "table.csv").write_text(table)
        function = import_function("reader:score", tmp_path)
        return key_of(derive_seed, method=function, arguments={"table": "table.csv"}).key

    assert len({key("1", "1"), key("22", "1"), key("1", "22"), key("1", "1")}) == 3


def test_a_campaign_in_python_takes_any_callable(tmp_path):
    def by_degree(graph, source, target, sign=1):
        return sign * graph.degrees

    methods = [by_degree, partial(by_degree, sign=-1), lambda *pair: by_degree(*pair)]
    methods += [lambda *pair: -by_degree(*pair), "degree"]
    graph = {"generator": "hyperbolic", "nodes": 200}
    experiment = {"study": "link-removal", "graph": graph, "pairs": 3, "methods": methods}
    tables = geodesica.run({"experiments": {"x": experiment}}, out=tmp_path, serial=True)
    hubs, leaves, *rest = tables["x"].groupby("method", sort=False)["precision"].mean()
    assert rest == [hubs, leaves, hubs] and hubs > leaves
    assert "data:image/png" in tables._repr_html_()


CELLS = {
    "class": "class Score:\n    def __call__(self, x): return FACTOR * x\nscore = Score()",
    "enum": "class Kind(enum.Enum):\n    A = 1\ndef score(x): return FACTOR * x * Kind.A.value",
    "cached": "@functools.cache\ndef score(x): return FACTOR + score(x - 1) if x else 0",
    "jitted": "@numba.njit\ndef score(x): return FACTOR * x",
}


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_classes_and_wrapped_functions_follow_their_globals_and_outlive_a_restart(tmp_path, cell):
    def start():
        notebook = ModuleType("__main__")
        exec(f"import enum, functools, numba\nFACTOR = 2\n{cell}", vars(notebook))
        return notebook

    notebook = start()
    before = import_function("__main__:score", tmp_path, notebook.score)
    notebook.FACTOR = 5
    after = import_function("__main__:score", tmp_path, notebook.score)
    assert (before(3), after(3), notebook.score(3)) == (6, 15, 15)
    restarted = import_function("__main__:score", tmp_path, start().score)
    assert restarted.digest == before.digest != after.digest


def test_the_order_of_a_set_is_no_part_of_a_key(tmp_path):
    assert list({0, 8}) != list({8, 0})
    functions = [partial(max, {0, 8}), partial(max, {8, 0}), partial(max, {0, 9})]
    first, same, other = (import_function("a:b", tmp_path, each).digest for each in functions)
    assert first == same != other


def test_a_data_file_is_keyed_as_a_path_object_or_after_its_folder(tmp_path):
    (folder := tmp_path / "data").mkdir()
    weights = folder / "weights.txt"

    def digests(content):
        weights.write_text(content)
        readers = [lambda: weights.read_text(), lambda: (folder / "weights.txt").read_text()]
        return {import_function("a:b", tmp_path, each).digest for each in readers}

    assert digests("1").isdisjoint(digests("22"))


@pytest.mark.parametrize("finding", ["glob.glob('data/*.txt')", "Path('data').glob('*.txt')"])
def test_files_that_a_pattern_finds_are_keyed(tmp_path, finding):
    (tmp_path / "reader.py").write_text(f"def score():\n    print('*')\n    return {finding}\n")
    (tmp_path / "data").mkdir()

    def digest_with(name, content):
        (tmp_path / "data" / name).write_text(content)
        return import_function("reader:score", tmp_path).digest

    first, edited = digest_with("a.txt", "1"), digest_with("a.txt", "22")
    added = digest_with("b.txt", "1")
    assert len({first, edited, added}) == 3
    assert digest_with("notes.md", "1") == added


def test_what_a_function_has_cached_lasts_for_one_campaign(tmp_path):
    (tmp_path / "reader.py").write_text(
        "import functools\n@functools.cache\ndef read(path):\n    return path.read_text()\n"
    )
    for content in ("old", "new"):
        (tmp_path / "table.csv").write_text(content)
        context = {"folder": tmp_path}
        read = campaign_function("reader:read", context)
        assert read(tmp_path / "table.csv") == content
        assert campaign_function("reader:read", context) is read


@pytest.mark.parametrize(("file", "place"), [("mine.py", "mine.py"), ("2718281.py", "score")])
def test_a_failure_names_the_line_of_a_function_given_as_an_object(tmp_path, file, place):
    notebook = ModuleType("__main__")
    exec(compile("def score(x):\n    return 1 / x\n", tmp_path / file, "exec"), vars(notebook))
    with pytest.raises(ZeroDivisionError) as caught:
        import_function("__main__:score", tmp_path, notebook.score)(0)
    assert failure_from(caught.value).cause.endswith(f"({place}, line 2)")


def test_a_partials_name_holds_no_data_and_no_address():
    given = {"k": 2, "how": np.log, "weights": np.arange(100), "rows": np.eye(2), "key": lambda: 0}
    name = name_of(partial(max, **given, model=object()))
    assert name == "builtins:max k=2 how=log key=<lambda>"


def test_a_seed_that_a_partial_fixes_is_kept(tmp_path):
    def draw(seed=0):
        return seed

    functions = [draw, partial(draw, seed=5)]
    assert [UserCall(function=each).call(9) for each in functions] == [9, 5]

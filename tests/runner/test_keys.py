import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner import provenance
from runner.planning.keys import Keyer
from runner.storage.codec import decode_value, encode_value
from runner.storage.folder import Folder
from runner.storage.store import Piece, Store
from tasks.graph.graph import Graph
from tasks.protocol.stages import stage
from tasks.protocol.user_code import UserCode
from tasks.support.errors import InputError
from tasks.support.files import PROJECT_ROOT
from tasks.support.input_file import InputFile
from tasks.support.randomness import derive_seed


def key_of(function, **arguments):
    return Keyer(UserCode(PROJECT_ROOT)).key(stage(function, **arguments), {})[0]


def test_known_hashes():
    assert key_of(derive_seed, seed=1, more=[0.5, None]).recipe == "315a3972e5fc72d8921ca9c5"
    assert derive_seed(1, "pair", 17) == 7622319843032649783


@pytest.mark.slow
def test_a_cached_kernel_follows_a_change_in_a_kernel_that_it_calls(tmp_path):
    package = tmp_path / "tasks"
    shutil.copytree(PROJECT_ROOT / "tasks" / "support", package / "support")
    (package / "__init__.py").touch()
    header = "from tasks.support.jit import kernel\n"
    outer = "from tasks.inner import inner\n@kernel\ndef outer():\n    return inner()\n"
    (package / "outer.py").write_text(header + outer)
    for value in ("1", "22"):
        (package / "inner.py").write_text(f"{header}@kernel\ndef inner():\n    return {value}\n")
        command = [sys.executable, "-c", "from tasks.outer import outer; print(outer())"]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        assert subprocess.check_output(command, cwd=tmp_path, env=environment).split() == [
            value.encode()
        ]


def test_equal_numbers_have_one_key():
    assert key_of(derive_seed, seed=10).key == key_of(derive_seed, seed=10.0).key


def test_a_map_is_keyed_with_the_parameters_beside_it(tmp_path):
    def key():
        file = InputFile(path=str(tmp_path / "net_coordinates.txt"))
        return Keyer(UserCode(tmp_path)).key(stage(derive_seed, file=file), {})[0].key

    (tmp_path / "net_coordinates.txt").write_text("a 1 0\n")
    keys = {key()}
    for beta in 2, 3, 3:
        (tmp_path / "net_parameters.txt").write_text(f"1 {beta} 0.1\n")
        keys.add(key())
    assert len(keys) == 3


def test_a_small_piece_is_read_without_the_rest_of_its_pack(tmp_path):
    random = np.random.default_rng(0)
    payloads = [random.bytes(size) for size in [*random.integers(1, 400_000, 40), 3 << 20]]
    store = Store(Folder(tmp_path))
    with store.writing():
        for item, payload in enumerate(payloads):
            store.save(Piece("rows", item, item + 1, 0.0, payload=payload))
    again = Store(Folder(tmp_path))
    before = psutil.Process().io_counters().read_chars
    assert again.read(again.pieces("rows")[30]) == payloads[30]
    assert psutil.Process().io_counters().read_chars - before < 3 << 20
    for each in store, again:
        assert [each.read(piece) for piece in each.pieces("rows")] == payloads


def test_code_that_changed_under_a_running_python_is_refused(monkeypatch):
    monkeypatch.setattr(provenance, "_AT_IMPORT", "other code")
    with pytest.raises(InputError, match="Restart Python"):
        key_of(derive_seed, seed=1)


def test_values_survive_the_codec():
    labels = pd.Index(["007", "NA", "é"])
    graph = Graph.from_links(labels, [0, 1], [1, 2], weights=[2, 3], attributes={"x": np.ones(3)})
    frame = pd.DataFrame({"a": [1, 2], "b": ["x", None]})
    words = np.array(["x", None], object)
    back = decode_value(
        encode_value({"graph": graph, 2: (frame, [np.float64(0.1), None]), "w": words})
    )
    assert back["graph"].labels.equals(labels) and back["graph"].labels.dtype == labels.dtype
    assert (back["graph"].to_scipy(weighted=True) != graph.to_scipy(weighted=True)).nnz == 0
    assert back[2][0].equals(frame) and back[2][1] == [0.1, None]
    assert back["w"].tolist() == ["x", None]
    with pytest.raises(TypeError, match="come back"):
        encode_value(object())


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 8)), max_size=6), st.integers(0, 25))
def test_cover_and_missing_split_the_items(tmp_path_factory, spans, items):
    store = Store(Folder(tmp_path_factory.mktemp("store")))
    for start, length in spans:
        store.save(Piece("k", start, start + length, 0, payload=b"x"))
    stored = {item for start, length in spans for item in range(start, start + length)}
    covered = [item for span, _ in store.cover("k", items) for item in span]
    missing = [item for span in store.missing("k", items) for item in span]
    assert covered == sorted(stored & set(range(items)))
    assert missing == sorted(set(range(items)) - stored)

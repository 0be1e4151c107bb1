import errno
import importlib.util
import sys

import pytest

from tasks.support import jit

SOURCE = "from tasks.support.jit import kernel\n@kernel\ndef seven():\n    return 7\n"


@pytest.fixture
def compiled(tmp_path, monkeypatch):
    """A kernel beside which, and in whose user's home, nothing can be written."""
    (tmp_path / "kernels.py").write_text(SOURCE)
    # A file where a folder is wanted stops even root.
    (blocked := tmp_path / "__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(blocked))
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    def call():
        spec = importlib.util.spec_from_file_location("kernels", tmp_path / "kernels.py")
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return module.seven()

    return call


def test_the_cache_falls_back_to_a_private_temporary_folder(compiled, tmp_path):
    assert compiled() == 7
    (folder,) = tmp_path.glob("geodesica-kernels-*")
    assert list(folder.rglob("*.nbi")) and not folder.stat().st_mode & 0o077


def test_a_folder_that_others_can_write_is_never_the_cache(compiled, tmp_path):
    jit._private_scratch().chmod(0o777)
    assert compiled() == 7 and not list(tmp_path.rglob("*.nbi"))


def test_a_file_system_without_locks(compiled, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", refuse)
    assert compiled() == 7


def test_a_cache_from_before_a_class_was_renamed_is_not_read(tmp_path, monkeypatch):
    source = (
        "from typing import NamedTuple\nfrom tasks.support.jit import kernel\n"
        "class {0}(NamedTuple):\n    x: int\n"
        "@kernel\ndef first(point):\n    return point.x\n"
    )
    for name in ("Old", "Renamed"):
        (tmp_path / "points.py").write_text(source.format(name))
        jit._stamp.cache_clear()
        spec = importlib.util.spec_from_file_location("points", tmp_path / "points.py")
        monkeypatch.setitem(sys.modules, "points", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        assert module.first(getattr(module, name)(7)) == 7

import os
import subprocess
import sys
from itertools import count

import pytest

from runner import terminal as shown_on
from tasks.support.files import PROJECT_ROOT
from tasks.support.progress import reporting_to, tracked
from tasks.support.threads import limit_threads, thread_map


def python(*arguments, **environment):
    environment = os.environ | {"PYTHONPATH": str(PROJECT_ROOT)} | environment
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


@pytest.mark.slow
@pytest.mark.parametrize(("command", "unused"), [("info", "numba"), ("embed", "gensim")])
def test_a_command_imports_only_what_it_uses(tmp_path, command, unused):
    (tmp_path / "links.txt").write_text("".join(f"{n} {n // 3}\n{n} {n // 2}\n" for n in range(99)))
    arguments = ("-m", "runner", command, tmp_path / "links.txt")
    python(*arguments)
    lines = python("-X", "importtime", *arguments).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "pandas" in imported
    assert not imported & {unused, "scipy.optimize", "scipy.stats", "matplotlib", "ray", "sklearn"}


@pytest.mark.slow
def test_only_the_run_that_compiles_says_so(tmp_path):
    script = tmp_path / "sums.py"
    script.write_text(
        "import logging\nimport numpy as np\nfrom tasks.support.jit import kernel\n"
        "logging.getLogger('geodesica').addHandler(logging.StreamHandler())\n"
        "logging.getLogger('geodesica').setLevel('INFO')\n"
        "@kernel\ndef ones(count):\n    return np.ones(count)\n"
        "print(ones(3).sum(), ones(np.int8(2)).sum())\n"
    )
    first, second = (python(script, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert first.stdout == second.stdout == "3.0 2.0\n"
    assert (first.stderr.count("Compiling"), second.stderr) == (1, "")


@pytest.mark.parametrize("threads", [1, 2])
def test_only_the_outermost_loop_reports(threads):
    heard = []
    with reporting_to(lambda *news: heard.append(news)), limit_threads(threads):
        assert thread_map(lambda n: sum(tracked(range(n), "inner")), [3, 4], "outer") == [3, 6]
    assert heard == [("outer", 0), ("outer", 0.5), ("outer", None)]


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_shows_only_once_a_step_is_long(monkeypatch, capsys, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    for seconds_a_turn in (0.001, 3):
        monkeypatch.setattr(shown_on, "monotonic", count(0, seconds_a_turn).__next__)
        with reporting_to(shown_on.Waiting()):
            list(tracked(range(10), "Training"))
        shown = capsys.readouterr()
        assert ("30%" in shown.err, shown.out) == (seconds_a_turn == 3, "")
    assert ("\r" in shown.err) == terminal != ("\n" in shown.err)

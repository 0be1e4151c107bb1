"""A trial that raises, crashes or hangs costs only itself, in worker processes."""

import traceback
from contextlib import suppress

import pandas as pd
import psutil
import pytest

import geodesica
from tests.cluster.processes import wait_for

pytestmark = pytest.mark.usefixtures("no_figures")

TRIALS = """
    import ctypes, re

    def f(trial):
        if trial == 10:
            raise ValueError("cannot reach https://me:PASSWORD@host/x?token=TOKEN")
        if trial == 20:
            ctypes.string_at(0)
        if trial == 21:
            os._exit(3)
        if trial == 30:
            # Compiled code that never lets go of the interpreter.
            ctypes.PyDLL(None).sleep(1000)
        return {"x": trial}

    def sleeps(trial):
        try:
            time.sleep(1000 * (trial == 2))
        except Exception:
            pass
        return {"x": trial}
"""


def incomplete(campaign, **settings):
    with pytest.raises(geodesica.IncompleteError) as caught:
        geodesica.run(campaign, **settings)
    return caught.value


@pytest.mark.parametrize("workers", [None, pytest.param(2, marks=pytest.mark.slow)])
def test_each_bad_trial_is_named_and_all_others_are_kept(project, workers, request, capfd):
    if workers:
        request.getfixturevalue("loopback_only")
    project.code(TRIALS)
    error = incomplete(project.campaign(trials=200, timeout=2), workers=workers)
    assert set(error.report["x"]["x"]) == set(range(200)) - {10, 20, 21, 30}
    said = capfd.readouterr().err
    assert "4 failed" in said and "PASSWORD" not in said + str(error)
    failures = pd.read_csv("results/x/failures.csv")
    kinds = {10: "error", 20: "crash", 21: "crash", 30: "timeout"}
    assert dict(zip(failures["trial"], failures["kind"], strict=True)) == kinds
    assert not any(b"TOKEN" in x.read_bytes() for x in project.root.glob("results/**/*.*"))
    stages = geodesica.status("results/x")
    assert (stages["done"].sum(), stages["failed"].sum()) == (196, 4)


def test_a_program_that_a_trial_started_ends_with_it(project):
    project.code("""
        import subprocess
        def f():
            program = subprocess.Popen(["sleep", "1000"])
            Path("pid").write_text(str(program.pid))
            program.wait()
    """)
    assert "timeout" in str(incomplete(project.campaign(timeout=1)))
    with suppress(psutil.NoSuchProcess):
        program = psutil.Process(int((project.root / "pid").read_text()))
        wait_for(lambda: program.status() == psutil.STATUS_ZOMBIE, 20)


def test_with_serial_a_timeout_ends_python_code(project, capsys):
    project.code(TRIALS)
    error = incomplete(project.campaign(study="sims:sleeps", trials=4, timeout=0.5), serial=True)
    assert error.report["x"]["x"].tolist() == [0, 1, 3] and "timeout of 0.5 s" in str(error)
    assert "cannot end compiled code" in capsys.readouterr().err


def test_a_debugger_reaches_the_users_frame_after_a_serial_failure(project):
    project.code(TRIALS)
    error = incomplete(project.campaign(trials=11), serial=True)
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    assert frame.f_locals["trial"] == 10


def test_the_panic_of_a_rust_library_costs_only_its_trial(project):
    project.code("""
        def f(trial):
            if trial == 1:
                raise type("PanicException", (BaseException,), {})("index out of bounds")
            return {"x": trial}
    """)
    error = incomplete(project.campaign(trials=3), serial=True)
    assert error.report["x"]["x"].tolist() == [0, 2] and "PanicException" in str(error)


def test_an_interruption_inside_compiled_code_is_no_failure_of_the_trial(project):
    project.code("""
        import ctypes, numba, signal
        send = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(("raise", ctypes.CDLL(None)))
        @numba.njit
        def kernel(number):
            send(number)
            return np.zeros(2), 1.0
        def f():
            return {"x": kernel(int(signal.SIGTERM))[0]}
    """)
    with pytest.raises(KeyboardInterrupt):
        project.run(trials=2)

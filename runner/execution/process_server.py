"""The process from which this machine's workers are forked, with all their imports done.

It outlasts a run, so that a notebook's next run, or the successor of a worker that crashed, starts
in milliseconds. This file imports little, so that the server can load while the driver does.
"""

import multiprocessing
import os
import sysconfig
from multiprocessing.context import BaseContext
from pathlib import Path
from unittest import mock

from tasks.support.files import IMPORT_ROOT


def process_context() -> BaseContext:
    """Start the server if there is none. Windows cannot fork, so there each worker imports anew."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload([f"{__package__}.preloaded"])
    # Installed packages are on the path already, and must stay behind the standard library.
    root = "" if Path(sysconfig.get_path("purelib")) == IMPORT_ROOT else str(IMPORT_ROOT)
    paths = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
    # Not from the current folder, where a user's `statistics.py` would shadow the real one.
    settings = {"PYTHONSAFEPATH": "1", "PYTHONPATH": paths, "OMP_NUM_THREADS": "1"}
    with mock.patch.dict(os.environ, settings):
        forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")

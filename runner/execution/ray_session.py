"""Starting or joining Ray. On a laptop it listens on loopback only and calls nobody."""

import logging
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from runner.execution.backend import Backend
from runner.terminal import ending_on_sigterm
from tasks.protocol.user_code import UserCode
from tasks.support.errors import InputError
from tasks.support.files import IMPORT_ROOT, IN_WHEEL, PROJECT_ROOT
from tasks.support.threads import usable_cores

_LEAST_SCRATCH_BYTES = 16 << 20
_ALWAYS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
_LAPTOP = {
    # Listen on loopback only.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # With no dashboard, nothing would read these.
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    # At Ray's own low priority, the workers starve on a busy machine.
    "RAY_worker_niceness": "0",
}


def inside_job() -> bool:
    return "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ


def check_address(address: str | None) -> None:
    if address and "://" in address:
        raise InputError(
            f"--address {address} is the address of Ray's client or of its jobs, and a campaign "
            "must run on a node of the cluster. Give the head's HOST:6379 from one of its nodes, "
            "or send the command with `ray job submit`."
        )


@contextmanager
def ray_backend(address: str | None, workers: int | None, code: UserCode) -> Iterator[Backend]:
    """Use the caller's Ray if it has one, else the job's, the one at `address`, or a new one."""
    laptop = address is None and not inside_job()
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, _ALWAYS | (_LAPTOP if laptop else {})))
        if laptop and not os.access(Path.home(), os.W_OK):
            # Ray would write a token there.
            os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
        import ray

        from runner.execution.ray_backend import RayBackend

        raylet = None
        if not ray.is_initialized():
            # Left in reverse order: Ray shuts down before the reaper is let loose.
            afterwards = stack.enter_context(ExitStack())
            stack.callback(ray.shutdown)
            if laptop:
                raylet = _start_private(workers)
                afterwards.enter_context(_start_reaper(raylet.pid))
            else:
                _join(address)
        # Ray has put a handler of its own in the place of ours.
        stack.enter_context(ending_on_sigterm())
        backend = RayBackend(code, workers, raylet)
        stack.callback(backend.close)
        yield backend


def _start_private(workers: int | None) -> Any:
    """Returns the process of the node, its raylet."""
    import ray
    from ray._private import node, ray_constants, utils, worker

    scratch = os.environ.get("RAY_TMPDIR") or tempfile.gettempdir()
    if Path(scratch).exists() and shutil.disk_usage(scratch).free < _LEAST_SCRATCH_BYTES:
        raise InputError(
            f"The temporary folder {scratch} is full, and Ray needs it. Free some space, point "
            "RAY_TMPDIR at another disk, or use --serial."
        )
    with (
        # Read when Ray was imported, which a notebook may have done already.
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard off, this server asks three cloud metadata addresses who it is.
        mock.patch.object(node.Node, "start_api_server"),
        # One machine needs no autoscaler, and only the minimal agent: the full one loads so much
        # that on a busy machine Ray gives up waiting for it.
        mock.patch.object(node.Node, "start_monitor"),
        # It prints pages of Ray's logs among the results; our own messages name each cause.
        mock.patch.object(worker, "listen_error_messages"),
        mock.patch.object(utils, "get_dashboard_dependency_error"),
    ):
        try:
            ray.init(
                address="local",
                num_cpus=workers or usable_cores(),
                include_dashboard=False,
                logging_level=logging.ERROR,
                job_config=_job_config([str(IMPORT_ROOT)]),
            )
        except Exception as error:
            raise InputError(f"Ray did not start: {error} Try again, or use --serial.") from error
    started: Any = worker._global_node
    return started.all_processes["raylet"][0].process


def _start_reaper(raylet: int) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("reaper.py")), str(raylet)]
    # Its own process group, which Ctrl-C does not reach.
    return subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)


def _join(address: str | None) -> None:
    import ray

    settings: dict[str, Any] = {}
    if not inside_job():
        # Workers run this very code, whatever they have installed: the stage keys vouch for it.
        names = [""] if IN_WHEEL else ["tasks", "runner", "geodesica.py"]
        settings["runtime_env"] = {"py_modules": [str(PROJECT_ROOT / name) for name in names]}
        settings["job_config"] = _job_config([])
    try:
        ray.init(address=address or "auto", logging_level=logging.ERROR, **settings)
    except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(
            f"Cannot join the Ray cluster at {address or 'auto'}: {error} "
            "Give the head's HOST:6379, from one of its nodes, with its token in RAY_AUTH_TOKEN."
        ) from error


class _FixedPaths(list[str]):
    """Ray adds the current folder to workers' import path, where users' files shadow ours."""

    def extend(self, paths: Iterable[str]) -> None:
        pass


def _job_config(import_paths: list[str]) -> Any:
    from ray.job_config import JobConfig

    config = JobConfig()
    config._py_driver_sys_path = _FixedPaths(import_paths)
    return config

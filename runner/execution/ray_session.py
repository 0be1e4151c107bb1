"""Starting or joining Ray. On a laptop it listens on loopback only and calls nobody."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from typing import Any
from unittest import mock

from runner.execution.backend import Backend
from tasks.errors import InputError
from tasks.fingerprint import PROJECT_ROOT
from tasks.threads import thread_count

# Long enough for an autoscaler to bring up a node.
CLUSTER_PATIENCE_SECONDS = 600.0

_IN_WHEEL = __name__.startswith("geodesica.")
_ALWAYS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def inside_job() -> bool:
    return "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ


@contextmanager
def ray_backend(
    address: str | None, workers: int | None, user_modules: Iterable[ModuleType]
) -> Iterator[Backend]:
    """Use the caller's Ray if it has one, else the job's, the one at `address`, or a new one."""
    laptop = address is None and not inside_job()
    with ExitStack() as stack:
        stack.enter_context(
            mock.patch.dict(os.environ, _ALWAYS | (_LOOPBACK_ONLY if laptop else {}))
        )
        import ray

        from runner.execution.ray_backend import RayBackend

        started_here = not ray.is_initialized()
        if started_here:
            stack.callback(ray.shutdown)
            _start_private(workers) if laptop else _join(address)
        for module in user_modules:
            ray.cloudpickle.register_pickle_by_value(module)
            stack.callback(ray.cloudpickle.unregister_pickle_by_value, module)
        backend = RayBackend(workers, 0.0 if laptop and started_here else CLUSTER_PATIENCE_SECONDS)
        if not started_here:
            stack.callback(backend.cancel)
        yield backend


def _start_private(workers: int | None) -> None:
    import ray
    from ray._private import node, ray_constants

    with (
        # Read when Ray was imported, which a notebook may have done already.
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard off, this server asks three cloud metadata addresses who it is.
        mock.patch.object(node.Node, "start_api_server"),
    ):
        ray.init(
            address="local",
            num_cpus=workers or thread_count(),
            include_dashboard=False,
            logging_level=logging.ERROR,
            job_config=_job_config([str(PROJECT_ROOT.parent if _IN_WHEEL else PROJECT_ROOT)]),
        )


def _join(address: str | None) -> None:
    import ray

    settings: dict[str, Any] = {}
    if not inside_job():
        # Workers run this very code, whatever they have installed: the stage keys vouch for it.
        names = [""] if _IN_WHEEL else ["tasks", "runner", "geodesica.py"]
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

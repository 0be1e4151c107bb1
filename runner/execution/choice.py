"""Which backend runs a campaign."""

import sys
from contextlib import AbstractContextManager, closing, nullcontext

import psutil

from runner.execution.backend import Backend, SerialBackend
from runner.execution.local_backend import LocalBackend
from runner.execution.ray_session import inside_job, ray_backend
from runner.planning.plan import Plan
from runner.terminal import remark
from tasks.support.threads import usable_cores


def backend_for(
    plan: Plan, *, serial: bool, address: str | None, workers: int | None
) -> AbstractContextManager[Backend]:
    """On one machine Ray is no faster, so it is started only where it has memory to share out."""
    code, steps = plan.campaign.code, plan.steps.values()
    if serial:
        if any(each.keys.timeout for each in plan.campaign.experiments):
            remark("With --serial, a timeout cannot end compiled code, and a crash ends the run.")
        return nullcontext(SerialBackend(code))
    has_ray = inside_job() or ("ray" in sys.modules and sys.modules["ray"].is_initialized())
    most_memory = max((step.stage.memory for step in steps), default=0) * usable_cores()
    if address or workers or has_ray or most_memory > psutil.virtual_memory().available / 2:
        return ray_backend(address, workers, code)
    return closing(LocalBackend(code, usable_cores()))

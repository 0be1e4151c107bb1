"""The actor that holds an embedded graph. Its file imports little, so that it starts quickly."""

import ray


@ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)
class Holder:
    """Holds one embedded graph at a time in the object store, and lends tasks a reference to it.

    The reference travels in a list, which stops Ray from fetching the arrays here. The driver
    owns the object, so it outlives this actor and its node. It is no constructor argument: Ray
    does not keep those alive for a restart.
    """

    def __init__(self) -> None:
        self._reference: list[ray.ObjectRef] = []

    def hold(self, reference: list[ray.ObjectRef]) -> None:
        self._reference = reference

    def lend(self) -> list[ray.ObjectRef]:
        if not self._reference:
            raise LookupError("The holder restarted, and has not been given its graph again.")
        return self._reference

    def let_go(self) -> None:
        self._reference = []

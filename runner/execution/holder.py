"""The actor that holds an embedded graph. Its file imports little, so that it starts quickly."""

import ray


@ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)
class Holder:
    """Keeps one embedded graph in the object store, and lends tasks a reference to it.

    The driver made the object, so it outlives this actor and its node. The reference travels in
    a list, which stops Ray from fetching the arrays here, and a restart is given it again.
    """

    def __init__(self, reference: list[ray.ObjectRef]) -> None:
        self._reference = reference

    def lend(self) -> list[ray.ObjectRef]:
        return self._reference

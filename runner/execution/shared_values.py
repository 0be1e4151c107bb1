"""Results that tasks are reading: loaded from the store on demand, released when done with."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from runner.execution.backend import Backend
from runner.planning.plan import Step
from runner.storage.codec import decode_value
from runner.storage.rows import join, rows_in
from runner.storage.store import Store

# Beyond those in use. Loading one again costs far less than holding every one.
_SPARE_VALUES = 16


def load_result(store: Store, step: Step) -> Any:
    """A finished step's value, or all its rows if it is batched."""
    cover = list(store.cover(step.key, step.items))
    if not step.batched:
        return decode_value(store.read(step.key, cover[0][1]))
    return join(
        rows_in(store.read(step.key, piece), span) for span, piece in cover
    ).combine_chunks()


class SharedValues:
    def __init__(self, store: Store, backend: Backend, readers: Iterable[Step]) -> None:
        self._store = store
        self._backend = backend
        self._future_readers = Counter(source for step in readers for source in step.inputs)
        self._running_readers: Counter[Step] = Counter()
        self._handles: dict[Step, Any] = {}
        self._idle: dict[Step, None] = {}

    def borrow(self, step: Step) -> dict[str, Any]:
        """Handles to a step's inputs, for one task."""
        for source in step.inputs:
            if source not in self._handles:
                self._handles[source] = self._backend.share(
                    source, load_result(self._store, source)
                )
            self._idle.pop(source, None)
        self._running_readers.update(step.inputs)
        return {source.key: self._handles[source] for source in step.inputs}

    def give_back(self, step: Step) -> None:
        """One task of the step has ended."""
        self._running_readers.subtract(step.inputs)
        self._idle |= {source: None for source in step.inputs if not self._running_readers[source]}
        while len(self._idle) > _SPARE_VALUES:
            self._release(next(iter(self._idle)))

    def retire(self, step: Step) -> None:
        """The step will run no more tasks."""
        self._future_readers.subtract(step.inputs)
        for source in step.inputs:
            if not self._future_readers[source]:
                self._release(source)

    def _release(self, source: Step) -> None:
        if source in self._handles:
            self._backend.release(self._handles.pop(source))
        self._idle.pop(source, None)

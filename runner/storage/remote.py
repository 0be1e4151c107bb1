"""An object store that may be out of reach for minutes.

Arrow repeats each request by itself, so that an upload goes on where it stood and none is left
open. It does so in silence and deaf to Ctrl-C, which is why every request gets a thread here.
"""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

import pyarrow as pa
from pyarrow import fs

from tasks.support.errors import InputError, without_secrets

Answer = TypeVar("Answer")

# Each pause is twice the one before, so these last about as long as Arrow's 15 minutes for gs://.
_ATTEMPTS = 15
QUIET_SECONDS, FIRST_ANSWER_SECONDS, _GRACE_SECONDS = 5.0, 30.0, 5.0


class Remote:
    def __init__(self, uri: str) -> None:
        self.name = without_secrets(uri)
        self._deadline = time.monotonic() + FIRST_ANSWER_SECONDS
        self._is_silent = False
        try:
            self.files, self.root = self.ask(lambda: _connect(uri))
        except (pa.ArrowException, OSError) as error:
            # The library's message may quote any part of the address.
            cause = "percent-encode the credentials, or give them in the environment"
            raise InputError(
                f"Cannot open {self.name}: {cause if '@' in uri else error}."
            ) from None
        self._deadline = math.inf

    def ask(self, request: Callable[[], Answer]) -> Answer:
        answer: Future[Answer] = Future()

        def make() -> None:
            try:
                answer.set_result(request())
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=make, daemon=True).start()
        started = time.monotonic()
        try:
            while not wait([answer], 0.5).done:
                self._note_silence(time.monotonic() - started)
        except KeyboardInterrupt:
            self.hurry()
            wait([answer], _GRACE_SECONDS)
            raise
        self._is_silent = False
        return answer.result()

    def hurry(self) -> None:
        """The user wants to stop, so whatever is not answered soon is given up."""
        self._deadline = min(self._deadline, time.monotonic() + _GRACE_SECONDS)

    def _note_silence(self, seconds: float) -> None:
        if time.monotonic() > self._deadline:
            raise OSError(f"no answer in {seconds:.0f} s; check the address and the credentials")
        if seconds > QUIET_SECONDS and not self._is_silent:
            self._is_silent = True
            logging.getLogger("geodesica").warning("Waiting for an answer from %s.", self.name)


def _connect(uri: str) -> tuple[fs.FileSystem, str]:
    """A wrong address is told at once. Only then are the requests made patient."""
    files, root = fs.FileSystem.from_uri(uri)
    try:
        files.get_file_info(f"{root.rstrip('/')}/runs")
    except OSError as error:
        if "NETWORK_CONNECTION" in str(error):
            raise
    if files.type_name != "s3":
        return files, root
    _, (settings,) = files.__reduce__()
    patience = fs.AwsDefaultS3RetryStrategy(max_attempts=_ATTEMPTS)
    # With a delayed open, a small file is one request and no multipart upload.
    changes = {"retry_strategy": patience, "allow_delayed_open": True}
    return fs.S3FileSystem(**settings | changes), root

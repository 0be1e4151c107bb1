"""Why a piece of work failed, as it is shown and stored."""

import traceback
from dataclasses import dataclass

from tasks.errors import InputError


@dataclass(frozen=True)
class Failure:
    cause: str
    details: str = ""


def failure_from(error: BaseException, prefix: str = "") -> Failure:
    if isinstance(error, InputError):
        return Failure(f"{prefix}{error}")
    details = "".join(traceback.format_exception(error))
    return Failure(f"{prefix}{type(error).__name__}: {error}", details)

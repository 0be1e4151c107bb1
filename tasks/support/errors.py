"""The error for mistakes that a user can fix, and the wording of messages."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from typing import Any, Literal

MOST_CHOICES_LISTED = 24
_LONGEST_EXCERPT = 60

Spelling = Literal["python", "command", "campaign"]
_spelling: ContextVar[Spelling] = ContextVar("spelling", default="python")

# A secret may itself hold "/", "#" or "@", so everything up to the last "@" goes.
_ADDRESS = re.compile(r"\b(\w+://)(?:\S*@)?([^\s?]*)(?:\?\S*)?")
# The errors of HTTP libraries quote pieces of an address: a path with its query, or, where they
# mistake a password for a port, that and the host.
_PIECE = re.compile(r"""(?<![^\s'"])(/[^\s?]*)\?[^\s=]*=\S*|(nonnumeric port: ')\S*@""")


class InputError(ValueError):
    """A mistake in the input. The message names the place, the value and the way out."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows: our own frames would only bury the message."""
        return [f"InputError: {self}"]


def excerpt(value: object) -> str:
    """A value in quotes for a message, shortened if it is long."""
    text = str(value)
    return repr(text if len(text) <= _LONGEST_EXCERPT else text[:_LONGEST_EXCERPT] + "...")


def plural(noun: str, count: float) -> str:
    """The noun as it stands after this count."""
    return noun if count == 1 else f"{noun}s"


def suggestion(wrong: object, choices: Iterable[object]) -> str:
    """A sentence offering the closest choices, or all of them when they are few."""
    names = [str(choice) for choice in choices]
    by_folded = {name.casefold(): name for name in names}
    close = get_close_matches(str(wrong).casefold(), by_folded, n=3)
    if close:
        return f"Did you mean {' or '.join(repr(by_folded[name]) for name in close)}?"
    if 0 < len(names) <= MOST_CHOICES_LISTED:
        return f"Choose from: {', '.join(names)}."
    return "Nothing similar was found."


def option(name: str, value: str | bool | None = None) -> str:
    """An option as the user would give it: `weight=NAME`, `--weight NAME` or `weight: NAME`."""
    if _spelling.get() == "command":
        flag = ("--no-" if value is False else "--") + name.replace("_", "-")
        return f"{flag} {value}" if isinstance(value, str) else flag
    if value is None:
        return repr(name)
    if _spelling.get() == "python":
        return f"{name}={value}"
    return f"'{name}: {value if isinstance(value, str) else str(value).lower()}'"


@contextmanager
def spelling_options(spelling: Spelling) -> Iterator[None]:
    """Inside the block, messages name options as a user of that interface writes them."""
    token = _spelling.set(spelling)
    try:
        yield
    finally:
        _spelling.reset(token)


def without_secrets(data: Any) -> Any:
    """Text, or lists and dicts of it, with each address's user, password and query removed."""
    if isinstance(data, dict):
        return {without_secrets(key): without_secrets(value) for key, value in data.items()}
    if isinstance(data, list):
        return [without_secrets(each) for each in data]
    return _PIECE.sub(r"\1\2", _ADDRESS.sub(r"\1\2", data)) if isinstance(data, str) else data

"""The error for mistakes that a user can fix."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_CHOICES_LISTED = 24


class InputError(ValueError):
    """A mistake in the input. The message names the place, the value and the way out."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows: our own frames would only bury the message."""
        return [f"InputError: {self}"]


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

"""Text for the terminal, where remarks go to standard error."""

import sys


def remark(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """The text with control characters spelt out, so that a label cannot drive the terminal."""
    return "".join(
        letter if letter.isprintable() or letter == "\n" else repr(letter)[1:-1] for letter in text
    )

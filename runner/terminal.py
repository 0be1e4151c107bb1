"""Text for the terminal, where remarks go to standard error."""

import sys

_passing = ""


def passing(line: str) -> None:
    """Show a line in a terminal until the next one, or a remark, takes its place."""
    global _passing
    if line or _passing:
        print(f"\r{line:<{len(_passing)}}\r", end="", file=sys.stderr, flush=True)
    _passing = line


def remark(message: str) -> None:
    passing("")
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """The text with control characters spelt out, so that a label cannot drive the terminal."""
    return "".join(
        letter if letter.isprintable() or letter == "\n" else repr(letter)[1:-1] for letter in text
    )

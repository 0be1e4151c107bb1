"""How much the reader takes. Claims in a header are checked before anything is allocated."""

from tasks.support.errors import InputError

MOST_NODES = 50_000_000
MOST_LINKS = 250_000_000
MOST_BYTES = 4 * 2**30
MOST_LINE_BYTES = 256 * 2**20


def check_size(place: str, *, nodes: int = 0, links: int = 0) -> None:
    for count, most, what in ((nodes, MOST_NODES, "nodes"), (links, MOST_LINKS, "links")):
        if count > most:
            raise InputError(
                f"{place}: {count:,} {what} are more than the limit of {most:,}. "
                "Correct the number, or read a part of the network."
            )

"""How to read a graph: the same options in Python, on the command line and in YAML."""

from tasks.options import Options


class ReadOptions(Options):
    directed: bool = False
    """Keep the direction of links."""
    weight: str | None = None
    """The column or attribute that holds link weights."""
    columns: str | None = None
    """The two columns that hold a link's ends, as `A,B`: names, or positions from 1."""

"""Distance to the straight segment in a Node2Vec embedding (Grover and Leskovec 2016)."""

from pydantic import PositiveFloat

from tasks.paths.walk_method import WalkMethod


class Node2Vec(WalkMethod):
    p: PositiveFloat = 1
    """A step straight back has weight 1 / p."""
    q: PositiveFloat = 1
    """A step away from the previous node's neighbourhood has weight 1 / q."""


CHOICE = Node2Vec

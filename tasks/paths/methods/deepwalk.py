"""Distance to the straight segment in a DeepWalk embedding (Perozzi, Al-Rfou and Skiena 2014)."""

from typing import ClassVar

from tasks.paths.walk_method import WalkLength, WalkMethod, Walks


class DeepWalk(WalkMethod):
    walks: Walks = 80
    length: WalkLength = 40

    hierarchical: ClassVar[bool] = True


CHOICE = DeepWalk

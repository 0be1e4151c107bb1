"""Distance to the straight segment in a DeepWalk embedding (Perozzi, Al-Rfou and Skiena 2014)."""

from tasks.embedding.skip_gram import DeepWalkTraining
from tasks.paths.walk_method import WalkMethod


class DeepWalk(DeepWalkTraining, WalkMethod):
    pass


CHOICE = DeepWalk

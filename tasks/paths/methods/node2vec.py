"""Distance to the straight segment in a Node2Vec embedding (Grover and Leskovec 2016)."""

from tasks.embedding.skip_gram import Node2VecTraining
from tasks.paths.walk_method import WalkMethod


class Node2Vec(Node2VecTraining, WalkMethod):
    pass


CHOICE = Node2Vec

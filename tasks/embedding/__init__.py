"""Embedders: from a graph to a map."""

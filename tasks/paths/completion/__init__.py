"""Completion: sample the links that are missing, and find paths in the completed networks."""

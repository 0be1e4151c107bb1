"""Adaptive designs: which trials to run next, from those that have run."""

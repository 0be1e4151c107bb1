"""Answers for a user without ground truth: ranked nodes, their probabilities, a self-check."""

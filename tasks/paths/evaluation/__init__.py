"""Judging methods against a full graph: its damage, the measures and their summaries."""

"""Figures, drawn from tables and maps."""

"""Distances, geodesics and maps."""

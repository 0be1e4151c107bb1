"""Studies of hyperbolic maps."""

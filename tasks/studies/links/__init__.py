"""Studies of how well maps and predictors know a network's links."""

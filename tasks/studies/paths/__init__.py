"""Studies of path finding in incomplete networks."""

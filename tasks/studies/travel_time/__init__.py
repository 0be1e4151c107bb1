"""Studies of travel-time maps."""

"""From cases to a graph of stages keyed by content."""

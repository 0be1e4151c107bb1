"""What a map says about its nodes: core, sectors, attributes and change over time."""

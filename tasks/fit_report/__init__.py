"""Whether a map explains its network: link prediction, structure and the verdict."""

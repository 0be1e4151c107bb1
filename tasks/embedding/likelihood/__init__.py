"""The likelihood machinery that the undirected and the directed embedder share."""

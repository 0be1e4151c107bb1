"""Travel-time maps: multidimensional scaling of the shortest-path metric."""

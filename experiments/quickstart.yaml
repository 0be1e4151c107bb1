name: quickstart
seed: 1
description: >-
  Can we still find the nodes on short paths through a network when most of its links are unknown?
experiments:
  precision:
    study: link-removal
    # The AS-level Internet of 22 July 2006, by Mark Newman from RouteViews data.
    graph: as-22july06
    pairs: 400
    methods: [completion, geodesic, network, network-degree, degree]
    sweep:
      missing: [0.1, 0.5, 0.7, 0.9]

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
  chosen-beforehand:
    description: >-
      Above, pairs are drawn from what is still connected. Here they are chosen before any link is
      lost, so most have an end that is cut off or has no link.
    study: link-removal
    graph: as-22july06
    pairs: 200
    pairs_from: full
    methods: [completion, geodesic, network, network-degree, degree]
    sweep:
      missing: [0.1, 0.5, 0.7, 0.9]

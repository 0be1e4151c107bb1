name: sceptics-controls
seed: 1
description: >-
  Does the geodesic's lead survive a sceptic's changes to the protocol? Three controls
  test the choice of pairs, the need for geometry and the definition of a path node.
experiments:
  fixed-pairs:
    study: link-removal
    description: >-
      Pairs are drawn before links are removed, so they are the same at every rate. A method that
      cannot place an end scores 0. Degree needs no map, and answers all the same.
    graph: &graph as-22july06
    pairs: 300
    pairs_from: full
    methods: &methods [geodesic, network, network-degree, degree]
    sweep:
      missing: [0.1, 0.5, 0.7, 0.9]
  rewired:
    study: link-removal
    description: The links are shuffled. Every node keeps its degree, and no geometry is left.
    graph: *graph
    pairs: 300
    rewire: true
    methods: *methods
    sweep:
      missing: [0.1, 0.5, 0.7, 0.9]
  definition:
    study: link-removal
    description: Path nodes are defined with other values than a removal of 0.5 and a threshold of 0.05.
    graph: *graph
    pairs: 300
    missing: 0.7
    methods: *methods
    sweep:
      removal: [0.1, 0.3, 0.5, 0.7]
      threshold: [0.01, 0.05, 0.2]

name: embedder-limits
seed: 1
description: >-
  Does the embedder find the temperature and the angles of generated graphs, and what does it cost
  up to a million nodes?
experiments:
  temperature: &recovery
    study: embedding-quality
    graph: {generator: hyperbolic, nodes: 5000, mean_degree: 10, exponent: 2.5, temperature: 0.5}
    baselines: []
    measures: [coordinates]
    replicates: 3
    sweep:
      graph.temperature: [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
      missing: [0, 0.5]
  scale:
    <<: *recovery
    missing: 0
    replicates: 1
    sweep:
      graph.nodes: [10000, 100000, 1000000]

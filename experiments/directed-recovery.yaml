name: directed-recovery
seed: 1
description: >-
  Are both angles of a directed graph's nodes recovered? Generated graphs, from independent to
  equal outgoing and incoming angles.
experiments:
  recovery:
    study: angle-recovery
    replicates: 5
    graph: {generator: directed-hyperbolic, nodes: 2000, mean_degree: 10, temperature: 0.4}
    sweep:
      graph.angle_agreement: [0, 0.5, 0.9, 1]

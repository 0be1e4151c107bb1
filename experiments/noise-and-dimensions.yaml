name: noise-and-dimensions
seed: 1
description: >-
  How exact must a map be, and would a Euclidean one do? With half of the links missing,
  noise on the hyperbolic coordinates is set beside Node2Vec, DeepWalk and shortest-path MDS in
  several dimensions, as in Fig. 6 of Kitsak et al. (2023), and beside hyperbolic maps in more
  dimensions. The second experiment repeats a few walks many times, which finds more path nodes.
experiments:
  maps:
    study: link-removal
    graph: as-22july06
    missing: 0.5
    pairs: 1000
    methods:
      - {name: geodesic, noise: 0}
      - {name: geodesic, noise: 0.001}
      - {name: geodesic, noise: 0.003}
      - {name: geodesic, noise: 0.01}
      - {name: geodesic, noise: 0.03}
      - {name: geodesic, noise: 0.1}
      - {name: geodesic, noise: 0.2}
      - {name: geodesic, noise: 0.3}
      - {name: geodesic, noise: 0.5}
      - {name: geodesic, noise: 1}
      - {name: geodesic, embedder: {dim: 3}}
      - {name: geodesic, embedder: {dim: 4}}
      - {name: geodesic, embedder: {dim: 7}}
      - {name: node2vec, dimensions: 2}
      - {name: node2vec, dimensions: 8}
      - {name: node2vec, dimensions: 32}
      - {name: node2vec, dimensions: 128}
      - {name: deepwalk, dimensions: 2}
      - {name: deepwalk, dimensions: 8}
      - {name: deepwalk, dimensions: 32}
      - {name: deepwalk, dimensions: 128}
      - {name: mds, dimensions: 2}
      - {name: mds, dimensions: 8}
      - {name: mds, dimensions: 32}
      - {name: mds, dimensions: 128}
      - network
      - degree
  training:
    study: link-removal
    graph: as-22july06
    pairs: 500
    methods:
      - {name: node2vec, label: Node2Vec}
      - {name: node2vec, walks: 1, epochs: 10, label: "Node2Vec, 1 walk and 10 epochs"}
      - {name: node2vec, walks: 1, epochs: 30, label: "Node2Vec, 1 walk and 30 epochs"}
      - {name: deepwalk, label: DeepWalk}
      - {name: deepwalk, walks: 1, epochs: 20, label: "DeepWalk, 1 walk and 20 epochs"}
      - network
      - degree
      - geodesic
    sweep:
      missing: [0.5, 0.9]

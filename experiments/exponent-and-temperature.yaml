name: exponent-and-temperature
seed: 1
description: >-
  How geometric must a network be for its geodesics to find paths? This is Fig. 3 of Kitsak et al.
  (2023): random hyperbolic graphs lose half their links, and are mapped afresh.
experiments:
  grid:
    study: parameter-grid
    graph: {generator: hyperbolic, nodes: 5000, mean_degree: 10}
    missing: 0.5
    pairs: 50
    angle: 0.3927 # pi / 8
    methods: [geodesic, true-geodesic, network, network-degree, degree]
    sweep:
      graph.exponent: [2.1, 2.2, 2.3, 2.4, 2.5, 2.6, 2.7, 2.8, 2.9]
      graph.temperature: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    landmarks:
      - {label: Internet, path: as-22july06}
      - label: PGP
        path: trust/PGPgiantcompo.graph.gz
        published: the 10th DIMACS Challenge, from Boguñá, Pastor-Satorras, Díaz-Guilera and Arenas (2004)
      - label: PPI
        path: ppi/Menche2015_DataS1_interactome.tsv.gz
        published: Data S1 of Menche et al., Science 347, 1257601 (2015)
      - label: PPI similarity
        path: ppi/Menche2015_DataS1_interactome.tsv.gz
        published: Data S1 of Menche et al., Science 347, 1257601 (2015)
        transform: similarity

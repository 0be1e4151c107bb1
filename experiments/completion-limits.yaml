name: completion-limits
seed: 1
description: >-
  How far does completion carry? It is told a wrong rate of missing links, gives probabilities at
  other rates than a half, and follows the direction of links.
experiments:
  wrong-rate:
    description: The first method is told the true rate; the others always assume the same one.
    study: link-removal
    pairs: 300
    methods:
      - completion
      - {name: completion, missing: 0.2}
      - &default {name: completion, missing: 0.5}
      - {name: completion, missing: 0.8}
    sweep: &rates
      graph:
        - as-22july06
        - label: PGP
          path: trust/PGPgiantcompo.graph.gz
          published: the 10th DIMACS Challenge (Boguñá et al. 2004)
      missing: [0.1, 0.5, 0.9]
  probabilities:
    study: path-probabilities
    pairs: 300
    methods: [completion, *default]
    sweep: *rates
  directed:
    study: link-removal
    pairs: 300
    methods: [completion, geodesic, network-degree, degree]
    sweep:
      graph: &directed
        - label: wiki-Vote
          path: directed/wiki-Vote.txt.gz
          directed: true
          published: SNAP (Leskovec, Huttenlocher and Kleinberg 2010)
        - label: pgp-strong-2009
          path: trust/pgp-strong-2009.tsv.gz
          directed: true
          published: the graph-tool collection (Richters and Peixoto 2011)
      missing: [0.1, 0.5, 0.9]
  directed-probabilities:
    study: path-probabilities
    pairs: 300
    missing: 0.5
    sweep:
      graph: *directed

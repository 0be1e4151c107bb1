name: completion-limits
seed: 1
description: >-
  What does a wrong rate of missing links cost? Completion is told other rates than the true one,
  and gives probabilities at other rates than a half.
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
      missing: [0, 0.1, 0.5, 0.9]
  probabilities:
    study: path-probabilities
    pairs: 300
    methods: [completion, *default]
    sweep: *rates

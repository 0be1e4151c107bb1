name: spurious-links
seed: 1
description: >-
  Do false links mislead path finding? They join random nodes, with and without
  missing links, as in Fig. S14 and S15 of Kitsak et al. (2023).
experiments:
  with-missing:
    study: link-removal
    description: One false link is added for every ten that remain.
    graph: &graph as-22july06
    pairs: 400
    spurious: 0.1
    methods: &methods [geodesic, network, network-degree, degree, random-walk]
    sweep:
      missing: [0, 0.5, 0.7, 0.9]
  alone:
    study: link-removal
    description: No link is missing.
    graph: *graph
    pairs: 400
    missing: 0
    methods: *methods
    sweep:
      spurious: [0, 0.1, 0.5, 0.9]

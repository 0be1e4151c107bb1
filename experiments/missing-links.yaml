name: missing-links
seed: 1
description: >-
  Which method finds path nodes best as links go missing? This is Fig. 2b of
  Kitsak et al. (2023), with every method. Node2Vec and DeepWalk take most of the time.
experiments:
  internet:
    study: link-removal
    graph: as-22july06
    pairs: 500
    methods:
      - completion
      - geodesic
      - geodesic-exact
      - network
      - network-degree
      - degree
      - random-walk
      - commute
      - mds
      - node2vec
      - deepwalk
    sweep:
      missing: [0, 0.3, 0.5, 0.7, 0.9]

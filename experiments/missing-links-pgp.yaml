name: missing-links-pgp
seed: 1
description: >-
  Which method finds path nodes best as links go missing? On PGP, this is the experiment of Fig. S12
  and S13 of Kitsak et al. (2023).
experiments:
  pgp:
    study: link-removal
    graph:
      path: trust/PGPgiantcompo.graph.gz
      published: the 10th DIMACS Challenge, from Boguñá, Pastor-Satorras, Díaz-Guilera and Arenas (2004)
    pairs: 200
    methods:
      - completion
      - geodesic
      - network
      - network-degree
      - degree
      - random-walk
      - commute
      - mds
    sweep:
      missing: [0.1, 0.7, 0.9]

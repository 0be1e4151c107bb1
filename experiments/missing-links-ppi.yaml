name: missing-links-ppi
seed: 1
description: >-
  Which method finds path nodes best among human proteins? Two proteins are linked when they share
  significantly many interaction partners, as in Fig. S12 and S13 of Kitsak et al. (2023).
experiments:
  ppi:
    study: link-removal
    graph:
      path: ppi/Menche2015_DataS1_interactome.tsv.gz
      published: Data S1 of Menche et al., Science 347, 1257601 (2015)
      transform: similarity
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

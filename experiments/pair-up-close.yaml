name: pair-up-close
seed: 1
description: >-
  Do the short paths between two nodes follow their geodesic? This is Fig. 1 of
  Kitsak et al. (2023), for three random pairs. For the paper's pair, set ends to [5392, 8875].
experiments:
  nodes:
    study: pair-close-up
    graph: as-22july06
    replicates: 3
    # ends: [5392, 8875]

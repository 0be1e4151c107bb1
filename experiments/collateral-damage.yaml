name: collateral-damage
seed: 1
description: >-
  Can one pair be cut apart without harming the rest of the network? This is Fig. 2a of Kitsak et
  al. (2023), for three random pairs. For the paper's pair, set ends to [5392, 8875].
experiments:
  harm:
    study: collateral-damage
    graph: as-22july06
    replicates: 3
    # ends: [5392, 8875]
    methods: [degree, geodesic, network]
    most_removed: 100
    sources: 200

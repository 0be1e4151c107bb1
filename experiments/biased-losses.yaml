name: biased-losses
seed: 1
description: >-
  What if links do not go missing at random? Kitsak et al. (2023) leave this open. Here the
  network first loses the links of large or of small nodes, its long or its short links, or those
  that traceroutes from a few monitors would not see.
experiments:
  losses:
    study: link-removal
    graph: as-22july06
    pairs: 200
    methods: [completion, geodesic, network, network-degree, degree]
    sweep:
      loss: [uniform, high-degree, low-degree, long, short, traceroute]
      missing: [0.3, 0.7]

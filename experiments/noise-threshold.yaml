name: noise-threshold
description: >-
  At what noise does the geodesic lose half its precision, and does that drop sharpen as the network
  grows? The surplus is the precision on a noisy map less the kept share of that on the exact map,
  so it crosses 0 at the noise that is sought. The study is in noise_threshold.py beside this file.
seed: 1
experiments:
  exact:
    study: noise_threshold:STUDY
    missing: 0.5
    pairs: {precision: 0.02, of: exact}
    sweep: &graphs
      graph:
        - {generator: hyperbolic, nodes: 1000, label: "1,000 nodes"}
        - {generator: hyperbolic, nodes: 8000, label: "8,000 nodes"}
        - {generator: hyperbolic, nodes: 64000, label: "64,000 nodes"}
        - as-22july06
  noise:
    study: noise_threshold:STUDY
    missing: 0.5
    sweep: {<<: *graphs, kept: [0.75, 0.5, 0.25]}
    find: {option: noise, from: 0.0001, to: 1, log: true, measure: surplus, equals: 0, precision: 0.03}

name: completion-limits
seed: 1
description: >-
  What does completion lose when the rate of missing links is unknown, when the two ends are not
  joined by the observed links, and when links have lengths?
experiments:
  unknown-rate:
    study: link-removal
    pairs: 300
    methods: &told
      - completion
      - {name: completion, missing: unknown, label: completion with no rate}
    sweep: &rates
      graph: &graphs
        - as-22july06
        - label: PGP
          path: trust/PGPgiantcompo.graph.gz
          published: the 10th DIMACS Challenge (Boguñá et al. 2004)
      missing: [0, 0.1, 0.3, 0.5, 0.7, 0.9]
  probabilities:
    study: path-probabilities
    pairs: 200
    methods: *told
    sweep: *rates
  any-pair:
    description: Any two nodes that keep a link, and any two of the full graph.
    study: link-removal
    pairs: 300
    methods:
      - completion
      - {name: completion, missing: unknown, label: completion with no rate}
      - degree
    sweep:
      graph: *graphs
      pairs_from: [linked, full]
      missing: [0.7, 0.9]
  any-pair-probabilities:
    study: path-probabilities
    pairs: 200
    pairs_from: linked
    methods: *told
    sweep:
      graph: *graphs
      missing: [0.7, 0.9]
  lengths:
    study: link-removal
    pairs: 200
    shortest: true
    methods: [completion, network-degree, degree]
    sweep: &weighted
      graph:
        - label: Campinas by length
          path: roads/campinas_osmnx.graphml.gz
          published: OpenStreetMap, through OSMnx
          weight: length
          directed: true
        - label: US flights
          path: formats/us-air97.net
          published: the Pajek data sets (Batagelj and Mrvar)
          weight: weight
      missing: [0, 0.1, 0.3]
  length-probabilities:
    study: path-probabilities
    pairs: 200
    sweep: *weighted

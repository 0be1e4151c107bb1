name: completion
seed: 1
description: >-
  Does completing a network find path nodes better than the geodesic does? Five networks at three
  rates of missing links, what the map adds to degrees, and whether the probabilities come true.
experiments:
  accuracy:
    study: link-removal
    pairs: 300
    methods: [completion, geodesic, network-degree, degree, random-walk]
    sweep:
      graph: &networks
        - as-22july06
        - label: AS-23748
          path: internet/hyperbolic-map/Internet_edgelist.txt.gz
          published: networkgeometry/geometric-branching-growth on GitHub (Zheng et al. 2021)
        - label: PGP
          path: trust/PGPgiantcompo.graph.gz
          published: the 10th DIMACS Challenge (Boguñá et al. 2004)
        - label: HuRI
          path: ppi/HuRI_symbols.tsv.gz
          published: Luck et al. (2020), Supplementary Table 9, with gene symbols
        - {label: generated, generator: hyperbolic, nodes: 5000, mean_degree: 8, temperature: 0.3}
      missing: [0.1, 0.5, 0.9]
  ablation:
    description: The same completion without the maps, without closure, and from degrees alone.
    study: link-removal
    pairs: 300
    missing: 0.5
    methods:
      - completion
      - {name: completion, closure: false, label: completion without closure}
      - {name: completion, geometry: false, label: completion without maps}
      - {name: completion, geometry: false, closure: false, label: completion from degrees}
      - network-degree
    sweep:
      graph: *networks
  cuts:
    description: Which method cuts a pair apart with the fewest removals?
    study: link-removal
    pairs: 300
    missing: 0.5
    methods: [cuts, random-walk, completion]
    sweep:
      graph: *networks
  probabilities:
    study: path-probabilities
    pairs: 300
    missing: 0.5
    sweep:
      graph: *networks

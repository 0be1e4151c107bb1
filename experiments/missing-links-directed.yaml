name: missing-links-directed
seed: 1
description: >-
  Can path nodes be found in incomplete directed networks? Paths follow the links' direction, and
  each node has two places on the map, one for sending and one for receiving.
experiments:
  directed:
    study: link-removal
    pairs: 200
    methods: [completion, geodesic, network, network-degree, degree, random-walk]
    sweep:
      graph: &networks
        - label: wiki-Vote
          path: directed/wiki-Vote.txt.gz
          directed: true
          published: SNAP (Leskovec, Huttenlocher and Kleinberg 2010)
        - label: pgp-strong-2009
          path: trust/pgp-strong-2009.tsv.gz
          directed: true
          published: the graph-tool collection (Richters and Peixoto 2011)
      missing: [0.5, 0.9]
  probabilities:
    description: Do the probabilities of the paths command come true when links have a direction?
    study: path-probabilities
    pairs: 200
    missing: 0.5
    sweep:
      graph: *networks

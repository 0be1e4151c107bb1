name: geometry-fit
seed: 1
description: >-
  Which geometry fits: flat or hyperbolic? Roads, a lattice, a tree and the Internet are mapped
  in both, in 2 to 10 dimensions.
experiments:
  stress:
    study: geometry-fit
    dims: [2, 3, 10]
    sweep:
      graph:
        - path: roads/Philadelphia_net.tntp.gz
          published: &tntp https://github.com/bstabler/TransportationNetworks
          label: Philadelphia
          weight: free_flow_time
          directed: true
        - path: roads/Goldcoast_network_2016_01.tntp.gz
          published: *tntp
          label: Gold Coast
          weight: free_flow_time
          directed: true
        - path: roads/campinas_osmnx.graphml.gz
          published: https://github.com/ThallesCansi/nao-e-so-reta (© OpenStreetMap contributors)
          label: Campinas
          weight: length
          directed: true
        - {generator: lattice, side: 50, label: lattice}
        - {generator: tree, nodes: 2000, label: tree}
        - as-22july06

name: travel-time-maps
seed: 1
description: >-
  Can a map show travel times as distances? Philadelphia, Gold Coast and Campinas are mapped
  beside the ground, a lattice shows its saddle, and the Gram spectrum shows why none is exact.
experiments:
  cities:
    study: travel-time-map
    description: One-way streets count, and a distance is the mean of the way there and back.
    sources: 2000
    cases:
      - graph: &philadelphia
          path: roads/Philadelphia_net.tntp.gz
          published: &tntp https://github.com/bstabler/TransportationNetworks
          label: Philadelphia
          weight: free_flow_time
          directed: true
        coordinates: {path: roads/Philadelphia_node.tntp.gz, published: *tntp}
      - graph: &gold-coast
          path: roads/Goldcoast_network_2016_01.tntp.gz
          published: *tntp
          label: Gold Coast
          weight: free_flow_time
          directed: true
        coordinates: {path: roads/Goldcoast_nodes_2016_01.tntp, published: *tntp}
      - graph: &campinas
          path: roads/campinas_osmnx.graphml.gz
          published: https://github.com/ThallesCansi/nao-e-so-reta (© OpenStreetMap contributors)
          label: Campinas
          weight: length
          directed: true
  three-dimensions:
    study: travel-time-map
    description: Given a third axis, classical scaling bends a lattice into a saddle and a city into waves.
    dim: 3
    sources: 500
    cases:
      - {graph: &lattice {generator: lattice, side: 30, label: lattice}, method: classical}
      - {graph: *philadelphia, method: landmark}
  exact:
    study: embeddability
    sweep:
      graph:
        - *philadelphia
        - *gold-coast
        - *campinas
        - *lattice
        - {generator: tree, nodes: 1000, label: tree}
        - {generator: tree, nodes: 100, children: 1, label: path}

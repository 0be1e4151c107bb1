name: a-star
seed: 1
description: >-
  Does moving the nodes help A*? Settled nodes are counted on four road networks with their
  one-way streets, under heuristics from the ground, from a travel-time map and from landmarks.
experiments:
  settled:
    study: a-star
    queries: 1000
    cases:
      - graph:
          path: roads/Philadelphia_net.tntp.gz
          published: &tntp https://github.com/bstabler/TransportationNetworks
          label: Philadelphia, minutes
          weight: free_flow_time
          directed: true
        coordinates: {path: roads/Philadelphia_node.tntp.gz, published: *tntp}
      - graph:
          path: roads/Goldcoast_network_2016_01.tntp.gz
          published: *tntp
          label: Gold Coast, minutes
          weight: free_flow_time
          directed: true
        coordinates: {path: roads/Goldcoast_nodes_2016_01.tntp, published: *tntp}
      - graph:
          path: roads/ChicagoSketch_net.tntp
          published: *tntp
          label: Chicago, miles
          weight: length
          directed: true
        coordinates: {path: roads/ChicagoSketch_node.tntp, published: *tntp}
      - graph:
          path: roads/campinas_osmnx.graphml.gz
          published: https://github.com/ThallesCansi/nao-e-so-reta (© OpenStreetMap contributors)
          label: Campinas, metres
          weight: length
          directed: true

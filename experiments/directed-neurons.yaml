name: directed-neurons
seed: 1
description: >-
  Does the map of the C. elegans nervous system follow its anatomy? Chemical synapses against the
  neurons' positions and ganglia.
experiments:
  neurons:
    study: map-analysis
    replicates: 5
    graph:
      label: C. elegans
      path: directed/celegans/NeuronConnect.csv
      published: WormAtlas, neuronal wiring (Varshney et al. 2011)
      directed: true
      where: ["Type=S,Sp"]
    node_data:
      - path: directed/celegans/anatlas_neuron_positions.txt
        published: &atlas Worm Neuro Atlas (F. Randi); GitHub repository francescorandi/wormneuroatlas
        names_in_first_line: true
        columns: {x: 1, y: 2, z: 3}
      - path: directed/celegans/aconnectome_ids_ganglia.json
        published: *atlas
    position: [x, y, z]
    groups: group
    sectors: 10

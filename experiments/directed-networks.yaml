name: directed-networks
seed: 1
description: >-
  Do directed hyperbolic maps explain real directed networks? Link prediction in sample and on
  held-out links, link probability by distance, and degrees, clustering and betweenness against
  model samples, for neurons, email, trade, migration and votes.
experiments:
  fit:
    study: fit-report
    replicates: 3
    sweep:
      graph:
        - label: C. elegans
          path: directed/celegans/NeuronConnect.csv
          published: WormAtlas, neuronal wiring (Varshney et al. 2011)
          directed: true
          where: ["Type=S,Sp"]
        - label: email
          path: directed/email/out.radoslaw_email_email.gz
          published: KONECT, Manufacturing emails (Michalski, Palus and Kazienko 2011)
          directed: true
        - label: energy trade
          path: directed/trade/energy_trade_2015.gml.gz
          published: &energy >-
            CEPII BACI, prepared in the GitHub repository
            Ruogu-Sun/Global-Energy-Trade-Network-Robustness-and-Evolvement
          directed: true
          weight: weight
          transform: backbone
        - label: migration
          path: directed/migration/global_flow_of_people_2014.csv.gz
          published: &migration Abel and Sander, Science 2014; GitHub repository null2/globalmigration
          directed: true
          columns: country_orig_id,country_dest_id
          weight: countryflow_2005
          where: [countryflow_2005>0]
          transform: backbone
        - label: wiki-Vote
          path: directed/wiki-Vote.txt.gz
          published: SNAP (Leskovec, Huttenlocher and Kleinberg 2010)
          directed: true
  backbone:
    study: backbone
    sweep:
      graph:
        - label: energy trade
          path: directed/trade/energy_trade_2015.gml.gz
          published: *energy
          directed: true
          weight: weight
        - label: migration
          path: directed/migration/global_flow_of_people_2014.csv.gz
          published: *migration
          directed: true
          columns: country_orig_id,country_dest_id
          weight: countryflow_2005
          where: [countryflow_2005>0]

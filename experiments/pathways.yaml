name: pathways
seed: 1
description: >-
  Do cellular pathways lie along geodesics? The ubiquitin, TGF-beta and cell cycle pathways are
  fitted on maps of the human protein similarity network, as in Fig. 5 of Kitsak et al. (2023).
experiments:
  ubiquitin:
    <<: &paper
      study: pathway
      graph:
        path: ppi/Menche2015_DataS1_interactome.tsv.gz
        published: Menche et al., Science (2015), Data S1
        label: Menche
        transform: similarity
      gene_table:
        path: ppi/interactome_2019_merged_protAnnots.csv.gz
        published: https://github.com/Barabasi-Lab/COVID-19 (from NCBI Gene)
      genes:
        path: ppi/c2.cp.kegg.v7.5.1.symbols.gmt
        published: MSigDB 7.5.1, the KEGG collection
      enrich:
        - {path: ppi/enrichr.GO_Biological_Process_2021.gmt.gz, published: Enrichr's libraries}
        - {path: ppi/enrichr.KEGG_2016.gmt, published: Enrichr's libraries}
      method: geodesic
      maps: 1
      replicates: 5
    description: >-
      The enzyme classes are model-labelled from the gene symbols; whatever is not E1 or E2
      counts as E3. Each replicate has a map of its own.
    set: KEGG_UBIQUITIN_MEDIATED_PROTEOLYSIS
    classes: data/ubiquitin-classes.csv
  tgf-beta:
    <<: *paper
    set: KEGG_TGF_BETA_SIGNALING_PATHWAY
  cell-cycle:
    <<: *paper
    set: KEGG_CELL_CYCLE

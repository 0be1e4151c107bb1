name: gene-recovery
seed: 1
description: >-
  Which method finds a pathway's hidden genes? Three tenths of every KEGG pathway are hidden, and
  sought among the top 100 candidates in two human interactomes.
experiments:
  menche:
    study: gene-recovery
    description: The combination was chosen on the odd half. The even half confirms it.
    graph: &menche
      path: ppi/Menche2015_DataS1_interactome.tsv.gz
      published: Menche et al., Science (2015), Data S1
      label: Menche
    gene_table: &ncbi
      path: ppi/interactome_2019_merged_protAnnots.csv.gz
      published: https://github.com/Barabasi-Lab/COVID-19 (from NCBI Gene)
    gene_sets: &kegg
      path: ppi/c2.cp.kegg.v7.5.1.symbols.gmt
      published: MSigDB 7.5.1, the KEGG collection
    sweep:
      half: [odd, even]
  huri:
    study: gene-recovery
    description: Nothing was chosen on this network.
    graph: &huri
      path: ppi/HuRI_supplementary_table_9.tsv.gz
      published: Luck et al., Nature (2020), Supplementary Table 9
      label: HuRI
    gene_table: &ensembl
      path: ppi/HuRI_supplementary_table_2.tsv.gz
      published: Luck et al., Nature (2020), Supplementary Table 2
    gene_sets: *kegg
  similarity-maps:
    study: gene-recovery
    description: The paper's way, with the geodesic on maps of the similarity network.
    gene_sets: *kegg
    methods: [geodesic]
    cases:
      - {graph: {<<: *menche, transform: similarity}, gene_table: *ncbi}
      - {graph: {<<: *huri, transform: similarity}, gene_table: *ensembl}

name: later-screens
seed: 1
description: >-
  Of the links that are predicted from the first three screens of the human interactome HuRI, how
  many did the later six screens find?
experiments:
  huri:
    study: embedding-quality
    graph: &huri
      path: ppi/HuRI_supplementary_table_9.tsv.gz
      published: Luck et al., Nature (2020), Supplementary Table 9
      columns: 1,2
      label: HuRI
    observed: &early {<<: *huri, where: in_assay_v1=1}
    missing: 0.55
    embedders: []
    baselines: [degree, resource-allocation, three-step, predict]
    measures: []
    sweep:
      top: [100, 1000, 10000]
  hidden:
    study: embedding-quality
    description: For comparison, links of the first three screens are hidden at random.
    graph: *early
    embedders: []
    baselines: [resource-allocation, three-step, predict]
    measures: []
    top: 1000

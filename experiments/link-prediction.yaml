name: link-prediction
seed: 1
description: >-
  How well are hidden links found in the eight networks of SEAL (Zhang and Chen 2018)? Each has ten
  published splits that hide a tenth of its links.
experiments:
  links:
    study: embedding-quality
    embedders: [{name: hyperbolic, dim: 7}]
    baselines: [degree, resource-allocation, three-step, predict]
    measures: [held-out]
    replicates: 10
    cases: &networks
      - graph: {path: link-prediction/USAir.mat, label: USAir, published: &from "https://github.com/DaDaCheng/WalkPooling"}
        split: "link-prediction/USAir_split_{split}.mat"
      - graph: {path: link-prediction/NS.mat, label: NS, published: *from}
        split: "link-prediction/NS_split_{split}.mat"
      - graph: {path: link-prediction/PB.mat, label: PB, published: *from}
        split: "link-prediction/PB_split_{split}.mat"
      - graph: {path: link-prediction/Yeast.mat, label: Yeast, published: *from}
        split: "link-prediction/Yeast_split_{split}.mat"
      - graph: {path: link-prediction/Celegans.mat, label: Celegans, published: *from}
        split: "link-prediction/Celegans_split_{split}.mat"
      - graph: {path: link-prediction/Power.mat, label: Power, published: *from}
        split: "link-prediction/Power_split_{split}.mat"
      - graph: {path: link-prediction/Router.mat, label: Router, published: *from}
        split: "link-prediction/Router_split_{split}.mat"
      - graph: {path: link-prediction/Ecoli.mat, label: Ecoli, published: *from}
        split: "link-prediction/Ecoli_split_{split}.mat"
  listing:
    study: embedding-quality
    description: The thousand likeliest links, and whether their probabilities come true.
    embedders: []
    baselines: [resource-allocation, three-step, predict, predict-no-share]
    measures: []
    top: 1000
    replicates: 2
    cases: *networks

name: embedding-peers
seed: 1
description: >-
  The embedder's maps beside other tools' maps. $GEODESICA_DATA holds inputs/NAME.edges.gz, its half
  NAME_half.edges.gz and any true coordinates, and maps/PEER__INPUT.tsv.gz as `node r theta`.
experiments:
  routing:
    study: embedding-quality
    graph: inputs/as.edges.gz
    missing: 0
    measures: [greedy-routing]
    pairs: 6000
    embedders:
      - &ours {name: hyperbolic, components: largest, label: Geodesica}
      - {map: maps/clove__as.tsv.gz, space: hyperbolic, label: CLOVE}
      - {map: maps/blasius__as.tsv.gz, space: hyperbolic, label: Bläsius et al.}
  as-links:
    <<: &as {graph: inputs/as.edges.gz, observed: inputs/as_half.edges.gz, missing: 0.5}
    study: embedding-quality
    baselines: []
    measures: [held-out, coordinates]
    unlinked_ratio: 20
    embedders:
      - *ours
      - {map: maps/clove__as_half.tsv.gz, space: hyperbolic, label: CLOVE}
      - {map: maps/mercator__as_half.tsv.gz, space: hyperbolic, label: Mercator}
      - {map: maps/blasius__as_half.tsv.gz, space: hyperbolic, label: Bläsius et al.}
  as-paths:
    <<: *as
    study: link-removal
    pairs: 3000
    methods:
      - {name: geodesic, label: Geodesica}
      - {name: geodesic, embedder: {exponent: 2.1}, label: Geodesica with --exponent}
      - {name: geodesic, map: maps/clove__as_half.tsv.gz, label: CLOVE}
      - {name: geodesic, map: maps/mercator__as_half.tsv.gz, label: Mercator}
      - {name: geodesic, map: maps/blasius__as_half.tsv.gz, label: Bläsius et al.}
  pgp-links:
    <<: &pgp {graph: inputs/pgp.edges.gz, observed: inputs/pgp_half.edges.gz, missing: 0.5}
    study: embedding-quality
    baselines: []
    measures: [held-out, coordinates]
    unlinked_ratio: 20
    embedders:
      - *ours
      - {map: maps/hyperlink__pgp_half.tsv.gz, space: hyperbolic, label: HyperLink}
      - {map: maps/clove__pgp_half.tsv.gz, space: hyperbolic, label: CLOVE}
      - {map: maps/mercator__pgp_half.tsv.gz, space: hyperbolic, label: Mercator}
      - {map: maps/blasius__pgp_half.tsv.gz, space: hyperbolic, label: Bläsius et al.}
  pgp-paths:
    <<: *pgp
    study: link-removal
    pairs: 3000
    methods:
      - {name: geodesic, label: Geodesica}
      - {name: geodesic, embedder: {exponent: 3.0}, label: Geodesica with --exponent}
      - {name: geodesic, map: maps/hyperlink__pgp_half.tsv.gz, label: HyperLink}
      - {name: geodesic, map: maps/clove__pgp_half.tsv.gz, label: CLOVE}
      - {name: geodesic, map: maps/mercator__pgp_half.tsv.gz, label: Mercator}
      - {name: geodesic, map: maps/blasius__pgp_half.tsv.gz, label: Bläsius et al.}
  rhgt03-links:
    <<: &rhgt03 {graph: inputs/rhgT03.edges.gz, observed: inputs/rhgT03_half.edges.gz, missing: 0.5}
    study: embedding-quality
    baselines: []
    measures: [held-out, coordinates]
    unlinked_ratio: 20
    coordinates: inputs/rhgT03.truth.gz
    embedders:
      - *ours
      - {<<: *ours, exponent: 2.6, label: Geodesica with --exponent}
      - {map: maps/hyperlink__rhgT03_half.tsv.gz, space: hyperbolic, label: HyperLink}
      - {map: maps/clove__rhgT03_half.tsv.gz, space: hyperbolic, label: CLOVE}
      - {map: maps/mercator__rhgT03_half.tsv.gz, space: hyperbolic, label: Mercator}
      - {map: maps/blasius__rhgT03_half.tsv.gz, space: hyperbolic, label: Bläsius et al.}
  rhgt03-paths:
    <<: *rhgt03
    study: link-removal
    pairs: 3000
    methods:
      - {name: geodesic, label: Geodesica}
      - {name: geodesic, embedder: {exponent: 2.6}, label: Geodesica with --exponent}
      - {name: geodesic, map: maps/hyperlink__rhgT03_half.tsv.gz, label: HyperLink}
      - {name: geodesic, map: maps/clove__rhgT03_half.tsv.gz, label: CLOVE}
      - {name: geodesic, map: maps/mercator__rhgT03_half.tsv.gz, label: Mercator}
      - {name: geodesic, map: maps/blasius__rhgT03_half.tsv.gz, label: Bläsius et al.}
  rhgt06-links:
    <<: &rhgt06 {graph: inputs/rhgT06.edges.gz, observed: inputs/rhgT06_half.edges.gz, missing: 0.5}
    study: embedding-quality
    baselines: []
    measures: [held-out, coordinates]
    unlinked_ratio: 20
    coordinates: inputs/rhgT06.truth.gz
    embedders:
      - *ours
      - {<<: *ours, exponent: 2.6, label: Geodesica with --exponent}
      - {map: maps/hyperlink__rhgT06_half.tsv.gz, space: hyperbolic, label: HyperLink}
      - {map: maps/clove__rhgT06_half.tsv.gz, space: hyperbolic, label: CLOVE}
      - {map: maps/mercator__rhgT06_half.tsv.gz, space: hyperbolic, label: Mercator}
      - {map: maps/blasius__rhgT06_half.tsv.gz, space: hyperbolic, label: Bläsius et al.}
  rhgt06-paths:
    <<: *rhgt06
    study: link-removal
    pairs: 3000
    methods:
      - {name: geodesic, label: Geodesica}
      - {name: geodesic, embedder: {exponent: 2.6}, label: Geodesica with --exponent}
      - {name: geodesic, map: maps/hyperlink__rhgT06_half.tsv.gz, label: HyperLink}
      - {name: geodesic, map: maps/clove__rhgT06_half.tsv.gz, label: CLOVE}
      - {name: geodesic, map: maps/mercator__rhgT06_half.tsv.gz, label: Mercator}
      - {name: geodesic, map: maps/blasius__rhgT06_half.tsv.gz, label: Bläsius et al.}

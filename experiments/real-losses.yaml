name: real-losses
seed: 1
description: >-
  Does completion hold up where links are really missing? Five networks, each as one source saw it
  and as a fuller one did, with the true share of missing links and with none given.
experiments:
  precision:
    study: link-removal
    pairs: 500
    methods:
      - completion
      - &unknown {name: completion, missing: unknown, label: completion with no rate}
      - geodesic
      - random-walk
      - network-degree
      - degree
    cases: &real
      - graph: &huri
          label: HuRI screens 1 to 3
          path: ppi/HuRI_supplementary_table_9.tsv.gz
          published: Luck et al. (2020), Supplementary Table 9
          columns: [Ensembl_gene_id_a, Ensembl_gene_id_b]
        observed: {<<: *huri, where: in_assay_v1=1}
        missing: 0.55
      - graph: &caida
          label: provider links
          path: internet/20161101.as-rel.txt.bz2
          published: CAIDA's AS Relationships, serial-1
        observed: {<<: *caida, where: relationship=-1}
        missing: 0.54
      - graph: {<<: *caida, label: one collector}
        observed:
          label: one collector
          path: bgp/routeviews.route-views.jinx.ribs.1401487200.bz2
          published: RouteViews, collector route-views.jinx, 30 May 2014
        extend_observed: true
        missing: 0.71
      - graph: &caida-2025
          label: links seen in BGP
          path: internet/20250901.as-rel2.txt.bz2
          published: CAIDA's AS Relationships, serial-2
        observed: {<<: *caida-2025, where: inference!=mlp}
        missing: 0.14
      - graph: &email
          label: the first month's e-mail
          path: directed/email/out.radoslaw_email_email.gz
          published: KONECT, radoslaw_email (Michalski et al. 2011)
        observed: {<<: *email, where: timestamp<1264982400}
        missing: 0.5
  probabilities:
    study: path-probabilities
    pairs: 300
    methods: [completion, *unknown]
    cases: *real

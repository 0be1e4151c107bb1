name: route-attacks
seed: 1
description: >-
  Which signals catch forged links and route leaks?
  They are simulated on the real paths of two RouteViews tables of May 2014, and judged against
  CAIDA's topology of November 2016. For the first table, half its links are also removed.
experiments:
  attacks:
    study: route-attacks
    replicates: 5
    graph: &caida
      path: internet/20161101.as-rel.txt.bz2
      published: CAIDA AS Relationships, serial 1
    routes:
      path: bgp/routeviews.route-views.jinx.ribs.1401487200.bz2
      published: RouteViews, collector route-views.jinx; a copy is in https://github.com/CAIDA/libbgpstream
    sweep:
      missing: [0, 0.5]
  second-collector:
    study: route-attacks
    replicates: 5
    graph: *caida
    routes:
      path: bgp/rib.20140523.0600_firstMB.bz2
      published: RouteViews, the first MiB of a table; a copy is in https://github.com/hadiasghari/pyasn

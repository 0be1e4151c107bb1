name: route-attacks
seed: 1
description: >-
  Which signals catch forged links and route leaks?
  Forged links and route leaks are simulated on the real paths of a RouteViews table of May 2014,
  and judged against CAIDA's topology of November 2016, whole and with half its links removed.
experiments:
  attacks:
    study: route-attacks
    replicates: 5
    graph:
      path: internet/20161101.as-rel.txt.bz2
      published: CAIDA AS Relationships, serial 1
    routes:
      path: bgp/routeviews.route-views.jinx.ribs.1401487200.bz2
      published: RouteViews, collector route-views.jinx; a copy is in https://github.com/CAIDA/libbgpstream
    sweep:
      missing: [0, 0.5]

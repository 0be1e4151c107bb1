name: real-hijacks
seed: 1
description: >-
  How many routes of real hijacks are flagged, and how many clean ones?
  The 21 incidents of 2008 to 2018 are each judged against the last topology before them. Their
  routes are from RouteViews and RIPE RIS, gathered and labelled from public reports by the authors
  of grace71/bgp-hijacks-classifier. False alarms are counted on ordinary updates and tables.
experiments:
  hijacks:
    study: route-hijacks
    replicates: 3
    incidents:
      path: bgp/incidents/incidents.csv
      published: &source tables of the records in https://github.com/grace71/bgp-hijacks-classifier
    routes: {path: bgp/incidents/routes.csv.gz, published: *source}
    topologies:
      - date: "2007-11-06"
        graph: {path: internet/as-caida20071105.txt.gz, published: "CAIDA, via SNAP"}
      - date: "2014-09-06"
        graph: &caida
          path: internet/20140901.as-rel.txt.bz2
          published: CAIDA AS Relationships, serial 1
      - date: "2016-11-06"
        graph: {path: internet/20161101.as-rel.txt.bz2, published: "CAIDA AS Relationships, serial 1"}
      - date: "2017-05-01"
        graph:
          path: internet/toposcope_asrel_201704.txt.gz
          published: &toposcope https://github.com/Zitong-Jin/TopoScope
      - date: "2018-07-01"
        graph: {path: internet/toposcope_asrel_201806.txt.gz, published: *toposcope}
  april-2015:
    study: route-false-alarms
    replicates: 3
    graph: *caida
    routes:
      - path: bgp/routeviews.route-views.jinx.updates.1427846400.bz2
        published: &bgpstream RouteViews and RIPE RIS; a copy is in https://github.com/CAIDA/libbgpstream
      - {path: bgp/ris.rrc06.updates.1427846400.gz, published: *bgpstream}
  jinx:
    study: route-false-alarms
    replicates: 3
    graph: *caida
    held_out: 0.1
    routes: {path: bgp/routeviews.route-views.jinx.ribs.1401487200.bz2, published: *bgpstream}
  second-collector:
    study: route-false-alarms
    replicates: 3
    graph: *caida
    held_out: 0.1
    routes:
      path: bgp/rib.20140523.0600_firstMB.bz2
      published: RouteViews, the first MiB of a table; a copy is in https://github.com/hadiasghari/pyasn

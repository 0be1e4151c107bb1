name: directed-trade
seed: 1
description: >-
  How do countries move on the map of world trade? Backbones of manufacturing trade from 1986 to
  2006 and of energy trade in 2015 and 2018, and of migration, against GDP and geography.
experiments:
  manufacturing:
    study: map-series
    times: [1986, 1987, 1988, 1989, 1990, 1991, 1992, 1993, 1994, 1995, 1996,
            1997, 1998, 1999, 2000, 2001, 2002, 2003, 2004, 2005, 2006]
    graph:
      path: directed/trade/agtpa_trade_1986_2006.csv.gz
      published: Yotov, Piermartini, Monteiro and Larch 2016; GitHub repository pachadotdev/tradepolicy
      directed: true
      columns: exporter,importer
      weight: trade
      where: ["year={time}", trade>0]
      transform: backbone
    node_data:
      - &gdp
        path: directed/trade/gdp.csv.gz
        published: World Bank; GitHub repository datasets/gdp
        node: Country Code
        where: ["Year={time}"]
        columns: {log GDP: Value}
        logarithm: true
      - &plain_gdp {<<: *gdp, columns: {GDP: Value}, logarithm: false}
      - &geography
        path: directed/trade/geo_cepii.csv
        published: CEPII GeoDist (Mayer and Zignago 2011); GitHub repository pachadotdev/cepiigeodist
        node: iso3
        where: [maincity=1]
        columns: {lat: lat, lon: lon, continent: continent}
    attributes: [GDP, log GDP]
    position: [lat, lon]
    groups: continent
    sectors: 5
    follow: [USA, DEU, JPN, GBR, CHN, IND, KOR, BRA]
  energy:
    study: map-series
    times: [2015, 2018]
    graph: &energy
      path: directed/trade/energy_trade_{time}.gml.gz
      published: >-
        CEPII BACI, prepared in the GitHub repository
        Ruogu-Sun/Global-Energy-Trade-Network-Robustness-and-Evolvement
      directed: true
      weight: weight
      transform: backbone
    node_data: [*gdp, *plain_gdp, *geography]
    attributes: [GDP, log GDP]
    position: [lat, lon]
    groups: continent
    sectors: 5
    follow: [USA, RUS, SAU, GBR, CHN, IND, NLD, JPN]
  energy-2015:
    study: map-analysis
    graph:
      <<: *energy
      path: directed/trade/energy_trade_2015.gml.gz
    node_data:
      - {<<: *gdp, where: [Year=2015]}
      - {<<: *plain_gdp, where: [Year=2015]}
      - *geography
    attributes: [GDP, log GDP]
    position: [lat, lon]
    groups: continent
    sectors: 5
  migration:
    study: map-series
    times: [1990, 1995, 2000, 2005]
    graph:
      path: directed/migration/global_flow_of_people_2014.csv.gz
      published: Abel and Sander, Science 2014; GitHub repository null2/globalmigration
      directed: true
      columns: country_orig_id,country_dest_id
      weight: countryflow_{time}
      where: ["countryflow_{time}>0"]
      transform: backbone
    node_data: [*gdp, *plain_gdp, *geography]
    attributes: [GDP, log GDP]
    position: [lat, lon]
    groups: continent
    sectors: 5

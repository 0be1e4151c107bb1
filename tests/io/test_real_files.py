"""Public files as their publishers keep them, with counts that were made independently."""

import numpy as np
import pytest

from tasks.io.read import read_with_account

pytestmark = pytest.mark.slow

ARCS = {"directed": True}
MIGRATION = {**ARCS, "columns": "country_orig_id,country_dest_id"}
SYMBOLS = {"aliases": "ppi/HuRI_supplementary_table_2.tsv.gz", "alias_columns": "4,symbol"}
FILES = [
    ("internet/20250901.as-rel2.txt.bz2", {}, 78_643, 570_696),
    ("internet/20161101.as-rel.txt.bz2", {}, 55_809, 239_064),
    ("internet/toposcope_asrel_201704.txt.gz", {}, 57_214, 250_229),
    ("internet/toposcope_asrel_201806.txt.gz", {}, 61_411, 287_216),
    ("internet/as-caida20071105.txt.gz", {}, 26_475, 53_381),
    ("internet/as-22july06.gml.gz", {}, 22_963, 48_436),
    ("internet/as-22july06.tsv.gz", {}, 22_963, 48_436),
    ("internet/as20graph.txt.gz", {}, 6_474, 12_572),
    ("internet/hyperbolic-map/Internet_edgelist.txt.gz", {}, 23_748, 58_414),
    ("trust/PGPgiantcompo.graph.gz", {}, 10_680, 24_316),
    ("trust/pgp-strong-2009.tsv.gz", {}, 39_796, 197_150),
    ("trust/pgp-strong-2009.tsv.gz", ARCS, 39_796, 301_498),
    ("trust/pgp-strong-2009.tsv.gz", {"mutual": True}, 39_796, 301_498 - 197_150),
    ("ppi/HuRI_supplementary_table_9.tsv.gz", {}, 8_275, 52_088),
    ("ppi/HuRI_supplementary_table_9.tsv.gz", SYMBOLS, 8_272, 52_068),
    ("ppi/HuRI_symbols.tsv.gz", {}, 8_272, 52_068),
    ("ppi/Menche2015_DataS1_interactome.tsv.gz", {}, 13_460, 138_427),
    ("directed/celegans/NeuronConnect.csv", {**ARCS, "where": "Type=S,Sp"}, 279, 2_194),
    ("directed/email/out.radoslaw_email_email.gz", ARCS, 167, 5_783),
    ("directed/email/email-Eu-core.txt", ARCS, 1_005, 24_929),
    ("directed/wiki-Vote.txt.gz", ARCS, 7_115, 103_689),
    ("directed/trade/energy_trade_2015.gml.gz", {**ARCS, "weight": "weight"}, 224, 10_612),
    ("directed/trade/energy_trade_2018.gml.gz", ARCS, 224, 10_871),
    ("directed/trade/gravity_zeros.csv.gz", {**ARCS, "where": "flow>0"}, 166, 17_088),
    ("roads/Philadelphia_net.tntp.gz", {**ARCS, "weight": "free_flow_time"}, 13_389, 40_003),
    ("roads/Goldcoast_network_2016_01.tntp.gz", {**ARCS, "weight": "length"}, 4_807, 11_140),
    ("roads/ChicagoSketch_net.tntp", ARCS, 933, 2_950),
    ("roads/campinas_osmnx.graphml.gz", {**ARCS, "weight": "length"}, 2_181, 5_099),
    ("roads/bremen_time.gr.gz", {**ARCS, "weight": "weight"}, 40_461, 85_111),
    ("roads/bremen_dist.gr.gz", ARCS, 40_461, 85_111),
    ("roads/NY.gr.xz", {}, 264_346, 365_050),
    ("large/tech-RL-caida.edges.gz", {}, 190_914, 607_610),
    ("link-prediction/USAir.mat", {}, 332, 2_126),
    ("link-prediction/NS.mat", {}, 1_589, 2_742),
    ("formats/out.foodweb-baydry", {**ARCS, "weight": "weight"}, 128, 2_137),
    ("formats/chesapeake.mtx", {}, 39, 170),
    ("formats/netscience.mtx", {"weight": "weight"}, 1_589, 2_742),
    ("formats/openflights_usa.graphml.gz", {}, 546, 2_781),
    ("formats/openflights_usa.edges.gz", {}, 546, 2_781),
    ("formats/lesmiserables.gml", {"weight": "value"}, 77, 254),
    ("formats/us-air97.net", {}, 332, 2_126),
    ("formats/jazz.net", {}, 198, 2_742),
    ("formats/diseasome.gexf.gz", ARCS, 1_419, 3_926),
    ("formats/galFiltered.sif", {}, 330, 358),
    ("formats/yeastHighQuality.sif", {}, 3_025, 6_875),
    ("formats/string_interactions.tsv", {"weight": "combined_score"}, 68, 891),
    ("formats/10090.protein.links.detailed.excerpt.txt", {}, 15, 14),
    ("formats/BIOGRID-GENE-111808-4.4.214.tab3.txt", {}, 118, 117),
    ("formats/asoiaf-all-edges.csv", {"weight": "weight"}, 796, 2_823),
]


@pytest.mark.parametrize(("name", "options", "nodes", "links"), FILES)
def test_counts(data, name, options, nodes, links):
    if "aliases" in options:
        options = options | {"aliases": data / options["aliases"]}
    graph = read_with_account(data / name, **options).graph
    assert (graph.node_count, graph.link_count) == (nodes, links)


def test_dense_tables_of_flows(data):
    trade = read_with_account(data / "directed/trade/agtpa_trade_1986_2006.csv.gz", where="trade>0")
    assert (trade.graph.node_count, trade.counts["rows"]) == (69, 99_981)
    assert trade.graph.link_count + trade.counts["repeats"] == 90_057
    path = data / "directed/migration/global_flow_of_people_2014.csv.gz"
    assert read_with_account(path, **MIGRATION).graph.node_count == 196
    flows = [
        read_with_account(path, **MIGRATION, where=f"countryflow_{year}>0").graph.link_count
        for year in (1990, 1995, 2000, 2005)
    ]
    assert (min(flows), max(flows)) == (11_544, 12_278)


def test_gml_and_an_edge_list_of_one_network_give_one_graph(data):
    gml, tsv = (
        read_with_account(data / f"internet/as-22july06.{kind}.gz").graph for kind in ("gml", "tsv")
    )
    assert gml.labels.equals(tsv.labels)
    assert np.array_equal(gml.indices, tsv.indices)


def test_an_old_workbook_equals_its_csv(data):
    book, table = (
        read_with_account(data / f"directed/celegans/NeuronConnect.{kind}", weight="Nbr").graph
        for kind in ("xls.gz", "csv")
    )
    assert book.labels.equals(table.labels)
    assert np.array_equal(book.weights, table.weights)

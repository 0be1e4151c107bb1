import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import geodesica
from tasks.api.pathway import find_pathway
from tasks.geometry.map_files import save_map
from tasks.io.read import read_graph
from tasks.support.errors import InputError

SHOWN, HIDDEN = [f"G{at}" for at in range(20)], {f"G{at}" for at in range(20, 30)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A chain of eight modules of 30 proteins, and a pair apart from them all."""
    folder, module = tmp_path_factory.mktemp("pathway"), np.arange(240) // 30
    chance = np.where(module[:, None] == module, 0.5, 0.004)
    bridges = (np.arange(240) % 30 < 5) & (module != 1)
    chance[((module[:, None] + 1) % 8 == module) & bridges] = 0.5
    chance = np.maximum(chance, chance.T)
    links = np.argwhere(np.triu(np.random.default_rng(0).random(chance.shape) < chance, 1))
    (folder / "links.tsv").write_text("".join(f"G{a}\tG{b}\n" for a, b in links) + "X1\tX2\n")
    (folder / "genes.txt").write_text("\n".join(["g0", *SHOWN[1:], "X1", "NOBODY"]))
    sets = (
        "\t".join([f"module {at}", "", *(f"G{gene}" for gene in range(30 * at, 30 * at + 30))])
        for at in range(8)
    )
    (folder / "sets.gmt").write_text("\n".join(sets))
    (folder / "classes.csv").write_text("gene,class\nG1*,first\n*,second\n")
    return folder


@pytest.fixture(scope="module")
def graph(folder):
    return read_graph(folder / "links.tsv")


@pytest.fixture(scope="module")
def maps(graph):
    return find_pathway(graph, SHOWN, maps=2, nulls=0).maps


@pytest.mark.parametrize("method", ["combined", "random-walk", "geodesic"])
def test_each_method_finds_the_rest_of_a_module(graph, maps, method):
    found = find_pathway(graph, SHOWN, method=method, top=15, maps=maps, nulls=0).candidates
    assert found["rank"].tolist() == list(range(1, 16))
    assert found["score"].is_monotonic_decreasing
    assert len(HIDDEN & set(found["node"])) >= 9
    assert not set(SHOWN) & set(found["node"])
    for row in found.itertuples():
        around = set(graph.labels[graph.neighbours(graph.positions([row.node])[0])])
        assert row.links_to_genes == len(around & set(SHOWN))
        assert set(row.support.split("; ")) <= (around & set(SHOWN) or around)


def test_a_module_comes_back_when_hidden_and_has_significant_candidates(graph, maps):
    found = find_pathway(graph, SHOWN, top=20, maps=maps, nulls=1)
    (test,) = found.recovery.itertuples()
    assert test.recall > 0.9 and test.random_recall < 0.25 and test.p_value < 1e-6
    assert set(found.candidates.query("adjusted_p_value < 0.05")["node"]) >= HIDDEN


@pytest.mark.parametrize(
    "network",
    [
        nx.powerlaw_cluster_graph(500, 3, 0.5, seed=0),
        nx.random_geometric_graph(400, 0.1, seed=0),
        nx.gnm_random_graph(400, 1600, seed=0),
    ],
)
@pytest.mark.parametrize("hubs", [False, True])
def test_random_genes_do_not_stand_out(network, hubs):
    graph = read_graph(nx.Graph(network.edges))
    chances = graph.degrees ** (2.0 * hubs)
    genes = np.random.default_rng(1).choice(graph.labels, 25, False, chances / chances.sum())
    found = find_pathway(graph, genes, top=30, maps=1, nulls=1)
    assert (found.candidates["adjusted_p_value"] > 0.05).all()
    assert found.recovery["p_value"][0] > 0.05 and "does not stand out" in repr(found)


def test_the_figure_names_the_genes_nearest_the_geodesic_that_it_shows(graph, maps):
    found = find_pathway(graph, graph.labels[::4], maps=maps, nulls=0)
    given = found.members().query("role == 'given'").dropna(subset="r")
    distances = found.geodesic.distance((given["r"].to_numpy(), given["theta"].to_numpy()))
    named = {text.get_text() for text in found.draw().axes[0].texts} - {"A", "B"}
    assert named == set(given["name"].iloc[np.argsort(distances, kind="stable")[:14]])


def test_the_figure_keeps_its_letters_on_the_page(graph, maps):
    figure = find_pathway(graph, SHOWN, maps=maps, nulls=0).draw()
    figure.draw_without_rendering()
    letters = [text for text in figure.findobj(Text) if text.get_text() in ("a", "b")]
    assert len(letters) == 2 and all(text.get_window_extent().x0 > 2 for text in letters)


def test_any_command_knows_proteins_by_the_symbols_of_a_gene_table(cli, folder, tmp_path):
    symbols = ["TWIN", "TWIN", *(f"SYM{at}" for at in range(2, 240))]
    table = pd.DataFrame({"protein_id": [f"G{at}" for at in range(240)], "symbol": symbols})
    table.to_csv(names := tmp_path / "names.csv", index=False)
    links = folder / "links.tsv"
    renamed = read_graph(links, gene_table=names)
    assert {"G0", "G1", "SYM2", "X1"} < set(renamed.labels) and renamed.node_count == 242
    done = cli("relevance", links, "SYM5", "SYM100", "--gene-table", names)
    assert done.status == 0 and "238 of 242 nodes go by their gene symbols" in done.err


def test_one_gene_needs_no_geodesic(graph, maps):
    result = find_pathway(graph, ["X1"], maps=maps)
    assert result.candidates["node"].tolist() == ["X2"]
    assert (result.geodesic, result.alignment) == (None, None)


def test_python_takes_files_as_the_command_does(folder, maps):
    files = {"classes": folder / "classes.csv", "enrich": str(folder / "sets.gmt")}
    result = find_pathway(
        folder / "links.tsv", folder / "genes.txt", top=12, maps=maps[0], nulls=0, **files
    )
    assert result.enrichment["term"][0] == "module 0"
    assert result.branches["class"].tolist() == ["first", "second"]


def test_a_map_of_another_network_is_refused(maps):
    with pytest.raises(InputError, match="places none"):
        find_pathway(nx.karate_club_graph(), [0, 1, 2], maps=maps)


def test_the_gene_table_helps_to_choose_the_column(graph, maps, tmp_path):
    (tmp_path / "hits.csv").write_text("probe7,P1\nprobe9,P2\n")
    table = pd.DataFrame({"id": ["G1", "G2"], "symbol": ["P1", "P2"]})
    result = find_pathway(graph, tmp_path / "hits.csv", gene_table=table, maps=maps)
    assert result.genes["node"].tolist() == ["G1", "G2"]


def test_empty_cells_of_a_column_are_no_genes(graph, maps):
    result = find_pathway(graph, pd.Series(["G1", None]), maps=maps)
    assert result.genes["gene"].tolist() == ["G1"]


def test_the_command_says_why_there_are_no_candidates(cli, folder, tmp_path):
    (tmp_path / "pair.txt").write_text("X1, X2")
    done = cli("pathway", folder / "links.tsv", tmp_path / "pair.txt", "--maps", 1)
    assert "connected to no other gene" in done.err


def test_labels_may_be_numbers():
    found = find_pathway(read_graph(nx.karate_club_graph()), [0, 1, 2], top=3, maps=1, nulls=3)
    assert set(found.candidates["node"]) <= {3, 7, 8, 13, 17, 19, 21}
    assert found.members()["name"][0] == "0"


@pytest.mark.parametrize(
    ("genes", "options", "message"),
    [
        (["7157"], {}, "gene_table"),
        ([], {}, "empty"),
        (pd.DataFrame({"gene": SHOWN}), {}, "column of genes"),
        (["G1", "G2"], {"method": "geodesic"}, "needs 3 genes"),
        (SHOWN, {"method": "walk"}, "unknown method"),
        (SHOWN, {"top": 0}, "top: .*0"),
        (SHOWN, {"enrich": {"term": ["7157"]}}, "No gene of the 1 gene sets"),
        (7157, {}, "not int"),
        (SHOWN, {"set": "module 1"}, "from a GMT file"),
        (SHOWN, {"top": "many"}, "top: "),
        (SHOWN, {"gene_table": {"G1": "A"}}, "a file or a DataFrame"),
        (SHOWN, {"classes": ["first"]}, "a file or a dict"),
        (SHOWN, {"enrich": 3}, "a GMT file"),
        (SHOWN, {"similarity": {"alfa": 0.1}}, "alpha"),
        (SHOWN, {"maps": 0}, "maps: .*0"),
    ],
)
def test_mistakes_are_explained(graph, maps, genes, options, message):
    with pytest.raises(InputError, match=message):
        find_pathway(graph, genes, **{"maps": maps, **options})


@pytest.mark.parametrize("flags", [(), ("--transform", "similarity")])
def test_the_command_writes_every_output(cli, folder, tmp_path, flags):
    files = {"out": "a.csv", "genes-out": "b.csv", "terms-out": "c.csv", "graphml": "d.graphml"}
    written = [part for flag, name in files.items() for part in (f"--{flag}", tmp_path / name)]
    done = cli(
        *("pathway", folder / "links.tsv", folder / "genes.txt", "--top", 12, "--nulls", 9),
        *("--classes", folder / "classes.csv", "--enrich", folder / "sets.gmt", "--maps", 2),
        *("--plot", tmp_path / "disk.svg", *written, *flags),
    )
    assert done.status == 0, done.err
    candidates, genes, terms = (pd.read_csv(tmp_path / f"{name}.csv") for name in "abc")
    assert list(candidates)[:3] == ["rank", "node", "score"]
    assert set(candidates["node"]) >= HIDDEN
    counts = {"matched": 19, "letter case": 1, "lost in filtering": 1, "absent": 1}
    assert genes["status"].value_counts().to_dict() == counts
    assert "1 absent from the network: NOBODY" in done.err
    assert terms.loc[0, ["term", "cluster", "overlap"]].tolist() == ["module 0", 1, 10]
    roles = dict(nx.read_graphml(tmp_path / "d.graphml").nodes(data="role"))
    assert (len(roles), roles["G0"], roles["G25"]) == (33, "given", "candidate")
    assert "1: module 0" in (tmp_path / "disk.svg").read_text()


def test_renamed_nodes_answer_to_their_old_names(cli, folder, tmp_path):
    (tmp_path / "names.csv").write_text("".join(f"G{at},P{at}\n" for at in range(240)))
    done = cli(
        *("pathway", folder / "links.tsv", folder / "sets.gmt", "--set", "module 2"),
        *("--aliases", tmp_path / "names.csv", "--nulls", 0, "--maps", 1),
    )
    assert "30 matched by alias" in done.err


def test_the_command_says_what_it_took_a_synonym_for(cli, folder, tmp_path):
    (tmp_path / "table.csv").write_text("symbol,synonyms\nG1,OLD|BOTH\nG2,BOTH\n")
    (tmp_path / "list.txt").write_text("OLD\nBOTH\n2-Sep\n")
    done = cli(
        *("pathway", folder / "links.tsv", tmp_path / "list.txt", "--maps", 1),
        *("--gene-table", tmp_path / "table.csv"),
    )
    assert "synonyms: OLD (G1)" in done.err
    assert "not used: BOTH (G1 | G2)" in done.err
    assert "(retype them as text): 2-Sep" in done.err


def test_a_saved_map_gives_the_same_ranking(cli, folder, graph, maps, tmp_path):
    save_map(maps[0], tmp_path / "map.csv")
    cli(
        *("pathway", folder / "links.tsv", folder / "genes.txt", "--method", "geodesic"),
        *("--map", tmp_path / "map.csv", "--nulls", 0, "--out", tmp_path / "out.csv"),
    )
    expected = find_pathway(graph, SHOWN, method="geodesic", maps=maps[:1], nulls=0).candidates
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv")["score"], expected["score"], 1e-3)


def test_the_studies(folder, tmp_path):
    shared = {"graph": str(folder / "links.tsv"), "maps": 1}
    sets = str(folder / "sets.gmt")
    experiments = {
        "one": {"study": "pathway", "genes": sets, "set": "module 1", "nulls": 3, **shared},
        "all": {"study": "gene-recovery", "gene_sets": sets, "top": 12, "splits": 2, **shared},
    }
    campaign = {"name": "small", "experiments": experiments}
    tables = geodesica.run(campaign, out=tmp_path, serial=True)
    assert len(tables["one-alignment"]) == 2
    recall = tables["all"].groupby("method")["recall"].mean()
    assert len(tables["all"]) == 8 * 2 * 6
    assert recall["combined"] > 0.9 > 0.3 > recall["degree"]


@pytest.mark.slow
def test_shipped_campaigns(cli, data, tmp_path):
    def run(name, table, *settings):
        flags = [part for setting in ("maps=1", *settings) for part in ("--set", setting)]
        done = cli("run", name, "--serial", "--out", tmp_path / name, *flags)
        assert done.status == 0, done.err
        return pd.read_parquet(tmp_path / name / "tables" / f"{table}.parquet")

    terms = run("pathways", "ubiquitin-enrichment", "replicates=1", "nulls=3", "method=combined")
    assert "ubiquitin" in terms["term"][0].lower()
    recall = run("gene-recovery", "menche", "pathways=10", "splits=1").groupby("method")["recall"]
    assert recall.mean()["combined"] > recall.mean()["random-walk"] > recall.mean()["degree"]


def test_direction_is_dropped_with_a_remark(cli, folder):
    given = ("pathway", folder / "links.tsv", folder / "genes.txt", "--maps", 1, "--nulls", 0)
    plain, directed = cli(*given), cli(*given, "--directed")
    assert (directed.status, directed.out) == (0, plain.out)
    assert "do not use the direction" in directed.err

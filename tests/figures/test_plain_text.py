"""Users' text stays text in every figure."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import geodesica
from tasks.figures.style import figure_bytes, new_figure
from tasks.studies.catalogue import STUDIES
from tasks.support.files import PROJECT_ROOT

# Not valid TeX, and with the underscore for which a legend would drop it.
ODD = r"_$\frac$"


def words_of(svg):
    return "".join(ElementTree.fromstring(svg).itertext())


def test_text_that_is_added_later_is_not_read_as_tex_either(tmp_path):
    figure, (axes,) = new_figure()
    axes.set_title(f"{ODD} \x01 北京")
    axes.set_xticks(range(30), [ODD] * 30)
    assert words_of(figure_bytes(figure, "svg")).count(ODD) == 31
    axes.set_title(ODD)
    figure.savefig(tmp_path / "own.png", bbox_inches="tight")


def test_every_figure_is_made_by_the_house_style():
    sources = [*PROJECT_ROOT.glob("tasks/**/*.py"), *PROJECT_ROOT.glob("runner/**/*.py")]
    makers = [x.name for x in sources if re.search(r"Figure\(|import.* pyplot", x.read_text())]
    assert makers == ["style.py"]


@pytest.mark.slow
def test_odd_names_in_every_study_and_picture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tasks.figures.style.FIGURE_KINDS", ("png", "svg"))
    monkeypatch.setattr("tasks.figures.style.for_a_phone", lambda figure: None)
    graph, _ = geodesica.generate_graph(80, mean_degree=6, temperature=0.2)
    names = np.array([f"{ODD}{node}" for node in range(graph.node_count)])
    links = pd.DataFrame(dict(zip(["source", "target"], names[[*graph.links()],], strict=True)))
    links = links.assign(length=1.0 + links.index % 3)
    pd.concat(links.assign(year=year) for year in (1, 2)).to_csv("years.csv", index=False)
    links.to_csv("links.csv", index=False)
    nodes = {"node": names, f"{ODD}size": graph.degrees, "group": names[graph.degrees % 2]}
    pd.DataFrame(nodes).to_csv("nodes.csv", index=False)
    (tmp_path / "sets.gmt").write_text("\t".join([ODD, ODD, *names[:15]]))
    (tmp_path / "genes.txt").write_text("\n".join(names[:12]))
    network = {"path": "links.csv", "label": ODD, "weight": "length"}
    unweighted = {"path": "links.csv", "label": ODD}
    methods = {"methods": [{"name": "degree", "label": ODD}], "trials": 32}
    described = {"node_data": ["nodes.csv"], "attributes": [f"{ODD}size"]}
    options = {
        "embedding-quality": {
            "embedders": [{"label": ODD}],
            "baselines": ["degree"],
            "measures": ["held-out"],
        },
        "angle-recovery": {"graph": {"generator": "hyperbolic", "nodes": 80, "label": ODD}},
        "backbone": {"graph": network},
        "fit-report": {"samples": 1},
        "map-analysis": described | {"groups": "group"},
        "map-series": {
            "graph": {"path": "years.csv", "where": ["year={time}"]},
            "times": [1, 2],
            "follow": [f"{ODD}3"],
        },
        "collateral-damage": methods | {"most_removed": 5, "sources": 5},
        "link-removal": methods | {"pairs": 3},
        "pair-close-up": {"trials": 32},
        "parameter-grid": methods
        | {"pairs": 2, "sweep": {"missing": [0.1, 0.2], "spurious": [0, 0.1]}},
        "path-probabilities": methods | {"pairs": 3, "missing": 0.2},
        "gene-recovery": {"gene_sets": "sets.gmt", "methods": ["degree"], "splits": 1},
        "pathway": {"genes": "genes.txt", "nulls": 10},
        "a-star": {"graph": network, "heuristics": ["dijkstra"], "queries": 3},
        "embeddability": {"graph": network},
        "geometry-fit": {"graph": network, "dims": [2], "sources": 3, "landmarks": 10},
        "travel-time-map": {"graph": network, "sources": 3},
    }
    # The nodes of routes are AS numbers, and `predict` draws nothing.
    assert {x for x in STUDIES if not x.startswith(("route", "predict"))} <= options.keys()
    experiments = {}
    for name, own in options.items():
        other = own.get("graph", unweighted)
        swept = {} if name == "map-series" else {"graph": [other]}
        experiments[name] = {"study": name, **own, "sweep": swept | own.get("sweep", {})}
    geodesica.run({"experiments": experiments}, out="out", serial=True)
    drawn = {x.stem: words_of(x.read_bytes()) for x in tmp_path.glob("out/figures/*.svg")}
    assert all(any(stem.startswith(name) for stem in drawn) for name in options)
    for name in ("collateral-damage", "link-removal", "map-series", "pathway", "path-prob"):
        assert any(ODD in words for stem, words in drawn.items() if stem.startswith(name)), name

    network_map = geodesica.embed("links.csv")
    found = geodesica.fit_paths("links.csv", missing=0.2).answer([tuple(names[[40, 70]])])
    for figure in found.draw(), geodesica.draw_map(network_map, "links.csv", path=names[:3]):
        assert ODD in words_of(figure_bytes(figure, "svg"))
        figure.savefig("own.png")

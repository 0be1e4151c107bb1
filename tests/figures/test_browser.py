"""The page in a real browser, checked against Python."""

from dataclasses import replace
from itertools import combinations

import mpmath
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import geodesica
from tasks.geometry.maps import HyperbolicMap
from tasks.graph.graph import Graph
from tasks.paths.map_methods import near_geodesic
from tests.figures.browser import ask, chromium, open_page
from tests.geometry.formulas import segment_distance
from tests.routing.internet import small_internet

pytestmark = pytest.mark.slow
HOSTILE = ["</script><script>document.title='run'</script>", "<img src=x>", "=1+1", 'é "a", b']
OFFSETS = """[...network.labels.keys()].map((node) =>
    picture.spotOf(node).map((at, axis) => (at - picture.middle[axis]) / picture.scale))"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def tab(browser):
    """It fails the test if the page meets an error or asks for anything but itself."""
    page = browser.new_page(viewport={"width": 1100, "height": 700}, reduced_motion="reduce")
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda asked: asked.url.startswith("http") and trouble.append(asked.url))
    yield page
    page.close()
    assert trouble == []


@pytest.fixture
def show(tab, tmp_path):
    def opening(page):
        page.save(tmp_path / "map.html")
        open_page(tab, tmp_path / "map.html")

    return opening


@pytest.fixture(scope="module")
def world():
    graph, truth = geodesica.generate_graph(400, temperature=0.3, seed=1)
    labels = pd.Index([*HOSTILE, *(f"n{each}" for each in range(len(HOSTILE), 400))])
    return replace(graph, labels=labels, attributes={}), replace(truth, labels=labels)


def find(tab, label, box="first"):
    tab.fill(f"#{box}", label)
    tab.press(f"#{box}", "Enter")


def saved(tab, button):
    with tab.expect_download() as saving:
        tab.get_by_role("button", name=button).click()
    return saving.value.path()


def far_pair(graph):
    hops = nx.shortest_path_length(graph.to_networkx(), graph.labels[graph.degrees.argmax()])
    source = max(hops, key=hops.get)
    hops = nx.shortest_path_length(graph.to_networkx(), source)
    return source, max(hops, key=hops.get)


def test_a_pair_has_the_distances_and_paths_that_python_finds(tab, show, world):
    graph, truth = world
    show(geodesica.explore(graph, truth))
    pair = far_pair(graph)
    find(tab, pair[0])
    find(tab, pair[1], "second")
    table = pd.read_csv(saved(tab, "as CSV")).set_index("node")
    a, b = graph.positions(pair)
    exact = pd.Series(segment_distance(truth.point(a), truth.point(b), truth.point()), graph.labels)
    assert table["distance_to_geodesic"].to_numpy() == pytest.approx(exact[table.index], abs=1e-6)
    assert set(exact.drop(list(pair)).nsmallest(20).index) <= set(table.index)
    paths = list(nx.all_shortest_paths(graph.to_networkx(), *pair))
    shares = pd.Series([node for path in paths for node in path[1:-1]]).value_counts() / len(paths)
    assert table.query("share_of_paths > 0")["share_of_paths"].to_dict() == pytest.approx(
        dict(shares)
    )
    assert f"{truth.distance(a, b):.2f}. {len(paths)} observed" in tab.inner_text("#status")


def test_the_rim_stays_exact_after_many_translations(tab, show):
    random = np.random.default_rng(0)
    r = np.append(random.uniform(1, 40, 20), np.full(20, 40.0))
    theta = np.append(random.uniform(0, 6, 20), 2 + 1e-15 * np.arange(20) ** 3)
    graph = Graph.from_links(40, range(39), range(1, 40))
    show(geodesica.explore(graph, HyperbolicMap(graph.labels, r, theta, 40.0, 0.5)))
    tab.select_option("#model", "native")
    for label in ["3", "39", "11", "25", "21"]:
        find(tab, label)
        tab.get_by_role("button", name="Centre on").click()
    with mpmath.workdps(80):
        ball = [
            mpmath.tanh(mpmath.mpf(a) / 2) * mpmath.expj(b) for a, b in zip(r, theta, strict=True)
        ]
        for node in (3, 39, 11, 25, 21):
            centre = ball[node]
            ball = [(z - centre) / (1 - mpmath.conj(centre) * z) for z in ball]
        exact = np.array([complex(2 * mpmath.atanh(abs(z)) * mpmath.sign(z)) for z in ball])
    assert np.array(ask(tab, OFFSETS)) @ [1, -1j] == pytest.approx(exact, abs=1e-7)
    # A frame places all its points by a quicker formula.
    gaps = "[...network.ranked].map((node, at) => picture.spotOf(node)[0] - picture.xs[at])"
    assert ask(tab, gaps) == pytest.approx(np.zeros(40), abs=1e-6)
    tab.select_option("#model", "fanned")
    assert np.hypot(*np.transpose(ask(tab, OFFSETS))) == pytest.approx(np.abs(exact), abs=1e-7)
    tab.select_option("#model", "poincare")
    assert np.array(ask(tab, OFFSETS)) @ [1, -1j] == pytest.approx([*map(complex, ball)], abs=1e-7)


def test_the_mouse_hovers_selects_drags_pans_and_zooms(tab, show, world):
    graph, truth = world
    show(geodesica.explore(graph, truth))
    hub = int(graph.degrees.argmax())
    spot, middle = ask(tab, "[picture.spotOf(given), picture.middle]", hub)
    tab.mouse.move(*spot)
    tip = tab.inner_text("#tip")
    assert graph.labels[hub] in tip and f"{truth.r[hub]:.2f}" in tip
    tab.mouse.click(*spot)
    neighbours = pd.read_csv(saved(tab, "as CSV"))
    assert len(neighbours) == graph.degrees[hub] == ask(tab, "picture.answer.lines.length")
    tab.mouse.move(*spot)
    tab.mouse.down()
    tab.mouse.move(*np.mean([spot, middle], axis=0))
    assert np.hypot(*ask(tab, OFFSETS)[hub]) == pytest.approx(truth.r[hub] / 2, abs=0.1)
    tab.mouse.move(*middle)
    tab.mouse.up()
    drawn = np.hypot(*np.transpose(ask(tab, OFFSETS)))
    assert drawn == pytest.approx(truth.distance(hub, np.arange(400)), abs=1e-8)
    tab.mouse.move(20, 600)
    tab.mouse.down()
    tab.mouse.move(60, 630)
    tab.mouse.up()
    assert ask(tab, "picture.pan") == [40, 30]
    tab.mouse.move(middle[0] + 40, middle[1] + 30)
    tab.mouse.wheel(0, -400)
    tab.wait_for_timeout(300)
    assert ask(tab, "picture.zoom") > 2 and ask(tab, "picture.pan") == pytest.approx(
        [40, 30], abs=2
    )


def test_it_works_by_keyboard_on_a_narrow_screen(tab, show, world):
    tab.set_viewport_size({"width": 360, "height": 640})
    show(geodesica.explore(*world))
    for key in ["/", "N", "1", "7", "Enter", "Tab", "n", "2", "5", "ArrowDown", "Enter"]:
        tab.keyboard.press(key)
    assert tab.input_value("#first") == "n17" and tab.input_value("#second").startswith("n25")
    assert "Hyperbolic distance" in tab.inner_text("#status")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    assert ask(tab, OFFSETS)[17] == [0, 0]
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    for key in ["0", "+", "ArrowLeft"]:
        tab.press("#map", key)
    assert ask(tab, "[picture.zoom, ...picture.pan]") == [1.4, 40, 0]
    tab.press("#map", "Shift+ArrowUp")
    centre = ask(tab, "picture.standpoint.centre")
    assert (centre["r"], centre["theta"]) == pytest.approx((0.5, np.pi / 2))
    tab.keyboard.press("Escape")
    assert ask(tab, "picture.answer") is None


def test_labels_stay_text(tab, show, world):
    graph, truth = world
    data = pd.DataFrame({"node": graph.labels, HOSTILE[1]: HOSTILE[0]})
    show(geodesica.explore(graph, truth, node_data=data, colour=HOSTILE[1], title=HOSTILE[0]))
    assert tab.inner_text("h1") == HOSTILE[0] and HOSTILE[0] in tab.inner_text("#legend")
    for node, label in enumerate(HOSTILE):
        find(tab, label)
        assert f"Centre on {label}" in tab.inner_text("#answer")
        find(tab, graph.labels[graph.neighbours(node)[0]])
        names = pd.read_csv(saved(tab, "as CSV"))["node"].tolist()
        assert label.replace("=1", "'=1") in names
    assert tab.locator("img").count() == 0 and tab.title() != "run"


def test_names_never_overlap_and_the_picture_is_saved(tab, show, world):
    graph, truth = world
    show(geodesica.explore(graph, truth, node_data=pd.DataFrame({"size": truth.r}, graph.labels)))
    seen = set()
    for _ in range(3):
        names = ask(tab, "picture.names")
        assert {name["text"] for name in names} - seen
        seen |= {name["text"] for name in names}
        for a, b in combinations(sorted(names, key=lambda name: name["x"]), 2):
            assert a["x"] + a["width"] <= b["x"] or abs(a["y"] - b["y"]) >= a["height"]
        tab.mouse.move(*ask(tab, "picture.spotOf(network.ranked.at(-1))"))
        tab.mouse.wheel(0, -400)
        tab.wait_for_timeout(300)
    tab.get_by_role("button", name="Reset").click()
    assert "around" in tab.inner_text("#legend")
    tab.select_option("#colour", label="size")
    assert f"{truth.r.max():.3g}" in tab.inner_text("#legend")
    picture = Image.open(saved(tab, "Save picture"))
    assert picture.height == 700 and len(picture.getcolors(1 << 24)) > 100


def test_a_directed_map_shows_both_sides(tab, show):
    graph = geodesica.read_graph(nx.gnp_random_graph(40, 0.1, seed=1, directed=True), directed=True)
    both = geodesica.embed(graph)
    show(geodesica.explore(graph, both))
    in_sight = "picture.xs.filter(Number.isFinite).length"
    assert ask(tab, in_sight) == both.outgoing.placed.sum() + both.incoming.placed.sum()
    tab.select_option("#sides", "in")
    assert ask(tab, in_sight) == both.incoming.placed.sum()
    nearness = ask(tab, "[...network.nearness(0, 1)]")
    assert nearness == pytest.approx(-near_geodesic(both, 0, 1), nan_ok=True)
    paths = list(nx.all_shortest_paths(graph.to_networkx(), *graph.labels[:2]))
    assert ask(tab, "network.shortestPaths(0, 1).count") == len(paths)


def test_answers_of_paths_tell_guessed_links_from_observed(tab, show, world):
    graph = geodesica.remove_links(world[0], 0.5, seed=1)
    answers = geodesica.fit_paths(graph, missing=0.5).answer([far_pair(graph)])
    show(answers.explore())
    table = pd.read_csv(saved(tab, "as CSV"))
    assert table["probability"].to_numpy() == pytest.approx(answers.nodes["probability"])
    assert {"observed link", "guessed link"} <= set(tab.inner_text("#legend").splitlines())
    links = ask(tab, "network.findings[0].links")
    observed = sum(head in graph.neighbours(tail) for tail, head in links)
    assert ask(tab, "picture.answer.lines.filter((line) => !line.dashes).length") == observed
    tab.get_by_role("button", name="Observed paths").click()
    assert "observed shortest path" in tab.inner_text("#status")


def test_pathways_and_routes_have_pages(tab, show, world):
    graph, truth = world
    genes = list(graph.labels[np.argsort(truth.theta)[:12]])
    show(geodesica.find_pathway(graph, genes, maps=truth, nulls=0, top=7).explore())
    assert len(pd.read_csv(saved(tab, "as CSV"))) == 7 and "geodesic" in tab.inner_text("#legend")
    topology, network_map = small_internet()
    routes = ["100 10 1 2 14 181", "100 10 1 2 14 181 330"]
    show(geodesica.check_routes(topology, routes, network_map=network_map, threshold=15).explore())
    assert "AS181-AS330" in tab.inner_text("#status")
    assert "not in the topology" in tab.inner_text("#legend")
    tab.select_option("#finding", label=f"ok: {routes[0]}")
    assert "not in the topology" not in tab.inner_text("#legend")


def test_the_page_works_inside_a_notebook_frame(tab, tmp_path, world):
    (tmp_path / "cell.html").write_text(geodesica.explore(*world)._repr_html_(), "utf-8")
    tab.goto((tmp_path / "cell.html").as_uri())
    frame = tab.frames[1]
    frame.wait_for_selector("body[aria-busy=false]")
    find(frame, "n17")
    assert "link" in frame.inner_text("#status")


def test_the_reports_data_can_be_saved(tab, project):
    project.code("def f(rng): return {'x': rng.random()}")
    tables = project.run(trials=5)
    tab.goto((project.root / "results/x/report.html").as_uri())
    with tab.expect_download() as saving:
        tab.get_by_role("link", name="x.csv").click()
    assert pd.read_csv(saving.value.path())["x"].to_numpy() == pytest.approx(tables["x"]["x"])


def test_the_internets_page_is_small(tab, tmp_path, cli):
    assert cli("explore", "as-22july06", "--out", tmp_path / "map.html").status == 0
    assert (tmp_path / "map.html").stat().st_size < 5e6
    open_page(tab, tmp_path / "map.html")
    find(tab, "701")
    assert tab.inner_text("#status") == "2,390 links."

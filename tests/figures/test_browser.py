"""The page in real browsers, checked against Python."""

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
from tests.figures.browser import ask, browsers, download, open_page
from tests.geometry.formulas import segment_distance
from tests.routing.internet import small_internet

pytestmark = pytest.mark.slow
HOSTILE = ["</script><script>document.title='run'</script>", "<img src=x>", "=1+1", 'é "a", b']
LONG = "Daenerys_of_the_House_Targaryen_the_First_of_Her_Name_Unburnt1"
OFFSETS = """[...network.labels.keys()].map((node) =>
    picture.spotOf(node).map((at, axis) => (at - picture.middle[axis]) / picture.scale))"""
in_both = pytest.mark.parametrize("tab", ["chromium", "firefox"], indirect=True)
on_a_phone = pytest.mark.parametrize("tab", ["phone"], indirect=True)
DESKTOP = {"viewport": {"width": 1100, "height": 700}}
SCREENS = {
    "chromium": ("chromium", DESKTOP),
    "firefox": ("firefox", DESKTOP),
    "phone": ("chromium", {"viewport": {"width": 360, "height": 640}, "has_touch": True}),
}


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    with browsers(downloads) as named:
        yield named


@pytest.fixture
def tab(browser, downloads, request):
    """It fails the test if the page meets an error or asks for anything but itself."""
    name, screen = SCREENS[getattr(request, "param", "chromium")]
    page = browser(name).new_page(reduced_motion="reduce", **screen)
    page.downloads, trouble = downloads, []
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


@pytest.fixture(scope="module")
def answers(world):
    graph = geodesica.remove_links(world[0], 0.5, seed=1)
    return geodesica.fit_paths(graph, missing=0.5).answer([far_pair(graph)])


@pytest.fixture(scope="module")
def cast():
    """A star of 250 nodes with names and columns as users have them."""
    labels = pd.Index(["hub", LONG, "Jon-Snow", "3356", "北京", *(f"n{x}" for x in range(5, 250))])
    at = np.arange(250)
    graph = Graph.from_links(labels, 0 * at[1:], at[1:])
    star = HyperbolicMap(labels, 1 + 9.0 * (at > 0), at / 40, 10.0, 0.5)
    columns = {
        "class": np.where(at < 248, at % 4 + 1, np.nan),
        "year": 1996 + at % 21,
        "zip": [f"0{1004 + x % 20}" if x < 240 else "" for x in at],
        "area": at + 1234.5,
    }
    return geodesica.explore(graph, star, node_data=pd.DataFrame(columns, labels), colour="class")


def find(tab, label, box="first"):
    tab.fill(f"#{box}", label)
    tab.press(f"#{box}", "Enter")


def saved(tab, button):
    return download(tab, tab.get_by_role("button", name=button), tab.downloads)


def far_pair(graph):
    hops = nx.shortest_path_length(graph.to_networkx(), graph.labels[graph.degrees.argmax()])
    source = max(hops, key=hops.get)
    hops = nx.shortest_path_length(graph.to_networkx(), source)
    return source, max(hops, key=hops.get)


@in_both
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


@in_both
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


@in_both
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
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    for key in ["0", "+", "ArrowLeft"]:
        tab.press("#map", key)
    assert ask(tab, "[picture.zoom, ...picture.pan]") == [1.4, 40, 0]
    tab.press("#map", "Shift+ArrowUp")
    centre = ask(tab, "picture.standpoint.centre")
    assert (centre["r"], centre["theta"]) == pytest.approx((0.5, np.pi / 2))
    tab.keyboard.press("Escape")
    assert ask(tab, "picture.answer") is None


@in_both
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


@in_both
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
    find(tab, str(graph.labels[0]))
    find(tab, str(graph.labels[1]), "second")
    assert f" {len(paths)} observed shortest path" in tab.inner_text("#status")


@in_both
def test_a_pairs_routes_run_apart_as_in_its_figure(tab, show, answers):
    show(answers.explore())
    routes, pair = answers.routes, answers.nodes.loc[0, ["source", "target"]].tolist()
    table = pd.read_csv(saved(tab, "as CSV"))
    assert table["probability"].to_numpy() == pytest.approx(answers.nodes["probability"])
    own = routes.drop(columns=["source", "target"])
    pd.testing.assert_frame_equal(pd.read_csv(saved(tab, "Save routes")), own)
    assert tab.locator(".routes small").all_inner_texts() == routes["link"].tolist()
    assert {"observed link", "guessed link"} <= set(tab.inner_text("#legend").splitlines())

    spots = np.array(ask(tab, "chart.stops.map((stop) => stop.spot)"))
    lines = answers.draw().axes[0].lines
    dots = np.array([x.get_xydata()[0] for x in lines if x.get_marker() == "o"])
    assert (spots - spots[0]) / np.ptp(spots, 0) == pytest.approx(
        (dots - dots[0]) / np.ptp(dots, 0)
    )
    picture = Image.open(saved(tab, "Save picture")).convert("RGB")
    pixels = np.asarray(picture)[:, : ask(tab, "chart.canvas.width")]
    for y, (_, route) in zip(np.unique(spots[:, 1]), routes.groupby("route"), strict=True):
        dashed = (pixels[int(y)] == (0xB0, 0x17, 0x9B)).all(axis=1).any()
        assert dashed == (route["link"] == "guessed").any()

    number = routes.query("link == 'guessed'")["route"].iloc[0]
    tab.get_by_role("button", name=f"Route {number}").click()
    dashed = ask(tab, "picture.answer.lines.map((line) => line.dashes.length > 0)")
    assert dashed == (routes.query("route == @number")["link"] == "guessed").tolist()
    assert ask(tab, "new Set(picture.answer.marks.map((x) => x.node)).size") == len(dashed) + 1

    find(tab, pair[1])
    find(tab, pair[0], "second")
    assert pd.read_csv(saved(tab, "as CSV")).equals(table)
    assert pd.read_csv(saved(tab, "Save routes"))["from_node"][0] == pair[1]
    tab.get_by_role("button", name="Observed paths").click()
    assert "observed shortest path" in tab.inner_text("#status")


@pytest.mark.parametrize("name, lengths", [("km", True), ("flow", False)])
def test_observed_paths_follow_the_weights(tab, show, world, name, lengths):
    graph, truth = world
    links = nx.to_pandas_edgelist(graph.to_networkx())
    links[name] = 2 ** np.random.default_rng(0).integers(0, 3, len(links))
    show(geodesica.explore(geodesica.read_graph(links, weight=name), truth))
    peer = nx.from_pandas_edgelist(
        links.assign(w=links[name] ** (1.0 if lengths else -1.0)), edge_attr="w"
    )
    source, target = far_pair(graph)
    find(tab, source)
    assert name in pd.read_csv(saved(tab, "as CSV"))
    find(tab, target, "second")
    paths = list(nx.all_shortest_paths(peer, source, target, "w"))
    total = nx.path_weight(peer, paths[0], "w")
    assert f" {len(paths)} observed" in tab.inner_text("#status")
    assert f"{name}, with a total of {total:g}" in tab.inner_text("#status")
    routes = pd.read_csv(saved(tab, "Save routes")).groupby("route")["to_node"]
    assert len(routes) == min(len(paths), 8) and all([source, *x] in paths for _, x in routes)
    tab.select_option("#meaning", "hops")
    assert f"of {nx.shortest_path_length(peer, source, target)} hops" in tab.inner_text("#status")


@in_both
def test_centring_brings_the_neighbours_into_sight(tab, show, world):
    graph, truth = world
    show(geodesica.explore(graph, truth))
    node = int(np.argmax(truth.r * (graph.degrees > 2)))
    find(tab, graph.labels[node])
    for model in "poincare", "native", "fanned":
        tab.select_option("#model", model)
        for _ in range(3):
            tab.click("#closer")
        tab.get_by_role("button", name="Centre on").click()
        spots = ask(
            tab, "given.map((node) => picture.spotOf(node))", graph.neighbours(node).tolist()
        )
        assert 250 < np.hypot(*np.subtract(spots, ask(tab, "picture.middle")).T).max() < 330
    tab.click("#reset")
    tab.mouse.move(*ask(tab, "picture.spotOf(given)", node))
    assert tab.is_visible("#tip")
    tab.mouse.down()
    tab.mouse.up()
    assert ask(tab, OFFSETS)[node] == [0, 0] and tab.is_hidden("#tip")


@on_a_phone
def test_a_tap_on_a_match_presses_nothing_else(tab, show, cast):
    show(cast)
    for row in range(8):
        find(tab, "hub")
        tab.fill("#first", "n1")
        option = tab.get_by_role("option", name="n1").nth(row)
        label = option.inner_text()
        option.tap(position={"x": 30 + 35 * row, "y": 10})
        assert tab.inner_text("#title") == f"Links of {label}"
        assert ask(tab, "picture.standpoint.centre.r") == 0
    find(tab, "hub")
    boxes = [cell.bounding_box() for cell in tab.locator("tbody tr:first-child td").all()]
    assert LONG in tab.inner_text("tbody") and all(x["x"] + x["width"] <= 360 for x in boxes)
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


@in_both
def test_the_boxes_name_what_is_shown(tab, show, cast):
    def named():
        return tab.input_value("#first"), tab.input_value("#second"), tab.inner_text("#title")

    show(cast)
    find(tab, "hub")
    find(tab, "n20", "second")
    for typed, key in ("n21", "Tab"), ("nobody", "Tab"), ("n3", "Escape"):
        tab.fill("#second", typed)
        tab.press("#second", key)
        assert named() == ("hub", "n21", "hub to n21")
    for typed, end in ("n", "n21"), ("n22", "n22"):
        tab.fill("#second", typed)
        tab.click("h1")
        assert named() == ("hub", end, f"hub to {end}")
    for typed, label in ("AS3356", "3356"), ("jon snow", "Jon-Snow"), ("snow, j", "Jon-Snow"):
        find(tab, typed)
        assert tab.input_value("#first") == label
    tab.fill("#first", "n1")
    assert "102 more" in tab.inner_text("#first-matches")


@in_both
def test_legends_facts_and_tables_say_what_is_there(tab, show, cast):
    def legend():
        return tab.inner_text("#legend").splitlines()

    show(cast)
    assert legend() == ["class", "1 (62)", "2 (62)", "3 (62)", "4 (62)", "no value (2)"]
    find(tab, "hub")
    assert legend()[:3] == ["link of hub", "class", "1 (62)"]
    assert {"01004", "1996", "1234.5"} <= set(tab.inner_text("#answer dl").splitlines())
    tab.select_option("#colour", label="year")
    assert legend()[1:] == ["year", "1996", "2001", "2006", "2011", "2016"]
    tab.select_option("#colour", label="zip")
    assert legend()[-2:] == ["8 others (96)", "no value (10)"]
    assert "first 200 of 249 rows" in tab.inner_text("#answer")
    tab.get_by_role("button", name="Show more").click()
    assert tab.locator("tbody tr").count() == 249 and "first" not in tab.inner_text("#answer")
    file = saved(tab, "as CSV")
    text = file.read_text("utf-8")
    assert file.name == "Links-of-hub.csv"
    assert text.startswith("\ufeff") and "北京" in text
    tab.locator("tbody button").first.focus()
    tab.keyboard.press("ArrowDown")
    assert tab.evaluate("document.activeElement.textContent") == "Jon-Snow"
    tab.keyboard.press("Tab")
    assert tab.evaluate("document.activeElement.id") == "colour"
    tab.press("#map", "Tab")
    for _ in range(3):
        tab.keyboard.press("Tab")
    assert tab.evaluate("document.activeElement.id") == "save"


def test_pathways_and_routes_have_pages(tab, show, world):
    graph, truth = world
    genes = list(graph.labels[np.argsort(truth.theta)[:12]])
    found = geodesica.find_pathway(graph, genes, maps=truth, nulls=0, top=7)
    show(found.explore())
    links = ask(tab, "picture.answer.lines.filter((line) => !line.dashes).length")
    assert links == len(found.graph.to_networkx().edges(genes))
    assert len(pd.read_csv(saved(tab, "as CSV"))) == 7 and "geodesic" in tab.inner_text("#legend")
    topology, network_map = small_internet()
    routes = ["100 10 1 2 14 181", "100 10 1 2 14 181 330"]
    show(geodesica.check_routes(topology, routes, network_map=network_map, threshold=15).explore())
    distances = pd.read_csv(saved(tab, "as CSV"))["distance_to_geodesic"].tolist()
    assert distances[0] == distances[-1] == 0 < min(distances[1:-1])
    assert "AS181-AS330" in tab.inner_text("#status")
    assert "not in the topology" in tab.inner_text("#legend")
    tab.select_option("#finding", label=f"ok: {routes[0]}")
    assert "not in the topology" not in tab.inner_text("#legend")


@in_both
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

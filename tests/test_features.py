"""Each feature's function, command and study are made from one declaration, and so agree."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

import geodesica
from runner.commands.catalogue import COMMANDS, command_named
from tasks.embedding.hyperbolic import AS_IN_PAPERS
from tasks.io.graphml import link_rows
from tasks.studies.catalogue import STUDIES, study_named
from tasks.support.feature import options_of
from tasks.support.randomness import derive_seed

SEED = 3
WEIGHTED = {"weight": "length"}


@dataclass
class Example:
    command: str | None
    study: str | None
    options: dict
    reading: dict = field(default_factory=dict)
    mapped: bool = False
    """Whether the function takes the map that the study makes."""
    genes: int = 0
    """How many nodes to give as a list of genes."""


EXAMPLES = {
    "fit_report": Example("fit", "fit-report", {"held_out": 0.5, "samples": 2, "seed": SEED}),
    "missing_links": Example("predict", "predict", {"top": 7, "seed": SEED}),
    "find_pathway": Example("pathway", "pathway", {"maps": 1, "nulls": 3, "seed": SEED}, genes=9),
    "backbone": Example("backbone", "backbone", {"share": 0.5}, WEIGHTED),
    "embeddability": Example("embeddable", "embeddability", {"sample": 20, "seed": SEED}, WEIGHTED),
    "travel_time_map": Example("mds", "travel-time-map", {"landmarks": 9, "seed": SEED}, WEIGHTED),
    "analyse_map": Example("analyse", "map-analysis", {"sectors": 4, "seed": SEED}, mapped=True),
    "angle_recovery": Example(None, "angle-recovery", {}, mapped=True),
}


@dataclass
class OwnCommand:
    """A feature with no study, whose command is written by hand around its options."""

    command: str
    options: dict
    arguments: tuple = ()
    """What follows the file, for the command."""
    inputs: tuple = ()
    """The same, for the function."""
    table: Callable = lambda result: result


ROUTES = ("1 2 3", "4 5 6 7")
OWN_COMMANDS = {
    "generate_graph": OwnCommand(
        "generate",
        {"mean_degree": 4, "exponent": 3, "dim": 3, "seed": SEED},
        table=lambda made: link_rows(made[0]),
    ),
    "embed": OwnCommand("embed", {"missing": 0.2, "seed": SEED}, table=geodesica.map_table),
    "import_map": OwnCommand(
        "import-map", {"radius": 9, "temperature": 0.3}, table=geodesica.map_table
    ),
    "path_relevance": OwnCommand(
        "relevance", {"trials": 50, "removal": 0.2, "seed": SEED}, ("1", "2"), ([("1", "2")],)
    ),
    "fit_paths": OwnCommand(
        "paths",
        {"method": "random-walk", "missing": 0.2, "seed": SEED},
        ("1", "2"),
        table=lambda finder: finder.between("1", "2"),
    ),
    "check_methods": OwnCommand("check-paths", {"methods": "degree", "hide": 0.2, "seed": SEED}),
    "check_routes": OwnCommand(
        "routes",
        {"threshold": 5, "missing": 0.2, "seed": SEED},
        ROUTES,
        (ROUTES,),
        lambda found: found.table[["path", "stretch", "score", "verdict"]],
    ),
}
# These have neither a command nor a study of their own.
FUNCTIONS_ALONE = [
    "community_recovery",
    "coordinate_recovery",
    "greedy_routing",
    "held_out_scores",
    "mapping_accuracy",
    "predict_links",
    "reconstruction",
    "sample_maps",
    "stream_routes",
]
FEATURES = [*EXAMPLES, *OWN_COMMANDS, *FUNCTIONS_ALONE]


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    """A file whose links have a `length`, and whose nodes have their true coordinates."""
    graph, _ = geodesica.generate_graph(90, mean_degree=6, temperature=0.2)
    lengths = np.random.default_rng(0).uniform(1, 2, graph.link_count)
    weighted = geodesica.Graph.from_links(
        graph.labels, *graph.links(), weights=lengths, attributes=graph.attributes
    )
    path = tmp_path_factory.mktemp("features") / "network.graphml"
    geodesica.write_graphml(weighted, path)
    path.write_text(path.read_text().replace('attr.name="weight"', 'attr.name="length"'))
    return path


def flags(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def assert_same(found, expected):
    """Whatever else `found` has. A file keeps values, but not their types."""
    found, expected = (
        each[list(expected)].reset_index(drop=True).convert_dtypes() for each in (found, expected)
    )
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-12)


def test_every_feature_has_an_example():
    commands = {name for name, (home, _) in COMMANDS.items() if home.startswith("api.")}
    studies = {name for name, home in STUDIES.items() if home.startswith("features:")}
    assert commands <= {example.command for example in EXAMPLES.values()}
    assert studies <= {example.study for example in EXAMPLES.values()}
    public = {name: getattr(geodesica, name) for name in geodesica.__all__}
    functions = {name: each for name, each in public.items() if inspect.isfunction(each)}
    declared = {name for name, each in functions.items() if hasattr(each, "__signature__")}
    assert declared <= set(FEATURES)


@pytest.mark.parametrize("name", FEATURES)
def test_an_option_is_a_keyword_a_flag_and_a_key(name):
    function, example = getattr(geodesica, name), (EXAMPLES | OWN_COMMANDS).get(name)
    for option, declared in options_of(function).model_fields.items():
        assert inspect.signature(function).parameters[option].default == declared.default
        described = options_of(function).descriptions()[option]
        assert described and f"`{option}`: {described[:20]}" in function.__doc__
        if example and example.command:
            assert option in inspect.signature(command_named(example.command)).parameters
        if name in EXAMPLES and example.study:
            assert (
                study_named(example.study).options.model_fields[option].default == declared.default
            )


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_function_the_command_and_the_study_agree(cli, tmp_path, network, name):
    example, arguments = EXAMPLES[name], [network]
    inputs = {"graph": geodesica.read_graph(network, **example.reading)}
    if example.mapped:
        seed = derive_seed(SEED, 0, "map")
        inputs["network_map"] = geodesica.embed(inputs["graph"], seed=seed, **AS_IN_PAPERS)
        geodesica.save_map(inputs["network_map"], tmp_path / "map.parquet")
        arguments = [tmp_path / "map.parquet", "--graph", network]
    files = {"genes": str(tmp_path / "genes.txt")} if example.genes else {}
    (tmp_path / "genes.txt").write_text("\n".join(inputs["graph"].labels[: example.genes]))
    arguments += files.values()
    result = getattr(geodesica, name)(**inputs, **files, **example.options)

    if example.command:
        out = tmp_path / "out.parquet"
        given = flags(example.options | example.reading)
        assert cli(example.command, *arguments, *given, "--out", out).status == 0
        written = result.part(result.FILES["out"].attribute)
        is_graph = isinstance(written, geodesica.Graph)
        assert_same(pd.read_parquet(out), link_rows(written) if is_graph else written)

    if example.study:
        graph = {"path": str(network), **example.reading}
        experiment = {"study": example.study, "graph": graph, "seed": SEED, **example.options}
        campaign = {"name": "features", "experiments": {"e": experiment | files}}
        stored = geodesica.run(campaign, out=tmp_path / "results", serial=True)
        tables = result.tables
        if name == "travel_time_map":
            # This study's main table has the errors from each of many sources.
            tables["network"] = tables.pop("").drop(columns=["stress", "distortion"])
        for part, table in tables.items():
            if len(table):
                assert_same(stored[f"e-{part}" if part else "e"], table)


@pytest.mark.parametrize("name", OWN_COMMANDS)
def test_the_function_and_its_own_command_agree(cli, tmp_path, network, name):
    example, file, out = OWN_COMMANDS[name], network, tmp_path / "out.parquet"
    if name == "generate_graph":
        file = 50
    if name == "import_map":
        file = tmp_path / "points.csv"
        file.write_text("node,r,theta\na,1,0\nb,4,1\nc,5,3\n")
    expected = example.table(getattr(geodesica, name)(file, *example.inputs, **example.options))
    first = f"--nodes={file}" if name == "generate_graph" else file
    done = cli(example.command, first, *example.arguments, *flags(example.options), "--out", out)
    assert done.status == 0 and len(expected)
    assert_same(pd.read_parquet(out), expected)


def flat(graph):
    return geodesica.embeddability(graph, hops=True)


def flat_and_mapped(graph):
    return {"test": flat(graph), "map": geodesica.travel_time_map(graph, hops=True)}


def test_a_function_that_returns_a_result_gets_its_tables_and_its_figure(tmp_path):
    lattice = {"graph": {"generator": "lattice", "side": 4}, "trials": 2}
    experiments = {"one": {"study": flat} | lattice, "two": {"study": flat_and_mapped} | lattice}
    stored = geodesica.run({"name": "own", "experiments": experiments}, out=tmp_path, serial=True)
    for name in ("one", "two-test"):
        assert stored[name].embeddable.tolist() == ["no", "no"]
        assert (len(stored[f"{name}-spectrum"]), len(stored[f"{name}-witness"])) == (2 * 16, 2 * 6)
    figures = [
        tmp_path / f"figures/{x}.png" for x in ("one-spectrum", "two-test-spectrum", "two-map-map")
    ]
    for figure in figures:
        figure.unlink()
    geodesica.report(tmp_path)
    assert all(figure.exists() for figure in figures)

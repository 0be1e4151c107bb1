"""Every command, by the section of the help that lists it. Only the one that is run is imported."""

import importlib
import inspect
from collections.abc import Callable

from runner.commands.outputs import checks_outputs

# A name, its function and what it does. The function is in a file of this package, or is a feature.
SECTIONS = {
    "Campaigns": [
        ("run", "campaigns:run", "Run a campaign, computing only what is not stored yet."),
        ("plan", "campaigns:plan", "Show what would run and why, and its time, memory and disk."),
        ("status", "campaigns:status", "Show done, failed and waiting work, and why it failed."),
        ("replay", "campaigns:replay", "Run one trial again, under a debugger if you ask."),
        ("report", "campaigns:report", "Redraw the figures and report.html from the tables alone."),
        ("diff", "campaigns:diff", "Compare two results folders: options, code, inputs and means."),
        ("clean", "campaigns:clean", "Drop stored work that the last campaign does not use."),
        ("campaigns", "campaigns:campaigns", "List the shipped campaigns, or print one."),
        ("schema", "campaigns:schema", "Print a JSON Schema of campaigns, for editors."),
    ],
    "Networks": [
        (
            "info",
            "networks:info",
            "Say how a network file was understood, and describe the network.",
        ),
        ("generate", "networks:generate", "Generate a random hyperbolic graph with its true map."),
    ],
    "Hyperbolic maps": [
        ("embed", "embed:embed", "Make a hyperbolic map, or Node2Vec or DeepWalk vectors."),
        ("place", "embed:place", "Add a graph's new nodes to a map, whose own nodes do not move."),
        ("explore", "maps:explore", "Write a page on which to zoom, search and ask for paths."),
        ("fit", "api.fit_report:fit_report", "Say whether a network is geometric."),
        ("links", "maps:links", "Give the distance and link probability of pairs on a map."),
        ("align", "maps:align", "Turn a map onto another, and say how well their angles agree."),
        ("draw", "maps:draw", "Draw a map in the disk, with its links if the graph is given."),
        ("import-map", "maps:import_map", "Convert another tool's map."),
        ("analyse", "api.map_analysis:analyse_map", "Find a map's core and sectors."),
        ("backbone", "api.backbone:backbone", "Drop a weighted network's lightest links."),
    ],
    "Links and paths": [
        (
            "predict",
            "api.links:missing_links",
            "List the likeliest missing links, or score given pairs.",
        ),
        ("paths", "paths:paths", "Rank the nodes that may carry paths when links are missing."),
        ("check-paths", "paths:check_paths", "Test each method of `paths` on your own network."),
        ("relevance", "paths:relevance", "Say which nodes carry paths when links fail."),
    ],
    "Applications": [
        ("routes", "routes:routes", "Check BGP routes against a topology, a RIB or a saved map."),
        ("topology", "routes:topology", "List the AS links in a RIB or other routes."),
        ("pathway", "api.pathway:find_pathway", "Rank candidate genes for a pathway."),
        ("mds", "api.travel_time:travel_time_map", "Draw a map whose lengths are travel times."),
        ("embeddable", "api.travel_time:embeddability", "Test if a flat map can be exact."),
    ],
}
COMMANDS = {name: (home, does) for listed in SECTIONS.values() for name, home, does in listed}


def command_named(name: str) -> Callable[..., None]:
    """The function that typer calls. Its docstring is the command's help."""
    home, does = COMMANDS[name]
    module, _, attribute = home.partition(":")
    if module.startswith("api."):
        from runner.commands.declared import command_of
        from tasks import api

        feature = importlib.import_module(module.removeprefix("api"), api.__name__)
        command = command_of(getattr(feature, attribute))
    else:
        command = getattr(importlib.import_module(f".{module}", __package__), attribute)
    if module != "campaigns" and name != "generate":
        from runner.commands.graph_input import reads_text

        command = reads_text(command)
    checked = checks_outputs(command)
    checked.__doc__ = inspect.getdoc(command) or does
    return checked

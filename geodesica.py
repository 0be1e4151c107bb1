"""Geodesica's public API. Each name is imported on first use, so `import geodesica` is quick."""

import importlib
from types import ModuleType
from typing import Any

_HOMES = {
    "run": "runner.run",
    "replay": "runner.replay",
    "plan": "runner.run",
    "IncompleteError": "runner.results.report",
    "status": "runner.results.status",
    "report": "runner.results.report",
    "load_results": "runner.results.load",
    "diff": "runner.results.upkeep",
    "clean": "runner.results.upkeep",
    "campaigns": "runner.campaign.shipped",
    "Study": "tasks.protocol.study",
    "StudyOptions": "tasks.protocol.study",
    "GraphOptions": "tasks.studies.graph_stages",
    "Output": "tasks.protocol.study",
    "Results": "tasks.protocol.study",
    "Roles": "tasks.protocol.study",
    "Summary": "tasks.protocol.study",
    "Term": "tasks.protocol.study",
    "Picture": "tasks.protocol.study",
    "stage": "tasks.protocol.stages",
    "for_each": "tasks.protocol.stages",
    "InputFile": "tasks.support.input_file",
    "stream": "tasks.support.randomness",
    "InputError": "tasks.support.errors",
    "Graph": "tasks.graph.graph",
    "read_graph": "tasks.io.read",
    "graph_info": "tasks.api.info",
    "write_graphml": "tasks.api.graphs",
    "generate_graph": "tasks.sources.generate",
    "remove_links": "tasks.api.graphs",
    "backbone": "tasks.api.backbone",
    "embed": "tasks.embedding.hyperbolic",
    "sample_maps": "tasks.embedding.hyperbolic",
    "node_vectors": "tasks.embedding.vectors",
    "place_nodes": "tasks.embedding.placement",
    "save_map": "tasks.geometry.map_files",
    "load_map": "tasks.geometry.map_files",
    "map_table": "tasks.geometry.map_files",
    "import_map": "tasks.geometry.map_import",
    "link_table": "tasks.api.graphs",
    "align_maps": "tasks.geometry.alignment",
    "sample_graph": "tasks.api.graphs",
    "draw_map": "tasks.figures.maps",
    "explore": "tasks.figures.explorer.page",
    "fit_report": "tasks.api.fit_report",
    "analyse_map": "tasks.api.map_analysis",
    "align_series": "tasks.api.map_analysis",
    "angle_recovery": "tasks.api.map_analysis",
    "held_out_scores": "tasks.api.map_quality",
    "reconstruction": "tasks.api.map_quality",
    "mapping_accuracy": "tasks.api.map_quality",
    "greedy_routing": "tasks.api.map_quality",
    "community_recovery": "tasks.api.map_quality",
    "coordinate_recovery": "tasks.api.map_quality",
    "predict_links": "tasks.api.links",
    "missing_links": "tasks.api.links",
    "path_relevance": "tasks.paths.relevance",
    "fit_paths": "tasks.api.paths",
    "check_methods": "tasks.paths.answers.rehearsal",
    "travel_time_map": "tasks.api.travel_time",
    "embeddability": "tasks.api.travel_time",
    "check_routes": "tasks.api.routes",
    "stream_routes": "tasks.api.routes",
    "links_in_routes": "tasks.routing.topology",
    "find_pathway": "tasks.api.pathway",
}

__all__ = sorted(_HOMES)


def _import(home: str) -> ModuleType:
    # In a wheel this file is a package that holds `tasks` and `runner`.
    return importlib.import_module(f"{__package__}.{home}" if __package__ else home)


def main() -> None:
    """The `geodesica` command."""
    _import("runner.cli").main()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'geodesica' has no attribute {name!r}")
    return getattr(_import(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__

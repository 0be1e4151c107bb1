"""The studies that come with Geodesica, by the names that campaigns call them."""

import importlib

from tasks.protocol.study import Study
from tasks.support.options import known_name

STUDIES = {
    "embedding-quality": "links.embedding_quality",
    "predict": "features:PREDICT",
    "angle-recovery": "features:ANGLE_RECOVERY",
    "backbone": "features:BACKBONE",
    "fit-report": "features:FIT_REPORT",
    "map-analysis": "features:MAP_ANALYSIS",
    "map-series": "map_series",
    "collateral-damage": "paths.collateral_damage",
    "link-removal": "paths.link_removal",
    "pair-close-up": "paths.pair_close_up",
    "parameter-grid": "paths.parameter_grid",
    "path-probabilities": "paths.path_probabilities",
    "gene-recovery": "gene_recovery",
    "pathway": "features:PATHWAY",
    "route-attacks": "routing.route_attacks",
    "route-false-alarms": "routing.real_routes:FALSE_ALARMS",
    "route-hijacks": "routing.real_routes:HIJACKS",
    "route-incident": "routing.route_incident",
    "a-star": "travel_time.a_star",
    "embeddability": "features:EMBEDDABILITY",
    "geometry-fit": "travel_time.maps:GEOMETRY_FIT",
    "travel-time-map": "travel_time.maps:TRAVEL_TIME_MAP",
}


def study_named(name: str) -> Study:
    module, _, constant = STUDIES[known_name(name, STUDIES, "study")].partition(":")
    return getattr(importlib.import_module(f"{__package__}.{module}"), constant or "STUDY")

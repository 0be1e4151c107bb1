"""A pathway as GraphML."""

from pathlib import Path

import numpy as np

from tasks.graph.graphml import write_graphml
from tasks.pathways.findings import Pathway

_PIXELS_PER_UNIT = 30


def write_pathway_graphml(pathway: Pathway, path: str | Path) -> None:
    """The given genes and the candidates with their interactions, columns and places `x`, `y`."""
    members = pathway.members()
    place = _PIXELS_PER_UNIT * members["r"] * np.exp(1j * members["theta"])
    write_graphml(pathway.graph, path, members.assign(x=np.real(place), y=np.imag(place)))

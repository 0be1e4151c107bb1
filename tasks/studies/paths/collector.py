"""An observed graph that a BGP collector saw."""

from tasks.graph.graph import Graph
from tasks.io.read import read_graph
from tasks.routing.topology import links_in_routes
from tasks.support.input_file import InputFile


def graph_of_routes(file: InputFile) -> Graph:
    return read_graph(links_in_routes(file.local()).astype(str))

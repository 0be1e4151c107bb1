"""One small network in every format: a triangle with a tail."""

import re
import shlex

from tasks.io.read import read_graph
from tasks.support.errors import InputError

LINKS = {("1", "2"): 1.5, ("1", "3"): 4.0, ("2", "3"): 2.0, ("3", "4"): 7.0}

_ROWS = "1 2 1.5\n1 3 4\n2 3 2\n3 4 7\n"


def _each(template):
    return "".join(template.format(a, b, weight) for (a, b), weight in LINKS.items())


FILES = {
    "plain.txt": _ROWS,
    "snap.txt": "# Nodes: 4 Edges: 4\n# FromNodeId\tToNodeId\tweight\n" + _each("{}\t{}\t{}\n"),
    "out.konect": "% sym posweighted\n% 4 4 4\n" + _each("{} {}\t{} 1262454010\n"),
    "networkx.edges": _each("{} {} {{'colour': 'red', 'weight': np.float64({})}}\n"),
    "gephi.csv": "Source,Target,Type,Id,Weight\n" + _each('{},"{}",Undirected,0,{}\n'),
    "matrix.mtx": "%%MatrixMarket matrix coordinate real symmetric\n% note\n4 4 4\n" + _ROWS,
    "metis.graph": "% note\n4 4 1\n2 1.5 3 4\n1 1.5 3 2\n1 4 2 2 4 7\n3 7\n",
    "dimacs.gr": "c note\np sp 4 4\n" + _each("a {} {} {}\n"),
    "pajek.net": '*Vertices 4\n1 "1" 0.1 0.2\n2 "2" 0.3 0.4\n*Arcs\n*Edges\n' + _ROWS,
    "roads.tntp": "<NUMBER OF NODES> 4\n<FIRST THRU NODE> 2\n<NUMBER OF LINKS> 4\n"
    "<END OF METADATA>\n~\tinit\tterm\tweight\t;\n" + _each("\t{}\t{}\t{}\t;\n"),
    "graph.gml": "graph [\n"
    + "".join(f'node [ id {node} label "{node}" ]\n' for node in (4, 3, 2, 1))
    + _each("edge [ source {} target {} weight {} ]\n")
    + "]\n",
    "graph.graphml": '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    '<key id="w" for="edge" attr.name="weight" attr.type="double"/>\n'
    '<graph edgedefault="undirected">\n'
    + "".join(f'<node id="{node}"/>\n' for node in (4, 3, 2, 1))
    + _each('<edge source="{}" target="{}"><data key="w">{}</data></edge>\n')
    + "</graph></graphml>\n",
    "graph.gexf": "<gexf><graph><nodes>\n"
    + "".join(f'<node id="{node}"/>\n' for node in (4, 3, 2, 1))
    + "</nodes><edges>\n"
    + _each('<edge source="{}" target="{}" weight="{}"/>\n')
    + "</edges></graph></gexf>\n",
    "adjacency.csv": ",1,2,3,4\n1,0,1.5,4,0\n2,1.5,0,2,0\n3,4,2,0,7\n4,0,0,7,0\n",
    "ucinet.dl": "dl n=4 format=edgelist1\ndata:\n" + _ROWS,
    "half.dl": "DL N=4\nFORMAT=LOWERHALF DIAGONAL=ABSENT\n"
    "LABELS:\n1,2,3,4\nDATA:\n1.5\n4 2\n0 0 7\n",
    "d3.json": '{"nodes": [{"id": 4}, {"id": 3}, {"id": 2}, {"id": 1}], "links": ['
    + _each('{{"source": {}, "target": {}, "weight": {}}},')[:-1]
    + "]}",
    "cytoscape.csv": "name,interaction,weight\n"
    + _each("{} (binds (weakly)) {},binds (weakly),{}\n"),
    "cytoscape.sif": "1 pp 2 3\n2 pd 3\n3 pp 4\n",
}


def saved(folder, content, name="links.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def links_of(graph):
    """{(label, label): weight or None}; undirected ends are in sorted order."""
    weights = graph.link_weights()
    ends = zip(*(graph.labels[end] for end in graph.links()), strict=True)
    return dict(zip(ends, [None] * graph.link_count if weights is None else weights, strict=True))


def advised(source, **options):
    """The graph or, if the reader asks, the graph that each piece of its advice gives."""
    try:
        return [read_graph(source, **options)]
    except InputError as error:
        lines = re.findall(r"(?m)^  (--.*?) +\((\S+) nodes, (\S+) links\)$", str(error))
    graphs = []
    for flags, *counts in lines:
        chosen = {}
        for flag in flags.split("--")[1:]:
            name, *value = shlex.split(flag)
            key = name.removeprefix("no-").replace("-", "_")
            chosen[key] = value[0] if value else not name.startswith("no-")
        graphs.append(graph := read_graph(source, **options | chosen))
        assert [f"{graph.node_count:,}", f"{graph.link_count:,}"] == counts
    return graphs

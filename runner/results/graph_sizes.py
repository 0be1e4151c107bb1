"""The sizes of the graphs that an experiment began with, as its stages recorded them."""

from collections.abc import Iterable
from functools import cache

from runner.campaign.columns import describe
from runner.planning.plan import Section, Step
from runner.storage.records import GraphSize
from runner.storage.store import Store
from tasks.studies.graph_stages import graph_name


def graph_sizes(sections: Iterable[Section], store: Store) -> list[GraphSize]:
    """One for each graph. Those that differ only from replicate to replicate count as one."""

    @cache
    def sources(step: Step) -> dict[Step, str]:
        found = {source: name for each in step.inputs for source, name in sources(each).items()}
        return found | ({step: name} if (name := graph_name(step.stage)) else {})

    seen: dict[tuple[str, str], dict[Step, list[int]]] = {}
    for section in sections:
        case = describe({x: y for x, y in section.columns.items() if x.split(".")[0] == "graph"})
        for step, name in sources(section.step).items():
            if size := next((each.graph for each in store.pieces(step.key) if each.graph), None):
                seen.setdefault((name, "" if case == f"graph={name}" else case), {})[step] = size
    sizes = []
    for (name, case), own in seen.items():
        nodes, links, directed = zip(*own.values(), strict=True)
        sizes.append(
            GraphSize(
                graph=name,
                case=case,
                nodes=(min(nodes), max(nodes)),
                links=(min(links), max(links)),
                directed=any(directed),
            )
        )
    return sizes

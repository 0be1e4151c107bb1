"""Saying which hop of a path raised an alarm, and why."""

import numpy as np

from tasks.routing.as_paths import AsPaths
from tasks.routing.scoring import Scorer, Scores
from tasks.routing.topology import CUSTOMER, PEER, PROVIDER, UNSEEN


def worst_hops(paths: AsPaths, scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """For paths that are not empty: where in `paths.numbers` each scores most, and that score."""
    values = scores.of_hops()
    hops = np.lexsort((-values, paths.owners))[paths.offsets[:-1]]
    return hops, values[hops]


def explain_hop(
    scorer: Scorer, paths: AsPaths, scores: Scores, hop: int, evidence: str
) -> tuple[str, str]:
    """The ASes of a hop, and the largest part of its score in words, with a model's `evidence`."""
    numbers, link, carry = paths.numbers, scores.link[hop], scores.carry[hop]
    here = numbers[hop]
    if max(link + carry, 0) < scores.detour_weight[hop] * scores.detour[hop]:
        return f"{here}", f"detour: AS{here} lies {scores.detour[hop]:.1f} from the geodesic"
    if link != 0 and link >= carry:
        if evidence:
            words = (
                f"unseen link: AS{here}-AS{numbers[hop + 1]} is not in the topology, and {evidence}"
            )
            return f"{here} {numbers[hop + 1]}", words
        ends = scores.nodes[hop], scores.nodes[hop + 1]
        chance = float(scorer.map.probability(scorer.map.distance(*ends)))
        words = (
            f"unseen link: AS{here}-AS{numbers[hop + 1]} has probability {chance:.1g} on the map"
        )
        if carry > 0:
            words += f", and AS{here} has few customers or none"
        return f"{here} {numbers[hop + 1]}", words
    before, after = scores.relation[hop - 1], scores.relation[hop]
    ases = f"{numbers[hop - 1]} {here} {numbers[hop + 1]}"
    if before not in (CUSTOMER, PEER) or after not in (PROVIDER, PEER):
        if evidence:
            return ases, (
                f"unlikely transit: AS{here} passes a route from AS{numbers[hop + 1]} "
                f"to AS{numbers[hop - 1]}, and {evidence}"
            )
        unseen = " over an unseen link" if UNSEEN in (before, after) else ""
        return ases, f"unlikely transit: AS{here} has few customers, yet passes a route{unseen}"
    source, sink = ("peer" if relation == PEER else "provider" for relation in (after, before))
    if scorer.topology.relationships is None:
        source = sink = "the far larger"
    return ases, (
        f"valley: AS{here} passes a route from {source} AS{numbers[hop + 1]} "
        f"to {sink} AS{numbers[hop - 1]}"
    )

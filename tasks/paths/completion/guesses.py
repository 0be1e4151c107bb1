"""The mixture of guesses that completes a network."""

from collections.abc import Callable

import numpy as np

from tasks.geometry.sides import AnyMap
from tasks.graph.two_way import TwoWay
from tasks.paths.completion import structural_links as structural
from tasks.paths.completion.degrees import odds_of, unseen_degrees
from tasks.paths.completion.geometric_links import fit_shift, link_model
from tasks.paths.completion.structural_links import Links
from tasks.support.randomness import stream

# Shares of the unseen links that each kind of guess supplies. The map's is far below 1, because
# a guessed link is usually wrong, and a wrong long one is a shortcut that hides the observed paths.
_GEOMETRIC, _TRIANGLES, _SQUARES = 0.35, 0.3, 0.4
# A wrong link at a hub does the most harm, so hubs get a little less than their share.
_HUB_DISCOUNT = 0.2
# Few observed walks cannot stand for many unseen links.
_MOST_CLOSURE = 2.5


def guesser(
    graph: TwoWay, missing: float, maps: list[AnyMap], closure: bool, seed: int
) -> Callable[[int], list[Links]]:
    """A function from a network's number to the links that are added to it."""
    observed = graph.forward
    degrees = np.array([observed.degrees, graph.backward.degrees][: 1 + observed.directed])
    expected = unseen_degrees(graph, missing)
    if not expected.sum(axis=1).all():
        return lambda _: []
    wanted = expected / (degrees + 1.0) ** _HUB_DISCOUNT
    wanted *= _GEOMETRIC * expected.sum() / wanted.sum()
    unseen = observed.link_count * min(odds_of(missing), _MOST_CLOSURE)
    models = [link_model(observed, degrees, each, missing) for each in maps]
    shift = fit_shift(models[0], wanted, stream(seed, "reach")) if models else np.empty(0)

    def guess(number: int) -> list[Links]:
        rng = stream(seed, "unseen links", number)
        if models:
            links = [models[number % len(models)].links(shift, rng)]
        else:
            links = [structural.by_degree(wanted, rng.poisson(wanted.sum() / 2), rng)]
        if closure:
            links.append(structural.closing_triangles(graph, rng.poisson(_TRIANGLES * unseen), rng))
            links.append(structural.closing_squares(graph, rng.poisson(_SQUARES * unseen), rng))
        if closure and observed.directed:
            links.append(structural.returning(graph, missing, rng))
        return links

    return guess

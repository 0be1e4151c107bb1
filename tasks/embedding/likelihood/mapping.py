"""From a graph to its best map, or to maps drawn from the posterior; directed or not."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from tasks.embedding.components import with_other_components
from tasks.embedding.likelihood.assembly import calibration, map_of
from tasks.embedding.likelihood.ball import Average, BallFit
from tasks.embedding.likelihood.fit import fit_network
from tasks.embedding.likelihood.model import to_radians
from tasks.embedding.likelihood.popularity import refine_reach
from tasks.embedding.likelihood.problem import Problem, Settings, problem_of
from tasks.embedding.likelihood.state import angle_spread, cool, draws, unstack
from tasks.geometry.hidden_degrees import sets_scale
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, ends, sides, with_sides
from tasks.geometry.sphere import as_directions
from tasks.graph.graph import Graph
from tasks.graph.two_mode import two_sides
from tasks.support.randomness import stream
from tasks.support.threads import thread_map

ROUNDS, TRIAL_ROUNDS, ROUNDS_BETWEEN_DRAWS = 16, 7, 4


def best_map(graph: Graph, settings: Settings, seed: int) -> AnyMap:
    return _mapper(graph, settings, 0)(stream(seed, "embedding", 0))[0]


def posterior_maps(
    graph: Graph, settings: Settings, seed: int, chains: int, samples: int
) -> list[AnyMap]:
    """`samples` maps from each of `chains` independent fits, chain after chain."""
    streams = [stream(seed, "embedding", chain) for chain in range(chains)]
    found = thread_map(_mapper(graph, settings, samples), streams, "Mapping")
    return [each for maps in found for each in maps]


def _mapper(
    graph: Graph, settings: Settings, samples: int
) -> Callable[[np.random.Generator], list[AnyMap]]:
    """What makes one chain's draws or, for no samples, its best map alone."""
    if graph.link_count == 0:
        return lambda _: [_empty_map(graph, settings)] * max(samples, 1)
    component, side = graph.components(), None if settings.one_mode else two_sides(graph)
    everything, linked = settings.components == "all", np.bincount(component)[component] > 1
    first = sets_scale(component) & linked if everything else component == 0
    problem = problem_of(graph, np.flatnonzero(first), settings, side)
    fit = partial(_disk_maps if settings.dim == 2 else _ball_maps, samples=samples)

    def maps(random: np.random.Generator) -> list[AnyMap]:
        main = fit(problem, random)
        if first.all() or not everything:
            numbers = np.where(first, component, -1)
            return [
                with_sides(replace(each, component=numbers) for each in sides(found).values())
                for found in main
            ]
        rest: list = [None] * len(main)
        if len(others := np.flatnonzero(linked & ~first)):
            shared = Settings(settings.missing, ends(main[0])[0].temperature, dim=settings.dim)
            rest = fit(problem_of(graph, others, shared, side), random)
        return [
            with_other_components(*both, graph, component, side, random)
            for both in zip(main, rest, strict=True)
        ]

    return maps


def _disk_maps(problem: Problem, random: np.random.Generator, samples: int) -> list[AnyMap]:
    settings, spread = problem.settings, None
    fit = fit_network(
        problem.network,
        problem.hidden,
        settings.missing,
        settings.fitting_temperature,
        problem.start,
        random,
    )
    if samples:
        angle_sets = list(draws(fit, samples, random))
    else:
        fit = unstack(cool(fit, random))
        angle_sets, spread = [fit.angles], angle_spread(fit, random)
    maps, shift, missing = [], None, 0 if settings.fixes_degrees else settings.missing
    for angles in angle_sets:
        log_reach = refine_reach(fit.network, fit.reach, angles, 1 / fit.temperature, missing)
        theta = to_radians(angles)
        if shift is None:
            shift = calibration(problem, fit.nodes, log_reach, theta, fit.temperature)
        temperature = fit.temperature if settings.temperature is None else settings.temperature
        maps.append(map_of(problem, fit.nodes, log_reach + shift, theta, temperature, spread))
    return maps


def _ball_maps(problem: Problem, random: np.random.Generator, samples: int) -> list[AnyMap]:
    settings = problem.settings
    law = settings.dim, settings.missing, settings.fitting_temperature, settings.fixes_degrees
    fit = BallFit(problem.network, problem.hidden, *law, random)
    rounds = TRIAL_ROUNDS if settings.trial else ROUNDS
    fit.learn(rounds)
    temperature = fit.chain.temperature if settings.temperature is None else settings.temperature
    maps = []
    for _ in range(samples):
        for _ in range(ROUNDS_BETWEEN_DRAWS):
            fit.run(heat=1.0)
        direction = as_directions(fit.chain.direction)
        maps.append(map_of(problem, fit.nodes, fit.log_reach, direction, temperature))
    if samples:
        return maps
    average, log_reach = Average(), np.zeros(len(fit.nodes))
    for _ in range(rounds):
        fit.run()
        average.add(fit.chain.direction)
        log_reach += fit.log_reach / rounds
    direction, spread = average.result()
    return [map_of(problem, fit.nodes, log_reach, direction, temperature, spread)]


def _empty_map(graph: Graph, settings: Settings) -> AnyMap:
    """With no link, nothing is placed and no parameter is known."""
    nowhere = np.full(graph.node_count, np.nan)
    direction = nowhere if settings.dim == 2 else np.full((len(nowhere), settings.dim), np.nan)
    radius, temperature = (
        np.nan if each is None else each for each in (settings.radius, settings.temperature)
    )
    model = radius, temperature, settings.missing, np.nan
    side = HyperbolicMap(
        graph.labels, nowhere, direction, *model, nowhere, component=np.full(len(nowhere), -1)
    )
    return with_sides([side] * (1 + graph.directed))

"""From a graph to its best map, or to maps drawn from the posterior; directed or not."""

import numpy as np

from tasks.embedding.likelihood.disk import calibration, disk_map
from tasks.embedding.likelihood.fit import fit_network
from tasks.embedding.likelihood.popularity import refine_reach
from tasks.embedding.likelihood.problem import Problem, Settings, problem_of
from tasks.embedding.likelihood.state import State, angle_spread, cool, draws, unstack
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, with_sides
from tasks.graph.graph import Graph
from tasks.support.randomness import stream
from tasks.support.threads import thread_map


def best_map(graph: Graph, settings: Settings, seed: int) -> AnyMap:
    if graph.link_count == 0:
        return _empty_map(graph, settings)
    problem, random = problem_of(graph, settings), stream(seed, "embedding", 0)
    fit = unstack(cool(_fit(problem, random), random))
    return _maps(problem, fit, [fit.angles], angle_spread(fit, random))[0]


def posterior_maps(
    graph: Graph, settings: Settings, seed: int, chains: int, samples: int
) -> list[AnyMap]:
    """`samples` maps from each of `chains` independent fits, chain after chain."""
    if graph.link_count == 0:
        return [_empty_map(graph, settings)] * (chains * samples)
    problem = problem_of(graph, settings)

    def chain_maps(chain: int) -> list[AnyMap]:
        random = stream(seed, "embedding", chain)
        fit = _fit(problem, random)
        return _maps(problem, fit, list(draws(fit, samples, random)))

    return [each for maps in thread_map(chain_maps, range(chains)) for each in maps]


def _fit(problem: Problem, random: np.random.Generator) -> State:
    settings = problem.settings
    return fit_network(
        problem.network,
        problem.hidden,
        settings.missing,
        settings.fitting_temperature,
        problem.start,
        random,
    )


def _maps(
    problem: Problem, fit: State, angle_sets: list[np.ndarray], spread: np.ndarray | None = None
) -> list[AnyMap]:
    settings = problem.settings
    fixed = any(each is not None for each in settings.exponents + settings.hidden_degrees)
    maps, shift = [], None
    for angles in angle_sets:
        log_reach = refine_reach(
            fit.network, fit.reach, angles, 1 / fit.temperature, 0 if fixed else settings.missing
        )
        if shift is None:
            shift = calibration(problem, fit.nodes, log_reach, angles, fit.temperature)
        temperature = fit.temperature if settings.temperature is None else settings.temperature
        maps.append(disk_map(problem, fit.nodes, log_reach + shift, angles, temperature, spread))
    return maps


def _empty_map(graph: Graph, settings: Settings) -> AnyMap:
    """With no link, nothing is placed and no parameter is known."""
    nowhere = np.full(graph.node_count, np.nan)
    radius, temperature = (
        np.nan if each is None else each for each in (settings.radius, settings.temperature)
    )
    side = HyperbolicMap(
        graph.labels, nowhere, nowhere, radius, temperature, settings.missing, np.nan, nowhere
    )
    return with_sides([side] * (1 + graph.directed))

"""From a graph to its best map, or to maps drawn from the posterior; directed or not."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from tasks.embedding.components import with_other_components
from tasks.embedding.dimension import choose_dimension
from tasks.embedding.hyperbolic import MapOptions
from tasks.embedding.likelihood.ball import Average, BallFit
from tasks.embedding.likelihood.chain import angle_spread, cool, draws, unstack
from tasks.embedding.likelihood.fit import fit_network
from tasks.embedding.likelihood.model import to_radians
from tasks.embedding.likelihood.parameters import refine_reach
from tasks.embedding.likelihood.problem import Problem, Settings, problem_of, read_hidden_degrees
from tasks.geometry.held_out import HIDDEN_SHARE
from tasks.geometry.hidden_degrees import degree_curve, sets_scale
from tasks.geometry.hyperbolic import COLDEST, UNKNOWN_SPREAD, as_directions, natural_radius
from tasks.geometry.map_files import MapLike, load_map
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sampling import MOST_DRAWS, sample_links
from tasks.geometry.sides import AnyMap, disk_of, ends, sides, with_sides
from tasks.graph.graph import Graph
from tasks.graph.two_mode import two_sides
from tasks.support.errors import InputError, option
from tasks.support.randomness import stream
from tasks.support.threads import thread_map

ROUNDS, TRIAL_ROUNDS, ROUNDS_BETWEEN_DRAWS = 16, 7, 4
CALIBRATION_LINKS = 100_000
# A node's blur is this share of its uncertainty. Shares from 0.5 to 1 predict hidden links best.
BLUR = 0.7


def settings_for(
    graph: Graph,
    options: MapOptions,
    start: MapLike | None,
    hidden_degrees: Any = None,
    **fixed: Any,
) -> Settings:
    """What the user fixed, with any files read, and with the dimension chosen if it is `auto`."""
    if start is not None and options.dim != 2:
        raise InputError(f"Starting from a map needs the disk. Leave out {option('dim')}.")
    if hidden_degrees is not None:
        fixed["hidden_degrees"] = read_hidden_degrees(hidden_degrees, graph.directed)
    settings = Settings(
        missing=options.missing,
        temperature=options.temperature,
        start=None if start is None else disk_of(load_map(start), "Starting from a map"),
        components=options.components,
        one_mode=options.one_mode,
        **fixed,
    )
    if options.dim != "auto":
        return replace(settings, dim=options.dim)
    missing = 1 - (1 - settings.missing) * (1 - HIDDEN_SHARE)
    trial = replace(settings, missing=missing, radius=None, components="largest", trial=True)

    def trial_map(seen: Graph, dim: int, seed: int) -> AnyMap:
        return best_map(seen, replace(trial, dim=dim), seed)

    return replace(settings, dim=choose_dimension(graph, trial_map, options.one_mode, options.seed))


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
    """A function from a random stream to `samples` posterior draws, or for 0 to the best map."""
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


def map_of(
    problem: Problem,
    nodes: np.ndarray,
    log_reach: np.ndarray,
    direction: np.ndarray,
    temperature: float,
    uncertainty: np.ndarray | None = None,
) -> AnyMap:
    """The map with these nodes of the problem's network placed."""
    settings, shape = problem.settings, (len(problem.exponents), len(problem.labels))

    def by_side(values: np.ndarray) -> np.ndarray:
        table = np.full((np.prod(shape), *values.shape[1:]), np.nan)
        table[problem.copies[nodes]] = values
        return table.reshape(*shape, *values.shape[1:])

    log_reach, direction = by_side(log_reach), by_side(direction)
    spread = None if uncertainty is None else by_side(uncertainty)
    idle = _place_idle_copies(problem, temperature, log_reach, direction)
    if spread is not None:
        spread[idle] = UNKNOWN_SPREAD
    radius = settings.radius or natural_radius(log_reach, temperature, settings.dim)
    if radius < 4 * np.nanmax(log_reach):
        raise InputError(
            f"radius is {radius:g}, which leaves no room for the hubs. "
            f"Give at least {np.ceil(4 * np.nanmax(log_reach) + 2):g}, or leave it out."
        )

    r = radius / 2 - 2 * log_reach
    model = float(radius), float(temperature), float(settings.missing)
    return with_sides(
        HyperbolicMap(
            problem.labels,
            r[side],
            direction[side],
            *model,
            exponent,
            uncertainty=None if spread is None else spread[side],
            blur=None if spread is None else BLUR * spread[side],
            side=None if problem.side is None else np.where(np.isnan(r[0]), -1, problem.side),
        )
        for side, exponent in enumerate(problem.exponents)
    )


def _place_idle_copies(
    problem: Problem, temperature: float, log_reach: np.ndarray, direction: np.ndarray
) -> np.ndarray:
    """Put each copy with no link in its twin's direction, far out, and return which they are.

    By Good and Turing's rule, they expect as many links in all as there are copies with one link.
    """
    network, dim, linked = problem.network, problem.settings.dim, ~np.isnan(log_reach)
    idle = ~linked & linked[::-1]
    direction[idle] = direction[::-1][idle]
    for side in np.flatnonzero(idle.any(axis=1)):
        single = np.sum(network.degrees[network.side == side] == 1)
        degree = min(max(single, 0.5) / idle[side].sum(), 0.5) / (1 - problem.settings.missing)
        partners = log_reach[1 - side, linked[1 - side]]
        reaches, degrees = degree_curve(partners, (dim - 1) / max(temperature, COLDEST), dim)
        smallest = log_reach[side, linked[side]].min()
        log_reach[side, idle[side]] = min(np.interp(np.log(degree), degrees, reaches), smallest)
    return idle


def calibration(
    problem: Problem,
    nodes: np.ndarray,
    log_reach: np.ndarray,
    theta: np.ndarray,
    temperature: float,
) -> np.ndarray:
    """What to add to each log-reach so that the disk expects as many links as there are.

    Reaches are fitted for uniform angles, and real ones cluster. One sample of the map's links,
    reweighted, gives the expected number after any small change.
    """
    unbound = replace(problem, settings=replace(problem.settings, radius=None))
    trial = map_of(unbound, nodes, log_reach, theta, temperature)
    complete = problem.hidden / (1 - problem.settings.missing)
    links = complete.sum() / 2
    draws = int(np.clip(CALIBRATION_LINKS // (8 * links), 1, MOST_DRAWS))
    keep = min(1.0, CALIBRATION_LINKS / links)
    sample = sample_links(trial, 0, draws=draws, keep=keep)
    depth = ends(trial)[0].radius - trial.distance(sample.sources, sample.targets)
    odds = depth / (2 * temperature)
    weights = np.bitwise_count(sample.words) / (expit(odds) * draws * keep)

    # A hub that links to nearly everyone gains nothing from clustering, so it keeps its links.
    side = problem.network.side
    filled = np.minimum(complete / np.bincount(side)[::-1][side], 1)
    share = np.full((len(problem.exponents), len(problem.labels)), np.nan)
    share.flat[problem.copies] = 1 - 2 * np.maximum(filled - filled.mean(), 0)
    slope = (share[0, sample.sources] + share[-1, sample.targets]) / temperature
    odds, weights, slope = (each[~np.isnan(slope)] for each in (odds, weights, slope))

    def excess(shift: float) -> float:
        # Not a dot product, whose library would leave its threads spinning on every core.
        return float((weights * expit(odds + shift * slope)).sum() - links)

    low, high = -1.5, 0.25
    if excess(high) <= 0:
        return high * share.flat[problem.copies[nodes]]
    # Bisection, since importing a root finder takes longer than all of this.
    shifts = np.linspace(low, high, 2**11)
    shift = shifts[bisect_left(shifts, 0.0, key=excess)]
    return shift * share.flat[problem.copies[nodes]]

"""Fitting the model in more than two dimensions: a spectral start, then Langevin dynamics."""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from tasks.embedding.likelihood.blocks import draw_blocks
from tasks.embedding.likelihood.communities import find_communities
from tasks.embedding.likelihood.lanes import WIDTH, aligned_rows
from tasks.embedding.likelihood.langevin import Model, Motion, Positions, move_blocks
from tasks.embedding.likelihood.model import Network
from tasks.embedding.likelihood.moves import NOISE_SIZE
from tasks.embedding.likelihood.parameters import fit_reach, fit_temperature, fit_tie
from tasks.geometry.cells import split_cells
from tasks.geometry.hyperbolic import LEAST_UNSEEN, as_directions
from tasks.support.threads import share_out, thread_count

STEPS_A_ROUND, SETTLING_ROUNDS, UNFOLDING_ROUNDS = 10, 2, 3
# The share of the posterior's noise that a step adds. It is below 1 since sampling the pairs adds
# noise too, and since the mean of a cooler chain predicts links better.
HEAT = 0.5
FIRST_TEMPERATURE = 0.8
# The largest beta. In many dimensions a sharp law can fit any network, and then predicts badly.
STEEPEST = 12.0
# A node's reach is pulled back to the one that its degree implies, as firmly as by so many links.
REACH_PRIOR = 2.0
BLOCKS_PER_THREAD = 250
MOST_COMMUNITIES, SMOOTHINGS = 256, 20


class Dynamics:
    """Directions in motion. The first `frozen` nodes stay where they are."""

    def __init__(
        self,
        network: Network,
        direction: np.ndarray,
        log_reach: np.ndarray,
        temperature: float,
        missing: float,
        random: np.random.Generator,
        frozen: int = 0,
    ) -> None:
        self.network, self.dim, self._random = network, direction.shape[1], random
        self.log_reach, self.temperature = log_reach, temperature
        self.unseen = max(missing, LEAST_UNSEEN)
        self._points, self._moved, velocity = (aligned_rows(network.count + 1) for _ in range(3))
        self._points[:-1, : self.dim] = self._moved[:-1, : self.dim] = direction
        self._motion = Motion(velocity, *np.zeros((2, network.count), np.float32))
        even = (np.arange(NOISE_SIZE + WIDTH) + 0.5) / (NOISE_SIZE + WIDTH)
        self._noise = random.permutation(ndtri(even)).astype(np.float32)
        order = np.argsort(-log_reach, kind="stable")
        self._parts = [
            (nodes, side, moves)
            for side in range(network.sides)
            for moves in (False, True)
            if len(nodes := order[(network.side[order] == side) & ((order >= frozen) == moves)])
        ]

    @property
    def direction(self) -> np.ndarray:
        return self._points[:-1, : self.dim]

    def run(self, heat: float = HEAT) -> np.ndarray:
        """A round of steps. Returns each node's surplus of links over those that it expects."""
        network, dim = self.network, self.dim
        blocks = draw_blocks(
            self._points,
            self.log_reach,
            network.degrees,
            self._parts,
            dim,
            self._random,
            STEPS_A_ROUND,
        )
        beta, tie = (dim - 1) / self.temperature, fit_tie(network, self.direction)[0]
        size = np.append(beta * (self.log_reach / np.log(2) + 0.5), -1e4).astype(np.float32)
        law = dim, beta, self.unseen, tie.share, tie.width
        model = Model(network.indptr, network.indices, network.twin, size, *law)
        moving = np.flatnonzero(np.diff(blocks.starts))
        # Sorted by their first nodes, so that a step reads memory from one end to the other.
        moving = moving[np.argsort(blocks.nodes[moving * WIDTH], kind="stable")]
        threads = max(min(thread_count(), len(moving) // BLOCKS_PER_THREAD), 1)
        shares = np.array_split(moving, threads)
        self._motion.surplus[:] = 0
        columns = np.column_stack([self._points[:, :dim], size])[blocks.nodes]
        packed = aligned_rows(2 * columns.size // WIDTH).reshape(2, -1, (dim + 1) * WIDTH)
        packed[:] = columns.reshape(-1, WIDTH, dim + 1).transpose(0, 2, 1).reshape(packed[0].shape)
        now, after = Positions(self._points, packed[0]), Positions(self._moved, packed[1])
        for turn in range(STEPS_A_ROUND):
            move = partial(
                move_blocks,
                blocks=blocks,
                turn=turn,
                now=now,
                after=after,
                model=model,
                motion=self._motion,
                heat=heat,
                noise=self._noise,
                key=int(self._random.integers(2**62)),
            )
            share_out(move, shares)
            now, after = after, now
        self._points, self._moved = now.rows, after.rows
        return self._motion.surplus / STEPS_A_ROUND


class Average:
    """The mean of drawn directions, and the radians by which the posterior spreads around it."""

    def __init__(self) -> None:
        self._sum, self._count = np.zeros(()), 0

    def add(self, direction: np.ndarray) -> None:
        self._sum, self._count = self._sum + as_directions(direction), self._count + 1

    def result(self) -> tuple[np.ndarray, np.ndarray]:
        length = np.linalg.norm(self._sum, axis=1) / self._count
        return as_directions(self._sum), np.sqrt(2 * np.maximum(1 - length, 0) / HEAT)


class BallFit:
    """A chain that learns the reaches and, unless given, the temperature as it runs.

    Its node i is node `nodes[i]` of the network. `hidden` is the expected number of visible links.
    """

    def __init__(
        self,
        network: Network,
        hidden: np.ndarray,
        dim: int,
        missing: float,
        temperature: float | None,
        fixed_degrees: bool,
        random: np.random.Generator,
    ) -> None:
        if dim == 3:
            start = _unfolded(network, hidden, missing, random)
        else:
            start = first_directions(network, dim, random)
        self.nodes = np.arange(network.count)
        # Renumbered so that linked nodes are close in memory.
        split_cells(start, self.nodes, np.array([0, network.count]), WIDTH)
        network, self._hidden = network.subset(self.nodes), hidden[self.nodes]
        self._seen, self._missing = 1 - max(missing, LEAST_UNSEEN), missing
        self._learns_temperature, self._learns_reach = temperature is None, not fixed_degrees
        temperature = temperature or FIRST_TEMPERATURE
        self._usual = self._usual_reach(network, dim, temperature)
        self._offset = np.zeros(network.count)
        self.chain = Dynamics(network, start[self.nodes], self._usual, temperature, missing, random)
        for _ in range(SETTLING_ROUNDS):
            self.chain.run()

    def learn(self, rounds: int) -> None:
        chain = self.chain
        coldest = min((chain.dim - 1) / STEEPEST, FIRST_TEMPERATURE)
        # With many links missing, a chain with little noise makes links too short, and the
        # temperature learnt from their lengths would be too low.
        heat = float(np.clip(2 * self._missing, HEAT, 1))
        for _ in range(rounds):
            self.run(heat)
            if self._learns_temperature:
                reach, before = np.exp(chain.log_reach), chain.temperature
                learnt = max(
                    fit_temperature(chain.network, reach, chain.direction, before), coldest
                )
                if learnt != before:
                    self._usual = self._usual_reach(chain.network, chain.dim, learnt)
                    chain.temperature = learnt
                    chain.log_reach = self._usual + self._offset / (chain.dim - 1)

    def run(self, heat: float = HEAT) -> None:
        """A round, after which each reach moves towards the one that expects the node's links."""
        chain = self.chain
        slope = chain.run(heat) - REACH_PRIOR * self._offset
        if self._learns_reach:
            step = 0.5 * slope / (chain.network.degrees + REACH_PRIOR)
            self._offset += np.clip(step, -0.2, 0.2) * chain.temperature
            chain.log_reach = self._usual + self._offset / (chain.dim - 1)

    @property
    def log_reach(self) -> np.ndarray:
        """For the stated missing rate, which the chain takes to be a little higher if it is low."""
        surplus = np.log(self._seen / (1 - self._missing))
        return self.chain.log_reach + surplus / (2 * (self.chain.dim - 1))

    def _usual_reach(self, network: Network, dim: int, temperature: float) -> np.ndarray:
        reach = fit_reach(self._hidden, network.side, (dim - 1) / temperature, self._seen, dim)
        return np.log(reach, dtype=np.float64)


def first_directions(network: Network, dim: int, random: np.random.Generator) -> np.ndarray:
    """The leading eigenvectors of the graph of communities, smoothed along the links.

    Those of the network itself would gather on a few nodes of its fringe.
    """
    # The more links run both ways, the closer a node's two copies are held together.
    links, count = network.ties_and_links(max(network.returned_share(), 0.05)), network.count
    # A hub's links say less about where their ends lie.
    damping = sparse.diags_array(np.diff(links.indptr).astype(np.float32) ** -0.4)
    links = (damping @ links @ damping).tocsr()
    most = int(np.clip(2 * np.sqrt(count), 2 * dim, MOST_COMMUNITIES))
    rows = links.indptr.astype(np.int64), links.indices.astype(np.int32)
    community, found = find_communities(*rows, links.data, most, most / 2, random)
    member = sparse.csr_array((np.ones(count), (np.arange(count), community)), (count, found))
    between = (member.T @ links @ member).toarray()
    between += 0.02 * between.sum() / found**2
    scale = between.sum(axis=1) ** -0.5
    coarse = np.linalg.eigh(scale[:, None] * between * scale)[1][:, -2 : -dim - 2 : -1]
    points = 0.01 * random.standard_normal((count, dim), np.float32)
    points[:, : coarse.shape[1]] += _unit(coarse)[community]
    walk = sparse.diags_array(1 / links.sum(axis=1)) @ links
    for _ in range(SMOOTHINGS):
        points = 0.3 * points + walk @ points
        points -= points.mean(axis=0)
        values, axes = np.linalg.eigh(points.T @ points)
        points = _unit(points @ (axes / np.sqrt(values.clip(1e-3 * values[-1] + 1e-12))) @ axes.T)
    return _unit(points + 1e-4 * random.standard_normal((count, dim), np.float32))


def _unfolded(
    network: Network, hidden: np.ndarray, missing: float, random: np.random.Generator
) -> np.ndarray:
    """A start in three dimensions: the smoothest three axes of a short fit in four.

    On a surface no steps undo a fold, since its layers cannot pass each other.
    """
    fit = BallFit(network, hidden, 4, missing, FIRST_TEMPERATURE, True, random)
    for _ in range(UNFOLDING_ROUNDS):
        fit.run()
    points, links = fit.chain.direction[np.argsort(fit.nodes)], network.to_scipy()
    for _ in range(SMOOTHINGS // 2):
        points = (points + links @ points / network.degrees[:, None]) / 2
    points = points - points.mean(axis=0)
    points = points @ np.linalg.eigh(points.T @ points)[1][:, 1:]
    return _unit(points + 1e-4 * random.standard_normal(points.shape)).astype(np.float32)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None].clip(1e-12)

"""Sums over all pairs of nodes in near-linear time, as convolutions around the circle.

Nodes are grouped into bands of similar reach. Each band's density lies on a grid that is as fine
as its shortest links need, so the grids shrink geometrically and the finest ones set the cost.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import fft

from tasks.embedding.likelihood.lanes import TURN
from tasks.support.jit import kernel
from tasks.support.threads import thread_map

BAND_STEP = 0.5
CELLS_PER_REACH = 8.0
CELLS_PER_NODE = 1.0
# Beyond the upper limit the grids outgrow the cache, and the cost the number of nodes.
FEWEST_CELLS, MOST_CELLS = 64, 2**19
CELLS_FOR_THREADS = 2**18


@dataclass(frozen=True, eq=False)
class Bands:
    """Band b has the log-reach `lowest + level[b] * BAND_STEP`, and cells from `starts[b]` on."""

    of_node: np.ndarray
    mass: np.ndarray
    """A node's reach over its band's."""
    level: np.ndarray
    lowest: float
    starts: np.ndarray
    interacts: np.ndarray
    runs: list[tuple[int, int]]
    """Ranges of bands with grids of one size."""


def make_bands(reach: np.ndarray, side: np.ndarray) -> Bands:
    log_reach = np.log(reach, dtype=np.float64)
    lowest = log_reach.min()
    level = np.rint((log_reach - lowest) / BAND_STEP).astype(np.int64)
    used = np.bincount(2 * level + side) > 0
    keys = np.flatnonzero(used)
    typical = np.exp(log_reach.mean())
    wanted = CELLS_PER_REACH / (typical * np.exp(lowest + keys // 2 * BAND_STEP))
    capped = np.minimum(wanted, CELLS_PER_NODE * len(reach))
    cells = 2 ** np.rint(np.log2(np.clip(capped, FEWEST_CELLS, MOST_CELLS))).astype(np.int64)
    cuts = [0, *np.flatnonzero(np.diff(cells)) + 1, len(cells)]
    return Bands(
        of_node=(np.cumsum(used) - 1).astype(np.int32)[2 * level + side],
        mass=np.exp(log_reach - lowest - level * BAND_STEP).astype(np.float32),
        level=keys // 2,
        lowest=lowest,
        starts=np.concatenate([[0], np.cumsum(cells)]),
        interacts=(keys[:, None] % 2 != keys % 2) | (not side.any()),
        runs=list(pairwise(cuts)),
    )


@dataclass(frozen=True, eq=False)
class PairFunction:
    """A function of two nodes' stretch: its spectrum for each sum of two bands' levels."""

    spectra: np.ndarray
    starts: np.ndarray


def pair_function(bands: Bands, of_log_stretch: Callable[[np.ndarray], np.ndarray]) -> PairFunction:
    cells = np.diff(bands.starts)
    sizes = np.zeros(2 * bands.level.max() + 1, np.int64)
    np.maximum.at(sizes, bands.level[:, None] + bands.level, np.minimum.outer(cells, cells))
    arc = np.geomspace(1e-10, 0.5, 600)
    log_chord = np.log(np.sin(np.pi * np.sqrt(arc[1:] * arc[:-1])))
    log_scales = 2 * bands.lowest + np.arange(len(sizes)) * BAND_STEP
    pieces = of_log_stretch(log_chord - log_scales[:, None]) * np.diff(arc)
    spectra = []
    for log_scale, size, piece in zip(log_scales, sizes, pieces, strict=True):
        needed = 2 ** int(np.clip(np.log2(4 * CELLS_PER_REACH) - log_scale / np.log(2), 6, 40))
        size = max(min(size, needed), 2)
        edges = np.minimum((np.arange(size // 2 + 1) + 0.5) / size, 0.5)
        beyond = np.append(np.cumsum(piece[::-1])[::-1], 0)
        in_cell = -np.diff(np.interp(edges, arc, beyond), prepend=beyond[0])
        in_cell[[0, -1]] *= 2
        spectra.append(fft.dct(in_cell, type=1)[:-1].astype(np.float32))
    return PairFunction(np.concatenate(spectra), np.cumsum([0, *map(len, spectra)]))


def field_of(bands: Bands, function: PairFunction, angles: np.ndarray) -> np.ndarray:
    """In each cell of each band, the function's sum over all nodes, for a node of mass 1."""
    grid = _deposit(angles, bands.of_node, bands.mass, bands.starts)
    halves = bands.starts // 2 + np.arange(len(bands.starts))
    each: Callable = thread_map if len(grid) >= CELLS_FOR_THREADS else map

    def forward(run: tuple[int, int]) -> np.ndarray:
        a, b = run
        return fft.rfft(grid[bands.starts[a] : bands.starts[b]].reshape(b - a, -1)).ravel()

    def back(run: tuple[int, int]) -> None:
        a, b = run
        spectra = mixed[halves[a] : halves[b]].reshape(b - a, -1)
        grid[bands.starts[a] : bands.starts[b]] = fft.irfft(spectra, norm="forward").ravel()

    density = np.concatenate(list(each(forward, bands.runs)))
    mixed = _mix(density, halves, bands.level, bands.interacts, function.spectra, function.starts)
    list(each(back, bands.runs))
    return grid


def sums_at_nodes(bands: Bands, function: PairFunction, angles: np.ndarray) -> np.ndarray:
    """For each node, the function's sum over all nodes that it could link to, itself included."""
    field = field_of(bands, function, angles)
    return _read_all(field, angles, bands.of_node, bands.starts) * bands.mass


@kernel(inline="always")
def _cell(angle: int, cells: int) -> tuple[int, int, np.float32]:
    scaled = (angle & 0xFFFFFFFF) * cells
    beyond = np.float32(scaled & 0xFFFFFFFF) * np.float32(1 / TURN)
    return scaled >> 32, ((scaled >> 32) + 1) & (cells - 1), beyond


@kernel
def _read_all(
    field: np.ndarray, angles: np.ndarray, band: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    values = np.empty(len(angles))
    for node in range(len(angles)):
        start = starts[band[node]]
        left, right, beyond = _cell(angles[node], starts[band[node] + 1] - start)
        values[node] = field[start + left] * (1 - beyond) + field[start + right] * beyond
    return values


@kernel
def _deposit(
    angles: np.ndarray, band: np.ndarray, mass: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    grid = np.zeros(starts[-1], np.float32)
    for node in range(len(angles)):
        start = starts[band[node]]
        left, right, beyond = _cell(angles[node], starts[band[node] + 1] - start)
        grid[np.uint64(start + left)] += mass[node] - mass[node] * beyond
        grid[np.uint64(start + right)] += mass[node] * beyond
    return grid


@kernel
def _mix(
    density: np.ndarray,
    halves: np.ndarray,
    level: np.ndarray,
    interacts: np.ndarray,
    spectra: np.ndarray,
    starts: np.ndarray,
) -> np.ndarray:
    mixed = np.zeros(len(density), np.complex64)
    for band in range(len(level)):
        target = mixed[halves[band] : halves[band + 1] - 1].view(np.float32)
        for other in range(len(level)):
            if interacts[band, other]:
                source = density[halves[other] : halves[other + 1] - 1].view(np.float32)
                both = level[band] + level[other]
                spectrum = spectra[starts[both] : starts[both + 1]]
                for wave in range(min(len(target) // 2, len(source) // 2, len(spectrum))):
                    target[2 * wave] += spectrum[wave] * source[2 * wave]
                    target[2 * wave + 1] += spectrum[wave] * source[2 * wave + 1]
    return mixed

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
from tasks.support.threads import limit_threads, share_out

BAND_STEP = 0.5
CELLS_PER_REACH = 8.0
CELLS_PER_NODE = 1.0
# Beyond the upper limit the grids outgrow the cache, and the cost the number of nodes.
FEWEST_CELLS, MOST_CELLS = 64, 2**19
# A thread takes this many bands at a time, which the Fourier transform handles side by side.
BANDS_A_RUN = 4
CELLS_FOR_THREADS = 2**16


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
    runs: list[tuple[int, int, np.ndarray]]
    """Ranges of bands with grids of one size, and their nodes."""

    @property
    def threads(self) -> int | None:
        """Small grids are done before a second thread would wake."""
        return 1 if self.starts[-1] < CELLS_FOR_THREADS else None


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
    cuts = [cut for a, b in pairwise(cuts) for cut in range(a, b, BANDS_A_RUN)] + [len(cells)]
    band = (np.cumsum(used) - 1).astype(np.int32)[2 * level + side]
    return Bands(
        of_node=band,
        mass=np.exp(log_reach - lowest - level * BAND_STEP).astype(np.float32),
        level=keys // 2,
        lowest=lowest,
        starts=np.concatenate([[0], np.cumsum(cells)]),
        interacts=(keys[:, None] % 2 != keys % 2) | (not side.any()),
        runs=[(a, b, np.flatnonzero((a <= band) & (band < b))) for a, b in pairwise(cuts)],
    )


@dataclass(frozen=True, eq=False)
class PairFunction:
    """A function of two nodes' stretch: its spectrum for each sum of two bands' levels.

    Each value stands twice, for the real and the imaginary part of the wave that it multiplies.
    """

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

    def spectrum(level: int) -> np.ndarray:
        bits = np.log2(4 * CELLS_PER_REACH) - log_scales[level] / np.log(2)
        size = max(min(sizes[level], 2 ** int(np.clip(bits, 6, 40))), 2)
        edges = np.minimum((np.arange(size // 2 + 1) + 0.5) / size, 0.5)
        beyond = np.append(np.cumsum(pieces[level, ::-1])[::-1], 0)
        in_cell = -np.diff(np.interp(edges, arc, beyond), prepend=beyond[0])
        in_cell[[0, -1]] *= 2
        return fft.dct(in_cell, type=1)[:-1].astype(np.float32).repeat(2)

    with limit_threads(bands.threads):
        spectra = share_out(spectrum, range(len(sizes)))
    return PairFunction(np.concatenate(spectra), np.cumsum([0, *map(len, spectra)]))


def field_of(bands: Bands, function: PairFunction, angles: np.ndarray) -> np.ndarray:
    """In each cell of each band, the function's sum over all nodes, for a node of mass 1."""
    starts = bands.starts
    # A grid of n cells has n / 2 + 1 waves, which take two numbers each.
    places = starts + 2 * np.arange(len(starts))
    field, density = np.empty(starts[-1], np.float32), np.empty(places[-1], np.float32)
    tables = bands.level, bands.interacts, function.spectra, function.starts

    def forward(run: tuple[int, int, np.ndarray]) -> None:
        a, b, nodes = run
        grid = field[starts[a] : starts[b]].reshape(b - a, -1)
        _deposit(grid, a, nodes, angles, bands.of_node, bands.mass)
        density[places[a] : places[b]] = fft.rfft(grid).view(np.float32).ravel()

    def back(run: tuple[int, int, np.ndarray]) -> None:
        a, b, _ = run
        waves = _mix(a, b, density, places, *tables).view(np.complex64)
        field[starts[a] : starts[b]] = fft.irfft(waves, norm="forward").ravel()

    with limit_threads(bands.threads):
        share_out(forward, bands.runs)
        share_out(back, bands.runs)
    return field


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
    grid: np.ndarray,
    first: int,
    nodes: np.ndarray,
    angles: np.ndarray,
    band: np.ndarray,
    mass: np.ndarray,
) -> None:
    """Fill the rows of the bands from `first` on: a node's mass goes to its two nearest cells."""
    grid.fill(0)
    for place in range(len(nodes)):
        node = np.uint64(nodes[place])
        row = np.uint64(band[node] - first)
        left, right, beyond = _cell(angles[node], grid.shape[1])
        grid[row, np.uint64(left)] += mass[node] - mass[node] * beyond
        grid[row, np.uint64(right)] += mass[node] * beyond


@kernel
def _mix(
    first: int,
    end: int,
    density: np.ndarray,
    places: np.ndarray,
    level: np.ndarray,
    interacts: np.ndarray,
    spectra: np.ndarray,
    starts: np.ndarray,
) -> np.ndarray:
    """The field's waves, in a row for each of these bands."""
    mixed = np.zeros((end - first, places[first + 1] - places[first]), np.float32)
    for band in range(first, end):
        target = mixed[band - first, :-2]
        for other in range(len(level)):
            if interacts[band, other]:
                source = density[places[other] : places[other + 1] - 2]
                both = level[band] + level[other]
                spectrum = spectra[starts[both] : starts[both + 1]]
                for place in range(min(len(target), len(source), len(spectrum))):
                    target[place] += spectrum[place] * source[place]
    return mixed

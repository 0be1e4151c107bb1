"""Maps with noise on their coordinates."""

from dataclasses import replace

import numpy as np

from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, sides, with_sides
from tasks.support.randomness import stream


def add_noise(network_map: AnyMap, noise: float, seed: int) -> AnyMap:
    """Add `noise` times 2 pi X to each angle and `noise` times R Y to each radius.

    X and Y are uniform on [0, 1], as in Fig. 6 of Kitsak et al. (2023).
    """
    rng = stream(seed, "noise")

    def shaken(side: HyperbolicMap) -> HyperbolicMap:
        x, y = noise * rng.random((2, len(side.r)))
        rim = side.radius if np.isfinite(side.radius) else np.nanmax(side.r)
        return replace(
            side, r=side.r + rim * y, direction=(side.theta + 2 * np.pi * x) % (2 * np.pi)
        )

    return with_sides(map(shaken, sides(network_map).values()))

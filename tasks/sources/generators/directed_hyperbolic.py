"""Random directed graphs of the A-PSO model, with the true coordinates of both sides."""

import numpy as np
from scipy.special import ndtr

from tasks.geometry.maps import DirectedMap
from tasks.geometry.random_maps import random_sides
from tasks.geometry.sphere import as_directions, random_directions
from tasks.sources.generators.hyperbolic import Exponent, RandomHyperbolic
from tasks.support.options import Probability
from tasks.support.randomness import stream


class RandomDirected(RandomHyperbolic):
    exponent_in: Exponent | None = None
    """Of the in-degrees, if it differs from `exponent`."""
    angle_agreement: Probability = 0
    """The mean cosine between a node's two angles: 0 is independent, 1 is equal."""
    popularity_agreement: Probability = 0
    """The correlation of the normal scores of a node's two radii."""

    def rough_links(self) -> float:
        return self.nodes * self.mean_degree

    def is_directed(self) -> bool:
        return True

    def true_map(self, seed: int) -> DirectedMap:
        random = stream(seed, "coordinates")
        shared, own, offset = random.standard_normal((3, self.nodes))
        mixed = self.popularity_agreement * shared + np.sqrt(1 - self.popularity_agreement**2) * own
        theta_out, theta_in = (random_directions(self.nodes, self.dim, random) for _ in range(2))
        if self.angle_agreement > 0 and self.dim == 2:
            spread = np.sqrt(-2 * np.log(self.angle_agreement))
            theta_in = (theta_out + spread * offset) % (2 * np.pi)
        elif self.angle_agreement > 0:
            across = theta_in - np.sum(theta_in * theta_out, axis=1, keepdims=True) * theta_out
            sine = np.sqrt(1 - self.angle_agreement**2)
            theta_in = self.angle_agreement * theta_out + sine * as_directions(across)
        sides = random_sides(
            [ndtr(shared), ndtr(mixed)],
            [theta_out, theta_in],
            [self.exponent, self.exponent_in or self.exponent],
            self.mean_degree,
            self.temperature,
        )
        return DirectedMap(*sides)


CHOICE = RandomDirected

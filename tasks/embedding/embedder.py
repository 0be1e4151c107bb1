"""The one interface through which studies and methods make a map: ours, or a user's function."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationInfo

from tasks.embedding.hyperbolic import Components, Dimension, Exponent, embed
from tasks.geometry.link_law import fit_link_law
from tasks.geometry.map_files import load_map
from tasks.geometry.sides import AnyMap, bare_map, has_link_law, map_for_graph, sides, with_sides
from tasks.graph.graph import Graph
from tasks.protocol.user_call import UserCall, with_options
from tasks.support.errors import InputError
from tasks.support.options import Options, Probability, known_name

_FULL_TURN = 2 * np.pi + 1e-3


class Embedder(Options):
    def embed(self, graph: Graph, missing: float, seed: int, **more: Any) -> AnyMap:
        """The map of a graph that lacks the share `missing` of its links, in its node order.

        `more` holds further options of `geodesica.embed`, which an embedder may ignore, and which
        its own options override.
        """
        raise NotImplementedError


class Hyperbolic(Embedder):
    dim: Dimension | None = None
    """Of the hyperbolic space: 2, the disk, if absent; `auto` chooses by hidden links."""
    temperature: Probability | None = None
    """The model's temperature; inferred if absent."""
    exponent: Exponent | None = None
    """Of a power law that the hidden degrees are made to follow."""
    components: Components | None = None
    """Which to place. If absent, `all`; but the largest, in studies that follow the papers."""
    one_mode: bool | None = None
    """Whether to ignore that a network is two-mode, as studies that follow the papers do."""

    def embed(self, graph: Graph, missing: float, seed: int, **more: Any) -> AnyMap:
        chosen = more | self.model_dump(exclude_none=True)
        return embed(graph, missing=missing, seed=seed, **chosen)

    def __str__(self) -> str:
        return with_options("hyperbolic", self.model_dump(exclude_unset=True))


class UserPoints(UserCall):
    """`function(graph)`, which places the nodes."""

    positional: ClassVar = ("graph",)
    offered: ClassVar = ("missing", "start")

    def check_points(self, points: np.ndarray) -> None:
        """Refuse rows of coordinates that would only score 0."""
        if np.isinf(points).any():
            raise InputError(f"{self.name} returned infinity. Give an unplaced node NaN.")
        if np.isnan(points).any(axis=1).all():
            raise InputError(f"{self.name} placed no node: each has NaN as a coordinate.")

    def __str__(self) -> str:
        return with_options(self.name.rpartition(":")[2], self.arguments)


class UserEmbedder(UserPoints, Embedder):
    """The function returns `(r, theta)`, a map or its table."""

    def embed(self, graph: Graph, missing: float, seed: int, **more: Any) -> AnyMap:
        found = self.call(seed, graph, missing=missing, start=more.get("start"))
        return self.map_from(found, graph, missing)

    def map_from(self, found: Any, graph: Graph, missing: float) -> AnyMap:
        if isinstance(found, AnyMap | pd.DataFrame):
            made = map_for_graph(load_map(found), graph)
        else:
            made = map_for_graph(bare_map(graph, *self._polar(found, graph.node_count)), graph)
        if not has_link_law(made):
            made = with_sides(replace(side, missing=missing) for side in sides(made).values())
            # A graph too small to teach a link law still has its distances.
            with suppress(InputError):
                made = fit_link_law(made, graph)
        return made

    def _polar(self, found: Any, count: int) -> np.ndarray:
        wanted = f"(r, theta), each with a value for all {count:,} nodes (NaN if unplaced)"
        points = self.numbers(found, wanted)
        if points.shape != (2, count):
            raise InputError(
                f"{self.name} returned shape {points.shape}. Return {wanted}, or a map."
            )
        self.check_points(points.T)
        r, theta = points
        if np.nanmin(r) < 0 or np.nanmax(np.abs(theta)) > _FULL_TURN:
            raise InputError(
                f"{self.name} returned radii from {np.nanmin(r):.3g} and angles up to "
                f"{np.nanmax(np.abs(theta)):.3g}. Return r, which is never negative, and then "
                "theta in radians, within one turn."
            )
        return points


EMBEDDERS: dict[str, type[Embedder]] = {"hyperbolic": Hyperbolic}


def choose_embedder(given: Any, info: ValidationInfo | None = None) -> Embedder:
    """Validate a name, a function, `module:function`, or a block with one of these as `name`."""
    if isinstance(given, Embedder):
        return given
    if (own := UserEmbedder.from_written(given, info)) is not None:
        return own
    block = dict(given) if isinstance(given, Mapping) else {"name": given}
    name = known_name(block.pop("name", "hyperbolic"), EMBEDDERS, "embedder")
    return EMBEDDERS[name].from_block(block, info)


EmbedderOption = Annotated[
    SerializeAsAny[Embedder],
    BeforeValidator(lambda given, info: choose_embedder(given, info)),
    Field(description="What makes maps: `module:function`, or a block with `name` and options."),
]

"""Maps made by other tools: Mercator's, `node kappa theta` and `node r theta`."""

import re
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from tasks.geometry.link_law import fit_link_law
from tasks.geometry.map_columns import (
    cells_of,
    column_among,
    read_labels,
    read_points,
    require_rows,
)
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, ends, map_for_graph, with_model, with_sides
from tasks.io.cells import NUMBER, Cells
from tasks.io.read import GraphLike, read_graph
from tasks.io.table import read_cells
from tasks.io.text import read_bytes
from tasks.support.errors import InputError
from tasks.support.options import Options, key_error

_NODE = ("node", "vertex", "label", "name", "id")
_RADIAL = {"r": ("r", "radius", "Inf.Hyp.Rad."), "kappa": ("kappa",)}
_ANGULAR = ("theta", "angle", "phi", "Inf.Theta")
_FEWEST_TO_TELL = 30


class ImportOptions(Options):
    layout: Literal["r", "kappa"] | None = None
    """What the second of three unnamed columns holds."""
    degrees: bool = False
    """Angles are in degrees."""
    radius: NonNegativeFloat | None = None
    temperature: NonNegativeFloat | None = None
    beta: PositiveFloat | None = None
    """1 / temperature."""
    mu: PositiveFloat | None = None

    @model_validator(mode="after")
    def _one_temperature(self) -> Self:
        if self.beta is not None and self.temperature is not None:
            raise key_error("beta", "it is 1 / temperature. Give only one of them.")
        return self


def import_map(
    source: str | Path | pd.DataFrame, graph: GraphLike = None, **options: Any
) -> AnyMap:
    """Read another tool's map: Mercator's `.inf_coord`, `node kappa theta` or `node r theta`.

    - `layout`, "r" or "kappa": what the second of three unnamed columns holds.
    - `degrees`: the angles are in degrees, not radians.
    - `radius`, `temperature` or `beta` (its inverse), and `mu`: the model's parameters.

    Parameters come from the options, else from Mercator's header or the `N beta mu` file
    `X_parameters.txt` beside `X_coordinates.txt`, else from a fit to `graph`. Without any of
    these, a map of radii gives distances but no probabilities.
    """
    given, cells = ImportOptions(**options), cells_of(source, "a map", header=None)
    require_rows(cells)
    path = cells.origin
    if column_among(cells, "map_format"):
        raise InputError(f"{path} is already a Geodesica map. Use it as it is.")
    stated = {} if isinstance(source, pd.DataFrame) else _stated_parameters(Path(source), cells)
    known = stated | given.model_dump(exclude_none=True)
    temperature = known.get("temperature", 1 / known.get("beta", np.nan))
    node, kind, columns = _find_columns(cells, given.layout)
    labels, sides = read_labels(cells, node), []
    for radial, angular in columns:
        if kind == "r":
            (r, theta), radius = read_points(cells, radial, angular), known.get("radius", np.nan)
        elif graph is None and np.isnan(temperature):
            raise InputError(
                f"{path} holds hidden degrees, which need the model's parameters to become radii. "
                f"Convert it once: geodesica import-map {path} --out map.csv, with --beta B "
                "--mu M, or with --graph GRAPH to fit them."
            )
        else:
            kappa, theta = read_points(cells, radial, angular, np.inf)
            if given.radius is not None:
                raise InputError(f"{path} holds hidden degrees, where mu sets the radius. Give mu.")
            r, radius = _radii_of(cells, kappa, temperature, known.get("mu"))
        theta = _radians(cells, theta, given.degrees)
        sides.append(HyperbolicMap(labels, r, theta, radius, temperature))
    network_map = with_sides(sides)
    if graph is None or not np.isnan(radius + temperature):
        return network_map
    graph = read_graph(graph, directed=len(sides) == 2)
    # Hidden degrees with no temperature gave only a guess at the radius.
    stated_map = with_model(network_map, known.get("radius", np.nan), temperature)
    fitted = ends(fit_link_law(map_for_graph(stated_map, graph), graph))[0]
    return with_model(network_map, fitted.radius, fitted.temperature)


def _find_columns(cells: Cells, layout: str | None) -> tuple[str, str, list[tuple[str, str]]]:
    """The column of labels, the kind of radial coordinate, and each side's two columns."""
    names = list(cells.rows)
    if not cells.has_header and len(names) == 3:
        return names[0], layout or _tell_layout(cells), [(names[1], names[2])]
    node = column_among(cells, *_NODE) or names[0]
    if column_among(cells, "r_out"):
        sides = [
            (cells.name_of(f"r_{end}"), cells.name_of(f"theta_{end}")) for end in ("out", "in")
        ]
        return node, "r", sides
    for kind in [layout] if layout else _RADIAL:
        radial, angular = column_among(cells, *_RADIAL[kind]), column_among(cells, *_ANGULAR)
        if radial and angular and node not in (radial, angular):
            return node, kind, [(radial, angular)]
    raise InputError(
        f"{cells.origin} is not a map: its columns are {', '.join(names[:8])}. A map has node, r "
        "and theta, or node, kappa and theta. To map a network, run 'geodesica embed'."
    )


def _tell_layout(cells: Cells) -> str:
    """Radii crowd towards the largest of them, and hidden degrees towards the smallest."""
    values, angles = cells.numbers("2"), cells.numbers("3")
    if (angles == np.floor(angles)).all():
        raise InputError(
            f"{cells.origin} is not a map: its third column holds whole numbers, not angles. "
            "To map a network, run 'geodesica embed'."
        )
    if np.isfinite(values).sum() >= _FEWEST_TO_TELL:
        least, middle, most = np.nanpercentile(values, [0, 50, 100])
        if middle - least < 0.2 * (most - least):
            return "kappa"
        if middle - least > 0.6 * (most - least):
            return "r"
    raise InputError(
        f"{cells.origin} has no header, and its second column could hold radii or hidden degrees. "
        "Add the first line 'node r theta' or 'node kappa theta', or use import-map --layout."
    )


def _radians(cells: Cells, theta: np.ndarray, degrees: bool) -> np.ndarray:
    if not degrees and (np.abs(theta) > 4 * np.pi).any():
        row = int(np.argmax(np.abs(theta) > 4 * np.pi))
        raise cells.error(
            row,
            f"the angle {theta[row]:g} is not in radians. If angles are in degrees, convert the "
            "file with 'geodesica import-map --degrees'; else name its columns in a first line.",
        )
    return (np.radians(theta) if degrees else theta) % (2 * np.pi)


def _radii_of(
    cells: Cells, kappa: np.ndarray, temperature: float, mu: float | None
) -> tuple[np.ndarray, float]:
    """The circle model's hidden degrees as radii in the disk, and the disk's radius."""
    if (kappa == 0).any():
        raise cells.error(int(np.argmax(kappa == 0)), "a hidden degree must be above 0.")
    if temperature >= 1:
        raise InputError(
            f"{cells.origin}: beta is {1 / temperature:g}, and hidden degrees can be turned into "
            "radii only above 1. Import the tool's own radii instead."
        )
    if mu is None:
        mu = np.sinc(np.nan_to_num(temperature, nan=0.5)) / (2 * np.nanmean(kappa))
    least = np.nanmin(kappa)
    radius = float(2 * np.log(len(kappa) / (np.pi * mu * least**2)))
    return np.maximum(radius - 2 * np.log(kappa / least), 0), radius


def _stated_parameters(path: Path, cells: Cells) -> dict[str, float]:
    if column_among(cells, "Inf.Hyp.Rad."):
        found = re.findall(rf"- (beta|radius_H2): +({NUMBER})", read_bytes(path).decode())
        return {name.removesuffix("_H2"): float(value) for name, value in found if float(value)}
    stem, word, _ = path.name.rpartition("coordinates")
    beside = path.with_name(f"{stem}parameters.txt")
    if not (word and beside.is_file()):
        return {}
    stated = read_cells(beside, header=None)
    values = [stated.numbers(name)[0] for name in stated.rows] if len(stated.rows) == 1 else []
    if len(values) != 3 or values[0] != len(cells.rows) or not all(each > 0 for each in values):
        raise InputError(
            f"{beside} should be one row, 'N beta mu', with N = {len(cells.rows)} as in "
            f"{path.name}. Correct it, or move it away."
        )
    return {"beta": values[1], "mu": values[2]}

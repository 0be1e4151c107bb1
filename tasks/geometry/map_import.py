"""Maps made by other tools: Mercator's, D-Mercator's, `node kappa theta` and `node r theta`.

Hidden degrees k become radii by `r = R - 2 ln(k / k0)` and `R = 2 ln(N / (pi mu k0²))`, where k0 is
the smallest. If mu is not given, it is `beta sin(pi / beta) / (2 pi <k>)`, for beta above 1.
"""

import logging
import re
from itertools import count, takewhile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import gammaln

from tasks.geometry.hidden_degrees import expected_links, shift_for_links
from tasks.geometry.hyperbolic import COLDEST, natural_radius
from tasks.geometry.link_law import fit_link_law
from tasks.geometry.map_columns import (
    LARGEST_RADIUS,
    cells_of,
    column_among,
    read_labels,
    read_points,
    require_rows,
)
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, ends, map_for_graph, with_model, with_sides
from tasks.io.options import ImportOptions
from tasks.io.read import NUMBER, Cells, GraphLike, read_cells, read_graph, read_text
from tasks.support.errors import InputError, option
from tasks.support.feature import feature
from tasks.support.files import parameters_beside
from tasks.support.options import MOST_DIMENSIONS

_NODE = ("node", "vertex", "label", "name", "id")
_RADIAL = {"r": ("r", "radius", "Inf.Hyp.Rad.", "Inf.Hyp.Rad"), "kappa": ("kappa", "Inf.Kappa")}
_ANGULAR = ("theta", "angle", "phi", "Inf.Theta")
_FEWEST_TO_TELL = 30
# Below this, pairs leave the range over which their mean link probability is tabulated.
_LEAST_LOG_REACH = -12


@feature
def import_map(
    source: str | Path | pd.DataFrame, graph: GraphLike = None, *, options: ImportOptions
) -> AnyMap:
    """Read another tool's map: Mercator's `.inf_coord`, `node kappa theta` or `node r theta`.

    In more dimensions: D-Mercator's `.inf_coord`, or `x1` to `xD` in place of `theta`.

    Parameters come from the options, else from Mercator's header or the `N beta mu` file
    `X_parameters.txt` beside `X_coordinates.txt`, else from a fit to `graph`. Without any of
    these, a map of radii gives distances but no probabilities.
    """
    cells = cells_of(source, "a map", header=None)
    require_rows(cells)
    path = cells.origin
    if column_among(cells, "map_format"):
        raise InputError(f"{path} is already a Geodesica map. Use it as it is.")
    stated = {} if isinstance(source, pd.DataFrame) else _stated_parameters(Path(source), cells)
    known = stated | options.model_dump(exclude_none=True)
    node, kind, columns = _find_columns(cells, options.layout)
    labels, sides = read_labels(cells, node), []
    for radial, angular in columns:
        dim = max(len(angular), 2)
        temperature = known.get("temperature", (dim - 1) / known.get("beta", np.nan))
        if kind == "r" and _needs_hidden_degrees(cells, radial, dim, temperature):
            kind, radial = "kappa", cells.name_of("Inf.Kappa")
        if kind == "r":
            (r, theta), radius = read_points(cells, radial, angular), known.get("radius", np.nan)
        elif graph is None and np.isnan(temperature):
            raise InputError(
                f"{path} holds hidden degrees, which need the model's parameters to become radii. "
                f"Convert it once with import-map, giving {option('beta', 'B')} and "
                f"{option('mu', 'M')}, or {option('graph', 'GRAPH')} to fit them."
            )
        else:
            kappa, theta = read_points(cells, radial, angular, np.inf)
            if options.radius is not None:
                raise InputError(f"{path} holds hidden degrees, where mu sets the radius. Give mu.")
            r, radius = _radii_of(cells, kappa, temperature, known.get("mu"), dim)
        direction = _radians(cells, theta, options.degrees) if dim == 2 else theta
        sides.append(HyperbolicMap(labels, r, direction, radius, temperature))
    network_map = with_sides(sides)
    if graph is None or not np.isnan(radius + temperature):
        return network_map
    graph = read_graph(graph, directed=len(sides) == 2)
    # Hidden degrees with no temperature gave only a guess at the radius.
    stated_map = with_model(network_map, known.get("radius", np.nan), temperature)
    fitted = ends(fit_link_law(map_for_graph(stated_map, graph), graph))[0]
    return with_model(network_map, fitted.radius, fitted.temperature)


def _find_columns(cells: Cells, layout: str | None) -> tuple[str, str, list[tuple[str, list[str]]]]:
    """The column of labels, the kind of radial coordinate, and each side's columns."""
    names = list(cells.rows)
    if not cells.has_header and len(names) == 3:
        return names[0], layout or _tell_layout(cells), [(names[1], [names[2]])]
    node = column_among(cells, *_NODE) or names[0]
    if column_among(cells, "r_out"):
        sides = [
            (cells.name_of(f"r{end}"), _axes(cells, end) or [cells.name_of(f"theta{end}")])
            for end in ("_out", "_in")
        ]
        return node, "r", sides
    angle = column_among(cells, *_ANGULAR)
    angular = [angle] if angle else _axes(cells)
    for kind in [layout] if layout else _RADIAL:
        radial = column_among(cells, *_RADIAL[kind])
        if radial and angular and node not in (radial, *angular):
            return node, kind, [(radial, angular)]
    raise InputError(
        f"{cells.origin} is not a map: its columns are {', '.join(names[:8])}. A map has node, r "
        "and theta, or node, kappa and theta. To map a network, run 'geodesica embed'."
    )


def _axes(cells: Cells, suffix: str = "") -> list[str]:
    """The columns of a direction in three dimensions or more, if there are such."""
    named = (column_among(cells, f"x{axis}{suffix}", f"Inf.Pos.{axis}") for axis in count(1))
    found = [str(name) for name in takewhile(bool, named)]
    if len(found) > MOST_DIMENSIONS:
        raise InputError(
            f"{cells.origin} has {len(found)} dimensions, and a map has at most {MOST_DIMENSIONS}."
        )
    return found if len(found) > 2 else []


def _needs_hidden_degrees(cells: Cells, radial: str, dim: int, temperature: float) -> bool:
    """Whether this is a file of Mercator or D-Mercator whose radii do not follow our law."""
    if not column_among(cells, "Inf.Kappa") or np.isnan(temperature):
        return False
    return dim > 2 or temperature > 1 or bool((cells.numbers(radial) < 0).any())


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
        "Add the first line 'node r theta' or 'node kappa theta', or convert it with import-map "
        f"and {option('layout')}."
    )


def _radians(cells: Cells, theta: np.ndarray, degrees: bool) -> np.ndarray:
    if not degrees and (np.abs(theta) > 4 * np.pi).any():
        row = int(np.argmax(np.abs(theta) > 4 * np.pi))
        raise cells.error(
            row,
            f"the angle {theta[row]:g} is not in radians. If angles are in degrees, convert the "
            f"file with import-map and {option('degrees', True)}; else name its columns in a "
            "first line.",
        )
    return (np.radians(theta) if degrees else theta) % (2 * np.pi)


def _radii_of(
    cells: Cells, kappa: np.ndarray, temperature: float, mu: float | None, dim: int
) -> tuple[np.ndarray, float]:
    """The hidden degrees of Mercator's and D-Mercator's models as radii, and the map's radius."""
    if (kappa == 0).any():
        raise cells.error(int(np.argmax(kappa == 0)), "a hidden degree must be above 0.")
    if mu is None and (temperature >= 1 or dim > 2):
        if not np.isnan(temperature):
            raise InputError(
                f"{cells.origin} holds hidden degrees, which need mu at this beta and dimension. "
                f"Give {option('mu', 'M')}."
            )
        mu = 1 / np.nanmean(kappa)
    if mu is None:
        mu = np.sinc(np.nan_to_num(temperature, nan=0.5)) / (2 * np.nanmean(kappa))
    if dim == 2 and not temperature > 1:
        least = np.nanmin(kappa)
        radius = float(2 * np.log(len(kappa) / (np.pi * mu * least**2)))
        return np.maximum(radius - 2 * np.log(kappa / least), 0), radius

    # The sphere has one node on each unit of area. Below beta = dim - 1, the law is
    # 1 / (1 + arc ** beta / (mu kappa kappa)), so degrees enter with the power 1 / beta.
    beta = (dim - 1) / max(np.nan_to_num(temperature, nan=0.5), COLDEST)
    log_area = np.log(2) + dim / 2 * np.log(np.pi) - gammaln(dim / 2)
    log_diameter = np.log(2) + (np.log(len(kappa)) - log_area) / (dim - 1)
    log_reach = np.log(mu * kappa**2) / (2 * min(beta, dim - 1)) - log_diameter / 2
    known = log_reach[~np.isnan(kappa)]
    # Here long links count, and their arcs exceed our chords: keep the number of links.
    links = expected_links(known, known, beta, dim, by_arc=True)(0)
    log_reach += shift_for_links(known, known, links, beta, dim)
    radius = natural_radius(log_reach, (dim - 1) / beta, dim)
    r = radius / 2 - 2 * log_reach
    if np.nanmax(r) > LARGEST_RADIUS or known.min() * (dim - 1) < _LEAST_LOG_REACH:
        raise InputError(
            f"{cells.origin}: beta is {beta:g}, so low that degrees alone decide the links, and "
            "no map in hyperbolic space holds that model. Run 'geodesica fit' on the network."
        )
    logging.getLogger("geodesica").warning(
        f"{cells.origin}: the radii were derived anew from the hidden degrees, so that the map "
        "expects as many links as the file's own model."
    )
    return r, radius


def _stated_parameters(path: Path, cells: Cells) -> dict[str, float]:
    if column_among(cells, "Inf.Kappa"):
        found = re.findall(rf"- (beta|mu|radius_H2): +({NUMBER})", read_text(path).data.decode())
        return {name.removesuffix("_H2"): float(value) for name, value in found if float(value)}
    if (beside := parameters_beside(path)) is None:
        return {}
    stated = read_cells(beside, header=None)
    values = [stated.numbers(name)[0] for name in stated.rows] if len(stated.rows) == 1 else []
    if len(values) != 3 or values[0] != len(cells.rows) or not all(each > 0 for each in values):
        raise InputError(
            f"{beside} should be one row, 'N beta mu', with N = {len(cells.rows)} as in "
            f"{path.name}. Correct it, or move it away."
        )
    return {"beta": values[1], "mu": values[2]}

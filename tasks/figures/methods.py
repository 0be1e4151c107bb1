"""Telling lines apart: a colour, a marker and dashes for each method or value."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex, to_rgba_array

from tasks.figures.style import PALETTE

METHOD_COLOURS = {
    "completion": "#009E73",
    "geodesic": "#0072B2",
    "geodesic-exact": "#56B4E9",
    "network": "#D55E00",
    "network-degree": "#E69F00",
    "degree": "#7F7F7F",
    "random-walk": "#CC79A7",
    "commute": "#882255",
    "node2vec": "#332288",
    "deepwalk": "#999933",
    "mds": "#8C510A",
    "true-geodesic": "#000000",
    "combined": "#009E73",
}
_SPARE_COLOURS = [
    "#000000", "#C000C0", "#6A00D8", "#8B0000", "#FF70B0", "#B8C400", "#00D5D5", "#A890FF",
    "#E8003C", "#5C4A00", "#001A80", "#55D040", "#FFB090", "#004D40", "#3050FF", "#600050",
]  # fmt: skip
_MARKERS = "osD^vP<X>*h"
_DASHES = ["-", "--", ":", "-."]
# From linear RGB to the responses of the eye's cones, and from their cube roots to Oklab.
_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]])
_OKLAB = np.array([[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]])


def as_perceived(colours: Iterable[str]) -> np.ndarray:
    """Points in Oklab, whose distances are about as large as the colours look different."""
    return np.cbrt(to_rgba_array(list(colours))[:, :3] ** 2.2 @ _CONES.T) @ _OKLAB.T


def method_colours(methods: Iterable[str]) -> dict[str, str]:
    """A shipped method has one colour in every figure, as has the first of its variants.

    Each of the others takes the colour that is least like any in use.
    """
    names = list(dict.fromkeys(methods))
    colours: dict[str, str] = {}
    for name in sorted(names, key=lambda each: each not in METHOD_COLOURS):
        if (own := METHOD_COLOURS.get(name.partition(" ")[0])) and own not in colours.values():
            colours[name] = own
    spare = as_perceived(_SPARE_COLOURS)
    for number, name in enumerate(each for each in names if each not in colours):
        gaps = np.linalg.norm(spare[:, None] - as_perceived(["white", *colours.values()]), axis=2)
        best = gaps.min(axis=1)
        colours[name] = _SPARE_COLOURS[best.argmax() if best.any() else number % len(spare)]
    return {name: colours[name] for name in names}


def line_styles(methods: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Each method's colour and marker. The variants of one also differ in their dashes."""
    colours = method_colours(methods)
    kinds = [method.partition(" ")[0] for method in colours]
    return {
        method: _look(number, colour, kinds[:number].count(kinds[number]))
        for number, (method, colour) in enumerate(colours.items())
    }


def palette_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The house colours in turn, and then again with other dashes and markers."""
    return {
        name: _look(number, PALETTE[number % len(PALETTE)], number // len(PALETTE))
        for number, name in enumerate(names)
    }


def ordered_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Colours from dark to light, for values that have an order."""
    listed = list(names)
    colours = colormaps["viridis"](np.linspace(0, 0.86, len(listed)))
    return {name: _look(number, to_hex(colours[number])) for number, name in enumerate(listed)}


def _look(number: int, colour: str, dashes: int = 0) -> dict[str, Any]:
    return {
        "color": colour,
        "linestyle": _DASHES[dashes % len(_DASHES)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "markersize": 4,
        "linewidth": 1.3,
        # Where lines coincide, the one listed first shows.
        "zorder": 3 - number / (number + 100),
    }

"""Names beside points, placed as the figure is drawn, so that they overlap at no size."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Annotation, Text

from tasks.figures.style import VEIL

_LONGEST_NAME = 28
_TURNS = np.radians([45, 135, -45, -135, 90, -90, 0, 180])
_WAYS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
# In points. Beyond the first, a line leads from the name to its point.
_GAPS = range(4, 60, 6)
_DOT = 2.5


class _Placer(Artist):
    """Drawn before the names, to move each to the nearest free place or else hide it."""

    zorder = -1

    def __init__(self) -> None:
        super().__init__()
        self.names: list[Annotation] = []
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        axes: Any = self.axes
        pixels = renderer.points_to_pixels(1)
        spots = axes.transData.transform([name.xy for name in self.names]) / pixels
        centres, halves = spots, np.full(spots.shape, _DOT)
        low, high = axes.bbox.get_points() / pixels
        for name, spot in zip(self.names, spots, strict=True):
            name.set_visible(True)
            half = Text.get_window_extent(name, renderer).size / pixels / 2 + 0.5
            reach = np.abs(_WAYS / np.maximum(half, 1e-9)).max(axis=1, keepdims=True)
            offsets = np.concatenate([_WAYS * (1 / reach + gap) for gap in _GAPS])
            places = spot + offsets
            free = (np.abs(places[:, None] - centres) > half + halves).any(axis=2).all(axis=1)
            free &= ((places - half >= low) & (places + half <= high)).all(axis=1)
            best = int(free.argmax())
            name.set(visible=bool(free[best]), position=offsets[best])
            leader: Any = name.arrow_patch
            leader.set_visible(best >= len(_WAYS))
            if free[best]:
                centres, halves = np.vstack([centres, places[best]]), np.vstack([halves, half])


def label_points(axes: Axes, spots: np.ndarray, names: Any, **style: Any) -> None:
    """Write names beside points. The first get the nearest places, also over several calls."""
    for spot, name in zip(spots, map(str, names), strict=True):
        placer = next((each for each in axes.artists if isinstance(each, _Placer)), None)
        if placer is None:
            axes.add_artist(placer := _Placer())
        text = axes.annotate(
            name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…",
            spot,
            (0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            arrowprops={"arrowstyle": "-", "linewidth": 0.4, "shrinkA": 0, "shrinkB": 2},
            bbox=VEIL,
            annotation_clip=False,
            in_layout=False,
            **{"zorder": 5, "fontsize": "small", **style},
        )
        placer.names.append(text)

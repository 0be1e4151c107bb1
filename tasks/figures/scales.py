"""Logarithmic axes whose labels are plain text, since the house style reads no TeX."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class _EnoughTicks(LogLocator):
    """Powers of ten, with round numbers between them if too few are in view."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        low, high = sorted((vmin, vmax))
        # Labels side by side need more room than those above each other.
        enough = 2 if isinstance(self.axis, XAxis) else 3
        for multiples in ([1], [1, 3], [1, 2, 5]):
            self.set_params(subs=multiples)
            ticks = np.asarray(super().tick_values(low, high))
            if np.sum((low <= ticks) & (ticks <= high)) >= enough:
                return ticks
        ticks = np.asarray(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high))
        return ticks[ticks > 0]


def log_scale(axes: Axes, which: str) -> None:
    """Make the axis "x", "y" or both, "xy", logarithmic."""
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        log_ticks(getattr(axes, f"{name}axis"))


def log_ticks(axis: Axis) -> None:
    axis.set_major_locator(_EnoughTicks())
    axis.set_major_formatter(_label)
    axis.set_minor_formatter(NullFormatter())


def _label(value: float, _position: float) -> str:
    if value <= 0 or 1e-3 <= value < 1e5:
        return f"{value:,g}"
    power = math.floor(math.log10(value) + 1e-9)
    lead = f"{value / 10**power:g}"
    return ("" if lead == "1" else f"{lead}·") + "10" + str(power).translate(_RAISED)

"""Logarithmic axes whose labels are plain text, since the house style reads no TeX."""

import math

from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def log_scale(axes: Axes, which: str) -> None:
    """Make the axis "x", "y" or both, "xy", logarithmic."""
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        axis.set_major_formatter(_power_of_ten)
        axis.set_minor_formatter(NullFormatter())


def _power_of_ten(value: float, _position: int) -> str:
    if 1e-2 <= value <= 1e3:
        return f"{value:g}"
    return "10" + str(round(math.log10(value))).translate(_RAISED)

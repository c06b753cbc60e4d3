"""The look that all pictures share."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.scale import LinearScale, LogScale, ScaleBase, SymmetricalLogScale

from lamcts.arrays import Array

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
COLOURS = (BLUE, RED, GREEN, ORANGE, "#CC79A7", "#56B4E9", "#000000")
DASHES = ("-", "--", "-.", ":")
GREY = "#777777"

_WIDE = 30


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.2)) -> Axes:
    """The caller's axes, or those of a new pyplot figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def plain(text: object, width: int = 32) -> str:
    """A user's text as a one-line label that Matplotlib will not read as mathematics."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(text))
    if len(line) > width:
        line = f"{line[: width // 2 - 1]}…{line[-(width // 2) :]}"
    return line.replace("$", r"\$")


def value_scale(values: Array) -> ScaleBase:
    """Logarithmic if the values span orders of magnitude, which a linear scale would hide."""
    values = values[np.isfinite(values)]
    sizes = np.abs(values[values != 0])
    if len(sizes) == 0:
        return LinearScale(None)
    # Values that change sign come near zero by chance, so there only outliers count.
    small = np.median(sizes) if values.min() < 0 < values.max() else sizes.min()
    if sizes.max() / _WIDE < small:
        return LinearScale(None)
    if values.min() > 0:
        return LogScale(None)
    return SymmetricalLogScale(None, linthresh=10 ** np.ceil(np.log10(small)))


def tidy(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#e8e8e8")
    ax.set_axisbelow(True)

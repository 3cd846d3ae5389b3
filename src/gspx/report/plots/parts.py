"""What the figures share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gspx._util.arrays import Floats
from gspx.report.plots.labels import AS_TEXT, extent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Inches = tuple[float, float]
BLUE, ORANGE, GREY = "#3572b0", "#c8601a", "#666666"
_LINE = 0.17  # inches
_UNITS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}


class Rows(NamedTuple):
    places: Floats  # on the y axis, which counts lines of text
    inches: Inches


def labelled_rows(ax: "Axes", labels: Sequence[str], title: str, least: float = 1) -> Rows:
    """A row for each label, downwards: as high as its lines, and at least `least` lines."""
    heights = np.array([max(label.count("\n") + 1, least) + 0.7 for label in labels])
    places = heights.cumsum() - heights / 2
    ax.set_yticks(places, labels, **AS_TEXT)
    ax.set_ylim(heights.sum(), 0)
    ax.set_title(title, loc="left", **AS_TEXT)
    bare(ax)
    return Rows(places, (6 + extent(labels), 1.2 + _LINE * heights.sum()))


def bare(ax: "Axes") -> None:
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right"]].set_visible(False)


def bars(ax: "Axes", places: Floats, counts: np.ndarray, notes: Sequence[str], most: float = np.inf) -> None:
    """With a note after each. The axis has no tick beyond `most`."""
    drawn = ax.barh(places, counts, height=1.2, color=BLUE)
    ax.bar_label(drawn, notes, padding=4, fontsize="small", **AS_TEXT)
    count_axis(ax, counts.max(), most)


def count_axis(ax: "Axes", longest: float, most: float) -> None:
    ax.set_xlim(0, 1.3 * max(longest, 1))
    ax.locator_params(axis="x", integer=True, nbins=6)
    ax.set_xticks([tick for tick in ax.get_xticks() if tick <= min(most, ax.get_xlim()[1])])
    ax.xaxis.set_major_formatter("{x:,.0f}")


def time_unit(seconds: float) -> tuple[str, int]:
    """The name and the seconds of one that suits an axis which goes this far."""
    return next((unit for unit in _UNITS.items() if seconds >= 3 * unit[1]), ("seconds", 1))


def some_of(shown: int, count: int, what: str) -> str:
    return f"{shown:,} of {count:,} {what}"


def say(ax: "Axes", message: str) -> Inches:
    ax.text(0.5, 0.5, message, ha="center", va="center", transform=ax.transAxes, **AS_TEXT)
    ax.set_axis_off()
    return max(5, extent([message]) + 1), 1.5 + _LINE * message.count("\n")

"""The flow map as a figure."""

import textwrap
from typing import TYPE_CHECKING

import numpy as np

from gspx.report.flowmap import FIGURE_SIZE, LEADING, NAME_SIZE, Arrow, Box, FlowMap
from gspx.report.plots.labels import AS_TEXT
from gspx.report.plots.parts import BLUE, GREY, Inches, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Text

_LEAST_WIDTH = 400  # points, for the caption
_LETTER = 0.56  # its width in the caption, in font sizes


def draw(flow: FlowMap, ax: "Axes") -> Inches:
    from gspx.report.plots.scaling import ScaledTexts

    if not flow.boxes:
        return say(ax, "No events")
    width = max(flow.width, _LEAST_WIDTH)
    caption = textwrap.wrap(f"{flow.key} {flow.extent}", int(width / (_LETTER * FIGURE_SIZE)))
    height, left = flow.height + LEADING * FIGURE_SIZE * (len(caption) + 1), (flow.width - width) / 2
    ax.set(xlim=(left, left + width), ylim=(height, 0), aspect=1)
    ax.set_axis_off()
    texts = [_arrow(arrow, ax) for arrow in flow.arrows] + [t for box in flow.boxes for t in _box(box, ax)]
    texts.append(_text(ax, (left, height), caption, FIGURE_SIZE, GREY, "left", "bottom"))
    ax.add_artist(ScaledTexts(texts))
    return width / 72 + 0.1, height / 72 + 0.1


def _box(box: Box, ax: "Axes") -> "list[Text]":
    from matplotlib import colormaps
    from matplotlib.patches import FancyBboxPatch

    x, y = box.centre
    corner = x - box.width / 2, y - box.height / 2
    fill = colormaps["Blues"](0.05 + 0.3 * box.weight) if box.is_item else "white"
    style = f"round,pad=0,rounding_size={4 if box.is_item else box.height / 2}"
    edge = BLUE if box.is_item else GREY
    ax.add_patch(FancyBboxPatch(corner, box.width, box.height, style, fc=fill, ec=edge, lw=0.8, zorder=2))
    return [
        _text(ax, (x, y - LEADING * FIGURE_SIZE * len(box.figures) / 2), box.name, NAME_SIZE, "black"),
        _text(ax, (x, y + LEADING * NAME_SIZE * len(box.name) / 2), box.figures, FIGURE_SIZE, "#444444"),
    ]


def _arrow(arrow: Arrow, ax: "Axes") -> "Text":
    from matplotlib.patches import PathPatch, Polygon
    from matplotlib.path import Path

    path = Path(arrow.curve, [Path.MOVETO] + [Path.CURVE4] * (len(arrow.curve) - 1))
    line, colour = 0.6 + 3 * arrow.weight, "#7d8b99"
    ax.add_patch(PathPatch(path, fc="none", ec=colour, lw=line))
    base, tip = np.array(arrow.curve[-1]), np.array(arrow.tip)
    side = (tip - base)[::-1] * (1, -1) * (0.3 + 0.1 * line)
    ax.add_patch(Polygon([tip, base + side, base - side], fc=colour, lw=0))
    return _text(ax, arrow.centre, arrow.figures, FIGURE_SIZE, "#444444")


def _text(
    ax: "Axes",
    at: tuple[float, float],
    lines: list[str],
    size: float,
    colour: str,
    ha: str = "center",
    va: str = "center",
) -> "Text":
    text = "\n".join(lines)
    return ax.text(*at, text, fontsize=size, color=colour, ha=ha, va=va, in_layout=False, **AS_TEXT)

"""The flow as a drawing, for the page and for the figure. Graphviz places it, and is given only sizes."""

import collections
import json
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gspx._util.arrays import Flags, Int64s
from gspx._util.text import printable
from gspx.analysis.flow import Flow, flow_of
from gspx.data.database import Database
from gspx.options.constraints import Constraints
from gspx.report.excluding import without_excluded
from gspx.tables.columns import typed_names
from gspx.tables.figures import Lengths

NAME_SIZE, FIGURE_SIZE = 12, 10  # of the fonts, in the drawing's units
LEADING = 1.2  # a line's height, in font sizes
_LINE, _LONGEST_LINE = 20, 36  # characters: a line ends at a space if it can
_MARGIN = 4
_HIDDEN = 0.2  # the share of an item's ways out that may lack an arrow without its box saying so
TOPS = _FEW, _WHOLE, _MOST = 12, 24, 40  # items on a map
_WAYS = ("TB", 1), ("TB", 2), ("LR", 1)  # the direction, and the rows that a fan of arrows takes
_FRAME = 700, 1100  # the room that a map should need least shrinking to fit in

Way = tuple[str, int]
Point = tuple[float, float]  # from the top left


class Box(NamedTuple):
    centre: Point
    width: float
    height: float
    name: list[str]  # in lines
    figures: list[str]  # the last lines
    weight: float  # its count, as a share of the greatest
    is_item: bool  # or else the start or the end


class Arrow(NamedTuple):
    source: int  # among the boxes
    target: int
    curve: list[Point]  # a point, then three for each cubic Bézier curve
    tip: Point  # of the head, which starts where the curve ends
    figures: list[str]  # in lines
    centre: Point  # of the figures
    weight: float


class FlowMap(NamedTuple):
    width: float
    height: float
    boxes: list[Box]
    arrows: list[Arrow]
    key: str  # what the figures mean
    extent: str  # what is left out


def flow_map(db: Database, constraints: Constraints, top: int | None = None) -> FlowMap:
    """Of the `top` commonest items that are not excluded; by default, of as many as read well."""
    flow = flow_of(without_excluded(db, constraints), top or _WHOLE)
    return lay_out(flow.first(top or usual_top(flow)))


def usual_top(flow: Flow) -> int:
    """A process reads best whole. Baskets, streams and many items have no one way through, so get few."""
    return _FEW if flow.has_baskets or flow.n_sequences == 1 or flow.n_items > 2 * _WHOLE else _WHOLE


def lay_out(flow: Flow) -> FlowMap:
    drawn, n = flow.arrows(), len(flow.labels)
    boxes = _boxes(flow, drawn)
    numbers = {place: number for number, place in enumerate(boxes)}
    sources, targets = drawn.nonzero()
    counts = flow.moves[drawn]
    arrows = [
        Arrow(numbers[source], numbers[target + (target == n)], [], (0, 0), figures, (0, 0), weight)
        for source, target, figures, weight in zip(
            sources.tolist(),
            targets.tolist(),
            _figures(flow, sources, targets),
            (counts / counts.max(initial=1)).tolist(),
            strict=True,
        )
    ]
    key, extent = _key(flow, drawn), _extent(flow, drawn)
    maps = []
    for way in _WAYS:
        maps.append(FlowMap(*_placed(list(boxes.values()), arrows, way), key, extent))
        if _overflow(maps[-1]) <= 1:
            break
    return min(maps, key=_overflow)


def _overflow(drawing: FlowMap) -> float:
    return max(drawing.width / _FRAME[0], drawing.height / _FRAME[1])


def _boxes(flow: Flow, drawn: Flags) -> dict[int, Box]:
    """Those of the items, then of the start and the end if an arrow needs them."""
    n, boxes = len(flow.labels), {}
    repeats = _figures(flow, np.arange(n), np.arange(n))
    hidden = _hidden(flow, drawn).tolist()
    for item, (name, visits) in enumerate(zip(typed_names(flow.labels), flow.visits.tolist(), strict=True)):
        figures = [f"{visits:,}" + (f"  ↻ {' '.join(repeats[item])}" if flow.moves[item, item] else "")]
        figures += [f"{hidden[item]:,} elsewhere"] * (hidden[item] > 0)
        boxes[item] = _box(printable(str(name)) or "(empty)", figures, visits / int(flow.visits[0]), True)
    for place, name, is_needed in ((n, "Start", drawn[-1].any()), (n + 1, "End", drawn[:, -1].any())):
        if is_needed:
            boxes[place] = _box(name, [f"{flow.n_sequences:,}"], 0, False)
    return boxes


def _hidden(flow: Flow, drawn: Flags) -> Int64s:
    """Each item's ways out that have no arrow, if they are many. In baskets nearly all have none."""
    hidden = flow.exits - (flow.moves * drawn)[:-1].sum(axis=1)
    if flow.n_sequences == 1:
        hidden -= flow.moves[:-1, -1]
    return np.where((hidden > _HIDDEN * flow.exits) & (not flow.has_baskets), hidden, 0)


def _box(name: str, figures: list[str], weight: float, is_item: bool) -> Box:
    words = textwrap.wrap(name, _LINE, break_long_words=False, break_on_hyphens=False) or [name]
    lines = [line for word in words for line in textwrap.wrap(word, _LONGEST_LINE) or [word]]
    width = max(NAME_SIZE * max(map(_ems, lines)), FIGURE_SIZE * max(map(_ems, figures))) + 14
    height = LEADING * (NAME_SIZE * len(lines) + FIGURE_SIZE * len(figures)) + 6
    return Box((0, 0), round(width), round(height), lines, figures, weight, is_item)


def _ems(text: str) -> float:
    """The width of a text in a wide sans-serif font. The reader's own is not known."""

    def width(letter: str) -> float:
        if letter in "mwMW@%—…" or unicodedata.east_asian_width(letter) in "WF":
            return 1
        return 0.36 if letter in " fijlrtI.,:;!|/()-'" else 0.7 if letter.isupper() else 0.63

    return sum(map(width, text))


def _figures(flow: Flow, sources: np.ndarray, targets: np.ndarray) -> list[list[str]]:
    """The count of each of these moves, and its median time."""
    n = len(flow.labels)
    is_timed = (sources < n) & (targets < n) & (flow.clock.kind != "position")
    ticks = np.pad(flow.medians, (0, 1))[sources, targets]
    times = Lengths.of(ticks, is_timed, flow.clock).texts()
    counts = flow.moves[sources, targets].tolist()
    return [[f"{n:,}", f"+{time}"] if time else [f"{n:,}"] for n, time in zip(counts, times, strict=True)]


def _key(flow: Flow, drawn: Flags) -> str:
    times = "" if flow.clock.kind == "position" else ", and the median time to it (+)"
    key = f"An arrow gives how often an item comes directly next{times}."
    key += " ↻ is the same item again." * bool(flow.moves.diagonal().any())
    key += " “Elsewhere” counts the ways out that have no arrow." * bool(_hidden(flow, drawn).any())
    return key + " These are baskets, so the arrows are those most above chance." * flow.has_baskets


def _extent(flow: Flow, drawn: Flags) -> str:
    if not flow.n_moves:
        return "No sequence has two transactions."
    n, shown = len(flow.labels), flow.moves * drawn
    items = "every item" if n == flow.n_items else f"the {n:,} commonest of {flow.n_items:,} items"
    parts = [(flow.n_moves - shown[:-1, :-1].sum() - flow.moves.trace(), flow.n_moves, "moves between items")]
    if flow.n_sequences > 1:
        parts.append((flow.n_ends - shown[:, -1].sum(), flow.n_ends, "moves to End"))
    lacks = [
        f"{count:,} of the {total:,} {what} ({min(max(count / total, 0.001), 0.999):.1%})"
        if count < total
        else f"all {total:,} {what}"
        for count, total, what in parts
        if count
    ]
    return f"It shows {items}, and {'leaves out ' + ' and '.join(lacks) if lacks else 'every move'}."


def _placed(
    boxes: Sequence[Box], arrows: Sequence[Arrow], way: Way
) -> tuple[float, float, list[Box], list[Arrow]]:
    """The width and the height, and the boxes and arrows in their places."""
    import pygraphviz

    graph = pygraphviz.AGraph(string=_dot(boxes, arrows, way))
    layout = json.loads(graph.draw(format="json0", prog="dot"))
    width, height = map(float, layout["bb"].split(",")[2:])

    def point(text: str) -> Point:
        x, y = map(float, text.split(",")[-2:])
        return round(x + _MARGIN, 1), round(height - y + _MARGIN, 1)

    def routed(arrow: Arrow, edge: dict[str, Any]) -> Arrow:
        tip, *curve = map(point, edge["pos"].split())
        return arrow._replace(curve=curve, tip=tip, centre=point(edge["lp"]))

    nodes = {node["name"]: node for node in layout.get("objects", ())}
    edges = {edge["id"]: edge for edge in layout.get("edges", ())}
    return (
        width + 2 * _MARGIN,
        height + 2 * _MARGIN,
        [box._replace(centre=point(nodes[str(number)]["pos"])) for number, box in enumerate(boxes)],
        [routed(arrow, edges[str(number)]) for number, arrow in enumerate(arrows)],
    )


def _dot(boxes: Sequence[Box], arrows: Sequence[Arrow], way: Way) -> str:
    """It has no text, so Graphviz loads no fonts, and warns of none."""
    direction, rows = way
    lines = [f"rankdir={direction} ranksep=0.2 nodesep={0.15 if direction == 'TB' else 0.25}"]
    lines += [f'ratio=compress size="{_FRAME[0] / 72},{_FRAME[1] / 72}"']
    lines += ['node [shape=box fixedsize=true label=""]', "edge [arrowsize=0.7]"]
    # Cycles are broken by a walk from the first box, along the first arrows: the start, and the commonest.
    starts = [number for number, box in enumerate(boxes) if not box.is_item]
    for number in dict.fromkeys([*starts, *range(len(boxes))]):
        box = boxes[number]
        lines.append(f"{number} [width={box.width / 72:.3f} height={box.height / 72:.3f}]")
    lines += [f"{{rank={'source' if boxes[n].name == ['Start'] else 'sink'} {n}}}" for n in starts]
    turns = collections.Counter[int]()
    for number, arrow in sorted(enumerate(arrows), key=lambda pair: -pair[1].weight):
        width, height = max(map(_ems, arrow.figures)) + 0.9, LEADING * len(arrow.figures) + 0.4
        size = f'width="{FIGURE_SIZE * width:.0f}" height="{FIGURE_SIZE * height:.0f}"'
        label = f'<table border="0" fixedsize="true" {size}><tr><td></td></tr></table>'
        pull = f"weight={1 + round(3 * arrow.weight)} minlen={1 + turns[arrow.source] // 2 % rows}"
        lines.append(f"{arrow.source} -> {arrow.target} [id={number} {pull} label=<{label}>]")
        turns[arrow.source] += 1
    return "digraph {\n" + "\n".join(lines) + "\n}"

"""The figures of motifs, predictors, contrasts and funnels."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from gspx._util.arrays import Floats
from gspx._util.text import printable
from gspx.analysis.answers import AnswerTable
from gspx.analysis.contrast import ContrastTable
from gspx.analysis.funnel import FunnelTable
from gspx.analysis.motifs import MotifTable
from gspx.analysis.predictors.table import PredictorTable
from gspx.analysis.significance import ALPHA
from gspx.errors import InputError
from gspx.report.absent import absent_items
from gspx.report.plots.labels import AS_TEXT, extent, name_label, pattern_label
from gspx.report.plots.parts import (
    BLUE,
    GREY,
    ORANGE,
    Inches,
    bare,
    bars,
    count_axis,
    labelled_rows,
    say,
    some_of,
    time_unit,
)
from gspx.tables.columns import typed_names
from gspx.tables.figures import Lengths

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOURS = (BLUE, ORANGE, "#3a9a6e", "#8a62b0", "#b9a021", "#7f7f7f")  # of groups; more make a grid
_QUARTILES = ("lower_quartile", "median", "upper_quartile")


def draw(table: AnswerTable[Any], top: int, ax: "Axes") -> Inches:
    if not table and isinstance(table, PredictorTable):
        lines = f"Effects on {table.meaning}:", table.verdict or "No rows", *table.notes
        return say(ax, "\n".join(map(_wrapped, lines)))
    if not table:
        return say(ax, table.verdict or "No rows")
    if isinstance(table, MotifTable):
        return _motifs(table[:top], len(table), ax)
    if isinstance(table, PredictorTable):
        return _effects(table[:top], len(table), ax)
    if isinstance(table, ContrastTable):
        return _shares(table[:top], len(table), ax)
    assert isinstance(table, FunnelTable)
    return _funnel(table[:top], len(table), ax)


def _wrapped(text: str) -> str:
    return textwrap.fill(printable(text), 55, max_lines=4)


def _labels(table: AnswerTable[Any]) -> list[str]:
    return [pattern_label(row.elements) for row in table]


def _motifs(table: MotifTable, count: int, ax: "Axes") -> Inches:
    places, inches = labelled_rows(ax, _labels(table), some_of(len(table), count, "motifs"))
    bars(ax, places, table.numbers("bits"), [f"{row.uses:,} uses" for row in table])
    ax.set_xlabel("Bits saved in describing the data")
    return inches


def _effects(table: PredictorTable, count: int, ax: "Axes") -> Inches:
    title = _wrapped(f"Effects on {table.meaning}")
    title += f" ({some_of(len(table), count, 'rows')})" * (len(table) < count)
    places, (width, height) = labelled_rows(ax, _labels(table), title, least=2)
    ends = ("low", "high") if table.n_held_out else ("effect", "effect")
    values = np.array([table.numbers(name) for name in ("effect", *ends)])
    unit, size = ("percentage points", 0.01) if table.is_share else ("", 1)
    notes = table.columns()["effect"].texts()
    if table.is_duration:
        unit, size = time_unit(np.abs(values).max())
    elif table.is_share:
        notes = [f"{effect:+.1f}" for effect in values[0] / size]
    notes = [
        note + "*" * is_opposed for note, is_opposed in zip(notes, table.opposed().tolist(), strict=True)
    ]
    effects, lows, highs = values / size
    colours = np.where(effects < 0, BLUE, ORANGE).tolist()
    ax.axvline(0, color=GREY, linewidth=0.8)
    if table.n_held_out:
        ax.hlines(places, lows, highs, colors=colours, linewidth=2)
    ax.scatter(effects, places, color=colours, zorder=3)
    for note, point in zip(notes, zip(effects, places, strict=True), strict=True):
        _note(ax, note, point, (0, 5), ha="center", va="bottom")
    ax.margins(x=0.1)
    ax.grid(axis="y", color="#eeeeee")
    ax.set_axisbelow(True)
    ax.spines["left"].set_visible(False)
    basis = "Not tested: these are the sequences that chose the rows"
    if table.n_held_out:
        basis = f"Lines: joint 95% intervals, from {table.n_held_out:,} held-out sequences"
    lines = [f"Effect given the rows above{f', in {unit}' * bool(unit)}", basis, *map(_wrapped, table.notes)]
    if table.opposed().any():
        lines.append("* Against with and without: the rows above explain more than their gap")
    ax.set_xlabel(caption := "\n".join(lines))
    return width + _means(table, places, ax), height + 0.2 * (title + caption).count("\n")


def _means(table: PredictorTable, places: Floats, ax: "Axes") -> float:
    """The plain outcomes, to the right of the effects. Gives the inches that they take."""
    sides = [
        [f"{share:.1%}" for share in table.numbers(name)] if table.is_share else table.columns()[name].texts()
        for name in ("with", "without")
    ]
    texts = [f"{with_} with\n{without} without" for with_, without in zip(*sides, strict=True)]
    for text, place in zip(texts, places, strict=True):
        _note(ax, text, (1, place), (8, 0), xycoords=ax.get_yaxis_transform(), va="center")
    return extent(texts)


def _shares(table: ContrastTable, count: int, ax: "Axes") -> Inches:
    shares, n = 100 * table.shares(), len(table.groups)
    names = [
        f"{name_label(name, 40)} ({size:,})"
        for name, size in zip(typed_names(table.groups), table.sizes, strict=True)
    ]
    labels = [pattern_label(row.elements) + "\n[may be chance]" * (row.p_value >= ALPHA) for row in table]
    title, is_grid = some_of(len(table), count, "patterns"), n > len(_COLOURS)
    places, (width, height) = labelled_rows(ax, labels, title, least=1 if is_grid else 0.8 * n)
    if is_grid:
        edges = [0.0]
        for place in places:
            edges.append(2 * place - edges[-1])
        mesh = ax.pcolormesh(np.arange(n + 1) - 0.5, edges, shares, cmap="Blues", vmin=0)
        ax.figure.colorbar(mesh, ax=ax, label="Share of the group", format="{x:g}%")
        ax.set_xticks(range(n), names, rotation=90, **AS_TEXT)
        return width + max(0.3 * n - 4, 0), max(height, 2.5) + extent(names)
    handles = []
    for code, column in enumerate(shares.T):
        handles.append(ax.barh(places + 0.8 * (code - (n - 1) / 2), column, 0.75, color=_COLOURS[code]))
        ax.bar_label(handles[-1], [f"{share:.1f}%" for share in column], padding=3, fontsize="x-small")
    count_axis(ax, shares.max() / 1.15, 100)
    ax.xaxis.set_major_formatter("{x:g}%")
    ax.set_xlabel("Share of the group's sequences that hold the pattern")
    legend = ax.legend(handles, [""] * n, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **AS_TEXT)  # given above, a name that starts with "_" could be left out
    return width + extent(names) + 0.5, max(height, 1 + 0.25 * sum(name.count("\n") + 1 for name in names))


def _funnel(table: FunnelTable, count: int, ax: "Axes") -> Inches:
    if (cell := ax.get_subplotspec()) is None:
        raise InputError("a funnel has two panels, so ax must be a subplot, as from plt.subplots()")
    title = "Drop-off" + f" ({some_of(len(table), count, 'steps')})" * (len(table) < count)
    absent = absent_items(table.source, table.db).keys()
    labels = [
        pattern_label(stage.elements[-1:])
        + "\n[not in the data]" * (not absent.isdisjoint(stage.elements[-1]))
        for stage in table
    ]
    places, (width, height) = labelled_rows(ax, labels, title, least=2)
    supports, lost, measure = table.numbers("support"), table.numbers("lost"), table.source.measure
    ax.barh(places, supports, height=1.9, color=BLUE)
    ax.barh(places, lost, height=1.9, left=supports, color="#d9dee4")
    for stage, place in zip(table, places, strict=True):
        note = f"{stage.support:,}: {stage.share:.1%} of all{' transactions' * measure.counts_repeats}"
        note += "" if stage.conversion is None else f"\n{stage.conversion:.1%} of the step before"
        _note(ax, note, (stage.support + stage.lost, place), (4, 0), va="center")
    count_axis(ax, (supports + lost).max(), measure.total)
    ax.set_xlim(0, 1.25 * ax.get_xlim()[1])  # room for the notes
    total = f", of {measure.total:,}" * (not measure.counts_repeats)
    ax.set_xlabel(f"{'Matches' if measure.counts_repeats else 'Sequences'}{total}\n(grey: lost at this step)")
    if np.isnan(table.numbers("median")).all():
        return width, height + 0.2
    panels = cell.subgridspec(1, 2, width_ratios=(3, 2))
    ax.set_subplotspec(panels[0])
    _times(table, places, ax.figure.add_subplot(panels[1], sharey=ax))
    return width + 4, height + 0.2


def _times(table: FunnelTable, places: Floats, ax: "Axes") -> None:
    columns = [table.columns()[name] for name in _QUARTILES]
    assert isinstance(columns[0], Lengths)
    values, unit, size = np.array([table.numbers(name) for name in _QUARTILES]) * columns[0].tick, "", 1
    if columns[0].is_duration:
        unit, size = time_unit(np.nanmax(values))
    lows, medians, highs = values / size
    ax.hlines(places, lows, highs, color=BLUE, linewidth=2)
    ax.scatter(medians, places, color=BLUE, zorder=3, clip_on=False)
    for note, high, place in zip(columns[1].texts(), highs, places, strict=True):
        if note:
            _note(ax, note, (high, place), (7, 0), va="center")
    ax.set_xlim(0, 1.3 * np.nanmax(highs) or 1)
    ax.set_title("Time from the step before", loc="left")
    ax.set_xlabel(f"{unit.capitalize() or 'Time'}\n(dot and figure: median; line: middle half)")
    ax.tick_params(labelleft=False)
    bare(ax)


def _note(ax: "Axes", text: str, at: tuple[float, float], offset: tuple[float, float], **style: Any) -> None:
    ax.annotate(text, at, offset, textcoords="offset points", fontsize="small", **style, **AS_TEXT)

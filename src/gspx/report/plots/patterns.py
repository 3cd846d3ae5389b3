"""The figures of mined patterns."""

from typing import TYPE_CHECKING

import numpy as np

from gspx.analysis.pairs import Pairs
from gspx.report.plots.labels import AS_TEXT, extent, name_label, pattern_label
from gspx.report.plots.parts import Inches, bars, labelled_rows, say, some_of
from gspx.results.table import PatternTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def supports(found: PatternTable, top: int, ax: "Axes") -> Inches:
    """A bar for each of the first patterns."""
    if not found:
        return say(ax, "No patterns")
    head, measure = found[:top], found.measure
    labels = list(map(pattern_label, head.elements()))
    places, inches = labelled_rows(ax, labels, some_of(len(head), len(found), "patterns"))
    shares = head.columns()["share"].texts()
    notes = [f"{n:,} ({share})" for n, share in zip(head.supports.tolist(), shares, strict=True)]
    bars(ax, places, head.supports, notes, measure.total)
    if measure.counts_repeats:
        ax.set_xlabel(f"Matches that do not overlap, in {measure.total:,} transactions")
    else:
        ax.set_xlabel(f"Sequences that hold the pattern, of {measure.total:,}")
    return inches


def follows(frequent: Pairs, top: int, ax: "Axes") -> Inches:
    """The patterns (x) → (y) as a grid, for the items of the most frequent ones."""
    pairs, threshold = frequent
    if not pairs:
        return say(ax, "No pattern of one item followed by one item")
    both = pairs.patterns.flat()[0].reshape(-1, 2)
    places, names, cut = [], [], False
    for items in both.T:
        distinct, firsts, place = np.unique(items, return_index=True, return_inverse=True)
        order = firsts.argsort()
        places.append(order.argsort()[place])
        names.append([name_label(pairs.patterns.labels[item], 40) for item in distinct[order[:top]].tolist()])
        cut |= len(distinct) > top
    (rows, columns), (befores, afters) = places, names
    drawn = (rows < top) & (columns < top)
    grid = np.full((len(befores), len(afters)), np.nan)
    grid[rows[drawn], columns[drawn]] = 100 * pairs.measure.shares(pairs.supports[drawn])

    image = ax.imshow(grid, cmap="Blues", vmin=0, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label=f"Share of {pairs.measure.unit}", format="{x:g}%", shrink=0.8)
    if grid.size <= 900:
        darkest = np.nanmax(grid)
        for row, column in np.argwhere(~np.isnan(grid)).tolist():
            share = grid[row, column]
            text = f"{share:.0f}" if share >= 10 else f"{share:.1f}" if share >= 1 else f"{share:.1g}"
            color = "white" if share > 0.6 * darkest else "black"
            ax.text(column, row, text, ha="center", va="center", fontsize="x-small", color=color)
    ax.set_yticks(range(len(befores)), befores, **AS_TEXT)
    ax.set_xticks(range(len(afters)), afters, rotation=45, ha="right", rotation_mode="anchor", **AS_TEXT)
    blank = "not in the result" if threshold is None else f"a support below {threshold:,}"
    ax.set(ylabel="First", xlabel=f"Then (blank: {blank})")
    part = f": {drawn.sum():,} of {len(pairs):,} pairs" if cut else ""
    ax.set_title(f"What follows what{part}", loc="left")
    ax.tick_params(length=0)
    row, column = (max(name.count("\n") for name in side) for side in names)  # lines beyond the first
    return (
        3 + extent(befores) + (0.36 + 0.24 * column) * max(len(afters), 4),
        1.5 + 0.75 * extent(afters) + (0.3 + 0.17 * row) * max(len(befores), 4),
    )

"""From a table to its figure."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gspx.analysis.answers import AnswerTable
from gspx.analysis.pairs import frequent_pairs
from gspx.data.database import Database
from gspx.errors import InputError, import_extra
from gspx.model.quantities import positive
from gspx.report.flowmap import flow_map
from gspx.report.plots import answers, flow, patterns
from gspx.report.plots.parts import Inches
from gspx.results.table import PatternTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_USUAL, _MOST = 20, 100  # more bars, or rows and columns, cannot be read


def plot(
    table: PatternTable | AnswerTable[Any],
    kind: str | None,
    top: int | None,
    ax: "Axes | None",
    db: Database | None,
    own: Database | None,
) -> "Figure":
    """`db` is the data that the caller named, and `own` that of the table."""
    if top is not None and positive("top", top) > _MOST:
        raise InputError(f"top must be at most {_MOST}, not {top}: the report can show more")
    if ax is not None and not isinstance(ax, import_extra("matplotlib.axes", "plot", "plot()").Axes):
        raise InputError(f"ax must be matplotlib Axes, not {ax!r:.60}")
    draw = _drawing(table, kind, top, db, own)
    axes = ax or import_extra("matplotlib.pyplot", "plot", "plot()").subplots(layout="constrained")[1]
    inches = draw(axes)
    figure: Figure = axes.figure.figure  # the Axes may be in a subfigure
    if ax is None:
        figure.set_size_inches(inches)
    return figure


def _drawing(
    table: PatternTable | AnswerTable[Any],
    kind: str | None,
    top: int | None,
    db: Database | None,
    own: Database | None,
) -> "Callable[[Axes], Inches]":
    """All that can fail comes before there is a figure."""
    is_mined = isinstance(table, PatternTable)
    if kind not in (("support", "follows", "flow") if is_mined else (None, "flow")):
        kinds = '"support", "follows" or "flow"' if is_mined else '"flow", or left out'
        raise InputError(f"kind must be {kinds}, not {kind!r:.60}")
    source: PatternTable = table if isinstance(table, PatternTable) else table.source
    if kind == "flow":
        if (data := own if db is None else db) is None:
            raise InputError('this result no longer has its data: pass it, as in plot("flow", db=db)')
        return functools.partial(flow.draw, flow_map(data, source.constraints, top))
    if kind == "follows":
        return functools.partial(patterns.follows, frequent_pairs(source, db, own), top or _USUAL)
    if db is not None:
        raise InputError(f"""db is for plot("flow"){' and plot("follows")' * is_mined}: leave it out""")
    if isinstance(table, PatternTable):
        return functools.partial(patterns.supports, table, top or _USUAL)
    return functools.partial(answers.draw, table, top or _USUAL)

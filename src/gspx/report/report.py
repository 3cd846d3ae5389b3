"""The HTML report: what the page is told about a result and its data."""

from typing import Any

import numpy as np

from gspx._util.atomic import StrPath, replacing
from gspx._util.text import printable
from gspx.analysis.flow import flow_of
from gspx.data.database import Database
from gspx.errors import InputError
from gspx.model.quantities import positive
from gspx.options.budget import Budget
from gspx.report import flowmap, page
from gspx.report.excluding import without_excluded
from gspx.report.kinds import Kind, Result, kind_of
from gspx.report.listing import Labels, Lister
from gspx.report.overview import overview
from gspx.report.variants import commonest_variants


def check_options(title: str | None = None, limit: int = 1, examples: int = 0) -> None:
    if not isinstance(title, str | None):
        raise InputError(f"title must be text, not {title!r:.60}")
    positive("limit", limit)
    if isinstance(examples, bool) or not isinstance(examples, int | np.integer) or not 0 <= examples <= 20:
        raise InputError(f"examples must be a whole number from 0 to 20, not {examples!r:.60}")


def write_report(
    result: Result,
    path: StrPath,
    db: Database | None,
    title: str | None,
    limit: int,
    examples: int,
    budget: Budget,
) -> None:
    check_options(title, limit, examples)
    with replacing(path) as file:
        kind = kind_of(result, db, int(limit))
        content = _content(kind, db, Lister(Labels(), int(examples), budget, kind.tags))
        file.write(page.render(printable(kind.title if title is None else title), content))


def _content(kind: Kind, db: Database | None, lister: Lister) -> dict[str, Any]:
    found, listed = kind.found, kind.listed
    db = None if db is None else without_excluded(db, found.constraints)
    content: dict[str, Any] = {
        "kind": kind.name,
        "total": len(found),
        "sequences": found.n_sequences,
        "whole": found.measure.total,
        "countsRepeats": found.measure.counts_repeats,
        "hasMaxGap": found.constraints.max_gap is not None,
        "overview": overview(kind, db),
        "patterns": lister.patterns(listed) | kind.figures(),
        **kind.facts(),
    }
    if db is not None:
        content["clock"] = {"kind": db.clock.kind, "takesDurations": db.clock.takes_durations}
        if listed:
            content |= lister.matches(listed, db, kind.sample(db, lister.budget))
        if len(db.items):
            content["flow"] = _flow(db, lister.labels)
        if kind.name == "motifs" and len(db) > 1:
            content["variants"] = commonest_variants(db, lister) | {"sequences": len(db)}
    return content | {"labels": lister.labels.texts()}


def _flow(db: Database, labels: Labels) -> dict[str, Any]:
    """A map for each level of detail, as the page cannot lay one out."""
    flow = flow_of(db, max(flowmap.TOPS))
    tops = sorted({min(top, len(flow.labels)) for top in flowmap.TOPS})
    maps = [flowmap.lay_out(flow.first(top)) for top in tops]
    return {
        "items": labels.number(flow.labels),
        "tops": tops,
        "usual": tops.index(min(flowmap.usual_top(flow), tops[-1])),
        "fonts": (flowmap.NAME_SIZE, flowmap.FIGURE_SIZE, flowmap.LEADING),
        "maps": [
            own._asdict()
            | {name: [part._asdict() for part in getattr(own, name)] for name in ("boxes", "arrows")}
            for own in maps
        ],
    }

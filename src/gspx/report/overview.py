"""The top of the report, as texts: the data, the settings, and what the page leaves out."""

from collections.abc import Iterable, Sequence
from typing import Any

from gspx._util.text import printable
from gspx.data.database import Database
from gspx.data.taxonomy import Taxonomy
from gspx.model.labels import label_order
from gspx.model.levels import LevelStats
from gspx.report.excluding import masked, without_empty_transactions
from gspx.report.kinds import Kind
from gspx.results.table import PatternTable
from gspx.results.trimming import trimmed_query
from gspx.summary import Summary, summarize
from gspx.tables.columns import alone

_NAMED = 10  # items in a setting
_LEVELS = 50


def overview(kind: Kind, db: Database | None) -> dict[str, Any]:
    found, settings = kind.found, _settings(kind.found)
    figures, tables = {kind.noun: len(found), "sequences": found.n_sequences}, []
    if db is not None:
        summary = summarize(without_empty_transactions(db) if found.constraints.exclude else db)
        facts = summary.facts()
        if found.constraints.exclude:
            facts.pop("duplicate events merged", None)  # counted in reading, with the excluded items
        for fact, name in (("shaping", "data"), ("where", "where")):
            if fact in facts:
                facts[fact] = masked(facts[fact], found.constraints)
                settings = {name: facts[fact]} | settings
        if len(db) == found.n_sequences:
            figures |= {"events": summary.events, "distinct items": summary.items}
        tables.append(_table("The data", None, facts.items()))
        if not found.measure.counts_repeats:  # it counts sequences
            tables.append(_top_items(summary))
    if found.levels:
        tables.append(_levels(found.levels))
    return {
        "figures": [(name[:-1] if n == 1 else name, f"{n:,}") for name, n in figures.items()],
        "settings": [(name, printable(_setting(name, value))) for name, value in settings.items()],
        "tables": tables,
        "notes": _notes(kind, db),
    }


def _notes(kind: Kind, db: Database | None) -> list[str]:
    found, n_listed, notes = kind.found, len(kind.listed), list(map(printable, kind.notes(db)))
    if n_listed < len(found) and kind.name != "patterns":
        notes.append(
            f"This page lists the first {n_listed:,} of {len(found):,} {kind.noun}. "
            "To see the others, raise the report's limit, or report a slice."
        )
    elif n_listed < len(found):
        notes.append(
            f"This page lists the first {n_listed:,} of {len(found):,} patterns, and its search covers only "
            f"those. The other {len(found) - n_listed:,}, with a support of up to "
            f"{found[n_listed:].supports.max():,}, are left out: to see them, raise the report's limit, "
            "or mine with include or closed."
        )
    if db is None:
        notes.append(
            "This report was made without the data, so it lacks the data's summary, the flow map, the gaps "
            "between steps and the example sequences. For those, use report(path, db)"
            + (", or gspx report DATA --patterns RESULT." if kind.name == "patterns" else ".")
        )
    elif len(db) != found.n_sequences:
        notes.append(
            f"The supports were counted in {found.n_sequences:,} sequences. The data's summary, the map, the "
            f"gaps and the examples are from other data, which has {len(db):,}."
        )
    return notes


def _settings(found: PatternTable) -> dict[str, Any]:
    """Those of a slice name only its own items."""
    if not found.is_part:
        return found.settings
    return trimmed_query(found.query, alone(found.patterns).labels) | found.constraints.options()


def _setting(name: str, value: Any) -> str:
    if name == "exclude":  # often what the reader must not see
        return "1 item" if len(value) == 1 else f"{len(value):,} items"
    if isinstance(value, Taxonomy):
        return f"{len(value):,} items with parents"
    if isinstance(value, frozenset):
        items = list(value)
        more = f" and {len(items) - _NAMED:,} more" if len(items) > _NAMED else ""
        return ", ".join(str(items[place]) for place in label_order(items)[:_NAMED]) + more
    return "yes" if value is True else f"{value:,}" if isinstance(value, int) else str(value)


def _top_items(summary: Summary) -> dict[str, Any]:
    rows = [(str(item), f"{n:,}", f"{n / summary.sequences:.1%}") for item, n in summary.top_items]
    return _table("The most frequent items", ("Item", "Sequences", "Share"), rows)


def _levels(levels: Sequence[LevelStats]) -> dict[str, Any]:
    rows = [
        [f"{count:,}" for count in (level.size, level.merged, level.pruned, level.frequent)]
        for level in levels[:_LEVELS]
    ]
    part = f" (the first {_LEVELS} of {len(levels):,} levels)" if len(levels) > _LEVELS else ""
    return _table(f"The search{part}", ("Items", "Candidates", "Pruned", "Frequent"), rows)


def _table(title: str, header: Sequence[str] | None, rows: Iterable[Sequence[str]]) -> dict[str, Any]:
    return {"title": title, "header": header, "rows": [list(map(printable, row)) for row in rows]}

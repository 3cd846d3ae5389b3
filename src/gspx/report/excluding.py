"""The data as a report may show it."""

import re
from dataclasses import replace

import numpy as np

from gspx._util.arrays import Int32s, Int64s, lengths_of, offsets_of
from gspx.data.database import Database
from gspx.data.shaping import only
from gspx.data.vocabulary import Vocabulary
from gspx.model.events import Events
from gspx.model.labels import codes_of
from gspx.options.constraints import Constraints
from gspx.results.trimming import with_descendants


def without_excluded(db: Database, constraints: Constraints) -> Database:
    """Without the excluded items and their descendants. Transactions stay, so that no position shifts."""
    if not constraints.exclude:
        return db
    constraints = Vocabulary(db.labels, constraints.taxonomy).translate(constraints)
    is_shown = np.ones(len(db.labels) + 1, bool)  # the last stands for the items that the data lacks
    is_shown[codes_of(db.labels, with_descendants(constraints.exclude, constraints.taxonomy))] = False
    kept = is_shown[db.items]
    return Database(_with(db, db.items[kept], offsets_of(kept)[db.transaction_offsets]), "order")


def masked(text: str, constraints: Constraints) -> str:
    """For a text that may name items: how the data was shaped, or which event is predicted."""
    names = with_descendants(constraints.exclude, constraints.taxonomy)
    forms = {form for name in names for form in (str(name), f"{name!r:.60}") if form and form in text}
    for form in sorted(forms, key=lambda form: (-len(form), form)):
        text = re.sub(rf"(?<!\w){re.escape(form)}(?!\w)", "[excluded]", text)
    return text


def without_empty_transactions(db: Database) -> Database:
    offsets = db.transaction_offsets
    return Database(only(_with(db, db.items, offsets), lengths_of(offsets) > 0), "order")


def _with(db: Database, items: Int32s, transactions: Int64s) -> Events:
    events = Events(items, transactions, db.sequence_offsets, db.labels, db.times, db.clock, db.ids)
    return replace(events, skipped_rows=db.skipped_rows, source=db.source)

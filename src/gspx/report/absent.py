"""The items that a result names and its data lacks, most often by a slip."""

from collections.abc import Hashable

import numpy as np

from gspx._util.suggesting import MOST_SUGGESTIONS, no_item
from gspx.data.database import Database
from gspx.data.vocabulary import Vocabulary
from gspx.report.excluding import without_excluded
from gspx.results.table import PatternTable


def absent_items(found: PatternTable, db: Database | None) -> dict[Hashable, str]:
    """The first few, each with a sentence. No excluded item is suggested."""
    if db is None or not len(db.items) or not (unheld := found[found.supports == 0]):
        return {}
    codes = np.bincount(without_excluded(db, found.constraints).items).nonzero()[0]
    present = Vocabulary([db.labels[code] for code in codes.tolist()], found.constraints.taxonomy)
    known = {*present.labels, *present.ancestors, *found.constraints.exclude}
    named = list(dict.fromkeys(item for row in unheld.elements() for element in row for item in element))
    absent = [name for name, own in zip(named, present.spell(named), strict=True) if own not in known]
    texts = {name: no_item(name, present.labels, present.ancestors) for name in absent[:MOST_SUGGESTIONS]}
    return {name: text[0].upper() + text[1:] + "." * (text[-1] != "?") for name, text in texts.items()}

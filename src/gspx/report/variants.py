"""The commonest whole sequences, as a list of patterns that each match all of some sequences."""

from typing import Any

import numpy as np

from gspx._util.arrays import lengths_of, take_rows
from gspx.data.canonical import variant_numbers
from gspx.data.database import Database
from gspx.data.shaping import item_sets
from gspx.model.events import Events
from gspx.model.measure import Measure
from gspx.options.constraints import Constraints
from gspx.report.excluding import without_empty_transactions
from gspx.report.listing import Lister
from gspx.report.sampling import Sample
from gspx.results.encoding import encode
from gspx.results.table import PatternTable

_ROWS, _LONGEST = 30, 1000  # variants, and the events of one
_RARE = 0.002  # of the sequences: a variant below this is no usual one, unless it has `_MANY`
_MANY = 10


def commonest_variants(db: Database, lister: Lister) -> dict[str, Any]:
    """Those that recur. A transaction that is empty, as exclusion may leave it, is passed over."""
    plain = without_empty_transactions(db)
    starts = plain.sequence_offsets
    items, offsets = item_sets(Events(plain.items, plain.transaction_offsets, starts, db.labels))
    numbers = variant_numbers(Database(Events(items, offsets, starts, db.labels)), timed=False)
    _, firsts, counts = np.unique(numbers, return_index=True, return_counts=True)
    lengths, sizes = lengths_of(starts)[firsts], lengths_of(offsets[starts])[firsts]
    is_usual = (sizes > 0) & (counts >= np.clip(_RARE * len(db), 2, _MANY))
    order = np.lexsort((lengths, -counts))
    listed = order[(is_usual & (sizes <= _LONGEST))[order]][:_ROWS]

    found = PatternTable(
        encode([plain[row] for row in firsts[listed].tolist()]), Measure(len(db)), Constraints()
    )
    content = {
        "patterns": lister.patterns(found) | {"support": counts[listed].tolist()},
        "distinct": int(np.count_nonzero(sizes)),
        "tooLong": int(np.count_nonzero(is_usual & (sizes > _LONGEST))),
    }
    if not len(listed):
        return content
    random = np.random.default_rng(0)
    members = np.concatenate([random.permutation((numbers == number).nonzero()[0]) for number in listed])
    transactions = lengths_of(db.transaction_offsets).nonzero()[0][take_rows(starts, members)[0]]
    is_complete = np.ones(len(listed), bool)
    sample = Sample.of_transactions(counts[listed], is_complete, found.lengths, transactions, db)
    return content | lister.matches(found, db, sample)

"""The passes of the search: grow motifs, drop those that do not pay, and choose the others' uses anew."""

import time
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from gspx._util.arrays import Int32s
from gspx.data.database import Database
from gspx.model.levels import LevelStats
from gspx.options.budget import Budget
from gspx.search.motifs.chance import Chance
from gspx.search.motifs.dictionary import Dictionary
from gspx.search.motifs.growth import Growth
from gspx.search.motifs.layout import Layout, lay_out

# A pass for each, until one changes little. The first lets in pairs of items that do not quite pay, as they
# may once they have grown.
TRUST = (1.2, 0.0, 0.0)
_EVENT_BYTES, _TRANSACTION_BYTES, _ITEM_BYTES, _MOTIF_ITEM_BYTES = 32, 16, 200, 500
_SAMPLE = 2000  # uses of a motif whose places are kept


class Found(NamedTuple):
    elements: tuple[tuple[Hashable, ...], ...]
    uses: int
    bits: float
    places: Int32s  # for some uses, each element's transaction, counting only those that are not empty


def passes(db: Database, max_gap: int | None, budget: Budget) -> Iterator[tuple[list[Found], LevelStats]]:
    """The motifs after each pass, best first. `max_gap` is in ticks."""
    if not len(db.items):
        return
    size = _EVENT_BYTES * len(db.items) + _TRANSACTION_BYTES * len(db.transaction_offsets)
    budget.memory.hold("the events", size + _ITEM_BYTES * len(db.labels))
    started = time.perf_counter()
    layout = lay_out(db, max_gap, budget.check)
    chance = Chance(layout, budget.check)
    dictionary = Dictionary(layout, chance, budget.check)
    for number, (growth, bits) in enumerate(_improve(dictionary, chance, budget), 1):
        budget.memory.hold("the motifs", _MOTIF_ITEM_BYTES * sum(dictionary.code.sizes[len(layout.counts) :]))
        seconds = time.perf_counter() - started
        stats = LevelStats(number, growth.tried, growth.tried - growth.merged, len(bits), seconds)
        yield [_found(layout, dictionary, kind, saved) for kind, saved in bits.items()], stats
        started = time.perf_counter()


def _improve(
    dictionary: Dictionary, chance: Chance, budget: Budget
) -> Iterator[tuple[Growth, dict[int, float]]]:
    uses = dictionary.code.uses
    seen = [0] * len(uses)  # how many events of each item were free when its neighbours were last counted
    for trust in TRUST:
        changed = [item for item, before in enumerate(seen) if abs(uses[item] - before) > before / 5]
        for item in changed:
            seen[item] = uses[item]
        growth = Growth(dictionary, budget, trust)
        growth.grow(changed + dictionary.motifs())
        dictionary.refit(dictionary.prune())
        yield growth, (bits := dictionary.prune())
        if growth.merged <= len(bits) / 20:
            break
    # Runs come last and get what is left, or they would be cut into pairs that stick to their neighbours.
    dictionary.cover.charge(chance.tolls_for_runs())
    growth = Growth(dictionary, budget)
    growth.grow_runs(chance.running_items())
    yield growth, dictionary.prune()


def _found(layout: Layout, dictionary: Dictionary, kind: int, bits: float) -> Found:
    elements = tuple(tuple(layout.labels[item] for item in element) for element in dictionary.shape(kind))
    heads = dictionary.heads(kind)
    spread = heads[:: -(-len(heads) // _SAMPLE)].copy()
    return Found(elements, dictionary.code.uses[kind], bits, dictionary.cover.places(spread, len(elements)))

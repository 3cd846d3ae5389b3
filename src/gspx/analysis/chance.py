"""How much of a support is due to order."""

from typing import NamedTuple

import numpy as np
from scipy import special

from gspx._util.arrays import Flags, Floats, Int64s, rows_of, take_rows
from gspx.analysis.answers import AnswerTable
from gspx.analysis.occurrences import matcher_for
from gspx.analysis.significance import ALPHA, corrected
from gspx.counting.matcher import Matcher
from gspx.data.database import Database
from gspx.data.shaping import COLLAPSED, was_shaped
from gspx.errors import InputError
from gspx.model.events import Events
from gspx.model.patterns import PatternSet
from gspx.model.quantities import parse_seed, positive
from gspx.options.budget import Budget
from gspx.results.table import PatternTable
from gspx.tables.columns import Columns, Numbers
from gspx.tables.figures import PValues
from gspx.tables.spelling import Elements


class Excess(NamedTuple):
    elements: Elements
    support: int
    expected: float  # the mean support in the shuffled data
    excess: float
    backwards: int  # the support of its elements in the opposite order
    p_value: float


class AgainstChance(AnswerTable[Excess]):
    """By falling excess, then in the order of their patterns."""

    row_type = Excess


def check_shuffles(shuffles: int = 1, seed: int = 0) -> None:
    positive("shuffles", shuffles)
    parse_seed(seed)


def against_chance(
    found: PatternTable, db: Database, shuffles: int, seed: int, significant: bool, budget: Budget
) -> AgainstChance:
    check_shuffles(shuffles, seed)
    if was_shaped(db.source, COLLAPSED):
        raise InputError(
            "a shuffle would put back the runs that collapse took out, so every change of item would seem "
            "more than chance: leave out collapse, or pass the data before it as db="
        )
    random = np.random.default_rng(seed)
    supports = matcher_for(found, db, budget).supports()
    backwards = Matcher(db, _reversed(found.patterns), found.constraints, budget).supports()
    is_kept = _is_ordered(found, db, supports, backwards) if significant else np.ones(len(found), bool)
    totals = np.zeros_like(supports)
    for _ in range(shuffles if is_kept.any() else 0):
        totals += matcher_for(found, shuffled(db, random), budget).supports()
    p_values = _p_values(found, db, supports, totals, shuffles)
    columns: Columns = {
        "support": Numbers(supports),
        "expected": Numbers(totals / shuffles, ".1f"),
        "excess": Numbers((supports * shuffles - totals) / shuffles, ".1f"),
        "backwards": Numbers(backwards),
        "p_value": PValues(p_values),
    }
    table = AgainstChance.of_patterns(found, columns)
    if significant:
        table = table[is_kept & (p_values < ALPHA)]
        if found and not table:
            table.verdict = (
                "No pattern beats both the shuffles and its opposite order by more than chance "
                f"({len(found):,} tested)."
            )
    return table.sort("excess")


def _is_ordered(found: PatternTable, db: Database, supports: Int64s, backwards: Int64s) -> Flags:
    """Whether each beats its opposite order by more than chance, or has no other order.

    What shares a season, or a burst, beats the shuffles both ways, and is ahead in one of them by luck.
    """
    is_kept: Flags = _p_values(found, db, supports, backwards, 1) < ALPHA
    tied = (supports == backwards).nonzero()[0]
    is_kept[tied] = [elements == elements[::-1] for elements in found[tied].elements()]
    return is_kept


def _p_values(found: PatternTable, db: Database, supports: Int64s, totals: Int64s, shuffles: int) -> Floats:
    """Were order chance, each match would as likely be in the data as in any one shuffle.

    That takes supports to vary as Poisson's counts do. They vary less, so it errs on the safe side.
    """

    def chance_of(least: Int64s | int) -> Floats:
        room = supports + totals - least + 1
        binomial = special.betainc(np.maximum(least, 1), np.maximum(room, 1), 1 / (shuffles + 1))
        tails: Floats = np.where(least > 0, binomial * (room > 0), 1)
        return tails

    least = found.query.get("min_support", 0)
    if "top_k" in found.query and len(found):
        least = int(found.supports.min())
    n_steps = 2 * max(len(db.labels), len(found.labels), 1)  # each item opens an element, or joins one
    return corrected(chance_of(supports), chance_of(least), found.sizes * np.log(n_steps) - np.log(2))


def _reversed(patterns: PatternSet) -> PatternSet:
    items, element_offsets, pattern_offsets = patterns.flat()
    owners = rows_of(pattern_offsets)
    order = pattern_offsets[owners] + pattern_offsets[owners + 1] - 1 - np.arange(len(owners))
    places, offsets = take_rows(element_offsets, order)
    return PatternSet.from_flat(items.take(places), offsets, pattern_offsets, patterns.labels)


def shuffled(db: Database, random: np.random.Generator) -> Database:
    """The transactions of each sequence in a random order. Its times stay where they are."""
    owners = rows_of(db.sequence_offsets)
    # Each transaction draws a distinct lot, so that one sort of whole numbers orders every sequence.
    lots = random.permutation(len(owners))
    order = np.sort(owners.take(lots) << 32 | np.arange(len(lots))) & 0xFFFFFFFF
    events, offsets = take_rows(db.transaction_offsets, lots.take(order))
    items = db.items.take(events)
    return Database(Events(items, offsets, db.sequence_offsets, db.labels, db.times, db.clock), "order")

"""Choose rows on some of the sequences, and test them on the others."""

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from gspx._util.arrays import Flags, Floats, Int64s, rows_of
from gspx.analysis.predictors.exposure import Exposure
from gspx.analysis.predictors.fitting import Fit, dot, sums_by
from gspx.analysis.predictors.intervals import interval
from gspx.analysis.predictors.outcomes import Question
from gspx.analysis.predictors.permutation import p_value, strata_of
from gspx.analysis.significance import ALPHA
from gspx.counting.extended import extended_sequences
from gspx.counting.matcher import Matcher
from gspx.data.canonical import variant_numbers
from gspx.data.database import Database
from gspx.errors import InputError, LimitError
from gspx.model.measure import Measure
from gspx.model.patterns import PatternSet
from gspx.options.constraints import TimeLimits
from gspx.options.plan import Plan
from gspx.results.table import PatternTable
from gspx.search.predictors.finder import Finder, Found

_LEAST_CHANCE = 1e-300  # or it could round to 0
_COPY = "the distinct sequences"
_NOTHING = 1e-18  # of the outcome's squares: a score below this is rounding


class Sample(NamedTuple):
    """Sequences with their outcomes."""

    variants: Int64s
    outcome: Floats
    adjust: Floats  # a row for each column

    def take(self, rows: Int64s | Flags) -> "Sample":
        return Sample(self.variants[rows], self.outcome[rows], self.adjust[:, rows])


class Choice(NamedTuple):
    patterns: PatternSet
    found: list[Found]
    signs: list[float]
    limit: str | None


class Row(NamedTuple):
    number: int  # among those chosen
    with_: float
    without: float
    effect: float
    low: float
    high: float
    p_value: float
    exact: bool


class Selection(NamedTuple):
    patterns: PatternSet  # with their supports in all sequences
    rows: list[Row]
    limit: str | None  # the message of one that ended the choice early
    n_held_out: int = 0


def select(question: Question, adjust: Floats, plan: Plan, holdout: float, seed: int) -> Selection:
    db, outcome = question.db, question.outcome
    top_k = plan.query.top_k or 1
    db = extended_sequences(db, plan.constraints, plan.budget)
    timed = plan.constraints.in_ticks(db) != TimeLimits()
    plan.budget.memory.hold("the outcomes", 8 * len(db) * (16 + 3 * len(adjust)))
    size = 4 * len(db.items) + 16 * len(db.transaction_offsets) + 64 * len(db)
    plan.budget.memory.hold(_COPY, 3 * size + 16 * len(db.items))  # with the keys that sort and copy them
    variants = variant_numbers(db, timed)
    examples = np.unique(variants, return_index=True)[1]
    # From here on, nothing can tell in which order the sequences came.
    sample = Sample(variants, outcome, adjust).take(np.lexsort((*adjust, outcome, variants)))
    chosen_on = tested_on = sample
    if holdout:
        held = _held_out(sample.outcome, holdout, seed, top_k)
        chosen_on, tested_on = sample.take(~held), sample.take(held)
    seen = np.unique(chosen_on.variants)
    plan.budget.memory.hold(_COPY, size)
    choice = _choose(db.take(examples[seen]), chosen_on, plan, top_k)
    plain = dataclasses.replace(plan.constraints, taxonomy=None, exclude=frozenset())  # `db` is extended
    plan = plan._replace(constraints=plain)
    patterns, holders = choice.patterns, _holders(choice, db, examples, seen, plan)
    patterns.trie.support[patterns.nodes] = [np.count_nonzero(row[variants]) for row in holders]
    exposure = None
    if question.is_cut and holdout and -1 in choice.signs:
        held_out = db.take(examples[tested_on.variants])
        strata = strata_of(Fit(tested_on.outcome, _scaled(tested_on.adjust)[0]))
        table = PatternTable(patterns, Measure(len(db)), plan.constraints)
        exposure = Exposure(held_out, tested_on.outcome > 0, strata, table)
    rows = _test(choice, holders, tested_on, top_k if holdout else None, exposure)
    patterns = patterns.take(np.array([row.number for row in rows], int))
    return Selection(patterns, rows, choice.limit, len(tested_on.outcome) if holdout else 0)


def _held_out(outcome: Floats, share: float, seed: int, top_k: int) -> Flags:
    """At random; of two labels, the same share of each."""
    is_high = outcome > outcome.min()
    kinds = [is_high, ~is_high] if np.ptp(outcome[is_high]) == 0 else [np.ones(len(outcome), bool)]
    held, random = np.zeros(len(outcome), bool), np.random.default_rng(seed)
    for kind in kinds:
        held[random.permutation(kind.nonzero()[0])[: round(share * int(kind.sum()))]] = True
    size = min(int(held.sum()), 200)
    # Even a pattern that splits the held-out sequences perfectly does so by chance in one of these shuffles.
    if math.comb(size, size // 2) * ALPHA <= top_k or held.all():
        raise InputError(
            f"{len(outcome):,} sequences are too few to hold out {share:.0%} and test the rows on them: "
            "give more, or set holdout=0 for rows without p-values"
        )
    if not (np.ptp(outcome[held]) and np.ptp(outcome[~held])):
        raise InputError(
            "too few sequences differ in their outcome to hold some of them out: "
            "give more, or set holdout=0 for rows without p-values"
        )
    return held


def _choose(db: Database, sample: Sample, plan: Plan, top_k: int) -> Choice:
    """`db` has one sequence for each variant of the sample."""
    _, places, counts = np.unique(sample.variants, return_inverse=True, return_counts=True)
    finder = Finder(db, counts, plan)
    outcome = _scaled(sample.outcome)[0]
    fit, least = Fit(outcome, _scaled(sample.adjust)[0]), _NOTHING * dot(outcome, outcome)
    found: list[Found] = []
    signs, limit = [], None
    try:
        while len(found) < top_k and (best := finder.best(sums_by(places, fit.residuals), least)):
            plan.budget.memory.hold("the rows", 16 * len(outcome) * (len(found) + 1))
            if (part := fit.new_part(best.holders[places])) is None:
                break
            found.append(best)
            signs.append(math.copysign(1, fit.coefficient(part)))
            fit.add(part)
    except LimitError as error:
        limit = str(error)
    return Choice(finder.patterns(found), found, signs, limit)


def _holders(choice: Choice, db: Database, examples: Int64s, seen: Int64s, plan: Plan) -> Flags:
    """A row for each pattern, and a column for each variant. The search has matched those `seen`."""
    holders = np.zeros((len(choice.found), len(examples)), bool)
    unseen = np.delete(np.arange(len(examples)), seen)
    for row, found in zip(holders, choice.found, strict=True):
        row[seen] = found.holders
    if len(holders) and len(unseen):
        part, budget = db.take(examples[unseen]), plan.budget.unlimited()
        sequences, offsets = Matcher(
            part, choice.patterns, plan.constraints, budget, plan.backend
        ).sequences()
        holders[rows_of(offsets), unseen[sequences]] = True
    return holders


def _test(
    choice: Choice, holders: Flags, sample: Sample, n_tests: int | None, exposure: Exposure | None
) -> list[Row]:
    """Each row beside the kept ones before it. Without `n_tests`, all are kept.

    Cutting a sequence at its event can only take patterns away, so just negative rows need the `exposure`.
    """
    outcome, scale = _scaled(sample.outcome)
    fit, rows = Fit(outcome, _scaled(sample.adjust)[0]), []
    for number, (sign, found) in enumerate(zip(choice.signs, choice.found, strict=True)):
        holds = holders[number][sample.variants]
        if (part := fit.new_part(holds)) is None:
            continue
        effect, chance, ends = fit.coefficient(part), math.nan, (math.nan, math.nan)
        if n_tests:
            chance = max(p_value(fit, holds, sign), _LEAST_CHANCE)
            if exposure and sign < 0 and chance * n_tests < ALPHA:
                chance = 1 if exposure.is_ending(number) else max(chance, exposure.p_value(number))
            chance *= n_tests
            if chance >= ALPHA or sign * effect <= 0:
                continue
            # Wide enough for all rows at once, or the test would let through just those that came out high.
            ends = interval(fit, part, holds, ALPHA / n_tests)
        effect, low, high = (value * float(scale[0]) for value in (effect, *ends))
        with_, without = (float(sample.outcome[side].mean()) for side in (holds, ~holds))
        rows.append(Row(number, with_, without, effect, low, high, chance, found.exact))
        if exposure:
            exposure.keep(number)
        fit.add(part)
    return rows


def _scaled(values: Floats) -> tuple[Floats, Floats]:
    """Each row centred and brought within 1, so that no unit or offset costs precision; and the factor."""
    centred = values - np.median(values, axis=-1, keepdims=True)
    scale = np.abs(centred).max(axis=-1, keepdims=True)
    return centred / np.where(scale, scale, 1), scale

"""Patterns that tell groups of sequences apart."""

import copy
import dataclasses
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from gspx._util.arrays import Flags, Int32s, Int64s, lengths_of
from gspx.analysis.contrast import ContrastTable, Groups, compare
from gspx.analysis.distinct import distinct_rows
from gspx.analysis.occurrences import earliest_matches
from gspx.api.answers import Answer
from gspx.api.patterns import Patterns
from gspx.api.running import LocalSource, run_search
from gspx.counting.matcher import Matcher
from gspx.data.aligning import align, ids_of
from gspx.data.database import Database, as_database
from gspx.data.shaping import up_to
from gspx.data.vocabulary import Vocabulary
from gspx.errors import InputError, LimitError
from gspx.model.events import Events
from gspx.model.labels import codes_of, label_order
from gspx.model.measure import Measure
from gspx.model.patterns import PatternSet
from gspx.model.quantities import positive
from gspx.options.budget import Budget
from gspx.options.plan import MiningOptions, Plan
from gspx.options.query import SupportLike
from gspx.readers.nested import is_missing
from gspx.results.uniting import union, union_bytes

MAX_GROUPS = 100
COMMONEST = 1000  # patterns of each group, if there is no `min_support`
DISTINCT_ROWS, DISTINCT_AMONG, DISTINCT_ITEMS = 20, 10_000, 3  # the defaults of a distinct contrast

_GROUP, _PATTERNS = "the sequences of a group", "the patterns of all groups"


class Contrast(ContrastTable, Answer):
    """The result of `contrast`."""


def contrast(
    db: Database | Iterable[Any],
    groups: Iterable[Hashable] | Mapping[Any, Hashable] | None = None,
    min_support: SupportLike | None = None,
    *,
    distinct: bool | None = None,
    **options: Unpack[MiningOptions],
) -> Contrast:
    """Mine each group with the options of `mine`, and compare the groups on every pattern found in any.

    `groups` has a label for each sequence, or maps their ids to labels; by default it is the `group` column
    that the data was read with. A share in `min_support` is one of each group. `top_k` gives the first rows
    of the table; without `min_support`, each group's 1,000 commonest patterns are compared.

    `distinct` keeps only the significant rows that no better row makes redundant, 20 unless `top_k` says
    otherwise. Without `min_support`, they come from each group's 10,000 commonest patterns of up to 3 items,
    or `max_items`. It is the default if neither `min_support` nor `top_k` is given.

    The p-value is that of Fisher's exact test, corrected for the number of groups and of patterns, and for
    the choice of those patterns by their support.
    """
    plan, most = parse_options(min_support, distinct, **options)
    ids, db = ids_of(db), as_database(db)
    plan = plan.for_data(db.labels, db.clock)
    if plan.constraints.measure(db).counts_repeats:
        raise InputError('a contrast compares shares of sequences: leave out counting="occurrences"')
    try:
        return _contrast(db, ids, groups, plan, most)
    except LimitError as error:
        message = str(error)
    # A new error, as the old one's traceback holds the tables. No row is settled before all are.
    failure = LimitError(message)
    failure.partial = Patterns(PatternSet.empty(), Measure(len(db)), plan.constraints)
    raise failure


def parse_options(min_support: Any = None, distinct: Any = None, **options: Any) -> tuple[Plan, int | None]:
    """The plan, and how many distinct rows to keep if not all."""
    top_k = options.get("top_k")
    if not isinstance(distinct, bool | np.bool_ | None):
        raise InputError(f"distinct must be True or False, not {distinct!r:.60}")
    given: Any = options
    if not (min_support is None and top_k is None if distinct is None else distinct):
        return Plan.parse("contrast", min_support, given), None
    most = DISTINCT_ROWS if top_k is None else positive("top_k", top_k)
    plan = Plan.parse("contrast", min_support, given | {"top_k": most})
    query = dataclasses.replace(plan.query, top_k=None)
    if min_support is None:
        least = max(query.min_items or 0, query.min_elements or 0, len(query.include))
        query = dataclasses.replace(query, max_items=query.max_items or max(DISTINCT_ITEMS, least))
    return plan._replace(query=query), most


def before_match(pattern: Patterns, db: Database) -> tuple[Database, Flags]:
    """Each sequence up to where its earliest match of one pattern starts, and whether it has a match."""
    matches = earliest_matches(pattern, db, Budget())
    stops = db.sequence_offsets[1:].copy()
    stops[matches.sequences] = matches.transactions[matches.offsets[:-1], 0]
    whole = Events(
        db.items, db.transaction_offsets, db.sequence_offsets, db.labels, db.times, db.clock, db.ids
    )
    return Database(up_to(whole, stops), "order"), stops < db.sequence_offsets[1:]


def _contrast(
    db: Database, ids: Sequence[Hashable] | None, groups: Any, plan: Plan, most: int | None
) -> Contrast:
    plan.budget.memory.hold("the groups", 48 * len(db))
    codes, names = _group_codes(db, ids, groups)
    commonest = DISTINCT_AMONG if most else max(COMMONEST, plan.query.top_k or 0)
    patterns, thresholds = _frequent_in_any(db, codes, len(names), plan, commonest)
    supports = _supports(db, codes, len(names), patterns, plan)
    n_items = len(db.labels) + len(Vocabulary(db.labels, plan.constraints.taxonomy).ancestors)
    sizes = np.bincount(codes)
    rows, columns = compare(patterns, supports, Groups(names, sizes, thresholds), n_items, plan)
    table = Contrast.of_patterns(rows, columns)
    table.groups, table.sizes, table.n_tested = tuple(names), tuple(sizes.tolist()), len(patterns)
    table.db, table.codes = db, codes
    if most and not (table := table[distinct_rows(table, db, plan, most)]):
        table.verdict = f"The groups differ in none of {table.n_tested:,} patterns by more than chance."
    return table


def _frequent_in_any(
    db: Database, codes: Int64s, n_groups: int, plan: Plan, commonest: int
) -> tuple[PatternSet, Int64s]:
    """And for each group, the support from which on all its patterns were taken."""
    query, budget = plan.query, plan.budget
    most = None if query.min_support else commonest
    plan = plan._replace(query=dataclasses.replace(query, top_k=most))
    patterns, thresholds = PatternSet.empty(), []
    for code in range(n_groups):
        part, own = _group(db, codes == code, plan)
        found = run_search(LocalSource(part), own)
        thresholds.append(
            int(found.supports[-1]) + 1 if len(found) == most else query.threshold(found.measure)
        )
        budget.memory.hold(_PATTERNS, union_bytes(patterns, found.patterns))
        patterns = union(patterns, found.patterns)
        del found, part  # before the next group is copied
        budget.memory.hold(_PATTERNS, 32 * len(patterns.trie))
        budget.check_patterns(len(patterns))
    return patterns, np.array(thresholds)


def _supports(db: Database, codes: Int64s, n_groups: int, patterns: PatternSet, plan: Plan) -> Int32s:
    # Beside the supports, each pattern takes some numbers while it is counted, and later while it is tested.
    plan.budget.memory.hold(
        "the supports in each group", 4 * n_groups * len(patterns) + 160 * len(patterns.trie)
    )
    supports = np.empty((len(patterns), n_groups), np.int32)
    for code in range(n_groups):
        part, own = _group(db, codes == code, plan)
        supports[:, code] = Matcher(part, patterns, own.constraints, own.budget, own.backend).supports()
        del part
    return supports


def _group(db: Database, flags: Flags, plan: Plan) -> tuple[Database, Plan]:
    """Its sequences, and the plan with a copy of the memory ledger: what a group takes is soon free."""
    budget = copy.copy(plan.budget)
    budget.memory = copy.deepcopy(budget.memory)
    budget.check()
    n_transactions = int(lengths_of(db.sequence_offsets)[flags].sum())
    n_events = int(lengths_of(db.transaction_offsets[db.sequence_offsets])[flags].sum())
    size = 4 * n_events + 16 * n_transactions + 64 * int(flags.sum())
    budget.memory.hold(_GROUP, size + 16 * n_events + 32 * n_transactions)  # with the indices that copy it
    part = db.take(flags)
    budget.memory.hold(_GROUP, size)
    return part, plan._replace(budget=budget)


def _group_codes(db: Database, ids: Sequence[Hashable] | None, groups: Any) -> tuple[Int64s, list[Hashable]]:
    groups = db.groups if groups is None else groups
    if groups is None or isinstance(groups, str) or not isinstance(groups, Iterable):
        raise InputError("give groups: a label for each sequence, or read the data with group=COLUMN")
    labels = align(groups, ids, len(db), "group").tolist()
    try:
        names = list(dict.fromkeys(labels))
    except TypeError:
        raise InputError("group labels must be hashable, such as texts or numbers") from None
    if any(name is None or is_missing(name) for name in names):
        number = next(n for n, name in enumerate(labels) if name is None or is_missing(name))
        raise InputError(f"the sequence {db.ids[number]!r} has no group")
    if not 2 <= len(names) <= MAX_GROUPS:
        raise InputError(f"a contrast takes 2 to {MAX_GROUPS} groups, not {len(names):,}")
    names = [names[code] for code in label_order(names)]
    return codes_of(names, labels), names

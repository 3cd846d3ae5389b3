"""What directly follows what: the counts and typical times among the commonest items."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gspx._util.arrays import Flags, Int64s, lengths_of, offsets_of, rows_of, take_rows
from gspx.data.database import Database
from gspx.data.shaping import item_sets, only
from gspx.model.clock import Clock
from gspx.model.events import Events
from gspx.model.labels import label_order

_ARROWS_PER_ITEM, _ARROWS_ALWAYS = 1.5, 12
_FAINT = 0.01  # of the commonest arrow: one below this is drawn only if an item needs it
_SMALL = 10  # items on a map that has room for nearly every move
_LARGE_EXIT, _SMALL_EXIT, _END = 0.125, 0.02, 0.05  # shares of an item's ways out that are always drawn


class Flow(NamedTuple):
    """A move is an item of one transaction and an item of the next. Empty transactions are passed over.

    `moves` has a row for each item and a last one for the start of a sequence; likewise a column for the end.
    """

    labels: Sequence[Hashable]  # commonest first
    visits: Int64s  # the transactions that hold each
    moves: Int64s
    exits: Int64s  # the moves from each to any other item, also one that is left out, or to the end
    medians: NDArray[np.uint64]  # of the ticks from one item to another, by nearest rank
    clock: Clock
    n_sequences: int  # that are not empty
    n_items: int  # this and the next two count the items that are left out too
    n_moves: int
    n_ends: int  # the items of the last transactions
    has_baskets: bool  # whether most events share their transaction with several others

    def first(self, top: int) -> "Flow":
        kept = np.append(np.arange(min(top, len(self.labels))), -1)
        return self._replace(
            labels=self.labels[:top],
            visits=self.visits[:top],
            moves=self.moves[np.ix_(kept, kept)],
            exits=self.exits[:top],
            medians=self.medians[:top, :top],
        )

    def arrows(self) -> Flags:
        """The moves worth drawing: a way from the start to each item and on to the end, the commonest, and
        those that are a large share of their item's ways out.

        An item's moves to itself are not among them, nor are the two ends of a single stream.
        """
        moves, n = self.moves.copy(), len(self.labels)
        np.fill_diagonal(moves, 0)
        if self.n_sequences == 1:
            moves[-1] = moves[:, -1] = 0
        is_large = self._large(moves)
        if self.has_baskets:
            moves = _above_chance(moves)
        root = 0 if self.n_sequences == 1 or self.has_baskets else n
        drawn = _tree(moves, root) | _tree(moves.T, root).T
        ranked = np.argsort(-moves, axis=None, kind="stable")
        ranked = ranked[moves.flat[ranked] > _FAINT * moves.max()]
        drawn.flat[ranked[:n]] = True
        room = max(int(_ARROWS_PER_ITEM * n), _ARROWS_ALWAYS) - int(drawn.sum())
        drawn.flat[ranked[~drawn.flat[ranked]][: max(room, 0)]] = True
        return drawn | is_large

    def _large(self, moves: Int64s) -> Flags:
        shares = moves / np.append(self.exits, self.n_sequences).clip(min=1)[:, None]
        least = np.inf if self.has_baskets else _SMALL_EXIT if len(self.labels) <= _SMALL else _LARGE_EXIT
        is_large: Flags = shares >= least
        # Where people stop matters most: to the item, or to the whole log.
        rates = moves[:-1, -1] / (self.visits if self.has_baskets else self.visits.clip(max=self.n_sequences))
        is_large[:-1, -1] |= rates >= _END
        return is_large


def _tree(moves: Int64s, root: int) -> Flags:
    """Reach each item from the root, always by the commonest move to a new one.

    Each item's own commonest way in would not do: two that follow each other would be an island.
    """
    tree, is_reached = np.zeros(moves.shape, bool), np.arange(len(moves)) == root
    while not is_reached[:-1].all():
        onward = moves[:, :-1] * np.outer(is_reached, ~is_reached[:-1])
        source, target = np.unravel_index(onward.argmax(), onward.shape)
        tree[source, target] |= onward.any()
        is_reached[target if onward.any() else is_reached.argmin()] = True
    return tree


def _above_chance(moves: Int64s) -> Int64s:
    """Less what the sums of the rows and columns explain. The diagonal counts as unknown, not as 0."""
    filled = moves.astype(float)
    for _ in range(50):
        expected = np.outer(filled.sum(axis=1), filled.sum(axis=0) / max(filled.sum(), 1))
        np.fill_diagonal(filled, expected.diagonal())
    excess: Int64s = np.rint(moves - expected).clip(min=0).astype(np.int64)
    return excess


def flow_of(db: Database, top: int) -> Flow:
    """Among the `top` items that the most transactions hold.

    >>> flow_of(Database.from_sequences([["a", "b", "a"], ["a", "b"]]), 2).moves.tolist()
    [[0, 2, 1], [1, 0, 1], [2, 0, 0]]
    """
    events = Events(db.items, db.transaction_offsets, db.sequence_offsets, db.labels, db.times)
    events = only(events, lengths_of(events.transaction_offsets) > 0)
    items, offsets = item_sets(events)
    sizes, bounds = lengths_of(offsets), events.sequence_offsets
    bounds = bounds[np.diff(bounds, prepend=-1) > 0]  # of the sequences that are not empty
    goes_on = np.ones(len(sizes), bool)
    goes_on[bounds[1:] - 1] = False

    visits = np.bincount(items, minlength=len(db.labels))
    codes = _commonest(visits, db.labels, top)
    n = len(codes)
    places = np.full(len(visits), n, np.int16)
    places[codes] = np.arange(n)
    is_kept = (places := places.take(items)) < n
    places, offsets = places[is_kept], offsets_of(is_kept).take(offsets)

    moves, medians = np.zeros((n + 1, n + 1), np.int64), np.zeros((n, n), np.uint64)
    exits = np.zeros(n, np.int64)
    moves[-1, :-1] = np.bincount(places[take_rows(offsets, bounds[:-1])[0]], minlength=n)
    for item, rows in enumerate(_split(rows_of(offsets), places, n)):
        moves[item, -1] = len(rows) - len(rows := rows[goes_on[rows]])
        following, cuts = take_rows(offsets, rows + 1)
        moves[item, :-1] = np.bincount(followers := places.take(following), minlength=n)
        exits[item] = sizes[rows + 1].sum() - moves[item, item] + moves[item, -1]
        if events.times is not None:
            # Two times may be more than 2**63 apart.
            gaps = (events.times[rows + 1] - events.times[rows]).view(np.uint64).repeat(lengths_of(cuts))
            medians[item] = [_median(own) for own in _split(gaps, followers, n)]
    n_moves = int((sizes[:-1] * sizes[1:])[goes_on[:-1]].sum())
    labels = [db.labels[code] for code in codes.tolist()]
    has_baskets = bool(2 * sizes[sizes > 3].sum() > len(items))
    totals = len(bounds) - 1, int(np.count_nonzero(visits)), n_moves, int(sizes[~goes_on].sum())
    return Flow(labels, visits[codes], moves, exits, medians, db.clock, *totals, has_baskets)


def _commonest(visits: Int64s, labels: Sequence[Hashable], top: int) -> Int64s:
    """Ties go by label, so that the order of the rows does not matter."""
    codes = (visits >= np.sort(visits)[-top:].min(initial=1 << 62).clip(min=1)).nonzero()[0]
    codes = codes[label_order([labels[code] for code in codes.tolist()])]
    commonest: Int64s = codes[np.argsort(-visits[codes], kind="stable")[:top]]
    return commonest


def _split(values: np.ndarray, groups: NDArray[np.int16], n: int) -> list[np.ndarray]:
    stops = np.bincount(groups, minlength=n).cumsum()
    return np.split(values.take(groups.argsort(kind="stable")), stops)[:n]


def _median(values: NDArray[np.uint64]) -> int:
    middle = (len(values) - 1) // 2
    return int(np.partition(values, middle)[middle]) if len(values) else 0

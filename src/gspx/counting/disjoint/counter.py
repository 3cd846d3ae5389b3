"""The compiled counters of occurrences."""

from collections.abc import Callable

from gspx._util.arrays import Int32s, Int64s, offsets_of
from gspx.counting._sequences import Sequences
from gspx.counting.carrying._extender import Extender
from gspx.counting.carrying._index import ItemIndex
from gspx.counting.carrying.block import Block
from gspx.counting.carrying.counter import BlockCounter
from gspx.counting.compiled import CompiledCounter
from gspx.counting.disjoint._follower import Follower, least_room, longest_list
from gspx.counting.disjoint._scheduling import Scheduler
from gspx.counting.hashtree.counter import HashTreeCounter
from gspx.counting.interface import Holders
from gspx.model.trie import Trie

# So few events after each match are walked faster than their bits are scheduled; more, if the tables of
# bits would outgrow the processor's cache.
_SHORT_RANGE, _CACHED_POSITIONS = 4, 1 << 18


class _Following(CompiledCounter):
    """Finds given patterns, with how often each sequence holds them."""

    def holders(self, trie: Trie, nodes: Int64s) -> Holders:
        sizes, rows = self._locate(trie, nodes, lists=True)
        return Holders(offsets_of(sizes), *rows.T.copy())

    def _least_room(self, data: Sequences, index: ItemIndex) -> int:
        return least_room(data, index)

    def _walk(self, data: Sequences, index: ItemIndex, room: int) -> Follower:
        return Follower(data, index, room, self.budget.check)


class _IntervalBlock(Block):
    any_range = True

    def __init__(self, data: Sequences, check: Callable[[], None]) -> None:
        super().__init__(data, check)
        self._least_room = least_room(data, self.index)
        self.scratch_size = self._least_room + 8 * longest_list(data, self.index) + 48 * data.n_items

    def allot_tables(self, ranked: Int32s, wanted: Int32s, rooms: list[int], for_pairs: bool) -> int:
        short = _SHORT_RANGE * (1 if self.data.n_positions <= _CACHED_POSITIONS else 2.5)
        # Without a limit the mean says little: long patterns are in the few long sequences.
        if (self.data.gapped or self.data.spanned) and self.data.mean_range() < short:
            rooms = [0, *rooms[1:]]
        return super().allot_tables(ranked, wanted, rooms, for_pairs)

    def _new_extender(self) -> Extender:
        assert self._sets is not None
        follower = Follower(self.data, self.index, self._least_room + self._spare_room, self._check)
        return Scheduler(follower, self._sets, self.store)


class DisjointCounter(_Following, BlockCounter):
    """Threads share out the patterns, so one long stream keeps them all busy."""

    block_kind = _IntervalBlock
    least_work = 1 << 14  # a pattern has many more matches than its support counts

    def supports(self, trie: Trie, nodes: Int64s) -> Int32s:
        return self._locate(trie, nodes, lists=False)[0]


class DisjointHashTreeCounter(_Following, HashTreeCounter):
    """The forward and backward phases start again after each match."""

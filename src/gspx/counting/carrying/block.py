"""Some of the sequences, with the tables that the kernels read."""

import functools
from collections.abc import Callable

import numpy as np

from gspx._util.arrays import Int32s
from gspx.counting._sequences import Sequences
from gspx.counting.carrying._carrying import SequenceExtender
from gspx.counting.carrying._extender import Extender
from gspx.counting.carrying._index import ItemIndex, ItemSets
from gspx.counting.carrying._projection import Projector, least_room, window_shortcuts
from gspx.counting.carrying._store import Store
from gspx.counting.carrying._tally import Tally

ITEMS_WITH_BITS = 256  # with no more items than this, their ranks make no difference


class Block:
    any_range = False  # whether its kernels read any range of positions, and not just what follows a match

    def __init__(self, data: Sequences, check: Callable[[], None]) -> None:
        self.data, self._check = data, check
        self.index = ItemIndex(data, check, not self.any_range)
        self._shortcuts = (False, None) if self.any_range else window_shortcuts(data)
        self._least_room = least_room(data, self.index)
        # What each thread needs at least: its projector's matches and its tally's counters.
        n_words = -(-min(data.n_items, ITEMS_WITH_BITS) // 64)
        self.scratch_size = self._least_room + 8 * n_words * data.n_sequences + 64 * data.n_items
        self._sets: ItemSets | None = None
        self.drop_tables(keep_sets=False)

    def drop_tables(self, keep_sets: bool) -> int:
        """Gives the size of what it keeps."""
        self._extenders: dict[int, Extender] = {}
        self.store, self._spare_room = Store(0), 0
        self.index.allow_bitmaps(np.zeros(0, np.int32), 0)
        # Among many items, the ranks say which have bits. Sets with no bits serve for any ranks.
        if not keep_sets or (self.data.n_items > ITEMS_WITH_BITS and self._sets and self._sets.n_words):
            self._sets = None
        return self._sets.nbytes if self._sets else 0

    def allot_tables(self, ranked: Int32s, wanted: Int32s, rooms: list[int], for_pairs: bool) -> int:
        """Gives their size. Run the tasks of `unfilled` next.

        `ranked` has all items, for their bits; `wanted` those that may get a bitmap, the best first.
        `rooms` are the bytes for item sets, bitmaps, carried matches, and each projector's spare frames.
        """
        data, (for_sets, for_bitmaps, for_store, self._spare_room) = self.data, rooms
        short = 20 if for_pairs else 10 if data.spanned or data.windowed else 2
        if data.n_items > ITEMS_WITH_BITS and data.mean_range() < short:
            for_sets = 0  # short lists are walked faster than bit sets are made
        elif self._sets and not self._sets.n_words:
            self._sets = None
        self._sets = self._sets or ItemSets(data, self.index, ranked, for_sets, self.any_range)
        self.store = Store(for_store)
        return self._sets.nbytes + self.index.allow_bitmaps(wanted, for_bitmaps) + for_store

    def unfilled(self) -> list[Callable[[], None]]:
        """Tasks that may run side by side."""
        assert self._sets is not None
        return [functools.partial(self._sets.fill, part, self._check) for part in self._sets.unfilled]

    def tally(self, keeps_prefixes: bool = False) -> Tally:
        """With its projector, it gives one thread the extensions of any pattern, with their supports."""
        assert self._sets is not None
        room = None if keeps_prefixes else self._least_room + self._spare_room
        return Tally(Projector(self.data, self.index, self._sets, room, self._check), self._sets)

    def extender(self, worker: int) -> Extender:
        if worker not in self._extenders:
            self._extenders[worker] = self._new_extender()
        return self._extenders[worker]

    def _new_extender(self) -> Extender:
        tally = self.tally()
        tally.projector.keep_only_useful(*self._shortcuts)
        return SequenceExtender(tally, self.store)

"""The default counter: it sizes the tables of its blocks, and adds up their counts."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gspx._util.arrays import Floats, Int32s, Int64s, Ints, blocks, shrinking_slices
from gspx._util.system import MB
from gspx.counting._sequences import Sequences
from gspx.counting.carrying._twins import Twins
from gspx.counting.carrying.block import ITEMS_WITH_BITS, Block
from gspx.counting.carrying.cutting import CuttingCounter
from gspx.counting.compiled import TABLES, bitmap_room, ranked, spare_room
from gspx.counting.interface import ALL_GROUPS, JOINING, Candidates, Groups
from gspx.model.steps import item_of, n_steps
from gspx.model.trie import Trie

_LEAST_TO_SHARE = 30_000  # positions, for threads to fill tables side by side
_FEW_CANDIDATES = 50_000
# What looking ahead costs, in candidates that could be listed instead.
_PER_PARENT, _PER_MATCH, _PER_EVENT, _PER_CELL = 12, 0.2, 0.05, 0.04
_PER_BLOCK = 0.25  # what each further block adds to the cost of a listed candidate


class BlockCounter(CuttingCounter):
    """Extends the matches of each pattern's prefix, which it keeps from the level before."""

    block_kind: type[Block]
    batch_bytes = 20 * MB
    # Work is reckoned in supports. Below this, a second thread costs more than it saves.
    least_work = 1 << 18
    _blocks: Sequence[Block] = ()
    _twins: Twins | None = None
    _ranked: Int32s = np.zeros(0, np.int32)  # the items, in the order of their bits in every block
    _most_rows = 1 << 18  # in one part of a batch
    _tables_depth = 0  # of the trie that the tables were made for
    _table_share = 1.0  # of the room that they would get; it falls when the patterns need theirs

    def use_items(self, items: Ints) -> None:
        if self._blocks and np.array_equal(items, self._items):  # as in the rounds of `top_k` among few items
            self._drop_tables(keep_sets=True)
            self._tables_depth, self._twins = 0, None
        else:
            super().use_items(items)

    def begin_level(self, trie: Trie) -> None:
        if not self._blocks:
            self._make_blocks(self._copies())
        if self._tables_depth < min(trie.depth, 2):
            self._make_tables(self._item_weights(trie), for_pairs=trie.depth == 1, carries=trie.depth > 1)
            self._tables_depth = trie.depth
        for block in self._blocks:
            block.store.begin_level(*trie.starts[-2:])

    def use_subsequences(self, trie: Trie, subs: Int32s, children: Int64s) -> None:
        self._twins = Twins(trie, subs, children, self._twins)

    def batches(self, fan: Int64s, supports: Int32s, n_subsequences: int) -> list[slice]:
        # A candidate weighs as much as a match or two for each subsequence. Parents without any cost nothing.
        most = self._most_candidates(n_subsequences)
        run = max(1, min(len(fan) // 256, 64, most // (4 * int(fan.max()))))  # parents that are cut as one
        starts = np.arange(0, len(fan), run)
        candidates = np.add.reduceat(fan, starts)
        matches = np.where(fan[starts], supports[starts], 0) * (run * self._distinct)
        work = candidates * (n_subsequences // 2 * 2 + 2) + matches
        at_most = most * work.sum() / candidates.sum()
        return [slice(run * b.start, min(run * b.stop, len(fan))) for b in self._shared_out(work, at_most)]

    def extension_batches(self, trie: Trie, n_subsequences: int) -> list[slice]:
        self._most_rows = min(self._most_candidates(n_subsequences), 1 << 18)
        per_match = self._distinct * (16 if trie.depth == 1 else 4)
        return self._shared_out(per_match * trie.support[trie.starts[-2] :] + 128, math.inf)

    def _shared_out(self, work: Floats, at_most: float) -> list[slice]:
        return shrinking_slices(work, self.budget.n_jobs, self.least_work, at_most)

    def count(self, worker: int, trie: Trie, candidates: Candidates, threshold: int) -> Int32s:
        supports, n_blocks = np.zeros(len(candidates.steps), np.int32), len(self._blocks)
        unseen = None if self.is_shard else trie.support.take(candidates.parents)
        for number, block in enumerate(self._blocks):
            extender = block.extender(worker)
            extender.count(trie, candidates, threshold, self._twins, number, n_blocks, supports, unseen)
        return supports

    def count_pairs(self, worker: int, trie: Trie, firsts: slice, threshold: int) -> Iterator[Int32s]:
        items = np.arange(firsts.start, firsts.stop)
        return self.frequent_extensions(
            worker, trie, items, np.full(len(items), ALL_GROUPS, np.uint16), threshold
        )

    def looks_ahead(self, fan: Int64s, supports: Int32s) -> bool:
        """As behind a hub, an item that follows and precedes most others, where candidates are quadratic."""
        n_merged, n_blocks = int(fan.sum()), len(self._blocks)
        if n_merged < _FEW_CANDIDATES:
            return False
        data, has_any = self._blocks[n_blocks // 2].data, fan > 0
        per_parent = _PER_PARENT * n_blocks + _PER_CELL * n_steps(data.n_items) * (n_blocks > 1)
        listing = n_merged * (1 + _PER_BLOCK * (n_blocks - 1))
        if (spare := listing - per_parent * np.count_nonzero(has_any)) < 0:
            return False
        walks = data.n_items > ITEMS_WITH_BITS or n_blocks > 1
        per_match = _PER_MATCH + _PER_EVENT * data.mean_range() * walks
        return bool(spare > per_match * self._distinct * (supports * has_any).sum(dtype=np.int64))

    def step_groups(self) -> Groups:
        """The items of one word of bits, or the rare rest."""
        bits = 1 << np.argsort(self._ranked).clip(max=ITEMS_WITH_BITS) // 64
        return np.column_stack([bits, bits << JOINING]).astype(np.uint16).ravel()

    def frequent_extensions(
        self, worker: int, trie: Trie, parents: Int64s, groups: Groups, threshold: int
    ) -> Iterator[Int32s]:
        if len(self._blocks) > 1:
            for part in blocks(0, len(parents), max(1, 2 * self._most_rows // len(self._items))):
                yield self._summed_extensions(worker, trie, parents[part], groups[part], threshold)
            return
        extender = self._blocks[0].extender(worker)
        while len(parents):
            rows, n_done = extender.frequent_extensions(trie, parents, groups, threshold, self._most_rows)
            parents, groups = parents[n_done:], groups[n_done:]
            yield rows

    def _summed_extensions(
        self, worker: int, trie: Trie, parents: Int64s, groups: Groups, threshold: int
    ) -> Int32s:
        table = np.zeros((len(parents), n_steps(len(self._items))), np.int32)
        for number, block in enumerate(self._blocks):
            block.extender(worker).add_extensions(
                trie, parents, groups, threshold, number, len(self._blocks), table
            )
        rows, steps = np.divmod((table.ravel() >= threshold).nonzero()[0], table.shape[1])
        return np.column_stack([parents.take(rows), steps, table[rows, steps]]).astype(np.int32)

    def shrink(self) -> bool:
        had_tables = self._table_share > 0
        self._table_share = 1 / 4 if self._table_share == 1 else 0
        self._tables_depth = 0
        self._drop_tables(keep_sets=False)
        return super().shrink() or had_tables

    def release(self) -> None:
        super().release()
        self._blocks, self._tables_depth, self._twins, self._ranked = (), 0, None, self._ranked[:0]

    def _make_blocks(self, copies: list[Sequences]) -> None:
        self._blocks = self.budget.map(lambda _, data: self.block_kind(data, self.budget.check), copies)
        self.baskets = any(block.data.baskets for block in self._blocks)

    def _item_weights(self, trie: Trie) -> Ints:
        """How much each item will be asked for: once pairs are known, by how many it ends."""
        if trie.depth < 2:
            return trie.support
        return np.bincount(item_of(trie.step[slice(*trie.starts[1:3])]), minlength=len(self._items))

    def _drop_tables(self, keep_sets: bool) -> None:
        self.budget.memory.hold(TABLES, sum(block.drop_tables(keep_sets) for block in self._blocks))

    def _make_tables(self, weights: Ints, for_pairs: bool, carries: bool) -> None:
        self._drop_tables(keep_sets=True)
        memory, size = self.budget.memory, sum(block.data.n_positions for block in self._blocks)
        needed = sum(block.scratch_size for block in self._blocks)
        spare = self.hold_scratch(needed, int(spare_room(needed) * self._table_share))
        rooms = (
            memory.room(max(64 * MB, 64 * size), 1 / 4),
            0 if for_pairs else memory.room(bitmap_room(size), 1 / 8),
            # The store's memory is only taken as it is filled. Past this, projecting again is about as fast.
            memory.room(min(max(96 * MB, 160 * size), 4096 * size + MB // 4), 1 / 6) if carries else 0,
        )
        items = ranked(weights)
        # Sets with bits must all have this order. Among few items blocks keep their sets, so it stays.
        if len(items) > ITEMS_WITH_BITS or not len(self._ranked):
            self._ranked = items
        wanted = items[: np.count_nonzero(weights)]

        def allot(block: Block) -> int:
            share = block.data.n_positions / max(size, 1)
            own = [*(int(room * self._table_share * share) for room in rooms), int(spare * share)]
            return block.allot_tables(self._ranked, wanted, own, for_pairs)

        memory.hold(TABLES, sum(map(allot, self._blocks)))
        tasks = [task for block in self._blocks for task in block.unfilled()]
        self.budget.map(lambda _, fill: fill(), tasks, alone=size < _LEAST_TO_SHARE)


class CarryingCounter(BlockCounter):
    """Of sequences."""

    block_kind, takes_weights = Block, True

    def supports(self, trie: Trie, nodes: Int64s) -> Int32s:
        return self._locate(trie, nodes, lists=False)[0]

    def whole_block(self, trie: Trie, merges: bool = False) -> Block:
        """All sequences, for a search that has no levels. The trie says which items it will ask for most.

        If it `merges`, equal ones become one, and so are no longer numbered as in `db`.
        """
        if len(self._blocks) != 1 or self._blocks[0].data.n_sequences < len(self.db):
            self.release()
            self._make_blocks(self._copies(is_whole=True) if merges else [self.copy_data()])
        self._make_tables(self._item_weights(trie), for_pairs=False, carries=False)
        self._tables_depth = 0
        return self._blocks[0]

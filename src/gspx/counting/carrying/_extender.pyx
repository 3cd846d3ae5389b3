"""From a level's candidates to their supports, one parent at a time."""

from libc.stdint cimport int32_t, int64_t, uint16_t

from gspx.counting._steps cimport is_join, item_of
from gspx.counting.carrying._projection cimport Matches
from gspx.counting.carrying._store cimport Piece
from gspx.counting.carrying._twins cimport Twins

import numpy as np

cdef enum:
    SHORT = 4  # items


cdef class Extender:
    """One thread's means of counting the extensions of patterns. Each measure has its subclass."""

    def count(
        self, trie, candidates, Py_ssize_t threshold, Twins twins, Py_ssize_t block, Py_ssize_t n_blocks,
        int32_t[::1] supports, int32_t[::1] unseen,
    ):
        """Add this block's share to the `supports` of the candidates. One thread takes them through all the
        blocks, in order. Their parents are nodes of the trie's last level.

        `unseen` has, for each parent, its support less what earlier blocks have met. A candidate that would
        miss `threshold` even with all of that is given up. It may be None, and so may `twins`.
        """
        cdef const int64_t[::1] parents = candidates.parents, offsets = candidates.offsets
        cdef const int32_t[::1] steps = candidates.steps
        cdef int32_t[:, ::1] hopeful = np.empty((2, self.counter_of.shape[0] + 1), np.int32)  # steps; places
        cdef Py_ssize_t i, j, lo, hi, best, needed, n_hopeful, size = trie.depth
        cdef bint has_twin = False, gives_up = unseen is not None
        cdef Matches matches
        catch_up(self, trie)
        with nogil:
            for i in range(parents.shape[0]):
                lo, hi = offsets[i], offsets[i + 1]
                if lo == hi:
                    continue
                if twins is not None and twins.inherits(parents[i]):
                    if block == 0:
                        twins.copy(parents[i], &steps[lo], hi - lo, &supports[lo])
                    continue
                n_hopeful, needed = 0, threshold - unseen[i] if gives_up else 0
                for j in range(lo, hi):
                    hopeful[0, n_hopeful], hopeful[1, n_hopeful] = steps[j], j - lo
                    n_hopeful += supports[j] >= needed
                if not n_hopeful:
                    continue
                self.project(parents[i], size, &matches)
                if twins is not None:
                    has_twin = twins.find(parents[i], matches, self.match_size, self.store, block == 0)
                if has_twin and n_blocks == 1:
                    twins.copy(parents[i], &steps[lo], hi - lo, &supports[lo])
                    best = threshold
                else:
                    self.tally(size, &hopeful[0, 0], n_hopeful)
                    best = 0
                    for j in range(n_hopeful):
                        supports[lo + hopeful[1, j]] += self.counts[self.counter_of[hopeful[0, j]]]
                        best = max(best, supports[lo + hopeful[1, j]])
                    if gives_up:
                        unseen[i] -= self.n_seen
                        if best + unseen[i] < threshold:
                            continue
                if is_promising(best, threshold, block, n_blocks):
                    carry(self, parents[i], size, matches, threshold // n_blocks)

    def frequent_extensions(
        self, trie, const int64_t[::1] parents, const uint16_t[::1] groups, Py_ssize_t threshold,
        Py_ssize_t most,
    ):
        """Rows of (parent, step, support), with each parent's in any order.

        It stops at about `most` rows, and also says how many of the parents it has done.
        """
        cdef Py_ssize_t i, step, support, node, before, done = 0, count = 0
        cdef Py_ssize_t size = trie.depth, n_steps = self.counter_of.shape[0]
        cdef const int32_t[::1] last_steps = trie.step
        found = np.empty((n_steps + min(n_steps * parents.shape[0], most), 3), np.int32)
        cdef int32_t[:, ::1] rows = found
        cdef Matches matches
        self.least = threshold
        catch_up(self, trie)
        with nogil:
            while done < parents.shape[0] and count + n_steps <= rows.shape[0]:
                node, self.groups, done, before = parents[done], groups[done], done + 1, count
                self.project(node, size, &matches)
                for i in range(self.tally(size, NULL, 0)):
                    support = self.counts[self.met[i]]
                    if support >= threshold:
                        step = self.step_of[self.met[i]]
                        rows[count, 0], rows[count, 1], rows[count, 2] = node, step, support
                        count += may_follow(item_of(last_steps[node]), step)
                if count > before:
                    carry(self, node, size, matches, threshold)
        return found[:count].copy(), done

    def add_extensions(
        self, trie, const int64_t[::1] parents, const uint16_t[::1] groups, Py_ssize_t threshold,
        Py_ssize_t block, Py_ssize_t n_blocks, int32_t[:, ::1] table,
    ):
        """Add this block's share of the supports of all extensions to `table`, which has a row for each
        parent and a column for each step."""
        cdef Py_ssize_t row, i, step, support, best, size = trie.depth
        cdef const int32_t[::1] last_steps = trie.step
        cdef Matches matches
        self.least = 1
        catch_up(self, trie)
        with nogil:
            for row in range(parents.shape[0]):
                self.project(parents[row], size, &matches)
                best, self.groups = 0, groups[row]
                for i in range(self.tally(size, NULL, 0)):
                    step = self.step_of[self.met[i]]
                    support = self.counts[self.met[i]] * may_follow(item_of(last_steps[parents[row]]), step)
                    table[row, step] += support
                    best = max(best, table[row, step])
                if is_promising(best, threshold, block, n_blocks):
                    carry(self, parents[row], size, matches, threshold // n_blocks)

    cdef int bind(self, trie) except -1:
        raise NotImplementedError

    cdef int project(self, Py_ssize_t node, Py_ssize_t size, Matches* matches) except -1 nogil:
        raise NotImplementedError

    cdef Py_ssize_t tally(self, Py_ssize_t size, const int32_t* steps, Py_ssize_t n_steps) except -1 nogil:
        raise NotImplementedError


cdef inline bint is_promising(
    Py_ssize_t support, Py_ssize_t threshold, Py_ssize_t block, Py_ssize_t n_blocks
) noexcept nogil:
    """Whether it is frequent or, before the last block, has three quarters of what it needs so far."""
    if block + 1 == n_blocks:
        return support >= threshold
    return 4 * support * n_blocks >= 3 * threshold * (block + 1)


cdef inline int carry(
    Extender self, Py_ssize_t node, Py_ssize_t size, Matches matches, Py_ssize_t threshold
) except -1 nogil:
    if size == 1 or (size <= SHORT and 0 < self.dense <= threshold):
        return 0
    return self.store.keep(&self.piece, node, matches, self.match_size)


cdef int catch_up(Extender self, trie) except -1:
    """Forget what belongs to an earlier level."""
    if self.level != self.store.level or self.trie is not trie:
        self.bind(trie)
        self.level, self.trie, self.piece = self.store.level, trie, Piece(0, 0, False)
    return 0


cdef inline bint may_follow(Py_ssize_t item, Py_ssize_t step) noexcept nogil:
    """Items rise within an element."""
    return (item_of(step) > item) | (not is_join(step))

"""Patterns that need no counting.

A pattern's twin is a subsequence with the same last element and the very same matches, as (b) is for (a)(b)
if every b follows an a. Any step takes both to the same matches again. So the supports of the pattern's
extensions are those of its twin's, which are a level shorter and known, and each extension has a twin too.

A twin must be one in every block. So with several, only the patterns that inherit theirs are spared.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcmp

from gspx.counting._steps cimport is_join
from gspx.counting.carrying._projection cimport Matches
from gspx.counting.carrying._store cimport Store

import numpy as np


@cython.final
cdef class Twins:
    """Of the trie's last level, for all threads. `earlier` are those of the last level that had any."""

    def __init__(self, trie, const int32_t[:, :] subs, const int64_t[::1] children, Twins earlier):
        self.prefixes, self.steps, self.supports = trie.prefix, trie.step, trie.support
        self.size = trie.depth
        self.shorter_start, self.start = trie.starts[self.size - 2], trie.starts[self.size - 1]
        self.subs, self.children = subs, children
        self.rows = np.zeros(subs.shape[1], np.int32)
        if earlier is not None and earlier.size == self.size - 1:
            self.shorter_rows = earlier.rows
        else:
            self.shorter_rows = np.zeros(self.start - self.shorter_start, np.int32)

    cdef bint inherits(self, Py_ssize_t node) except -1 nogil:
        cdef int32_t row = self.shorter_rows[self.prefixes[node] - self.shorter_start]
        if row:
            self.rows[node - self.start] = row
        return row != 0

    cdef bint find(
        self, Py_ssize_t node, Matches matches, Py_ssize_t match_size, Store store, bint in_first_block
    ) except -1 nogil:
        """Among the subsequences whose matches were carried. A later block tries the one that is left."""
        cdef Py_ssize_t row, sub, n_before = self.size - 1, opener = node, left = self.rows[node - self.start]
        cdef Matches theirs
        self.rows[node - self.start] = 0
        while is_join(self.steps[opener]):
            opener, n_before = self.prefixes[opener], n_before - 1
        for row in range(min(n_before, self.subs.shape[0] - 1) if in_first_block else left):
            sub = self.subs[row, node - self.start]
            if sub < 0 or self.supports[self.shorter_start + sub] != self.supports[node]:
                continue
            if not (in_first_block or row + 1 == left):
                continue
            if store.recall(self.shorter_start + sub, &theirs) and theirs.size == matches.size:
                if not memcmp(theirs.data, matches.data, matches.size * match_size):
                    self.rows[node - self.start] = row + 1
                    return True
        return False

    cdef int copy(
        self, Py_ssize_t node, const int32_t* steps, Py_ssize_t count, int32_t* out
    ) except -1 nogil:
        """The supports of these rising steps. Pruning has made sure that each extends the twin."""
        cdef Py_ssize_t i, twin = self.subs[self.rows[node - self.start] - 1, node - self.start]
        cdef Py_ssize_t child = self.start + self.children[twin]
        cdef Py_ssize_t last = self.start + self.children[twin + 1] - 1
        for i in range(count):
            while child < last and self.steps[child] < steps[i]:
                child += 1
            out[i] = self.supports[child]
        return 0

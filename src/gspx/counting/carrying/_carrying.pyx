"""The counter that carries matches from each level to the next."""

cimport cython
from libc.stdint cimport int32_t

from gspx.counting.carrying._extender cimport Extender
from gspx.counting.carrying._projection cimport Matches
from gspx.counting.carrying._store cimport Store
from gspx.counting.carrying._tally cimport Tally
from gspx.counting.carrying._walk cimport TrieWalk


@cython.final
cdef class SequenceExtender(Extender):
    cdef TrieWalk walk
    cdef Tally counter

    def __init__(self, Tally tally, Store store):
        self.walk, self.counter, self.store = TrieWalk(tally.projector), tally, store
        self.match_size, self.counts, self.met = tally.projector.match_size, tally.counts, tally.met
        self.counter_of, self.step_of = tally.counter_of, tally.step_of
        if not (tally.data.gapped or tally.data.spanned or tally.data.windowed):
            # A prefix then has at most 16 times the matches.
            self.dense = int(max(tally.data.n_sequences // 16, 64) * tally.data.mean_weight())

    cdef int bind(self, trie) except -1:
        return self.walk.bind(trie)

    cdef int project(self, Py_ssize_t node, Py_ssize_t size, Matches* matches) except -1 nogil:
        cdef Matches carried
        if self.store.recall(self.walk.prefixes[node], &carried):
            self.walk.provide(self.walk.prefixes[node], size - 1, carried)
        matches[0] = self.walk.matches_of(node, size)[0]
        return 0

    cdef Py_ssize_t tally(self, Py_ssize_t size, const int32_t* steps, Py_ssize_t n_steps) except -1 nogil:
        if steps == NULL:
            self.counter.count_all(size, self.least, self.groups)
        else:
            self.counter.want(steps, n_steps)
            self.counter.run(size)
            self.n_seen = self.counter.n_seen
        return self.counter.n_met

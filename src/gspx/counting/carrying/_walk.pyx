"""Takes a projector from one node of a trie to another, keeping the prefixes that they share."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from gspx.counting._sequences cimport Sequences
from gspx.counting._steps cimport is_join
from gspx.counting.carrying._projection cimport Frame, Matches, Projector

import numpy as np


@cython.final
cdef class TrieWalk:
    def __init__(self, Projector projector):
        self.projector = projector

    cdef int bind(self, trie) except -1:
        """Start on a trie, or on its next level. Call it whenever carried matches may have moved."""
        cdef Py_ssize_t size
        cdef Frame* frame
        self.projector.allow_size(trie.depth)
        nodes = np.full(trie.depth + 1, -1, np.int32)
        if trie is self.trie:  # a deep pattern would otherwise be projected from its start on every level
            for size in range(self.nodes.shape[0]):
                frame = &self.projector.frames[size]
                frame.is_known &= frame.matches.data == frame.buffer.data
            nodes[:self.nodes.shape[0]] = self.nodes
        self.trie, self.prefixes, self.steps, self.nodes = trie, trie.prefix, trie.step, nodes
        return 0

    cdef void provide(self, Py_ssize_t node, Py_ssize_t size, Matches matches) noexcept nogil:
        """Give the projector a node's matches, such as those carried from the level before."""
        if not is_there(self, node, size):
            self.nodes[size] = node
            self.projector.provide(size, matches)

    cdef Matches* matches_of(self, Py_ssize_t node, Py_ssize_t size) except NULL nogil:
        """Project from the longest prefix that the projector has."""
        cdef int32_t* steps = self.projector.steps
        cdef Py_ssize_t place, known = size
        while known > 0 and not is_there(self, node, known):
            self.nodes[known], steps[known] = node, self.steps[node]
            self.projector.frames[known].is_known = False
            node = self.prefixes[node]
            known -= 1
        for place in range(known, 0, -1):  # of that prefix, only the last element is read
            steps[place] = self.steps[node]
            if not is_join(steps[place]):
                break
            node = self.prefixes[node]
        for place in range(known + 1, size + 1):
            self.projector.project(place, count_siblings(self, place))
        return &self.projector.frames[size].matches

    def locate(self, trie, const int64_t[::1] nodes, const int64_t[::1] sizes, bint lists):
        """The support of each node and, if `lists`, the sequences that hold them, end to end."""
        found = np.empty(nodes.shape[0], np.int32)
        cdef int32_t[::1] supports = found
        cdef int32_t[::1] sequences = np.empty(0, np.int32)
        cdef Py_ssize_t i, j, sequence, previous, start, count = 0
        cdef Py_ssize_t fields = self.projector.match_size // sizeof(int32_t)
        cdef Matches* matches
        self.bind(trie)
        with nogil:
            for i in range(nodes.shape[0]):
                matches = self.matches_of(nodes[i], sizes[i])
                if count + matches.size >= sequences.shape[0]:
                    with gil:
                        grown = np.empty(max(4 * (count + matches.size), 1024), np.int32)
                        grown[:count] = np.asarray(sequences)[:count]
                        sequences = grown
                previous, start = -1, count
                for j in range(matches.size):
                    # The first field of a match is `last`.
                    sequence = self.projector.data.owner[(<int32_t*>matches.data)[j * fields]]
                    sequences[count] = sequence
                    count += sequence != previous
                    previous = sequence
                supports[i] = weight_of(self.projector.data, &sequences[start], count - start)
                if not lists:
                    count = 0
        return found, np.asarray(sequences)[:count]


cdef inline Py_ssize_t weight_of(Sequences data, const int32_t* sequences, Py_ssize_t count) except -1 nogil:
    """Of these rising sequences, none of which is empty."""
    cdef Py_ssize_t i = 0, run = 0, total = 0, last_run = data.run_stops.shape[0] - 1
    while i < count and run < last_run:
        if data.starts[sequences[i]] < data.run_stops[run]:
            i, total = i + 1, total + data.run_weights[run]
        else:
            run += 1
    return total + (count - i) * data.run_weights[last_run]


cdef inline bint is_there(TrieWalk self, Py_ssize_t node, Py_ssize_t size) noexcept nogil:
    return self.nodes[size] == node and self.projector.frames[size].is_known


cdef inline Py_ssize_t count_siblings(TrieWalk self, Py_ssize_t size) except -1 nogil:
    """From this node on, how many extend its prefix by its kind of step; 0 if the projector has been told."""
    cdef Py_ssize_t node = self.nodes[size], prefix = self.prefixes[node], siblings = 0
    cdef bint joins = is_join(self.steps[node])
    if self.projector.is_undecided(size):
        while node < self.prefixes.shape[0] and self.prefixes[node] == prefix:
            siblings += is_join(self.steps[node]) == joins
            node += 1
    return siblings

"""Patterns and their extensions, with the weights of the sequences that hold them."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from gspx.counting._sequences cimport poll
from gspx.counting._steps cimport is_join, item_of
from gspx.counting.carrying._matches cimport End
from gspx.counting.carrying._projection cimport Matches
from gspx.counting.carrying._tally cimport Tally
from gspx.counting.carrying._walk cimport TrieWalk
from gspx.counting.carrying._weights cimport LANES, Weight

import numpy as np

cdef double NEARLY = 1 - 1e-8  # a score this near to another may tie with it


@cython.final
cdef class Weigher:
    """One thread's. Every search extends much the same patterns, so it keeps their matches in `room` bytes.

    The threads share `kept`. For a node it has the address and the number of its matches, and then those of
    its tally's unions, which its holders follow; or zeros.
    """

    cdef Tally tally
    cdef TrieWalk walk
    cdef uint8_t[::1] memory
    cdef Py_ssize_t used
    cdef int64_t[:, ::1] kept

    def __init__(self, Tally tally, weights, Py_ssize_t room):
        tally.use_weights(weights)
        self.tally, self.walk, self.memory = tally, TrieWalk(tally.projector), np.empty(room, np.uint8)

    def weigh(self, trie, const int64_t[::1] nodes, const int64_t[::1] sizes):
        """The weight of each node of a trie."""
        found = np.empty((nodes.shape[0], LANES), np.uint64)
        cdef uint64_t[:, ::1] weights = found
        cdef Py_ssize_t i
        self.walk.bind(trie)
        with nogil:
            for i in range(nodes.shape[0]):
                self.walk.matches_of(nodes[i], sizes[i])
                self.tally.weigh_pattern(sizes[i], <Weight*>&weights[i, 0])
        return found

    def holders(self, tree, int64_t[:, ::1] kept, Py_ssize_t node, Py_ssize_t size, const int32_t[::1] steps):
        """The sequences that hold a pattern. `node` is its prefix of this size, unless that is 0."""
        cdef Py_ssize_t count
        cdef Weight weight
        self.walk.bind(tree)
        self.kept = kept
        with nogil:
            self.tally.projector.allow_size(steps.shape[0])
            if size:
                self.matches_of(node, size)
            while size < steps.shape[0]:
                size += 1
                self.tally.projector.steps[size] = steps[size - 1]
                self.tally.projector.project(size, 1)
            count = self.tally.weigh_pattern(size, &weight)
        return np.array(self.tally.holders[:count])

    def digest_ends(self, tree, int64_t[:, ::1] kept, const int64_t[::1] nodes, Py_ssize_t size):
        """For nodes of one size, a digest of where their earliest matches end."""
        found = np.empty(nodes.shape[0], np.uint64)
        cdef uint64_t[::1] digests = found
        cdef Py_ssize_t i, j
        cdef uint64_t digest
        cdef Matches* matches
        self.walk.bind(tree)
        self.kept = kept
        with nogil:
            for i in range(nodes.shape[0]):
                matches, digest = self.matches_of(nodes[i], size), 0
                for j in range(matches.size):
                    digest += scrambled((<End*>matches.data)[j].last)
                digests[i] = digest
        return found

    def extend(self, tree, int64_t[:, ::1] kept, const int64_t[::1] nodes, Py_ssize_t size,
               Py_ssize_t threshold, Py_ssize_t n, double floor):
        """The extensions of nodes of one size that `threshold` of the n sequences hold: (node, step), weight.

        Those that score less than `floor` are left out.
        """
        cdef Tally tally = self.tally
        cdef int32_t[:, ::1] found = np.empty((0, 2), np.int32)
        cdef uint64_t[:, ::1] weights = np.empty((0, LANES), np.uint64)
        cdef Py_ssize_t i, j, step, last, count = 0
        cdef const Weight* weight
        self.walk.bind(tree)
        self.kept = kept
        with nogil:
            for i in range(nodes.shape[0]):
                self.weigh_extensions(nodes[i], size)
                if count + tally.n_met > found.shape[0]:
                    with gil:
                        found = grown(found, count, tally.n_met)
                        weights = grown(weights, count, tally.n_met)
                last = item_of(self.walk.steps[nodes[i]])
                for j in range(tally.n_met):
                    step = tally.step_of[tally.met[j]]
                    weight = tally.weight_of(step)
                    # Items rise within an element.
                    if support_of(weight) < threshold or (is_join(step) and item_of(step) <= last):
                        continue
                    if floor > 0 and score_of(weight, n) < floor * NEARLY:
                        continue
                    found[count, 0], found[count, 1] = nodes[i], step
                    memcpy(&weights[count, 0], weight, sizeof(Weight))
                    count += 1
                poll(tally.projector.poller, 8 * tally.n_met)
        return np.asarray(found)[:count], np.asarray(weights)[:count]

    cdef Matches* matches_of(self, Py_ssize_t node, Py_ssize_t size) except NULL nogil:
        """From the longest prefix whose matches were kept."""
        cdef Py_ssize_t known = node, known_size = size
        while known_size and not self.kept[known, 0]:
            known, known_size = self.walk.prefixes[known], known_size - 1
        if known_size:
            address = <char*><size_t>self.kept[known, 0]
            self.walk.provide(known, known_size, Matches(address, self.kept[known, 1]))
        return self.walk.matches_of(node, size)

    cdef int weigh_extensions(self, Py_ssize_t node, Py_ssize_t size) except -1 nogil:
        cdef int64_t* kept = &self.kept[node, 0]
        cdef uint64_t* unions = <uint64_t*><size_t>kept[2]
        self.tally.want_all()
        if unions != NULL:
            return self.tally.weigh_again(unions, <int32_t*>(unions + kept[3]), kept[3])
        cdef Matches* matches = self.matches_of(node, size)
        cdef Py_ssize_t count = self.tally.weigh(size)
        cdef Py_ssize_t nbytes = matches.size * self.tally.projector.match_size
        if not kept[0] and self.has_room(nbytes):
            kept[0], kept[1] = self.keep(matches.data, nbytes), matches.size
        if self.tally.is_one_word and self.has_room(12 * count):
            kept[2], kept[3] = self.keep(&self.tally.unions[0, 0], 8 * count), count
            self.keep(&self.tally.holders[0], 4 * count)
        return 0

    cdef inline bint has_room(self, Py_ssize_t nbytes) except -1 nogil:
        return 0 < nbytes <= self.memory.shape[0] - self.used

    cdef size_t keep(self, const void* data, Py_ssize_t nbytes) except 0 nogil:
        """Gives the address of the copy."""
        cdef uint8_t* copy = &self.memory[self.used]
        memcpy(copy, data, nbytes)
        self.used += (nbytes + 7) // 8 * 8  # so that the next is aligned
        return <size_t>copy


cdef inline uint64_t scrambled(uint64_t number) noexcept nogil:
    """So that different sets of numbers have different sums."""
    number = (number + 1) * 0x9E3779B97F4A7C15ULL
    number = (number ^ number >> 32) * 0xD6E8FEB86659FD93ULL
    return number ^ number >> 32


cdef grown(rows, Py_ssize_t count, Py_ssize_t more):
    old = np.asarray(rows)
    new = np.empty((2 * (count + more) + 1024, old.shape[1]), old.dtype)
    new[:count] = old[:count]
    return new


# The lanes are those of `scores.WEIGHT`.

cdef inline Py_ssize_t support_of(const Weight* weight) noexcept nogil:
    return <uint32_t>weight.lanes[0]


cdef inline double score_of(const Weight* weight, Py_ssize_t n) noexcept nogil:
    cdef double total = <int64_t>weight.lanes[1] - <int64_t>weight.lanes[2], m = support_of(weight)
    return total * total * n / (m * (n - m)) if m < n else 0

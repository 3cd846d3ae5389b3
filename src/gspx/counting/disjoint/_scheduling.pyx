"""From the matches of a pattern to the supports of all its one-item extensions at once.

Each extension is an interval scheduling problem: take the match that ends first, then the first that starts
after it. One sweep over the pattern's matches solves them all, 64 to a word.
"""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from gspx.counting._sequences cimport Sequences, poll
from gspx.counting._steps cimport is_join, item_of
from gspx.counting.carrying._bits cimport bits_from, highest_bit, prefetch
from gspx.counting.carrying._extender cimport Extender
from gspx.counting.carrying._index cimport ItemSets, words_of
from gspx.counting.carrying._lanes cimport count_bits
from gspx.counting.carrying._matches cimport Range
from gspx.counting.carrying._projection cimport Matches
from gspx.counting.carrying._store cimport Store
from gspx.counting.disjoint._follower cimport Follower
from gspx.counting.disjoint._intervals cimport AHEAD, CACHED, Interval, Match, Spread, own_range

import numpy as np

from gspx.counting.disjoint._follower import longest_list


# The next match of a rare item must start at or after both of these.
cdef packed struct Busy:
    int32_t event     # in the lists of rare items
    int32_t position  # under a window, a joined item may lie before the end of its element


BUSY = np.dtype([("event", np.int32), ("position", np.int32)])


@cython.final
cdef class Scheduler(Extender):
    cdef Sequences data
    cdef ItemSets sets
    cdef Follower follower

    # Counters are laid out by rank: first for the steps that start an element, then for those that join one.
    cdef Py_ssize_t n_ranks  # rounded up to whole words
    cdef Py_ssize_t n_met
    cdef Busy[::1] busy  # by counter, for the rare items
    cdef uint64_t[::1] released  # a match -> the items of one word that can be counted again from it on

    def __init__(self, Follower follower, ItemSets sets, Store store):
        self.follower, self.data, self.sets, self.store = follower, follower.data, sets, store
        self.match_size = follower.match_size
        self.n_ranks = (self.data.n_items + 63) // 64 * 64
        self.counter_of = counters = (np.asarray(sets.rank_of)[:, None] + np.int32([0, self.n_ranks])).ravel()
        self.step_of = steps = np.zeros(2 * self.n_ranks, np.int32)
        steps[counters] = np.arange(len(counters))
        self.counts = np.zeros(2 * self.n_ranks, np.uint32)
        self.busy, self.met = np.zeros(2 * self.n_ranks, BUSY), np.empty(2 * self.n_ranks + 1, np.int32)
        self.released = np.empty(longest_list(self.data, follower.index) if sets.n_words else 0, np.uint64)

    cdef int bind(self, trie) except -1:
        return self.follower.bind(trie)

    cdef int project(self, Py_ssize_t node, Py_ssize_t size, Matches* matches) except -1 nogil:
        cdef Matches carried
        if self.store.recall(self.follower.prefixes[node], &carried):
            carried.size -= 1
            self.follower.provide(self.follower.prefixes[node], size - 1, carried)
        matches[0] = self.follower.matches_of(node, size)[0]
        matches.size += 1  # with its sentinel
        return 0

    cdef Py_ssize_t tally(self, Py_ssize_t size, const int32_t* steps, Py_ssize_t n_steps) except -1 nogil:
        cdef Matches* matches = &self.follower.frames[size].matches
        # A bit for each word of items, then one for the rare items.
        cdef unsigned[2] wanted = [0, 0]
        cdef Py_ssize_t i, joins, word
        if steps == NULL:
            wanted[0] = words_of(self.sets, self.groups, False)
            wanted[1] = words_of(self.sets, self.groups, True) * self.data.baskets
        for i in range(n_steps):
            word = min(self.sets.rank_of[item_of(steps[i])] >> 6, self.sets.n_words)
            wanted[is_join(steps[i])] |= 1 << word

        for i in range(self.n_met):
            self.counts[self.met[i]], self.busy[self.met[i]] = 0, Busy(0, 0)
        self.n_met = 0
        for joins in range(2):
            for word in range(self.sets.n_words + 1):
                if not wanted[joins] >> word & 1:
                    continue
                if self.data.windowed:
                    count_word(self, <Spread*>matches.data, matches.size, joins, word, steps == NULL)
                else:
                    count_word(self, <Interval*>matches.data, matches.size, joins, word, steps == NULL)
        return self.n_met


cdef inline int count_word(
    Scheduler self, const Match* matches, Py_ssize_t size, bint joins, Py_ssize_t word, bint lists_met
) except -1 nogil:
    if word == self.sets.n_words:
        return sweep_rare(self, matches, size, True) if joins else sweep_rare(self, matches, size, False)
    cdef Py_ssize_t rank, first = joins * self.n_ranks + 64 * word
    if joins:
        sweep(self, matches, size, True, word)
    else:
        sweep(self, matches, size, False, word)
    memset(&self.counts[first], 0, 64 * sizeof(uint32_t))
    count_bits(&self.released[0], NULL, size + 1, 1, &self.counts[first])
    for rank in range(min(self.data.n_items - 64 * word, 64) if lists_met else 0):
        self.met[self.n_met] = first + rank
        self.n_met += 1
    return 0


cdef inline int sweep(
    Scheduler self, const Match* matches, Py_ssize_t size, bint joins, Py_ssize_t word
) except -1 nogil:
    """An item that is counted is busy until the first match that starts after it. So `released` ends up
    with one bit for each time that an item was counted."""
    cdef Py_ssize_t i, cut, tier, heir = 0, done = 0, work = 0
    cdef Py_ssize_t stride = self.sets.held.shape[2], longest = (1 << self.sets.n_tiers) - 1
    cdef const uint64_t* held = &self.sets.held[word, 0, 0]
    cdef const uint64_t* follow = &self.sets.follow[word, 0] if self.sets.has_follow and not joins else NULL
    cdef uint64_t* released = &self.released[0]
    cdef uint64_t taken, idle = ~<uint64_t>0
    cdef Range within
    cdef bint fetches = self.data.n_positions > CACHED
    cdef const uint8_t* baskets = &self.follower.baskets[0]
    memset(released, 0, (size + 1) * sizeof(uint64_t))
    for i in range(size):
        idle |= released[i]
        if Match is Interval and joins and not bits_from(baskets, matches[i].last) & 1:
            continue
        if follow != NULL and matches[i + 1].start >= matches[i].reach:
            # No later match starts within its reach, as is usual in short sequences.
            prefetch(follow + matches[min(i + AHEAD, size)].last)
            taken, heir = idle & follow[matches[i].last], i + 1
            idle ^= taken
            released[heir] |= taken
            continue
        if fetches:
            within = own_range(self.data, matches + min(i + AHEAD, size - 1), joins)
            tier = highest_bit(max(min(within.hi - within.lo, longest), 1))
            prefetch(held + tier * stride + within.lo)
            prefetch(held + tier * stride + min(within.lo + (1 << tier), stride - 1))
        within = own_range(self.data, matches + i, joins)
        if Match is Spread and joins:
            # Windows overlap, but what has been swept has nothing new unless an item was released.
            within.lo, done = within.lo if released[i] else max(within.lo, done), within.hi
        while within.lo < within.hi:
            heir = max(heir, i + 1)
            while matches[heir].start <= (max(within.lo, matches[i].last) if joins else within.lo):
                heir += 1
            cut = min(within.hi, matches[heir].start, within.lo + longest)
            # Two runs of one tier, which may overlap, cover the stretch.
            tier = highest_bit(cut - within.lo)
            taken = idle & (held[tier * stride + within.lo] | held[tier * stride + cut - (1 << tier)])
            idle ^= taken
            released[heir] |= taken
            within.lo = cut
            work += 2
    return poll(self.follower.poller, work + size)


cdef inline int sweep_rare(Scheduler self, const Match* matches, Py_ssize_t size, bint joins) except -1 nogil:
    """Count the items that have no bit, by walking their lists."""
    cdef Py_ssize_t i, event, counter, lo, hi, is_idle, done = 0, work = 0
    cdef Py_ssize_t n_met = self.n_met, base = joins * self.n_ranks
    cdef const int32_t* offsets = &self.sets.rare_offsets[0]
    cdef int32_t start
    cdef Range within
    cdef const Match* ahead
    cdef Busy* busy
    cdef Busy soonest = Busy(0, 0)  # no item in the overlap of two windows is idle before this
    cdef bint fetches = self.data.n_positions > CACHED
    cdef const uint8_t* baskets = &self.follower.baskets[0]
    for i in range(size):
        if Match is Interval and joins:
            if not bits_from(baskets, matches[i].last) & 1:
                continue
        elif fetches:
            ahead = matches + min(i + 2 * AHEAD, size - 1)
            prefetch(offsets + ahead.start)
            prefetch(offsets + ahead.last + 1)
            prefetch(offsets + ahead.reach)
            ahead = matches + min(i + AHEAD, size - 1)
            prefetch(&self.sets.rare[offsets[ahead.last]])
            prefetch(&self.sets.rare[offsets[ahead.reach]])
        within, start = own_range(self.data, matches + i, joins), offsets[matches[i].start]
        lo, hi = offsets[within.lo], offsets[within.hi]
        if Match is Spread and joins:
            if soonest.event <= start and soonest.position <= matches[i].start:
                soonest = Busy(INT32_MAX, INT32_MAX)
            else:
                lo = max(lo, done)
            done = hi
        for event in range(lo, hi):
            counter = base + self.sets.rare[event]
            busy = &self.busy[counter]
            self.met[n_met] = counter
            n_met += self.counts[counter] == 0
            is_idle = busy.event <= start
            if Match is Spread and joins:
                is_idle &= busy.position <= matches[i].start
                busy.position += (matches[i].last + 1 - busy.position) & -is_idle
            busy.event += (event + 1 - busy.event) & -is_idle
            self.counts[counter] += is_idle
            if Match is Spread and joins:
                soonest = Busy(min(soonest.event, busy.event), min(soonest.position, busy.position))
        if Match is Spread and joins:  # other ranges do not overlap, so they take one pass at most
            self.n_met = n_met
            poll(self.follower.poller, max(hi - lo, 0))
        work += max(hi - lo, 1)
    self.n_met = n_met
    return poll(self.follower.poller, 2 * work)

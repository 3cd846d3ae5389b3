"""From the matches of a pattern to the supports of all its one-item extensions at once."""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t

from gspx.counting._bits cimport first_in_all, lowest_bit
from gspx.counting._index cimport MAX_WORDS, ItemSet, ItemSets, clear, store, unite
from gspx.counting._projection cimport End, Match, Matches, Projector, Span
from gspx.counting._sequences cimport beat

import numpy as np

cdef uint64_t NIBBLE_ONES = 0x1111111111111111
cdef uint64_t LOW_NIBBLES = 0x0F0F0F0F0F0F0F0F


@cython.final
cdef class Tally:
    """One thread's counts. Say which items are wanted, `run`, and read `counts`."""

    def __init__(self, Projector projector, ItemSets sets):
        self.projector, self.data, self.sets = projector, projector.data, sets
        self.counts = np.zeros(max(self.data.n_items, 64 * MAX_WORDS), np.uint32)
        self.unions = np.empty((self.data.n_sequences + 1) * sets.width, np.uint64)
        self.seen_in = np.zeros(self.data.n_items, np.int64)
        self.met = np.empty(self.data.n_items + 1, np.int32)

    cdef void reset(self) noexcept nogil:
        clear(&self.wanted)
        self.wants_rare = self.lists_rare = False

    cdef int want(self, Py_ssize_t item) except -1 nogil:
        self.counts[item] = 0
        if item < 64 * self.sets.width:
            self.wanted.words[item >> 6] |= <uint64_t>1 << (item & 63)
        else:
            self.wants_rare = True
        return 0

    cdef int want_all(self) except -1 nogil:
        """After `run`, `met` lists the items whose count may be above 0."""
        cdef Py_ssize_t item
        self.reset()
        self.n_met = min(self.data.n_items, 64 * self.sets.width)
        for item in range(self.n_met):
            self.want(item)
            self.met[item] = item
        self.wants_rare = self.lists_rare = self.n_met < self.data.n_items
        return 0

    cdef int run(self, Py_ssize_t node, Matches* matches, bint joins) except -1 nogil:
        """Count the items that can join the last element, or else those that can start a new one."""
        cdef const End* ends = <End*>matches.data
        cdef Py_ssize_t word, rows, size = matches.size
        cdef bint earliest = not (self.data.windowed or self.data.gapped)
        cdef bint direct = earliest and not joins and not self.data.spanned
        if size == 0 or (joins and not self.data.baskets):
            return 0
        if earliest and joins:
            self.projector.load_element(node)
        if self.wants_rare:
            if self.data.windowed:
                count_rare(self, <Span*>matches.data, size, joins)
            else:
                count_rare(self, ends, size, joins)
        if covers_wanted(self, 0, 0, 0, 0):
            return 0
        if direct:
            rows = size
        elif self.data.windowed:
            rows = unite_sequences(self, <Span*>matches.data, size, joins)
        else:
            rows = unite_sequences(self, ends, size, joins)
        for word in range(self.sets.width):
            if self.wanted.words[word] and direct:
                count_bits(self, word, &self.sets.follow[word], ends, rows)
            elif self.wanted.words[word]:
                count_bits(self, word, &self.unions[word], NULL, rows)
        return beat(self.projector.pulse, 4 * size)


cdef inline bint covers_wanted(Tally self, uint64_t a, uint64_t b, uint64_t c, uint64_t d) noexcept nogil:
    cdef uint64_t* wanted = self.wanted.words
    return (wanted[0] & ~a | wanted[1] & ~b | wanted[2] & ~c | wanted[3] & ~d) == 0


cdef inline bint is_full(Tally self, ItemSet* items) noexcept nogil:
    return covers_wanted(self, items.words[0], items.words[1], items.words[2], items.words[3])


cdef struct Range:
    Py_ssize_t lo
    Py_ssize_t hi


cdef inline Range range_of(
    Tally self, const Match* matches, Py_ssize_t size, Py_ssize_t i, bint joins
) noexcept nogil:
    """The positions whose items extend match i. Joins to an earliest End also need the element there."""
    cdef Py_ssize_t last = matches[i].last
    if Match is Span:
        if joins:
            return Range(matches[i].first, matches[i].limit)
        return Range(self.data.after[last], min(matches[i].deadline, self.data.reach[matches[i].first]))
    else:
        if not joins:
            return Range(self.data.after[last], min(matches[i].deadline, self.data.reach[last]))
        if self.data.gapped:
            return Range(last, last + 1)
        return Range(last, min(matches[i].deadline, matches[i + 1].last if i + 1 < size else INT32_MAX))


cdef inline Py_ssize_t next_with_element(Tally self, Py_ssize_t lo, Py_ssize_t hi) noexcept nogil:
    return first_in_all(self.projector.element, self.projector.element_size, lo, hi)


cdef Py_ssize_t unite_sequences(Tally self, const Match* matches, Py_ssize_t size, bint joins) except -1 nogil:
    """Fill `unions` with a row for each sequence, and say how many there are."""
    cdef Py_ssize_t i, last, position, sequence, done = 0, previous = -1, row = -1, width = self.sets.width
    cdef bint by_element = joins and not (self.data.windowed or self.data.gapped)
    cdef bint has_follow = not joins and not self.data.windowed
    cdef uint64_t keep
    cdef ItemSet items
    cdef Range within
    clear(&items)
    for i in range(size):
        last = matches[i].last
        sequence = self.data.owner[last]
        # Where a sequence ends is unpredictable, so the union is cleared by a mask, not a branch.
        keep = -<uint64_t>(sequence == previous)
        row += sequence != previous
        previous = sequence
        items.words[0] &= keep
        items.words[1] &= keep
        items.words[2] &= keep
        items.words[3] &= keep
        within = range_of(self, matches, size, i, joins)
        if by_element:
            position = last
            while position < within.hi:
                unite(&items, &self.sets.held[position * width], width)
                if is_full(self, &items):
                    break
                position = next_with_element(self, position + 1, within.hi)
        elif has_follow and within.hi == self.data.reach[last]:
            unite(&items, &self.sets.follow[last * width], width)
        else:
            for position in range(max(within.lo, done), within.hi):
                unite(&items, &self.sets.held[position * width], width)
                if position & 31 == 0 and is_full(self, &items):
                    break
        done = within.hi
        store(&items, &self.unions[row * width], width)
    return row + 1


cdef inline int count_bits(
    Tally self, Py_ssize_t word, const uint64_t* table, const End* ends, Py_ssize_t size
) except -1 nogil:
    """Add up one word of the rows that `ends` name, or of the first `size` rows, for each wanted bit.

    64 counters live side by side: in 4-bit lanes for 15 rows, then in 8-bit lanes for 255.
    """
    cdef Py_ssize_t i = 0, lane, stop, block_stop, bit, width = self.sets.width
    cdef uint64_t a, b, c, d, bits
    cdef uint64_t[8] lanes
    while i < size:
        block_stop = min(i + 255, size)
        for lane in range(8):
            lanes[lane] = 0
        while i < block_stop:
            a = b = c = d = 0
            stop = min(i + 15, block_stop)
            while i < stop:
                bits = table[(ends[i].last if ends != NULL else i) * width]
                a += bits & NIBBLE_ONES
                b += bits >> 1 & NIBBLE_ONES
                c += bits >> 2 & NIBBLE_ONES
                d += bits >> 3 & NIBBLE_ONES
                i += 1
            widen(lanes, a)
            widen(lanes + 1, b)
            widen(lanes + 2, c)
            widen(lanes + 3, d)
        bits = self.wanted.words[word]
        while bits:
            bit = lowest_bit(bits)
            self.counts[64 * word + bit] += lanes[bit & 7] >> (bit & 56) & 255
            bits &= bits - 1
    return 0


cdef inline void widen(uint64_t* lanes, uint64_t nibbles) noexcept nogil:
    lanes[0] += nibbles & LOW_NIBBLES
    lanes[4] += nibbles >> 4 & LOW_NIBBLES


cdef int count_rare(Tally self, const Match* matches, Py_ssize_t size, bint joins) except -1 nogil:
    """Count the items that have no bit, by walking their lists."""
    cdef Py_ssize_t i, position, sequence, done = 0, previous = -1
    cdef bint by_element = joins and not (self.data.windowed or self.data.gapped)
    cdef int64_t first_visit = self.visit + 1
    cdef Range within
    for i in range(size):
        sequence = self.data.owner[matches[i].last]
        self.visit += sequence != previous
        previous = sequence
        within = range_of(self, matches, size, i, joins)
        if by_element:
            position = within.lo
            while position < within.hi:
                walk(self, position, position + 1, first_visit)
                position = next_with_element(self, position + 1, within.hi)
        else:
            walk(self, max(within.lo, done), within.hi, first_visit)
            done = within.hi
    return 0


cdef inline int walk(Tally self, Py_ssize_t lo, Py_ssize_t hi, int64_t first_visit) except -1 nogil:
    cdef Py_ssize_t event, item, start = self.sets.rare_offsets[lo], stop = self.sets.rare_offsets[hi]
    cdef int64_t visit = self.visit
    for event in range(start, stop):
        item = self.sets.rare[event]
        if self.lists_rare and self.seen_in[item] < first_visit:
            self.met[self.n_met] = item
            self.n_met += 1
            self.counts[item] = 0
        self.counts[item] += self.seen_in[item] != visit
        self.seen_in[item] = visit
    return beat(self.projector.pulse, max(stop - start, 1))

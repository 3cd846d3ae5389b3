# For a tally: the items with a bit that extend a pattern's matches, as one row for each sequence.

from libc.stdint cimport uint64_t

from gspx.counting._sequences cimport after
from gspx.counting.carrying._bits cimport STRIDE, below, bits_in_all, lowest_bit
from gspx.counting.carrying._index cimport MAX_WORDS, Cover
from gspx.counting.carrying._matches cimport End, Match, Range, Span, next_last, own_range
from gspx.counting.carrying._tally cimport Tally


# The words of items that are wanted, with their tables and their rows of `unions`.
cdef struct Words:
    Py_ssize_t count
    Py_ssize_t[MAX_WORDS] numbers
    const uint64_t* tables[MAX_WORDS]
    uint64_t* unions[MAX_WORDS]


# Each `unite` function says how many rows it gives. Where a sequence ends is unpredictable, so they
# clear the union with a mask and not in a branch.

cdef inline Py_ssize_t unite(
    Tally self, const Match* matches, Py_ssize_t size, bint joins, const Words* words, Py_ssize_t count
) except -1 nogil:
    if joins and not (self.data.windowed or self.data.gapped):
        return unite_elements(self, <End*>matches, size, words[0], count)
    if self.sets.has_follow:
        return unite_rows(<End*>matches, size, words[0], count)
    if joins:
        return unite_ranges(self, matches, size, True, words[0], count)
    return unite_ranges(self, matches, size, False, words[0], count)


cdef inline Py_ssize_t unite_rows(
    const End* ends, Py_ssize_t size, Words words, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i, j, row = -1, previous = -1
    cdef uint64_t is_new
    cdef uint64_t[MAX_WORDS] items = [0, 0, 0, 0]
    for i in range(size):
        is_new = ends[i].deadline != previous
        previous = ends[i].deadline
        row += is_new
        for j in range(count):
            words.unions[j][row] = items[j] = items[j] & (is_new - 1) | words.tables[j][ends[i].last]
    return row + 1


cdef inline Py_ssize_t unite_ranges(
    Tally self, const Match* matches, Py_ssize_t size, bint joins, Words words, Py_ssize_t count
) except -1 nogil:
    cdef Py_ssize_t i, j, lo, hi, sequence, done = 0, row = -1, previous = -1
    cdef Py_ssize_t top = self.sets.n_tiers - 1, stride = self.sets.held.shape[2]
    cdef const Cover* cover
    cdef uint64_t is_new
    cdef uint64_t[MAX_WORDS] items = [0, 0, 0, 0]
    cdef Range within
    for i in range(size):
        sequence = sequence_of(self, matches + i)
        is_new, previous = sequence != previous, sequence
        row += is_new
        for j in range(count):
            items[j] &= is_new - 1
        within = range_of(self, matches, size, i, joins)
        lo, hi = within.lo, within.hi
        if hi - lo >= 2 << top:
            lo, done = max(lo, done), hi
            while hi - lo >= 2 << top:
                for j in range(count):
                    items[j] |= words.tables[j][top * stride + lo]
                lo += 1 << top
        cover = &self.sets.covers[max(hi - lo, 0)]
        for j in range(count):
            items[j] |= (words.tables[j][lo + cover.first] | words.tables[j][lo + cover.second]) & cover.mask
            words.unions[j][row] = items[j]
    return row + 1


cdef inline Py_ssize_t unite_elements(
    Tally self, const End* ends, Py_ssize_t size, Words words, Py_ssize_t count
) except -1 nogil:
    cdef Py_ssize_t i, j, lo, hi, first, second, sequence, row = -1, previous = -1
    cdef uint64_t is_new, bits, missing
    cdef uint64_t[MAX_WORDS] items = [0, 0, 0, 0]
    for i in range(size):
        sequence = sequence_of(self, ends + i)
        is_new, previous = sequence != previous, sequence
        row += is_new
        for j in range(count):
            items[j] &= is_new - 1
        lo, hi, missing = ends[i].last, min(ends[i].deadline, next_last(ends, size, i)), 1
        while lo < hi and missing:
            bits = bits_in_all(self.projector.element, self.projector.element_size, lo) & below(hi - lo)
            # Two at a time, or one twice: most sequences hold the element no more often, and take no branch.
            while bits:
                first, bits, missing = lo + lowest_bit(bits), bits & (bits - 1), 0
                second = lo + lowest_bit(bits | <uint64_t>(bits == 0) << (first - lo))
                for j in range(count):
                    items[j] |= words.tables[j][first] | words.tables[j][second]
                    missing |= self.wanted[1][words.numbers[j]] & ~items[j]
                bits &= (bits - 1) & -<uint64_t>(missing != 0)
            lo += STRIDE
        for j in range(count):
            words.unions[j][row] = items[j]
    return row + 1


cdef inline Py_ssize_t sequence_of(Tally self, const Match* match) noexcept nogil:
    """A number that tells it from the others: without max_span, a deadline is the end of a sequence."""
    return self.data.owner[match.last] if self.data.spanned else match.deadline


cdef inline Range range_of(
    Tally self, const Match* matches, Py_ssize_t size, Py_ssize_t i, bint joins
) noexcept nogil:
    """The positions whose items extend match i."""
    if Match is Span:
        if not joins:
            return Range(
                after(self.data, matches[i].last), min(matches[i].deadline, self.data.reach[matches[i].first])
            )
    return own_range(self.data, matches, size, i, joins)

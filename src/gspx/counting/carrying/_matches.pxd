# Where a pattern's matches end, and the loops that take them one item further.
#
# Which matches a pattern needs depends on the limits:
#
# - Without max_gap and window, an earlier end is always better: one End for each deadline, and so one
#   for each sequence unless max_span is set. A later transaction with the same element is found again
#   from the bitmaps of that element's items.
# - With max_gap, every End.
# - With window, one Span for each position where the last element can start.
#
# A later match never has an earlier deadline or reach. So where the ranges that follow two matches
# overlap, the later match takes the overlap, and each position is looked at once.
#
# Each loop writes a match first and keeps it by moving on, so `out` needs room for one more.

from libc.stdint cimport INT32_MAX, int32_t, uint8_t, uint64_t

from gspx.counting.carrying._bits cimport STRIDE, below, bits_from, first_in_all, lowest_bit, skip_of
from gspx.counting._sequences cimport Sequences, after


# One way that a match can end. In a list of them every field rises.
cdef struct End:
    int32_t last      # the last position of the last element
    int32_t deadline  # the whole pattern must end before this position

# The same under a window, where an element spreads over several positions.
cdef struct Span:
    int32_t last
    int32_t deadline
    int32_t first  # where the last element starts; it need not hold one of the items
    int32_t limit  # the element may grow up to this position

# Under max_gap, some positions where the next element can be.
cdef struct Reach:
    int32_t last  # the position of bit 0, a multiple of 32
    int32_t deadline
    uint64_t bits

# Under a window: the next element starts at one of first .. stop, and ends before reach.
cdef struct Opening:
    Py_ssize_t first, stop, reach

cdef struct Range:
    Py_ssize_t lo
    Py_ssize_t hi

ctypedef fused Match:
    End
    Span


cdef inline Py_ssize_t next_last(const End* source, Py_ssize_t size, Py_ssize_t i) noexcept nogil:
    return source[i + 1].last if i + 1 < size else INT32_MAX


cdef inline Range own_range(
    Sequences data, const Match* source, Py_ssize_t size, Py_ssize_t i, bint joins
) noexcept nogil:
    """The positions where an item extends match i and no later one; for a Span, where it widens it."""
    cdef Py_ssize_t last = source[i].last, hi = source[i].deadline
    if Match is Span:
        return Range(source[i].first, source[i].limit)
    else:
        if joins:
            return Range(last, last + 1 if data.gapped else min(hi, next_last(source, size, i)))
        if not (data.gapped or data.spanned):
            return Range(after(data, last), hi)
        if data.gapped:
            hi = min(hi, data.reach[last])
        return Range(after(data, last), min(hi, after(data, source[i + 1].last)) if i + 1 < size else hi)


cdef inline Py_ssize_t first_ends(
    Sequences data, const int32_t* positions, Py_ssize_t size, Py_ssize_t margin, End* out
) except -1 nogil:
    cdef Py_ssize_t i, deadline, previous = -1, count = 0
    cdef bint every = data.gapped
    for i in range(size):
        deadline = data.span[positions[i]]
        out[count] = End(positions[i], deadline)
        count += (every | (deadline != previous)) & (positions[i] + margin < deadline)
        previous = deadline
    return count


cdef inline Py_ssize_t earliest(
    const End* source, Py_ssize_t size, const uint8_t** bitmaps, Py_ssize_t count, bint skip,
    Py_ssize_t margin, End* out,
) noexcept nogil:
    cdef Py_ssize_t i, found, deadline
    cdef End* kept = out
    for i in range(size):
        kept.deadline = deadline = source[i].deadline
        kept.last = found = first_in_all(bitmaps, count, <Py_ssize_t>source[i].last + skip, deadline)
        kept += found < deadline - margin
    return kept - out


cdef inline Py_ssize_t earliest_in_range(
    Sequences data, const End* source, Py_ssize_t size, const uint8_t** bitmaps, Py_ssize_t count, bint joins,
    End* out,
) except -1 nogil:
    """The same under min_gap or max_span."""
    cdef Py_ssize_t i, found
    cdef Range within
    cdef End* kept = out
    for i in range(size):
        within = own_range(data, source, size, i, joins)
        kept.deadline = source[i].deadline
        kept.last = found = first_in_all(bitmaps, count, within.lo, within.hi)
        kept += found < within.hi
    return kept - out


cdef inline Py_ssize_t open_reaches(
    Sequences data, const End* source, Py_ssize_t size, Reach* out
) except -1 nogil:
    """The ranges after the ends. Those with one deadline that start in the same 32 places share a word."""
    cdef Py_ssize_t i, lo, stop, count = 0
    cdef uint64_t place, is_new, previous = -1, bits = 0
    cdef Range within
    for i in range(size):
        within = own_range(data, source, size, i, False)
        lo = within.lo
        while True:
            stop = max(min(within.hi, (lo & ~31) + 63), lo)
            place = <uint64_t>source[i].deadline << 32 | lo & ~31
            is_new, previous = place != previous, place
            count += is_new & (bits != 0)
            bits = bits & (is_new - 1) | ((<uint64_t>1 << (stop - lo)) - 1) << (lo & 31)
            out[count] = Reach(lo & ~31, source[i].deadline, bits)
            if stop >= within.hi:
                break
            lo = stop
    return count + (bits != 0)


cdef inline Py_ssize_t reached_ends(
    const Reach* source, Py_ssize_t size, const uint8_t* bitmap, End* out
) noexcept nogil:
    cdef Py_ssize_t i, start
    cdef int32_t deadline
    cdef uint64_t bits
    cdef End* kept = out
    for i in range(size):
        start, deadline = source[i].last, source[i].deadline
        bits = bits_from(bitmap, start & ~7) & source[i].bits
        # Two at a time: most words hold the item no more often, and so take no branch.
        while True:
            kept[0] = End(start + lowest_bit(bits | <uint64_t>1 << 63), deadline)
            kept += bits != 0
            bits &= bits - 1
            kept[0] = End(start + lowest_bit(bits | <uint64_t>1 << 63), deadline)
            kept += bits != 0
            bits &= bits - 1
            if not bits:
                break
    return kept - out


cdef inline Py_ssize_t holding_ends(
    const End* source, Py_ssize_t size, const uint8_t* bitmap, End* out
) noexcept nogil:
    cdef Py_ssize_t i, count = 0
    for i in range(size):
        out[count] = source[i]
        count += bits_from(bitmap, source[i].last) & 1
    return count


cdef inline Py_ssize_t first_spans(
    Sequences data, const int32_t* positions, Py_ssize_t size, Span* out
) except -1 nogil:
    cdef Py_ssize_t i, last, first, position, lo = 0, count = 0
    for i in range(size):
        last = first = positions[i]
        while first > lo and data.window_end[first - 1] > last:
            first -= 1
        for position in range(first, last + 1):
            out[count] = Span(last, data.span[position], position, data.window_end[position])
            count += 1
        lo = last + 1
    return count


cdef inline Opening opening_of(
    Sequences data, const Span* source, Py_ssize_t size, Py_ssize_t i
) noexcept nogil:
    cdef Py_ssize_t reach = min(source[i].deadline, data.reach[source[i].first])
    cdef Py_ssize_t stop = min(reach, after(data, source[i + 1].last)) if i + 1 < size else reach
    return Opening(after(data, source[i].last), stop, reach)


cdef inline Py_ssize_t open_spans(
    Sequences data, const Span* source, Py_ssize_t size, Span* out
) except -1 nogil:
    """An element with no items yet, at each position where the next one can start."""
    cdef Py_ssize_t i, first, count = 0
    cdef Opening opening
    for i in range(size):
        opening = opening_of(data, source, size, i)
        for first in range(opening.first, opening.stop):
            out[count] = Span(first, source[i].deadline, first, min(opening.reach, data.window_end[first]))
            count += 1
    return count


cdef inline Py_ssize_t widen_spans(
    const Span* source, Py_ssize_t size, const uint8_t* bitmap, Span* out
) noexcept nogil:
    cdef Py_ssize_t i, found, searched = 0
    cdef Span* kept = out
    for i in range(size):
        if source[i].limit - source[i].first <= STRIDE:
            found = source[i].first + skip_of(bits_from(bitmap, source[i].first))
        else:
            # Wide windows overlap, so the search goes on from where the last one stopped.
            found = first_in_all(&bitmap, 1, max(source[i].first, searched), source[i].limit)
            searched = min(found, source[i].limit)
        kept[0] = source[i]
        kept.last = max(source[i].last, found)
        kept += found < source[i].limit
    return kept - out

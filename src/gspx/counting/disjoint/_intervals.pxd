# Where a pattern's matches start and end, and the loops that take them one item further.
#
# Of the matches that end alike, the one that starts latest overlaps least and has the most time left, so it
# stands for them all. A list has one for each end, and every field rises along it. A later end with the
# same start is left out if nothing could use it: no max_gap, and no other item there to join.
#
# `baskets` marks the positions that hold several items.
#
# After its last match a list has a sentinel, which starts later than any position.

from libc.stdint cimport INT32_MAX, int32_t, uint8_t, uint64_t
from libc.string cimport memset

from gspx.counting._sequences cimport Sequences, first_from
from gspx.counting.carrying._bits cimport STRIDE, below, bits_from, first_in_all, prefetch, skip_of
from gspx.counting.carrying._matches cimport Range


cdef enum:
    CACHED = 1 << 18  # the tables of more positions than this are fetched ahead
    AHEAD = 16        # by so many matches


cdef struct Interval:
    int32_t start  # the first position of the first element
    int32_t last   # the last position of the last element
    int32_t reach  # the next element must end before this position

# The same under a window: there is one for each position where the last element can start.
cdef struct Spread:
    int32_t start
    int32_t last
    int32_t reach
    int32_t first  # where the last element starts; it need not hold one of the items
    int32_t limit  # the element may grow up to this position

ctypedef fused Match:
    Interval
    Spread


cdef inline Py_ssize_t closed(Sequences data, Match* matches, Match* end) noexcept nogil:
    """Write the sentinel. Gives the length of the list."""
    memset(end, 0, sizeof(Match))  # twins compare its bytes too
    end.start, end.last = INT32_MAX, data.n_positions - 1
    return end - matches


cdef inline Range own_range(Sequences data, const Match* match, bint joins) noexcept nogil:
    """The positions where an item extends this match, up to where a later match takes over."""
    if joins:
        if Match is Spread:
            return Range(match.first, min(match.limit, match[1].last + 1))
        else:
            return Range(match.last, match.last + 1)
    if data.delayed:
        return Range(data.after[match.last], min(match.reach, data.after[match[1].last]))
    return Range(match.last + 1, min(match.reach, match[1].last + 1))


cdef inline int32_t reach_of(Sequences data, Py_ssize_t start, Py_ssize_t first) noexcept nogil:
    """Of a match that starts at `start`, and whose last element starts at `first`."""
    return min(data.reach[first], data.span[start]) if data.spanned else data.reach[first]


cdef inline void fetch_limits(Sequences data, Py_ssize_t position) noexcept nogil:
    """In a long stream, each match would otherwise wait for them."""
    if data.n_positions > CACHED:
        if data.gapped:
            prefetch(&data.reach[position])
        if data.windowed:
            prefetch(&data.window_end[position])


cdef inline Interval* add_end(
    Sequences data, const Interval* source, Py_ssize_t position, const uint8_t* baskets, Interval* out,
    int32_t* previous
) noexcept nogil:
    """`previous` is the start of the match before. Gives the place of the next one."""
    cdef bint is_first = source.start != previous[0]
    previous[0] = source.start
    if data.gapped:
        out[0] = Interval(source.start, position, reach_of(data, source.start, position))
        return out + 1
    out[0] = Interval(source.start, position, source.reach)
    return out + (is_first | bits_from(baskets, position) & 1)


cdef inline Py_ssize_t first_matches(
    Sequences data, const int32_t* positions, Py_ssize_t size, Match* out
) noexcept nogil:
    cdef Py_ssize_t i, first, last, lo = 0
    cdef Match* end = out
    for i in range(size):
        last = positions[i]
        fetch_limits(data, positions[min(i + AHEAD, size - 1)])
        if Match is Spread:
            for first in range(window_start(data, lo, last), last + 1):
                end[0] = Spread(first, last, data.reach[first], first, data.window_end[first])
                end += 1
            lo = last + 1
        else:
            end[0] = Interval(last, last, data.reach[last])
            end += 1
    return closed(data, out, end)


cdef inline Py_ssize_t window_start(Sequences data, Py_ssize_t lo, Py_ssize_t last) noexcept nogil:
    """The first position from `lo` whose window holds `last`. It is mostly near, so look back in steps."""
    cdef Py_ssize_t stride = 1
    while last - stride >= lo and data.window_end[last - stride] > last:
        stride *= 2
    return first_from(&data.window_end[0], max(last - stride + 1, lo), last - stride // 2, last + 1)


# Probing: look for the item in its bitmap, once for each match. A match is written first and kept by
# moving on.

cdef inline Py_ssize_t probe_earliest(
    Sequences data, const Interval* source, Py_ssize_t size, const uint8_t* bitmap, Interval* out
) noexcept nogil:
    """Without max_gap and baskets, where each start has one end."""
    cdef Py_ssize_t i, found
    cdef Range within
    cdef Interval* end = out
    for i in range(size):
        within = own_range(data, source + i, False)
        found = first_in_all(&bitmap, 1, within.lo, within.hi)
        end[0] = Interval(source[i].start, found, source[i].reach)
        end += found < within.hi
    return closed(data, out, end)


cdef inline Py_ssize_t probe_every(
    Sequences data, const Interval* source, Py_ssize_t size, bint joins, bint gapped,
    const uint8_t* bitmap, const uint8_t* baskets, Interval* out
) noexcept nogil:
    """Pass `joins` and `gapped` as constants."""
    cdef Py_ssize_t i, start, found, previous = -1, final = data.n_positions - 1
    cdef uint64_t bits
    cdef Range within
    cdef Interval* end = out
    for i in range(size):
        within, start = own_range(data, source + i, joins), source[i].start
        if gapped:
            fetch_limits(data, source[min(i + AHEAD, size)].last)
        while True:
            bits = bits_from(bitmap, within.lo) & below(max(within.hi - within.lo, 0))
            if not gapped:
                bits &= bits_from(baskets, within.lo) | bits & -bits & -<uint64_t>(start != previous)
                previous += (start - previous) & -<Py_ssize_t>(bits != 0)
            while True:
                found = min(within.lo + skip_of(bits), final)
                end[0] = Interval(start, found, reach_of(data, start, found) if gapped else source[i].reach)
                end += bits != 0
                bits &= bits - 1
                if not bits:
                    break
            within.lo += STRIDE
            if within.lo >= within.hi:
                break
    return closed(data, out, end)


cdef inline Py_ssize_t probe_spreads(
    Sequences data, const Spread* source, Py_ssize_t size, bint joins, const uint8_t* bitmap, Spread* out
) noexcept nogil:
    """Windows overlap, so each search goes on from where the last one stopped."""
    cdef Py_ssize_t i, first, found, limit, searched = 0
    cdef Range firsts
    cdef Spread* end = out
    for i in range(size):
        if joins:
            found = first_in_all(&bitmap, 1, max(source[i].first, searched), source[i].limit)
            searched = min(found, source[i].limit)
            end[0] = source[i]
            end.last = max(end.last, found)
            end += found < source[i].limit
            continue
        fetch_limits(data, source[min(i + AHEAD, size)].last)
        firsts = own_range(data, source + i, False)
        for first in range(firsts.lo, firsts.hi):
            limit = min(source[i].reach, data.window_end[first])
            found = first_in_all(&bitmap, 1, max(first, searched), limit)
            searched = min(found, limit)
            end[0] = Spread(source[i].start, found, reach_of(data, source[i].start, first), first, limit)
            end += found < limit
    return closed(data, out, end)


cdef inline Py_ssize_t mean_range(Sequences data, const Spread* source, Py_ssize_t size) noexcept nogil:
    """About how many positions each match owns."""
    cdef Py_ssize_t i, total = 0, stride = size // 16 + 1
    cdef Range within
    for i in range(size // stride):
        within = own_range(data, source + i * stride, False)
        total += max(within.hi - within.lo, 0)
    return total // max(size // stride, 1)


# Leaping: the matches and the item's positions skip ahead to each other, so the shorter list sets the cost.

cdef inline Py_ssize_t leap(
    Sequences data, const Match* source, Py_ssize_t size, bint joins,
    const int32_t* positions, Py_ssize_t n_positions, const uint8_t* baskets, Match* out
) noexcept nogil:
    cdef Py_ssize_t i = 0, event = 0
    cdef int32_t previous = -1
    cdef Range within
    cdef Match* end = out
    while i < size:
        within = own_range(data, source + i, joins)
        event = leap_to(positions, event, n_positions, within.lo)
        if event == n_positions:
            break
        fetch_limits(data, source[min(i + AHEAD, size)].last)
        if positions[event] >= bound_of(data, source + i, joins):
            i = first_beyond(data, source, i + 1, size, joins, positions[event])
            continue
        if Match is Interval:
            while event < n_positions and positions[event] < within.hi:
                end = add_end(data, source + i, positions[event], baskets, end, &previous)
                event += 1
        elif joins:
            end[0] = source[i]
            end.last = max(end.last, positions[event])
            end += 1
        else:
            while within.lo < within.hi and event < n_positions and positions[event] < source[i].reach:
                end = add_spreads(data, source + i, within, positions[event], end)
                within.lo = positions[event] + 1
                event += within.lo <= within.hi
        i += 1
    return closed(data, out, end)


cdef inline Spread* add_spreads(
    Sequences data, const Spread* source, Range firsts, Py_ssize_t last, Spread* out
) noexcept nogil:
    """A new element, with its item at `last`, for each of `firsts` whose window holds that."""
    cdef Py_ssize_t first, stop = min(firsts.hi, last + 1)
    for first in range(window_start(data, firsts.lo, last), stop):
        out[0] = Spread(
            source.start, last, reach_of(data, source.start, first), first,
            min(source.reach, data.window_end[first])
        )
        out += 1
    return out


cdef inline Py_ssize_t bound_of(Sequences data, const Match* match, bint joins) noexcept nogil:
    """An item that gives this match an extension of its own lies before this."""
    if Match is Spread:
        if joins:
            return match.limit
        return min(match.reach, data.window_end[own_range(data, match, False).hi - 1])
    else:
        return own_range(data, match, joins).hi


cdef inline Py_ssize_t first_beyond(
    Sequences data, const Match* source, Py_ssize_t lo, Py_ssize_t hi, bint joins, Py_ssize_t position
) noexcept nogil:
    """The first match from `lo` whose bound is past the position, or `hi`."""
    cdef Py_ssize_t stride = 1
    while lo + stride <= hi and bound_of(data, source + lo + stride - 1, joins) <= position:
        lo += stride
        stride *= 2
    while stride > 1:
        stride >>= 1
        lo += stride * (bound_of(data, source + min(lo + stride, hi) - 1, joins) <= position)
    return min(lo, hi)


cdef inline Py_ssize_t leap_to(
    const int32_t* positions, Py_ssize_t lo, Py_ssize_t hi, Py_ssize_t position
) noexcept nogil:
    """As `first_from`, in steps that double: it is quick where the answer is near."""
    cdef Py_ssize_t stride = 1
    while lo + stride <= hi and positions[lo + stride - 1] < position:
        lo += stride
        stride *= 2
    return first_from(positions, lo, min(lo + stride - 1, hi), position)

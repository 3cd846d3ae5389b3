# Counts of the 64 bits of many words.

from libc.stdint cimport INT32_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from gspx.counting.carrying._matches cimport End


cdef extern from *:
    """
    #define NIBBLE_ONES 0x1111111111111111ULL
    #define LOW_NIBBLES 0x0F0F0F0F0F0F0F0FULL
    """
    const uint64_t NIBBLE_ONES, LOW_NIBBLES


cdef inline void count_bits(
    const uint64_t* table, const End* ends, Py_ssize_t size, uint32_t weight, uint32_t* counts
) noexcept nogil:
    """Add `weight` to the count of each bit of the rows that `ends` name, or of the first `size` rows.

    64 counters live side by side: in 4-bit lanes for 15 rows, then in 8-bit lanes for 255.
    """
    cdef Py_ssize_t i = 0, lane, stop, block_stop
    cdef uint64_t a, b, c, d, bits
    cdef uint64_t[8] lanes
    while i < size:
        block_stop = min(i + 255, size)
        memset(lanes, 0, sizeof(lanes))
        while i < block_stop:
            a = b = c = d = 0
            stop = min(i + 15, block_stop)
            while i < stop:
                bits = table[ends[i].last if ends != NULL else i]
                a += bits & NIBBLE_ONES
                b += bits >> 1 & NIBBLE_ONES
                c += bits >> 2 & NIBBLE_ONES
                d += bits >> 3 & NIBBLE_ONES
                i += 1
            widen(lanes, a)
            widen(lanes + 1, b)
            widen(lanes + 2, c)
            widen(lanes + 3, d)
        for lane in range(64):
            counts[lane] += weight * (<uint8_t*>lanes)[lane]


cdef inline uint64_t reaching(const uint32_t* counts, uint32_t least) noexcept nogil:
    """A bit for each of 64 counts, all below 2**31, that is `least` or more."""
    cdef Py_ssize_t lane
    cdef uint32_t short_of = -1
    cdef uint64_t reached = 0
    for lane in range(64 if least < INT32_MAX else 0):  # most have none, which a few vector instructions tell
        short_of &= counts[lane] - least
    for lane in range(0 if short_of >> 31 else 64):
        reached |= <uint64_t>(counts[lane] >= least) << lane
    return reached


cdef inline void widen(uint64_t* lanes, uint64_t nibbles) noexcept nogil:
    lanes[0] += nibbles & LOW_NIBBLES
    lanes[4] += nibbles >> 4 & LOW_NIBBLES

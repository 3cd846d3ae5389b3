# Bitmaps over positions, in portable 64-bit words.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from *:
    """
    #if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
    #error "the kernels need a little-endian processor"
    #endif
    #if defined(_MSC_VER) && !defined(__clang__)
    #include <intrin.h>
    static __forceinline unsigned gspx_lowest_bit(unsigned long long bits) {
        unsigned long index;
        _BitScanForward64(&index, bits);
        return index;
    }
    static __forceinline unsigned gspx_highest_bit(unsigned long long bits) {
        unsigned long index;
        _BitScanReverse64(&index, bits);
        return index;
    }
    #define gspx_prefetch(address) ((void)(address))
    #else
    #define gspx_prefetch(address) __builtin_prefetch(address)
    #define gspx_lowest_bit(bits) ((unsigned)__builtin_ctzll(bits))
    #define gspx_highest_bit(bits) (63 - (unsigned)__builtin_clzll(bits))
    #endif
    """
    unsigned lowest_bit "gspx_lowest_bit"(uint64_t bits) noexcept nogil  # `bits` must not be 0
    unsigned highest_bit "gspx_highest_bit"(uint64_t bits) noexcept nogil  # nor here
    void prefetch "gspx_prefetch"(const void* address) noexcept nogil


cdef enum:
    STRIDE = 56  # positions that one load is sure to cover


# 32 positions of a bitmap that finds its next bit in one step, however far off that is.
cdef struct Leap:
    uint32_t bits
    int32_t beyond  # the first position after these that is set


cdef inline Py_ssize_t leap_from(const Leap* leaps, Py_ssize_t position) noexcept nogil:
    cdef Leap leap = leaps[position >> 5]
    cdef uint32_t bits = leap.bits >> (position & 31)
    cdef Py_ssize_t near = position + lowest_bit(bits | <uint64_t>1 << 32)
    return near + ((leap.beyond - near) & (<int64_t>bits - 1) >> 63)  # a branch would be a coin toss


cdef inline uint64_t bits_from(const uint8_t* bitmap, Py_ssize_t position) noexcept nogil:
    cdef uint64_t bits
    memcpy(&bits, bitmap + (position >> 3), 8)
    return bits >> (position & 7)


cdef inline uint64_t bits_in_all(
    const uint8_t** bitmaps, Py_ssize_t count, Py_ssize_t position
) noexcept nogil:
    cdef uint64_t bits = bits_from(bitmaps[0], position)
    cdef Py_ssize_t i
    for i in range(1, count):
        bits &= bits_from(bitmaps[i], position)
    return bits


cdef inline Py_ssize_t skip_of(uint64_t bits) noexcept nogil:
    """The lowest bit, or STRIDE if there is none below that."""
    return lowest_bit(bits | <uint64_t>1 << STRIDE)


cdef inline uint64_t below(Py_ssize_t count) noexcept nogil:
    """A mask of the lowest `count` bits, at most STRIDE."""
    return (<uint64_t>1 << min(count, <Py_ssize_t>STRIDE)) - 1


cdef inline void set_bit(uint8_t* bitmap, Py_ssize_t position) noexcept nogil:
    bitmap[position >> 3] |= 1 << (position & 7)


cdef inline Py_ssize_t first_in_all(
    const uint8_t** bitmaps, Py_ssize_t count, Py_ssize_t lo, Py_ssize_t hi
) noexcept nogil:
    """The first position from `lo` that is set in every bitmap; `hi` or more if there is none before it."""
    cdef Py_ssize_t skip
    while True:
        skip = skip_of(bits_in_all(bitmaps, count, lo))
        lo += skip
        # "Found, or past hi" by sign bits: as two branches, each would be a coin toss.
        if (STRIDE - 1 - skip) & (lo - hi) >= 0:
            return lo


cdef inline Py_ssize_t last_in_all(const uint8_t** bitmaps, Py_ssize_t count, Py_ssize_t hi) noexcept nogil:
    """The last position before `hi` that is set in every bitmap. There must be one."""
    cdef Py_ssize_t lo
    cdef uint64_t bits
    while True:
        lo = max(hi - STRIDE, 0) & ~7  # a whole byte, so that nothing is shifted as it is loaded
        bits = bits_in_all(bitmaps, count, lo) << (64 - (hi - lo))
        if bits:
            return hi - 64 + highest_bit(bits)
        hi = lo

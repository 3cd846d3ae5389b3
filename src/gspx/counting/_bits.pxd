# Bitmaps over positions, in portable 64-bit words.

from libc.stdint cimport uint8_t, uint64_t


cdef extern from *:
    """
    #include <stdint.h>
    #include <string.h>
    #if defined(_MSC_VER) && !defined(__clang__)
    #include <intrin.h>
    static __forceinline int gspx_lowest_bit(uint64_t bits) {
        unsigned long index;
        _BitScanForward64(&index, bits);
        return (int)index;
    }
    #else
    #define gspx_lowest_bit(bits) __builtin_ctzll(bits)
    #endif
    static CYTHON_INLINE uint64_t gspx_load(const uint8_t *bytes) {
        uint64_t bits;
        memcpy(&bits, bytes, 8);
    #if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
        bits = __builtin_bswap64(bits);
    #endif
        return bits;
    }
    """
    int lowest_bit "gspx_lowest_bit"(uint64_t bits) noexcept nogil  # `bits` must not be 0
    uint64_t load "gspx_load"(const uint8_t* bytes) noexcept nogil


cdef enum:
    STRIDE = 56  # positions that one load is sure to cover


cdef inline uint64_t bits_from(const uint8_t* bitmap, Py_ssize_t position) noexcept nogil:
    return load(bitmap + (position >> 3)) >> (position & 7)


cdef inline uint64_t below(Py_ssize_t count) noexcept nogil:
    """A mask of the lowest `count` bits, at most STRIDE."""
    return (<uint64_t>1 << min(max(count, 0), <Py_ssize_t>STRIDE)) - 1


cdef inline void set_bit(uint8_t* bitmap, Py_ssize_t position) noexcept nogil:
    bitmap[position >> 3] |= 1 << (position & 7)


cdef inline Py_ssize_t first_in_all(
    const uint8_t** bitmaps, Py_ssize_t count, Py_ssize_t lo, Py_ssize_t hi
) noexcept nogil:
    """The first position from `lo` that is set in every bitmap; `hi` or more if there is none before it."""
    cdef uint64_t bits
    cdef Py_ssize_t skip, i
    while True:
        bits = bits_from(bitmaps[0], lo)
        for i in range(1, count):
            bits &= bits_from(bitmaps[i], lo)
        skip = lowest_bit(bits | <uint64_t>1 << STRIDE)
        lo += skip
        # "Found, or past hi" by sign bits: as two branches, each would be a coin toss.
        if (STRIDE - 1 - skip) & (lo - hi) >= 0:
            return lo

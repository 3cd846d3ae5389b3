"""The hottest loops, behind a class, so that a processor with vectors can have its own."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from gspx.counting._sequences cimport Sequences
from gspx.counting.carrying cimport _lanes, _matches
from gspx.counting.carrying._bits cimport STRIDE, Leap, below, bits_from, bits_in_all, leap_from
from gspx.counting.carrying._matches cimport End, Reach, Span

import contextlib
import functools

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__linux__) && (__GNUC__ >= 10 || __clang_major__ >= 14)
    #define gspx_has_vectors() (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bf16"))
    #else
    #define gspx_has_vectors() 0
    #endif
    """
    # Zen 4, Sapphire Rapids and later. Earlier processors with AVX-512 have had their gathers slowed down.
    bint has_vectors "gspx_has_vectors"()


cdef class Loops:
    """In portable 64-bit words."""

    def __init__(self):
        self.few = 4

    cdef Py_ssize_t earliest(
        self, const End* source, Py_ssize_t size, const uint8_t** bitmaps, Py_ssize_t count, bint skip,
        Py_ssize_t margin, End* out,
    ) noexcept nogil:
        if count == 1 and skip:  # as constants: this is the hottest loop of most searches
            return _matches.earliest(source, size, bitmaps, 1, True, margin, out)
        return _matches.earliest(source, size, bitmaps, count, skip, margin, out)

    cdef Py_ssize_t leap(
        self, const End* source, Py_ssize_t size, const Leap* leaps, Py_ssize_t margin, End* out
    ) noexcept nogil:
        cdef Py_ssize_t i, found, deadline
        cdef End* kept = out
        for i in range(size):
            kept.deadline = deadline = source[i].deadline
            kept.last = found = leap_from(leaps, <Py_ssize_t>source[i].last + 1)
            kept += found < deadline - margin
        return kept - out

    cdef Py_ssize_t sift(
        self, const End* source, const uint64_t* rows, Py_ssize_t size, uint64_t bit, End* out
    ) noexcept nogil:
        cdef Py_ssize_t i, count = 0
        for i in range(size):
            out[count] = source[i]
            count += rows[i] & bit != 0
        return count

    cdef void joining(
        self, const End* source, Py_ssize_t size, const uint8_t** element, Py_ssize_t count,
        const FewItems* few, uint64_t* out,
    ) noexcept nogil:
        cdef Py_ssize_t i, j, lo, hi
        cdef uint64_t items, places
        for i in range(size):
            items, lo, hi = 0, source[i].last, source[i].deadline
            while lo < hi:
                places = bits_in_all(element, count, lo) & below(hi - lo)
                for j in range(few.count):
                    items |= few.bits[j] & -<uint64_t>(places & bits_from(few.bitmaps[j], lo) != 0)
                lo += STRIDE
            out[i] = items

    cdef Py_ssize_t open_reaches(
        self, Sequences data, const End* source, Py_ssize_t size, Reach* out
    ) except -1 nogil:
        return _matches.open_reaches(data, source, size, out)

    cdef Py_ssize_t reached_ends(
        self, const Reach* source, Py_ssize_t size, const uint8_t* bitmap, End* out
    ) noexcept nogil:
        return _matches.reached_ends(source, size, bitmap, out)

    cdef Py_ssize_t holding_ends(
        self, const End* source, Py_ssize_t size, const uint8_t* bitmap, End* out
    ) noexcept nogil:
        return _matches.holding_ends(source, size, bitmap, out)

    cdef Py_ssize_t open_spans(
        self, Sequences data, const Span* source, Py_ssize_t size, Span* out
    ) except -1 nogil:
        return _matches.open_spans(data, source, size, out)

    cdef Py_ssize_t widen_spans(
        self, const Span* source, Py_ssize_t size, const uint8_t* bitmap, Span* out
    ) noexcept nogil:
        return _matches.widen_spans(source, size, bitmap, out)

    cdef uint64_t count_bits(
        self, const uint64_t* table, const End* ends, Py_ssize_t size, uint32_t weight, uint32_t* counts,
        uint32_t least,
    ) noexcept nogil:
        _lanes.count_bits(table, ends, size, weight, counts)
        return _lanes.reaching(counts, least)


@functools.cache
def fastest():
    if has_vectors():  # even the import may use those instructions
        with contextlib.suppress(ImportError):  # the compiler may have refused them
            from gspx.counting.carrying._avx512 import VectorLoops

            return VectorLoops()
    return Loops()

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from gspx.counting._sequences cimport Sequences
from gspx.counting.carrying._bits cimport Leap
from gspx.counting.carrying._matches cimport End, Reach, Span


cdef enum:
    SLACK = 8  # each `out` needs room for this many matches more than are kept
    FEW = 8


# So few items are wanted that they are looked up in their bitmaps.
cdef struct FewItems:
    Py_ssize_t count
    const uint8_t* bitmaps[FEW]
    uint64_t bits[FEW]


cdef class Loops:
    cdef Py_ssize_t few  # up to this many items, `joining` is faster than reading the transactions

    # Without time limits, the first position in all the bitmaps, from `skip` after each end.
    # It is kept if at least `margin` more lie before the deadline.
    cdef Py_ssize_t earliest(
        self, const End* source, Py_ssize_t size, const uint8_t** bitmaps, Py_ssize_t count, bint skip,
        Py_ssize_t margin, End* out,
    ) noexcept nogil
    # The same for the next position of one item.
    cdef Py_ssize_t leap(
        self, const End* source, Py_ssize_t size, const Leap* leaps, Py_ssize_t margin, End* out
    ) noexcept nogil
    # The ends whose rows have the bit.
    cdef Py_ssize_t sift(
        self, const End* source, const uint64_t* rows, Py_ssize_t size, uint64_t bit, End* out
    ) noexcept nogil
    # Without max_span: which of a few items share a transaction with the element, from each end on.
    cdef void joining(
        self, const End* source, Py_ssize_t size, const uint8_t** element, Py_ssize_t count,
        const FewItems* few, uint64_t* out,
    ) noexcept nogil
    # The rest are as in `_matches.pxd` and `_lanes.pxd`.
    cdef Py_ssize_t open_reaches(
        self, Sequences data, const End* source, Py_ssize_t size, Reach* out
    ) except -1 nogil
    cdef Py_ssize_t reached_ends(
        self, const Reach* source, Py_ssize_t size, const uint8_t* bitmap, End* out
    ) noexcept nogil
    cdef Py_ssize_t holding_ends(
        self, const End* source, Py_ssize_t size, const uint8_t* bitmap, End* out
    ) noexcept nogil
    cdef Py_ssize_t open_spans(
        self, Sequences data, const Span* source, Py_ssize_t size, Span* out
    ) except -1 nogil
    cdef Py_ssize_t widen_spans(
        self, const Span* source, Py_ssize_t size, const uint8_t* bitmap, Span* out
    ) noexcept nogil
    # It also gives a bit for each count that now reaches `least`.
    cdef uint64_t count_bits(
        self, const uint64_t* table, const End* ends, Py_ssize_t size, uint32_t weight, uint32_t* counts,
        uint32_t least,
    ) noexcept nogil

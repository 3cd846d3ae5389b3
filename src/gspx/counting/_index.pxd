cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t

from gspx.counting._sequences cimport Sequences


cdef enum:
    MAX_WORDS = 4


cdef struct ItemSet:
    uint64_t words[MAX_WORDS]


@cython.final
cdef class Occurrences:
    # Where each item is. Items are ranked by falling support.
    cdef int32_t[::1] offsets    # item -> where its positions start
    cdef int32_t[::1] positions  # rising, for each item
    cdef uint8_t[:, ::1] bitmaps  # the same as one bit a position, for the first items
    cdef Py_ssize_t n_bitmaps, bitmap_size
    cdef readonly Py_ssize_t nbytes  # of the bitmaps


@cython.final
cdef class ItemSets:
    # What is at each position: bit sets for the first 64 * width items, lists for the rarer ones.
    cdef Py_ssize_t width
    cdef uint64_t[::1] held    # position -> its own items; empty where no tally needs it
    cdef uint64_t[::1] follow  # position -> the items from its `after` up to its `reach`
    cdef int32_t[::1] rare_offsets  # position -> where its rare items start
    cdef int32_t[::1] rare
    cdef readonly Py_ssize_t nbytes


cdef inline void clear(ItemSet* items) noexcept nogil:
    items.words[0] = items.words[1] = items.words[2] = items.words[3] = 0


# Widths are 1, 2 or 4. Written out, the words stay in registers.
cdef inline void unite(ItemSet* items, const uint64_t* row, Py_ssize_t width) noexcept nogil:
    items.words[0] |= row[0]
    if width > 1:
        items.words[1] |= row[1]
    if width > 2:
        items.words[2] |= row[2]
        items.words[3] |= row[3]


cdef inline void store(const ItemSet* items, uint64_t* row, Py_ssize_t width) noexcept nogil:
    row[0] = items.words[0]
    if width > 1:
        row[1] = items.words[1]
    if width > 2:
        row[2] = items.words[2]
        row[3] = items.words[3]

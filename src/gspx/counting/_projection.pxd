cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from gspx.counting._index cimport Occurrences
from gspx.counting._sequences cimport Pulse, Sequences


cdef struct Matches:
    char* data  # of End, Span or Reach
    Py_ssize_t size


cdef struct Buffer:
    char* data
    Py_ssize_t capacity  # in bytes


# What is known of the current pattern's prefix of one size.
cdef struct Frame:
    Py_ssize_t node    # whose matches these are, or -1
    Py_ssize_t wanted  # whose matches are to be made next
    Matches matches    # in `buffer`, or carried
    Buffer buffer
    uint8_t* bitmap    # scratch, for an item of the last element that has no bitmap
    Py_ssize_t bitmap_item


@cython.final
cdef class Projector:
    cdef Sequences data
    cdef Occurrences occurrences
    cdef Pulse pulse
    cdef Py_ssize_t match_size  # in bytes

    cdef const int32_t[::1] prefixes  # node -> the node of its prefix, or -1
    cdef const int32_t[::1] steps     # node -> 2 * its last item, + 1 if that joins the last element

    cdef Frame* frames  # by pattern size
    cdef Py_ssize_t n_frames
    cdef const uint8_t** element  # the bitmaps of a last element's items
    cdef Py_ssize_t element_size

    # Where an element can follow node `opened`: all its extensions share them.
    cdef Matches openings
    cdef Buffer opening_buffer
    cdef Py_ssize_t opened

    # For `narrow`. A sequence's first entry in the list that was `marked` is marks[sequence] - mark_base.
    cdef int64_t[::1] marks
    cdef int64_t mark_base, mark_end
    cdef Py_ssize_t marked
    cdef Buffer narrow_buffer

    cdef int bind(self, trie) except -1
    cdef void provide(self, Py_ssize_t node, Py_ssize_t size, Matches matches) noexcept nogil
    cdef Matches* matches_of(self, Py_ssize_t node, Py_ssize_t size) except NULL nogil
    cdef int load_element(self, Py_ssize_t node) except -1 nogil

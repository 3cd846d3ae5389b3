cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from gspx.counting._index cimport Occurrences
from gspx.counting._sequences cimport Pulse, Sequences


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

ctypedef fused Match:
    End
    Span


cdef struct Matches:
    char* data  # of End or of Span
    Py_ssize_t size


# What is known of the current pattern's prefix of one size.
cdef struct Frame:
    Py_ssize_t node     # whose matches these are, or -1
    Py_ssize_t wanted   # whose matches are to be made next
    Matches matches     # in `buffer`, or carried
    char* buffer
    Py_ssize_t capacity
    uint8_t* bitmap     # scratch, for an item of the last element that has no bitmap
    Py_ssize_t bitmap_item


@cython.final
cdef class Projector:
    cdef Sequences data
    cdef Occurrences occurrences
    cdef Pulse pulse
    cdef Py_ssize_t match_size  # in bytes

    cdef const int32_t[::1] ranks     # item of the trie -> item of `data`
    cdef const int32_t[::1] prefixes  # node -> the node of its prefix, or -1
    cdef const int32_t[::1] steps     # node -> 2 * its last item, + 1 if that joins the last element

    cdef Frame* frames  # by pattern size; frame 0 is scratch for `narrow`
    cdef Py_ssize_t n_frames
    cdef const uint8_t** element  # the bitmaps of a last element's items
    cdef Py_ssize_t element_size

    cdef int64_t[::1] marks  # sequence -> mark_base + the index of its first match in node `marked`
    cdef int64_t mark_base, mark_end
    cdef Py_ssize_t marked

    cdef int bind(self, trie) except -1
    cdef void provide(self, Py_ssize_t node, Py_ssize_t size, Matches matches) noexcept nogil
    cdef Matches* matches_of(self, Py_ssize_t node, Py_ssize_t size) except NULL nogil
    cdef int load_element(self, Py_ssize_t node) except -1 nogil

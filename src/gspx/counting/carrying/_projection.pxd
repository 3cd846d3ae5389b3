cimport cython
from libc.stdint cimport int32_t, uint8_t

from gspx.counting.carrying._bits cimport Leap
from gspx.counting.carrying._index cimport MAX_WORDS, ItemIndex, ItemSets
from gspx.counting.carrying._loops cimport Loops
from gspx.counting._sequences cimport Poller, Sequences


cdef struct Matches:
    char* data  # of End, Span or Reach
    Py_ssize_t size


cdef struct Buffer:
    char* data
    Py_ssize_t capacity  # in bytes


cdef struct Bucket:
    Py_ssize_t start, stop  # of one item's matches; both 0 if it has none
    Py_ssize_t entry        # 1 + the last match of the prefix that gave it one


cdef enum Method:
    UNDECIDED
    PROBE    # look for each extension's item in its bitmap
    SIFT     # first drop the matches that the item does not follow, by their rows of `follow`
    DELIVER  # one walk over what follows has sorted the matches of all extensions into buckets


# How the extensions of one kind (new element, or joined) of a pattern are found.
cdef struct Extensions:
    Method method
    Buffer matches
    Bucket* buckets  # by item
    int32_t* filled  # the items whose buckets are not empty
    Py_ssize_t n_filled


# What is known of the pattern's prefix of one size.
cdef struct Frame:
    bint is_known
    Matches matches    # in `buffer`, or carried
    Buffer buffer
    Matches openings   # where a next element can be, under max_gap or window; of size -1 until needed
    Buffer opening_buffer
    Extensions[2] extensions
    Buffer[MAX_WORDS] rows  # for each match, what follows it
    unsigned words_known    # a bit for each of `rows` that is filled
    uint8_t* bitmap    # scratch, if the item of this step has no bitmap
    Py_ssize_t bitmap_item


@cython.final
cdef class Projector:
    cdef readonly Sequences data
    cdef ItemIndex index
    cdef ItemSets sets
    cdef bint can_sift
    cdef Buffer sifted
    cdef Loops loops
    cdef Poller poller
    cdef Py_ssize_t match_size  # in bytes
    # Only after `keep_only_useful`.
    cdef Py_ssize_t margin      # the positions that must follow a match
    cdef bint thins             # whether so many windows end together that it pays to keep the widest
    cdef const uint8_t[::1] shared_bits
    cdef const uint8_t* shared  # if few windows hold several events, a bitmap of those; or NULL

    cdef Py_ssize_t room        # past these bytes, the frames of shorter prefixes are given up
    cdef readonly Py_ssize_t nbytes

    # The pattern. Both go by size, from 1.
    cdef int32_t* steps
    cdef Frame* frames
    cdef Py_ssize_t n_frames

    cdef const uint8_t** bitmaps  # by item: those that this thread has asked for, to spare the lock
    cdef const Leap** leaps       # likewise
    cdef const uint8_t** element  # the bitmaps of an element's items
    cdef Py_ssize_t element_size

    cdef int allow_size(self, Py_ssize_t size) except -1 nogil
    cdef int project(self, Py_ssize_t size, Py_ssize_t siblings) except -1 nogil
    cdef void provide(self, Py_ssize_t size, Matches matches) noexcept nogil
    cdef bint is_undecided(self, Py_ssize_t size) noexcept nogil
    cdef int load_element(self, Py_ssize_t size) except -1 nogil
    cdef const uint8_t* shared_bitmap(self, Py_ssize_t item) noexcept nogil
    cdef const uint8_t* bitmap_at(self, Py_ssize_t size) except NULL nogil


cdef void* allocated(void* memory) except NULL nogil
cdef char* reserve(Projector self, Buffer* buffer, Py_ssize_t count, Py_ssize_t size) except NULL nogil

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from gspx.counting._index cimport ItemSet, ItemSets
from gspx.counting._projection cimport Matches, Projector
from gspx.counting._sequences cimport Sequences


@cython.final
cdef class Tally:
    cdef Sequences data
    cdef ItemSets sets
    cdef Projector projector

    cdef ItemSet wanted   # the items with a bit that are to be counted
    cdef bint wants_rare  # whether any other is
    cdef bint lists_rare  # whether to note in `met` the rare items that were met

    cdef uint32_t[::1] counts  # item -> sequences; right for the wanted items only
    cdef uint64_t[::1] unions  # for each supporting sequence, the set of items that extend a match
    cdef int64_t[::1] seen_in  # rare item -> the last `visit` that met it
    cdef int64_t visit         # numbers each look at a sequence
    cdef int32_t[::1] met
    cdef Py_ssize_t n_met

    cdef void reset(self) noexcept nogil
    cdef int want(self, Py_ssize_t item) except -1 nogil
    cdef int want_all(self) except -1 nogil
    cdef int run(self, Py_ssize_t node, Matches* matches, bint joins) except -1 nogil

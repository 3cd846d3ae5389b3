cimport cython
from libc.stdint cimport int32_t, int64_t

from gspx.counting.carrying._projection cimport Matches
from gspx.counting.carrying._store cimport Store


@cython.final
cdef class Twins:
    cdef const int32_t[::1] prefixes, steps, supports  # of the trie
    cdef Py_ssize_t size, start, shorter_start         # the level's size; where it and the one before start
    cdef const int32_t[:, :] subs                      # as `Level.subs`
    cdef const int64_t[::1] children                   # pattern of the level before -> its first in this one
    # For each pattern of the level, and of the one before: 1 + the row of `subs` that is its twin, or 0.
    cdef int32_t[::1] rows, shorter_rows

    cdef bint inherits(self, Py_ssize_t node) except -1 nogil
    cdef bint find(
        self, Py_ssize_t node, Matches matches, Py_ssize_t match_size, Store store, bint in_first_block
    ) except -1 nogil
    cdef int copy(self, Py_ssize_t node, const int32_t* steps, Py_ssize_t count, int32_t* out) except -1 nogil

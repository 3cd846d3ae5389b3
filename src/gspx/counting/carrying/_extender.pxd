from libc.stdint cimport int32_t, uint32_t

from gspx.counting.carrying._projection cimport Matches
from gspx.counting.carrying._store cimport Piece, Store


cdef class Extender:
    cdef Store store
    cdef Piece piece
    cdef Py_ssize_t level, match_size
    cdef object trie
    # If not 0: from this threshold on, short patterns are projected again faster than they are stored.
    cdef Py_ssize_t dense

    # Where `tally` leaves its result.
    cdef uint32_t[::1] counts
    cdef int32_t[::1] counter_of, step_of
    cdef int32_t[::1] met  # the counters that may reach `least`
    cdef Py_ssize_t n_seen  # some of the node's support, which later blocks cannot add to an extension's
    cdef Py_ssize_t least
    cdef unsigned groups

    # Start on a trie, or on its next level.
    cdef int bind(self, trie) except -1
    # Go to a node. Its matches are given as they are stored.
    cdef int project(self, Py_ssize_t node, Py_ssize_t size, Matches* matches) except -1 nogil
    # Count these extensions of that node or, with no `steps`, all in `groups`. Says how many were `met`.
    cdef Py_ssize_t tally(self, Py_ssize_t size, const int32_t* steps, Py_ssize_t n_steps) except -1 nogil

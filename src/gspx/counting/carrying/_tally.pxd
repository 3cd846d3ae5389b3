cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from gspx.counting.carrying._index cimport ItemSets
from gspx.counting.carrying._projection cimport Projector
from gspx.counting.carrying._weights cimport Weight
from gspx.counting._sequences cimport Sequences


@cython.final
cdef class Tally:
    cdef Sequences data
    cdef ItemSets sets
    cdef readonly Projector projector

    # Counters are laid out by rank: first for the steps that start an element, then for those that join one.
    cdef Py_ssize_t n_ranks  # rounded up to whole words
    cdef int32_t[::1] counter_of, step_of
    cdef uint32_t[::1] counts  # right for the wanted steps only
    cdef uint64_t[2][5] wanted  # for each kind of step, words of item bits, then one for rare items
    cdef uint64_t[5] every_step
    cdef uint32_t least
    cdef uint64_t[2][4] reached  # for each kind of step and each word, the ranks with a count of `least`

    cdef Py_ssize_t n_seen  # after `run`: the pattern's own support, or less
    cdef uint32_t weight  # of the sequences that are being counted
    # For each word that is being counted, and each supporting sequence: the items that extend a match.
    cdef uint64_t[:, ::1] unions
    cdef int64_t[::1] seen_in  # rare item's counter -> the last `visit` that met it
    cdef int64_t visit         # numbers each look at a sequence
    cdef int64_t first_visit   # for this pattern
    cdef int32_t[::1] met      # after `want_all` or `count_all`, the counters that are worth reading
    cdef Py_ssize_t n_met
    cdef bint lists_met

    # Only after `use_weights`.
    cdef const uint64_t[:, ::1] weights  # a Weight for each sequence
    cdef uint64_t[:, ::1] sums           # a Weight for each counter; right for the wanted steps only
    cdef uint64_t[:, ::1] bins           # scratch for `weigh_bits`
    cdef int32_t[::1] holders            # the sequence of each of `unions`
    cdef bint is_one_word                # whether one word has all the steps that extend a pattern

    cdef int want(self, const int32_t* steps, Py_ssize_t size) except -1 nogil
    cdef int want_all(self) except -1 nogil
    cdef int run(self, Py_ssize_t size) except -1 nogil
    cdef int count_all(self, Py_ssize_t size, Py_ssize_t least, unsigned groups) except -1 nogil
    cdef Py_ssize_t weigh(self, Py_ssize_t size) except -1 nogil
    cdef int weigh_again(
        self, const uint64_t* unions, const int32_t* holders, Py_ssize_t size
    ) except -1 nogil
    cdef Py_ssize_t weigh_pattern(self, Py_ssize_t size, Weight* total) except -1 nogil

    cdef inline Py_ssize_t support_of(self, Py_ssize_t step) noexcept nogil:
        return self.counts[self.counter_of[step]]

    cdef inline const Weight* weight_of(self, Py_ssize_t step) noexcept nogil:
        return <const Weight*>&self.sums[self.counter_of[step], 0]

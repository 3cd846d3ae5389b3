cimport cython
from libc.stdint cimport int32_t, int64_t


@cython.final
cdef class Poller:
    cdef object check  # Python code: it runs signal handlers, and raises to stop the kernel
    # Each thread writes this all the time, so no other's object may share its cache line.
    cdef char[64] before
    cdef int64_t work  # steps since it was last called
    cdef char[64] behind

    cdef int call(self) except -1 nogil


cdef inline int poll(Poller poller, int64_t work) except -1 nogil:
    poller.work += work
    return poller.call() if poller.work > 4000000 else 0


@cython.final
cdef class Sequences:
    # A position is a transaction that still holds an item, numbered through all sequences.
    cdef readonly Py_ssize_t n_items, n_events, n_positions, n_sequences
    cdef int32_t[::1] items    # the distinct items of each position
    cdef int32_t[::1] offsets  # position -> where its items start
    cdef int32_t[::1] starts   # sequence -> its first position
    cdef int32_t[::1] owner    # position -> its sequence
    cdef int32_t[::1] origin   # position -> its transaction in the Database; empty unless asked for

    # A sequence may stand for several equal ones: that is its weight. Those of one weight form a run.
    cdef const int32_t[::1] run_weights
    cdef const int32_t[::1] run_stops  # the first position beyond each run

    # The time limits, as the first position beyond each. All rise with the position, within its sequence.
    cdef const int32_t[::1] after       # of min_gap: where the next element may start
    cdef const int32_t[::1] reach       # of max_gap and max_span: the next element ends before it
    cdef const int32_t[::1] span        # of max_span: a match that starts here ends before it
    cdef const int32_t[::1] window_end  # of window: an element that starts here ends before it

    # Whether min_gap, max_gap, max_span and window make any difference to this data.
    cdef readonly bint delayed, gapped, spanned, windowed
    cdef readonly bint baskets  # whether an element of several items can occur


cdef inline Py_ssize_t after(Sequences data, Py_ssize_t position) noexcept nogil:
    """Where the next element may start."""
    return data.after[position] if data.delayed else position + 1


cdef inline Py_ssize_t first_from(
    const int32_t* values, Py_ssize_t lo, Py_ssize_t hi, Py_ssize_t value
) noexcept nogil:
    """The first index in lo .. hi of rising `values` that has `value` or more; `hi` if none has."""
    cdef Py_ssize_t middle
    while lo < hi:
        middle = (lo + hi) >> 1
        if values[middle] < value:
            lo = middle + 1
        else:
            hi = middle
    return lo

# Fewer Spans, for a window without max_gap and max_span.
#
# A next element then needs only the first Span of each sequence. The others serve to widen the last
# element, which takes a window that is **shared**: it holds several events.

from libc.stdint cimport uint8_t

from gspx.counting._sequences cimport Sequences, after
from gspx.counting.carrying._bits cimport bits_from, first_in_all
from gspx.counting.carrying._matches cimport Span


cdef inline Py_ssize_t widest_spans(Span* spans, Py_ssize_t size) noexcept nogil:
    """Of those with one limit, the first, whose window holds the others."""
    cdef Py_ssize_t i, previous = -1, count = 0
    for i in range(size):
        spans[count] = spans[i]
        count, previous = count + (spans[i].limit != previous), spans[i].limit
    return count


cdef inline Py_ssize_t shared_spans(Span* spans, Py_ssize_t size, const uint8_t* shared) noexcept nogil:
    """The first of each sequence, and those whose window is shared."""
    cdef Py_ssize_t i, previous = -1, count = 0
    for i in range(size):
        spans[count] = spans[i]
        count += (spans[i].deadline != previous) | bits_from(shared, spans[i].first) & 1
        previous = spans[i].deadline
    return count


cdef inline Py_ssize_t open_shared(
    Sequences data, const Span* source, Py_ssize_t size, const uint8_t* shared, Span* out
) except -1 nogil:
    """As `open_spans`, in the shared windows alone."""
    cdef Py_ssize_t i, first, deadline = -1, count = 0
    for i in range(size):
        if source[i].deadline == deadline:
            continue
        deadline = source[i].deadline
        first = first_in_all(&shared, 1, after(data, source[i].last), deadline)
        while first < deadline:
            out[count] = Span(first, deadline, first, data.window_end[first])
            count += 1
            first = first_in_all(&shared, 1, first + 1, deadline)
    return count


cdef inline Py_ssize_t with_earliest(
    Sequences data, const Span* source, Py_ssize_t size, const uint8_t* bitmap, const Span* found,
    Py_ssize_t n_found, Span* out,
) except -1 nogil:
    """The Spans that were `found` in shared windows after `source`, behind the item's earliest place."""
    cdef Py_ssize_t i, last, taken = 0, deadline = -1, count = 0
    for i in range(size):
        if source[i].deadline == deadline:
            continue
        deadline = source[i].deadline
        last = first_in_all(&bitmap, 1, after(data, source[i].last), deadline)
        out[count] = Span(last, deadline, last, last + 1)
        count += last < deadline and not (taken < n_found and found[taken].last == last)
        while taken < n_found and found[taken].deadline == deadline:
            out[count] = found[taken]
            count, taken = count + 1, taken + 1
    return count

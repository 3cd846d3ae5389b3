# For a projector: one walk over what follows a pattern sorts the matches of all its extensions into buckets.

from libc.stdint cimport int32_t
from libc.stdlib cimport calloc

from gspx.counting._sequences cimport poll
from gspx.counting.carrying._bits cimport first_in_all, prefetch
from gspx.counting.carrying._matches cimport Match, Range, own_range
from gspx.counting.carrying._projection cimport (
    Bucket, Extensions, Frame, Method, Projector, allocated, reserve,
)


cdef enum:
    DELIVERY_COST = 6  # of one event, in probes
    AHEAD = 6  # matches


cdef inline Py_ssize_t bucket_bytes(Projector self) noexcept nogil:
    return self.data.n_items * (sizeof(Bucket) + sizeof(int32_t))


cdef inline int deliver(
    Projector self, Frame* prefix, const Match* source, Py_ssize_t size, bint joins, Py_ssize_t probes
) except -1 nogil:
    """Unless that would cost more than so many `probes`."""
    cdef Extensions* extensions = &prefix.extensions[joins]
    cdef Py_ssize_t i, count = 0, stride = size // 64 + 1
    cdef Bucket* bucket
    cdef Range within
    cdef bint by_element = joins and not (self.data.gapped or self.data.windowed)
    for i in range(size // stride):
        within = own_range(self.data, source, size, i * stride, joins)
        if by_element:  # its first position has the element; of the rest, few do
            within.hi = within.lo + 1 + (within.hi - within.lo) // 8
        if self.data.n_events > self.data.n_positions:
            within = Range(self.data.offsets[within.lo], self.data.offsets[within.hi])
        count += max(within.hi - within.lo, 0) + 2
    if count * stride * DELIVERY_COST > probes or count * stride > self.data.n_events + 4 * size:
        return 0
    cdef Py_ssize_t growth = count * stride * sizeof(Match) - extensions.matches.capacity
    if growth + (extensions.buckets == NULL) * bucket_bytes(self) > max(self.room - self.nbytes, 0):
        return 0

    if extensions.filled == NULL:
        extensions.filled = <int32_t*>allocated(calloc(self.data.n_items + 1, sizeof(int32_t)))
    if extensions.buckets == NULL:
        extensions.buckets = <Bucket*>allocated(calloc(self.data.n_items, sizeof(Bucket)))
        self.nbytes += bucket_bytes(self)
    for i in range(extensions.n_filled):
        extensions.buckets[extensions.filled[i]] = Bucket(0, 0, 0)
    if by_element:
        self.load_element(prefix - self.frames)

    # A counting sort: one walk to size the buckets, and one to fill them.
    extensions.n_filled = count = 0
    walk(self, source, size, joins, extensions, <Match*>NULL)
    for i in range(extensions.n_filled):
        bucket = &extensions.buckets[extensions.filled[i]]
        bucket.start, bucket.entry = count + 1, 0
        count += bucket.stop
        bucket.stop = bucket.start
    cdef char* out = reserve(self, &extensions.matches, count, sizeof(Match))
    walk(self, source, size, joins, extensions, <Match*>out)
    extensions.method = Method.DELIVER
    return poll(self.poller, 8 * count)


cdef inline int fetch(Projector self, Py_ssize_t far, Py_ssize_t near) except -1 nogil:
    """Matches lie far apart, and a walk's branches keep the processor from running ahead by itself."""
    prefetch(&self.data.offsets[far])
    prefetch(&self.data.reach[far])
    prefetch(&self.data.items[self.data.offsets[near]])
    if self.data.spanned:
        prefetch(&self.data.owner[far])
    if self.sets is not None and self.sets.rare.shape[0]:
        prefetch(&self.sets.rare_offsets[far])
        prefetch(&self.sets.rare[self.sets.rare_offsets[near]])
    return 0


cdef inline int walk(
    Projector self, const Match* source, Py_ssize_t size, bint joins, Extensions* extensions, Match* out
) except -1 nogil:
    """Give each item in each match's range a match of its own. Without `out`, only count them."""
    cdef Py_ssize_t i, position, stop, event, item, n_filled = extensions.n_filled
    cdef bint is_new, by_element = joins and not (self.data.gapped or self.data.windowed)
    cdef bint every = self.data.gapped and not self.data.windowed
    cdef Bucket* bucket
    cdef Match* match
    cdef Range within
    for i in range(size):
        if out == NULL:
            fetch(self, source[min(i + 2 * AHEAD, size - 1)].last, source[min(i + AHEAD, size - 1)].last)
        within = own_range(self.data, source, size, i, joins)
        position, stop = within.lo, within.hi - self.margin
        while position < stop:
            for event in range(self.data.offsets[position], self.data.offsets[position + 1]):
                item = self.data.items[event]
                bucket = &extensions.buckets[item]
                is_new = every | (bucket.entry <= i)
                if out == NULL:
                    extensions.filled[n_filled] = item
                    n_filled += bucket.entry == 0
                else:
                    match = out + (bucket.stop & -<Py_ssize_t>is_new)  # out[0] takes the repeats
                    match[0] = source[i]
                    match.last = max(source[i].last, position)
                bucket.stop += is_new
                bucket.entry = i + 1
            position += 1
            if by_element:
                position = first_in_all(self.element, self.element_size, position, within.hi)
    extensions.n_filled = n_filled
    return 0

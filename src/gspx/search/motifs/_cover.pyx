"""Which events belong to which use of which motif. `cover.py` is the same in Python, and documents it."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from gspx.counting._sequences cimport Poller, poll

import numpy as np

cdef enum:
    TAKEN = -2  # the kind of a head while `pairs` has it in a pair


@cython.final
cdef class Cover:
    def __init__(self, layout, chance, check):
        self.items, self.positions = layout.items, layout.positions
        self.offsets, self.reach = layout.offsets, layout.reach
        self.tolls, self.slots, self.crowding = chance.tolls(), chance.slots(), chance.crowding()
        self.kind = self.kinds = layout.items.copy()
        self.head = np.arange(len(layout.items), dtype=np.int32)
        self.next = np.full(len(layout.items), -1, np.int32)
        self.poller = Poller(check)

    def charge(self, tolls):
        self.tolls = tolls

    def pairs(self, const int32_t[::1] heads, int x, int y, int side, uint64_t weave, Py_ssize_t widest):
        found = np.empty((heads.shape[0], 2), np.int32)
        cdef int32_t[:, ::1] pairs = found
        cdef int32_t[::1] waiting = np.array(heads)  # the uses that have no partner yet
        cdef int64_t[GAP_CLASSES] of_x, of_y, of_both
        cdef int64_t toll = 0
        cdef Py_ssize_t gap, i, use, partner, n_waiting, n_left = heads.shape[0], count = 0
        memset(of_x, 0, sizeof(of_x))
        memset(of_y, 0, sizeof(of_y))
        memset(of_both, 0, sizeof(of_both))
        with nogil:
            for gap in range(widest + 1):
                n_waiting, n_left = n_left, 0
                for i in range(n_waiting):
                    use = fetch(self, &waiting[0], i, n_waiting)
                    if self.kind[use] != x:
                        continue
                    poll(self.poller, 64)
                    partner = partner_of(self, use, y, side, weave, gap)
                    if partner < 0:
                        waiting[n_left] = use
                        n_left += 1
                        continue
                    self.kind[use] = self.kind[partner] = TAKEN
                    pairs[count, 0], pairs[count, 1] = use, partner
                    count += 1
                    toll += walk(self, use, partner, of_both)
                    toll -= walk(self, use, -1, of_x) + walk(self, partner, -1, of_y)
            for i in range(count):
                self.kind[pairs[i, 0]], self.kind[pairs[i, 1]] = x, y
        return found[:count], as_tuple(of_x), as_tuple(of_y), as_tuple(of_both), toll

    def fuse(self, const int32_t[:, ::1] pairs, int kind):
        found = np.empty(pairs.shape[0], np.int32)
        cdef int32_t[::1] heads = found
        cdef int32_t[MAX_SIZE] events
        cdef Py_ssize_t i, use
        with nogil:
            for i in range(pairs.shape[0]):
                use = fetch(self, &pairs[0, 0], 2 * i, 2 * pairs.shape[0])
                bind(self, events, gather(self, use, pairs[i, 1], events), kind)
                heads[i] = events[0]
                poll(self.poller, 32)
        return found

    def release(self, const int32_t[::1] heads):
        cdef Py_ssize_t i, event, following
        with nogil:
            for i in range(heads.shape[0]):
                event = fetch(self, &heads[0], i, heads.shape[0])
                while event >= 0:
                    following = self.next[event]
                    self.kind[event], self.head[event], self.next[event] = self.items[event], event, -1
                    event = following
                poll(self.poller, 32)

    def measure(self, const int32_t[::1] heads):
        cdef int64_t[GAP_CLASSES] gaps
        cdef int64_t toll = 0
        cdef Py_ssize_t i
        memset(gaps, 0, sizeof(gaps))
        with nogil:
            for i in range(heads.shape[0]):
                toll += walk(self, fetch(self, &heads[0], i, heads.shape[0]), -1, gaps)
                poll(self.poller, 32)
        return as_tuple(gaps), toll

    def places(self, const int32_t[::1] heads, Py_ssize_t length):
        found = np.empty((heads.shape[0], length), np.int32)
        cdef int32_t[:, ::1] places = found
        cdef Py_ssize_t i, element, event
        with nogil:
            for i in range(heads.shape[0]):
                event = heads[i]
                for element in range(length):
                    places[i, element] = self.positions[event]
                    while event >= 0 and self.positions[event] == places[i, element]:
                        event = self.next[event]
        return found

    def place(self, shape, int kind, const int32_t[::1] anchors, costs, int64_t worth):
        cdef Template template
        cdef Py_ssize_t size = 0, i, gap, count = 0
        cdef int32_t[MAX_SIZE] events
        cdef int64_t[GAP_CLASSES] gap_costs = costs
        cdef int32_t rarest = min(shape)[0]
        template.length = len(shape)
        template.anchor = shape.index(min(shape))
        for i, element in enumerate(shape):
            template.starts[i] = size
            for item in element:
                template.items[size] = item
                size += 1
        template.starts[template.length] = size
        found = np.empty(anchors.shape[0], np.int32)
        cdef int32_t[::1] heads = found
        with nogil:
            for gap in range(GAP_CLASSES if template.length > 1 else 1):
                if template.length > 1 and gap_costs[gap] >= worth:
                    continue
                for i in range(anchors.shape[0]):
                    if self.kind[fetch(self, &anchors[0], i, anchors.shape[0])] != rarest:
                        continue
                    poll(self.poller, 8 << gap)
                    if (
                        match(self, &template, self.positions[anchors[i]], 1 << gap, events)
                        and cost_of(self, events, size, gap_costs) < worth
                    ):
                        bind(self, events, size, kind)
                        heads[count] = events[0]
                        count += 1
        return found[:count].copy()


cdef tuple as_tuple(const int64_t* gaps):
    return tuple([gaps[gap] for gap in range(GAP_CLASSES)])


cdef void bind(Cover self, const int32_t* events, Py_ssize_t size, int kind) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(size):
        self.kind[events[i]] = -1 if i else kind
        self.head[events[i]] = events[0]
        self.next[events[i]] = events[i + 1] if i + 1 < size else -1


cdef Py_ssize_t gather(Cover self, Py_ssize_t x, Py_ssize_t y, int32_t* events) noexcept nogil:
    """List the events of two uses in order, and give their number. y may be -1."""
    cdef Py_ssize_t size = 0
    while x >= 0 or y >= 0:
        if y < 0 or 0 <= x < y:
            events[size], x = x, self.next[x]
        else:
            events[size], y = y, self.next[y]
        size += 1
    return size


cdef int64_t add_up(Cover self, const int32_t* events, Py_ssize_t size, int64_t* gaps) noexcept nogil:
    """Add the gaps between some events to `gaps`, and give their toll."""
    cdef Py_ssize_t i, event, distance, filled = 0
    cdef int64_t toll = 0
    for i in range(1, size):
        event = events[i]
        toll += self.tolls[event]
        distance = self.positions[event] - self.positions[events[i - 1]]
        if distance:
            gaps[gap_class(distance)] += 1
            filled = 0
        else:
            filled += 1
            toll -= max(rebate(self, self.positions[event], filled) - self.crowding[self.items[event]], 0)
    return toll


cdef int64_t walk(Cover self, Py_ssize_t x, Py_ssize_t y, int64_t* gaps) noexcept nogil:
    cdef int32_t[MAX_SIZE] events
    return add_up(self, events, gather(self, x, y, events), gaps)


cdef Py_ssize_t partner_of(
    Cover self, Py_ssize_t use, int y, int side, uint64_t weave, Py_ssize_t gap
) noexcept nogil:
    """The nearest use of y on that side, at a distance of that class, or -1."""
    cdef Py_ssize_t first = self.positions[use], last = last_position(self, use), position, event
    cdef Py_ssize_t nearest = (1 << gap) // 2 + 1, furthest = 1 << gap
    if side == AMONG:
        for position in range(first, last + 1):
            for event in range(self.offsets[position], partners_end(self, position)):
                if self.kind[event] == y and event != use and weave_of(self, use, event) == weave:
                    return event
    elif side == AFTER:
        for position in range(last + nearest, min(last + furthest + 1, self.reach[last])):
            for event in range(self.offsets[position], partners_end(self, position)):
                if self.kind[event] == y:
                    return event
    else:
        for position in range(first - nearest, max(first - furthest, 0) - 1, -1):
            if self.reach[position] <= first:
                break
            for event in range(self.offsets[position], partners_end(self, position)):
                if self.next[event] < 0 and self.kind[self.head[event]] == y:
                    return self.head[event]
    return -1


cdef struct Template:
    Py_ssize_t length, anchor  # the number of elements, and the first that holds the rarest item
    int32_t[MAX_SIZE + 1] starts  # element -> where its items start
    int32_t[MAX_SIZE] items


cdef bint match(
    Cover self, const Template* template, Py_ssize_t at, Py_ssize_t furthest, int32_t* events
) noexcept nogil:
    """Fill `events` with free ones: the anchor's element at `at`, and each other as near as can be."""
    cdef Py_ssize_t element, position, known = at
    if not holds(self, template, template.anchor, at, events):
        return False
    for element in range(template.anchor + 1, template.length):
        for position in range(known + 1, min(known + furthest + 1, self.reach[known])):
            if holds(self, template, element, position, events):
                known = position
                break
        else:
            return False
    known = at
    for element in range(template.anchor - 1, -1, -1):
        for position in range(known - 1, max(known - furthest, 0) - 1, -1):
            if self.reach[position] <= known:
                return False
            if holds(self, template, element, position, events):
                known = position
                break
        else:
            return False
    return True


cdef inline bint holds(
    Cover self, const Template* template, Py_ssize_t element, Py_ssize_t position, int32_t* events
) noexcept nogil:
    cdef Py_ssize_t i, middle, hi, lo = self.offsets[position]
    for i in range(template.starts[element], template.starts[element + 1]):
        hi = self.offsets[position + 1] - 1
        while lo < hi:
            middle = (lo + hi) >> 1
            if self.items[middle] < template.items[i]:
                lo = middle + 1
            else:
                hi = middle
        if self.kind[lo] != template.items[i]:
            return False
        events[i] = lo
    return True


cdef int64_t cost_of(Cover self, const int32_t* events, Py_ssize_t size, const int64_t* costs) noexcept nogil:
    cdef int64_t[GAP_CLASSES] gaps
    memset(gaps, 0, sizeof(gaps))
    cdef int64_t cost = add_up(self, events, size, gaps)
    cdef Py_ssize_t gap
    for gap in range(GAP_CLASSES):
        cost += gaps[gap] * costs[gap]
    return cost

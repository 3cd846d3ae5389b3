"""One thread's depth-first walk. It can pause, and hand a part of what is left to another thread."""

cimport cython
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport qsort

from gspx.counting._sequences cimport Sequences
from gspx.counting._steps cimport is_join, item_of, step_of
from gspx.counting.carrying._index cimport ALL_GROUPS
from gspx.counting.carrying._matches cimport End, Span
from gspx.counting.carrying._projection cimport Matches, Projector
from gspx.counting.carrying._tally cimport Tally
from gspx.search.closed._insertions cimport KEEPS_ENDS, KEEPS_SUPPORT, Insertions

import numpy as np


# A pattern on the way down. Its frequent extensions are rows of `children`, by rising step.
cdef packed struct Stop:
    int64_t lo, hi         # all of them
    int64_t next, end      # those that this walk has yet to visit
    int64_t n_joins
    int64_t n_elements, element_size
    int64_t record         # its row of `records`
    int64_t may_go_on      # whether it may get another element: its first has passed `starts_with`
    int64_t n_met, n_skipped  # of all patterns of this size

STOP = np.dtype([(name, np.int64) for name in (
    "lo", "hi", "next", "end", "n_joins", "n_elements", "element_size", "record", "may_go_on", "n_met",
    "n_skipped",
)])

cdef enum:  # the columns of `children` and `records`
    STEP, SUPPORT, SIZE, IS_ANSWER


@cython.final
cdef class Descent:
    cdef Tally tally
    cdef Projector projector
    cdef Sequences data
    cdef Insertions insertions
    cdef const uint8_t[::1] may_end  # by item
    cdef bint maximal, tests_support
    cdef Py_ssize_t min_items, max_items, max_elements, max_size

    # A pattern needs this support, and more if it is longer than `tie_size`.
    cdef public Py_ssize_t threshold, tie_size
    cdef readonly Py_ssize_t n_answers
    cdef readonly bint is_past_limits  # a pattern has broken a max_* limit, so the rule for skipping fails

    cdef Stop[::1] stops  # by size
    cdef Py_ssize_t size, base  # the walk has the children of the pattern at `base`, and is now at `size`
    cdef int32_t[:, ::1] children
    cdef int32_t[::1] wanted
    # The answers and their prefixes, each before its children. The first `n_final` are sure to stay.
    cdef int32_t[:, ::1] found
    cdef Py_ssize_t n_records, n_final

    def __init__(self, Tally tally, Insertions insertions, rules, const uint8_t[::1] may_end):
        self.tally, self.projector, self.data = tally, tally.projector, tally.data
        self.insertions = insertions
        self.may_end, self.maximal, self.tests_support = may_end, rules.maximal, rules.tests_support
        self.min_items = rules.min_items
        self.max_items, self.max_elements, self.max_size = rules.limits
        self.tie_size = PY_SSIZE_T_MAX
        self.stops, self.children = np.zeros(64, STOP), np.empty((1024, 2), np.int32)
        self.stops[0].may_go_on = True
        self.wanted, self.found = np.empty(2 * self.data.n_items + 1, np.int32), np.empty((1024, 4), np.int32)

    def start(self, path, const int32_t[:, ::1] children):
        """Take over these rows of (step, support), which extend the pattern with the steps `path`."""
        self.size = self.n_records = self.n_final = 0
        for step in path:
            move(self, step, 0)
            self.size += 1
            self.stops[self.size].hi = 0
        self.base = self.size
        make_room(self, children.shape[0])
        self.children[:children.shape[0]] = children
        take_children(&self.stops[self.size], self, 0, children.shape[0])

    def run(self, Py_ssize_t work):
        """Go on for about this many matches. Says whether the walk has ended."""
        cdef Stop* stop
        cdef Py_ssize_t row
        with nogil:
            while work > 0 and self.size >= self.base and not self.is_past_limits:
                stop = &self.stops[self.size]
                if stop.next < stop.end:
                    row, stop.next = stop.next, stop.next + 1
                    work -= 32 + visit(self, self.children[row, STEP], self.children[row, SUPPORT])
                else:
                    if self.size > self.base:
                        self.n_records = max(stop.record, self.n_final)
                    self.size -= 1
        return self.size < self.base or self.is_past_limits

    def split(self):
        """Give up the later half of the children that wait nearest to the root, as arguments for `start`."""
        cdef Stop* stop
        for size in range(self.base, self.size):
            stop = &self.stops[size]
            if stop.next < stop.end:
                end, stop.end = stop.end, (stop.next + stop.end) // 2
                if size > self.base:
                    self.n_final = max(self.n_final, stop.record + 1)
                path = tuple([self.projector.steps[place] for place in range(1, size + 1)])
                return path, np.array(self.children[stop.end:end])
        return None

    def records(self, Py_ssize_t start=0):
        """Rows of (step, support, size, whether it is an answer) since the last `start`, from this row on."""
        return np.array(self.found[start:self.n_final])

    def counts(self):
        """For each size from 1, how many patterns were met, and how many of them skipped."""
        stops = np.asarray(self.stops)[1:]
        return np.column_stack([stops["n_met"], stops["n_skipped"]])[:len(np.trim_zeros(stops["n_met"], "b"))]

    def is_closed(self, steps):
        """For any pattern that occurs."""
        self.start(steps, np.zeros((0, 2), np.int32))
        self.threshold = self.projector.frames[self.size].matches.size
        return not list_children(self, False) and not self.insertions.exists(KEEPS_SUPPORT)

    @property
    def nbytes(self):
        return self.projector.nbytes + self.children.nbytes + self.found.nbytes


cdef inline Py_ssize_t visit(Descent self, Py_ssize_t step, Py_ssize_t support) except -1 nogil:
    """Go down to a child, unless its subtree can be skipped. Gives the work that it took."""
    cdef Stop* parent = &self.stops[self.size]
    cdef Py_ssize_t size = self.size + 1, n_children = parent.hi - parent.lo
    if support < self.threshold + (size > self.tie_size) or not (is_join(step) or parent.may_go_on):
        return 0
    # The siblings that are left, if their kinds are spread evenly.
    cdef Py_ssize_t siblings = parent.n_joins if is_join(step) else n_children - parent.n_joins
    move(self, step, siblings * (parent.end - parent.next + 1) // n_children)
    cdef Stop* stop = &self.stops[size]
    cdef Py_ssize_t work = self.projector.frames[size].matches.size
    stop.n_met += 1
    if (size < self.min_items and is_too_short(self, size)) or self.insertions.exists(KEEPS_ENDS):
        stop.n_skipped += 1
        return work
    if size > self.max_items or stop.n_elements > self.max_elements or stop.element_size > self.max_size:
        self.is_past_limits = True
        return work

    self.size = size
    cdef bint is_answer = list_children(self, size - 1 > self.base) < (1 if self.maximal else support)
    is_answer = is_answer and size >= self.min_items
    is_answer = is_answer and not (self.tests_support and self.insertions.exists(KEEPS_SUPPORT))
    record(self, step, support, is_answer)
    return 2 * work


cdef inline int move(Descent self, Py_ssize_t step, Py_ssize_t siblings) except -1 nogil:
    """Project one step further, and work out the new pattern's shape."""
    cdef Py_ssize_t size = self.size + 1
    if size >= self.stops.shape[0]:
        with gil:
            self.stops = np.concatenate([self.stops, np.zeros(size, STOP)])
    self.projector.allow_size(size)
    self.projector.steps[size] = step
    self.projector.project(size, siblings)
    cdef Stop* stop = &self.stops[size]
    cdef Stop* parent = stop - 1
    stop.n_elements = parent.n_elements + (not is_join(step))
    stop.element_size = parent.element_size * is_join(step) + 1
    stop.may_go_on = (size > 1 and parent.may_go_on) or self.insertions.may_start[item_of(step)]
    return self.insertions.enter(size, stop.n_elements)


cdef bint is_too_short(Descent self, Py_ssize_t size) except -1 nogil:
    """Whether too few sequences have enough events left to reach `min_items`."""
    cdef Matches* matches = &self.projector.frames[size].matches
    cdef Py_ssize_t i, first, sequence, previous = -1, count = 0, run = 0
    cdef const End* end
    for i in range(matches.size):
        end = <End*>(matches.data + i * self.projector.match_size)
        first = (<Span*>end).first if self.data.windowed else end.last
        if self.data.offsets[end.deadline] - self.data.offsets[first] > self.min_items - size:
            sequence = self.data.owner[first]
            while self.data.run_stops[run] <= first:
                run += 1
            count, previous = count + self.data.run_weights[run] * (sequence != previous), sequence
    return count < self.threshold


cdef Py_ssize_t list_children(Descent self, bint from_parent) except -1 nogil:
    """Find the frequent extensions. Gives the highest support among those that would be covers."""
    cdef Py_ssize_t i, step, support, best = 0, lo = self.stops[self.size - 1].hi if self.size else 0, hi = lo
    cdef Py_ssize_t last_item = item_of(self.projector.steps[self.size]), count
    cdef bint is_allowed
    # Without max_gap, what can follow a pattern can follow its prefix.
    from_parent = from_parent and not self.data.gapped
    if from_parent:
        count = want_from_parent(self, last_item)
        self.tally.want(&self.wanted[0], count)
        self.tally.run(self.size)
    else:
        self.tally.count_all(self.size, max(self.threshold, 1), ALL_GROUPS)
        count = self.tally.n_met
    make_room(self, lo + count)
    for i in range(count):
        step = self.wanted[i] if from_parent else self.tally.step_of[self.tally.met[i]]
        support = self.tally.support_of(step)
        is_allowed = not is_join(step) or (self.insertions.joins and item_of(step) > last_item)
        if support >= self.threshold and is_allowed:
            self.children[hi, STEP], self.children[hi, SUPPORT] = step, support
            hi += 1
            if is_join(step) or self.may_end[item_of(step)]:
                best = max(best, support)
    if not from_parent and hi - lo > 1:
        qsort(&self.children[lo, 0], hi - lo, 2 * sizeof(int32_t), by_step)
    take_children(&self.stops[self.size], self, lo, hi)
    return best


cdef inline Py_ssize_t want_from_parent(Descent self, Py_ssize_t last_item) except -1 nogil:
    cdef Stop* parent = &self.stops[self.size - 1]
    cdef Py_ssize_t i, step, count = 0
    cdef bint kind = is_join(self.projector.steps[self.size])
    for i in range(parent.lo, parent.hi):
        step = self.children[i, STEP]
        self.wanted[count] = step
        count += not is_join(step)
        self.wanted[count] = step_of(item_of(step), True)
        count += self.insertions.joins & (is_join(step) == kind) & (item_of(step) > last_item)
    return count


cdef inline int take_children(Stop* stop, Descent self, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    cdef Py_ssize_t i
    stop.lo = stop.next = lo
    stop.hi = stop.end = hi
    stop.n_joins = 0
    for i in range(lo, hi):
        stop.n_joins += is_join(self.children[i, STEP])
    return 0


cdef int by_step(const void* one, const void* other) noexcept nogil:
    return (<int32_t*>one)[STEP] - (<int32_t*>other)[STEP]


cdef inline int make_room(Descent self, Py_ssize_t n_children) except -1 nogil:
    if n_children > self.children.shape[0]:
        with gil:
            self.children = np.resize(self.children, (2 * n_children, 2))
    return 0


cdef inline int record(Descent self, Py_ssize_t step, Py_ssize_t support, bint is_answer) except -1 nogil:
    cdef Py_ssize_t row = self.n_records
    if row == self.found.shape[0]:
        with gil:
            self.found = np.resize(self.found, (2 * row, 4))
    self.found[row, STEP], self.found[row, SUPPORT] = step, support
    self.found[row, SIZE], self.found[row, IS_ANSWER] = self.size, is_answer
    self.stops[self.size].record, self.n_records = row, row + 1
    if is_answer:
        self.n_final, self.n_answers = row + 1, self.n_answers + 1
    return 0

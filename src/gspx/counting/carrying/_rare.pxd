# For a tally: the counts of the items that have no bit, from their lists.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from gspx.counting._sequences cimport poll
from gspx.counting.carrying._bits cimport first_in_all, prefetch
from gspx.counting.carrying._matches cimport Match, Range
from gspx.counting.carrying._tally cimport Tally
from gspx.counting.carrying._unions cimport range_of, sequence_of
from gspx.counting.carrying._weights cimport Weight, add_masked, clear


cdef enum:
    BATCH = 64  # lists that are fetched at a time


# A part of the lists of rare items, in one sequence.
cdef struct Stretch:
    int32_t start, stop
    int64_t visit


cdef inline int count_rare(
    Tally self, const Match* matches, Py_ssize_t size, bint joins, bint by_element, bint lists_met,
    bint weighs,
) except -1 nogil:
    cdef Py_ssize_t i, hi, sequence, done = 0, previous = -1, count = 0
    cdef Range within
    cdef Stretch[BATCH] batch
    for i in range(size):
        prefetch(&self.sets.rare_offsets[matches[min(i + 24, size - 1)].last])
        sequence = sequence_of(self, matches + i)
        self.visit += sequence != previous
        previous = sequence
        within = range_of(self, matches, size, i, joins)
        within.lo, done = max(within.lo, done), within.hi
        while True:
            hi = min(within.lo + 1, within.hi) if by_element else within.hi
            # The lists are far apart in memory. Gathered first, they are fetched side by side.
            batch[count] = Stretch(self.sets.rare_offsets[within.lo], self.sets.rare_offsets[hi], self.visit)
            prefetch(&self.sets.rare[batch[count].start])
            count += batch[count].start < batch[count].stop
            if count == BATCH:
                walk(self, batch, count, joins, lists_met, weighs)
                count = 0
            if not by_element:
                break
            within.lo = first_in_all(self.projector.element, self.projector.element_size, hi, within.hi)
            if within.lo >= within.hi:
                break
    return walk(self, batch, count, joins, lists_met, weighs)


cdef inline int walk(
    Tally self, const Stretch* batch, Py_ssize_t size, bint joins, bint lists_met, bint weighs
) except -1 nogil:
    cdef Py_ssize_t i, event, counter, work = 0, n_met = self.n_met, base = joins * self.n_ranks
    cdef int64_t seen, visit, first_visit = self.first_visit
    cdef uint32_t copies = self.weight
    cdef Weight weight
    cdef Weight* sums = <Weight*>&self.sums[0, 0] if weighs else NULL
    for i in range(size):
        visit = batch[i].visit
        if weighs:
            weight = (<const Weight*>&self.weights[self.holders[visit - first_visit], 0])[0]
        for event in range(batch[i].start, batch[i].stop):
            counter = base + self.sets.rare[event]
            seen = self.seen_in[counter]
            self.seen_in[counter] = visit
            if lists_met:
                self.met[n_met] = counter
                n_met += seen < first_visit
            if weighs:
                if lists_met and seen < first_visit:
                    clear(sums + counter, 1)
                add_masked(sums + counter, &weight, -<uint64_t>(seen != visit))
                continue
            if lists_met:
                self.counts[counter] &= -<uint32_t>(seen >= first_visit)
            self.counts[counter] += copies & -<uint32_t>(seen != visit)
        work += batch[i].stop - batch[i].start
    self.n_met = n_met
    return poll(self.projector.poller, work)

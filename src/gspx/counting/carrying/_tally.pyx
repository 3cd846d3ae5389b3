"""From the matches of a pattern to the supports of all its one-item extensions at once."""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from gspx.counting.carrying._bits cimport STRIDE, below, bits_in_all, first_in_all, lowest_bit, prefetch
from gspx.counting.carrying._index cimport MAX_WORDS, Cover, ItemSets, bit_of
from gspx.counting.carrying._loops cimport FewItems
from gspx.counting.carrying._matches cimport End, Match, Range, Span, next_last, own_range
from gspx.counting.carrying._projection cimport Matches, Projector
from gspx.counting.carrying._weights cimport LANES, N_BINS, Weight, add, add_masked, clear, weigh_bits
from gspx.counting._sequences cimport after, poll
from gspx.counting._steps cimport is_join, item_of

import numpy as np

cdef enum:
    BATCH = 64  # lists of rare items that are fetched at a time


# The words of items that are wanted, with their tables and their rows of `unions`.
cdef struct Words:
    Py_ssize_t count
    Py_ssize_t[MAX_WORDS] numbers
    const uint64_t* tables[MAX_WORDS]
    uint64_t* unions[MAX_WORDS]


# A part of the lists of rare items, in one sequence.
cdef struct Stretch:
    int32_t start, stop
    int64_t visit


@cython.final
cdef class Tally:
    """One thread's counts. Say which steps are wanted, `run`, and read `support_of` each.

    Where sequences have weights, `weigh` takes the place of `run`, and `weight_of` that of `support_of`.
    """

    def __init__(self, Projector projector, ItemSets sets):
        self.projector, self.data, self.sets = projector, projector.data, sets
        self.n_ranks = (self.data.n_items + 63) // 64 * 64
        ranks = np.asarray(sets.rank_of)
        self.counter_of = counters = np.column_stack([ranks, ranks + np.int32(self.n_ranks)]).ravel()
        self.step_of = steps = np.zeros(2 * self.n_ranks, np.int32)
        steps[counters] = np.arange(len(counters))
        self.counts = np.zeros(2 * self.n_ranks, np.uint32)
        self.unions = np.empty((sets.n_words, self.data.n_sequences + 1), np.uint64)
        self.seen_in = np.zeros(2 * self.n_ranks, np.int64)
        self.met = np.empty(2 * self.n_ranks + 1, np.int32)
        cdef Py_ssize_t rank
        for rank in range(min(self.data.n_items, 64 * sets.n_words + 1)):
            self.every_step[rank >> 6] |= bit_of(rank)

    def use_weights(self, const uint64_t[:, ::1] weights):
        """A row of four whole numbers for each sequence. They are read in place."""
        if weights.shape[0] != self.data.n_sequences or weights.shape[1] != LANES:
            raise ValueError(f"expected {LANES} weights for each of {self.data.n_sequences} sequences")
        self.weights = weights
        self.is_one_word = self.sets.n_words == 1 and self.data.n_items <= 64 and not self.data.baskets
        self.sums = np.zeros((2 * self.n_ranks, LANES), np.uint64)
        self.bins = np.zeros((N_BINS, LANES), np.uint64)
        self.holders = np.empty(self.data.n_sequences + 1, np.int32)

    cdef int want(self, const int32_t* steps, Py_ssize_t size) except -1 nogil:
        cdef Py_ssize_t i, rank
        memset(self.wanted, 0, sizeof(self.wanted))
        self.lists_met = False
        for i in range(size):
            rank = self.sets.rank_of[item_of(steps[i])]
            self.wanted[is_join(steps[i])][min(rank >> 6, self.sets.n_words)] |= bit_of(rank)
            self.counts[self.counter_of[steps[i]]] = 0
        return 0

    cdef int want_all(self) except -1 nogil:
        """For `weigh`."""
        cdef Py_ssize_t joins, rank
        want_every_step(self)
        for joins in range(1 + self.data.baskets):
            for rank in range(min(self.data.n_items, 64 * self.sets.n_words)):
                self.met[self.n_met] = joins * self.n_ranks + rank
                self.n_met += 1
        return 0

    cdef int count_all(self, Py_ssize_t size, Py_ssize_t least) except -1 nogil:
        """As `run`, for every step. Those that reach a support of `least`, 1 or more, are among `met`."""
        cdef Py_ssize_t joins, start, counter, with_bits = 64 * self.sets.n_words
        cdef const int32_t* counts = <int32_t*>&self.counts[0]
        cdef int32_t short_of, threshold = min(least, INT32_MAX)
        want_every_step(self)
        for joins in range(1 + self.data.baskets):
            memset(&self.counts[joins * self.n_ranks], 0, with_bits * sizeof(uint32_t))
        tally(self, size, False)
        for joins in range(1 + self.data.baskets):
            for start in range(joins * self.n_ranks, joins * self.n_ranks + with_bits, 16):
                short_of = -1  # most have none, which a few vector instructions tell
                for counter in range(16):
                    short_of &= counts[start + counter] - threshold
                for counter in range(start, start + 16 if short_of >= 0 else 0):
                    self.met[self.n_met] = counter
                    self.n_met += counts[counter] >= threshold
        return 0

    cdef int run(self, Py_ssize_t size) except -1 nogil:
        """Count the extensions of the projector's pattern of this size."""
        return tally(self, size, False)

    cdef Py_ssize_t weigh(self, Py_ssize_t size) except -1 nogil:
        """For each extension of that pattern, add up the weights of the sequences that hold it.

        Says how many `holders` the pattern has.
        """
        cdef Py_ssize_t joins, word, count = list_holders(self, size)
        for joins in range(1 + self.data.baskets):
            for word in range(self.sets.n_words):
                if self.wanted[joins][word]:
                    clear(sums_from(self, joins, 64 * word), 64)
            if self.wanted[joins][self.sets.n_words] and not self.lists_met:
                word = self.sets.n_words
                clear(sums_from(self, joins, 64 * word), self.n_ranks - 64 * word)
        tally(self, size, True)
        return count

    cdef int weigh_again(
        self, const uint64_t* unions, const int32_t* holders, Py_ssize_t size
    ) except -1 nogil:
        """With new weights, from the `unions` and `holders` that `weigh` left. Only if `is_one_word`."""
        weigh_bits(
            unions, holders, size, <const Weight*>&self.weights[0, 0], self.wanted[0][0],
            <Weight*>&self.bins[0, 0], sums_from(self, False, 0),
        )
        return poll(self.projector.poller, 4 * size)

    cdef Py_ssize_t weigh_pattern(self, Py_ssize_t size, Weight* total) except -1 nogil:
        """The same for the pattern itself."""
        cdef Py_ssize_t row, count = list_holders(self, size)
        clear(total, 1)
        for row in range(count):
            add(total, <const Weight*>&self.weights[self.holders[row], 0])
        return count


cdef inline int want_every_step(Tally self) except -1 nogil:
    cdef Py_ssize_t joins, word
    self.lists_met, self.n_met = True, 0
    for joins in range(2):
        for word in range(self.sets.n_words + 1):
            self.wanted[joins][word] = self.every_step[word]
    return 0


cdef inline Weight* sums_from(Tally self, bint joins, Py_ssize_t rank) noexcept nogil:
    return <Weight*>&self.sums[joins * self.n_ranks + rank, 0]


cdef Py_ssize_t list_holders(Tally self, Py_ssize_t size) except -1 nogil:
    cdef Matches matches = self.projector.frames[size].matches
    cdef const int32_t* lasts = <const int32_t*>matches.data  # the first field of a match
    cdef const int32_t* owner = &self.data.owner[0]
    cdef int32_t* holders = &self.holders[0]
    cdef Py_ssize_t i, sequence, previous = -1, count = 0
    cdef Py_ssize_t fields = self.projector.match_size // sizeof(int32_t)
    for i in range(matches.size):
        holders[count] = sequence = owner[lasts[i * fields]]
        count += sequence != previous
        previous = sequence
    return count


cdef inline int tally(Tally self, Py_ssize_t size, bint weighs) except -1 nogil:
    cdef Matches* matches = &self.projector.frames[size].matches
    cdef Py_ssize_t joins
    cdef bint by_element
    cdef Words words
    for joins in range(1 + self.data.baskets if matches.size else 0):
        if not list_words(self, joins, &words):
            continue
        # An earliest End stands for the later transactions that hold its element too.
        by_element = joins and not (self.data.windowed or self.data.gapped)
        if by_element:
            self.projector.load_element(size)
        if self.data.windowed:
            count_runs(self, <Span*>matches.data, matches.size, joins, &words, False, weighs)
        else:
            count_runs(self, <End*>matches.data, matches.size, joins, &words, by_element, weighs)
        poll(self.projector.poller, 2 * matches.size * (words.count + 1))
    return 0


cdef inline bint list_words(Tally self, bint joins, Words* words) except -1 nogil:
    """Says whether any step of this kind is wanted, with a bit or without."""
    cdef Py_ssize_t word, count = 0
    cdef bint follows = self.sets.has_follow and not joins
    for word in range(self.sets.n_words):
        words.numbers[count] = word
        words.tables[count] = &self.sets.follow[word, 0] if follows else &self.sets.held[word, 0, 0]
        words.unions[count] = &self.unions[count, 0]
        count += self.wanted[joins][word] != 0
    words.count = count
    return count or self.wanted[joins][self.sets.n_words] != 0


cdef inline int count_runs(
    Tally self, const Match* matches, Py_ssize_t size, bint joins, const Words* words, bint by_element,
    bint weighs,
) except -1 nogil:
    """Each run of sequences is counted as if they were single, and multiplied by its weight."""
    cdef const int32_t* stops = &self.data.run_stops[0]
    cdef Py_ssize_t length, run = 0, last_run = self.data.run_stops.shape[0] - 1
    self.first_visit = self.visit + 1
    while size:
        if last_run and matches[0].last >= stops[last_run - 1]:
            run = last_run
        while stops[run] <= matches[0].last:
            run += 1
        length = size if matches[size - 1].last < stops[run] else 1
        while length < size and matches[length].last < stops[run]:
            length += 1
        self.weight = self.data.run_weights[run]
        if words.count:
            count_words(self, matches, length, joins, words, by_element, weighs)
        if not self.wanted[joins][self.sets.n_words]:
            pass
        elif weighs:
            count_rare(self, matches, length, joins, by_element, self.lists_met, True)
        elif self.lists_met:
            count_rare(self, matches, length, joins, by_element, True, False)
        else:
            count_rare(self, matches, length, joins, by_element, False, False)
        matches, size = matches + length, size - length
    return 0


cdef inline int count_words(
    Tally self, const Match* matches, Py_ssize_t size, bint joins, const Words* words, bint by_element,
    bint weighs,
) except -1 nogil:
    cdef Py_ssize_t i, word, rows = 0
    cdef uint32_t* counts
    cdef FewItems few
    cdef bint is_one_each = self.sets.has_follow and not (by_element or self.data.gapped or weighs)
    if is_one_each:
        pass
    elif by_element and words.count == 1 and not self.data.spanned and list_few(self, words.numbers[0], &few):
        rows = size
        self.projector.loops.joining(
            <End*>matches, size, self.projector.element, self.projector.element_size, &few, words.unions[0]
        )
    elif words.count == 1:  # as constants, so that the loops over the words are unrolled
        rows = unite(self, matches, size, joins, words, 1)
    elif words.count == 2:
        rows = unite(self, matches, size, joins, words, 2)
    elif words.count == 3:
        rows = unite(self, matches, size, joins, words, 3)
    else:
        rows = unite(self, matches, size, joins, words, 4)
    for i in range(words.count):
        word = words.numbers[i]
        counts = &self.counts[joins * self.n_ranks + 64 * word]
        if is_one_each:
            self.projector.loops.count_bits(words.tables[i], <End*>matches, size, self.weight, counts)
        elif weighs:
            weigh_bits(
                words.unions[i], &self.holders[0], rows, <const Weight*>&self.weights[0, 0],
                self.wanted[joins][word], <Weight*>&self.bins[0, 0], sums_from(self, joins, 64 * word),
            )
        else:
            self.projector.loops.count_bits(words.unions[i], NULL, rows, self.weight, counts)
    return 0


# Each `unite` function gives one row for each sequence, and says how many there are. Where a sequence
# ends is unpredictable, so they clear the union with a mask and not in a branch.

cdef inline Py_ssize_t unite(
    Tally self, const Match* matches, Py_ssize_t size, bint joins, const Words* words, Py_ssize_t count
) except -1 nogil:
    if joins and not (self.data.windowed or self.data.gapped):
        return unite_elements(self, <End*>matches, size, words[0], count)
    if self.sets.has_follow:
        return unite_rows(<End*>matches, size, words[0], count)
    if joins:
        return unite_ranges(self, matches, size, True, words[0], count)
    return unite_ranges(self, matches, size, False, words[0], count)


cdef inline Py_ssize_t unite_rows(
    const End* ends, Py_ssize_t size, Words words, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i, j, row = -1, previous = -1
    cdef uint64_t is_new
    cdef uint64_t[MAX_WORDS] items = [0, 0, 0, 0]
    for i in range(size):
        is_new = ends[i].deadline != previous
        previous = ends[i].deadline
        row += is_new
        for j in range(count):
            words.unions[j][row] = items[j] = items[j] & (is_new - 1) | words.tables[j][ends[i].last]
    return row + 1


cdef inline Py_ssize_t unite_ranges(
    Tally self, const Match* matches, Py_ssize_t size, bint joins, Words words, Py_ssize_t count
) except -1 nogil:
    cdef Py_ssize_t i, j, lo, hi, sequence, done = 0, row = -1, previous = -1
    cdef Py_ssize_t top = self.sets.n_tiers - 1, stride = self.sets.held.shape[2]
    cdef const Cover* cover
    cdef uint64_t is_new
    cdef uint64_t[MAX_WORDS] items = [0, 0, 0, 0]
    cdef Range within
    for i in range(size):
        sequence = sequence_of(self, matches + i)
        is_new, previous = sequence != previous, sequence
        row += is_new
        for j in range(count):
            items[j] &= is_new - 1
        within = range_of(self, matches, size, i, joins)
        lo, hi = within.lo, within.hi
        if hi - lo >= 2 << top:
            lo, done = max(lo, done), hi
            while hi - lo >= 2 << top:
                for j in range(count):
                    items[j] |= words.tables[j][top * stride + lo]
                lo += 1 << top
        cover = &self.sets.covers[max(hi - lo, 0)]
        for j in range(count):
            items[j] |= (words.tables[j][lo + cover.first] | words.tables[j][lo + cover.second]) & cover.mask
            words.unions[j][row] = items[j]
    return row + 1


cdef inline Py_ssize_t unite_elements(
    Tally self, const End* ends, Py_ssize_t size, Words words, Py_ssize_t count
) except -1 nogil:
    cdef Py_ssize_t i, j, lo, hi, sequence, row = -1, previous = -1
    cdef uint64_t is_new, bits, missing
    cdef uint64_t[MAX_WORDS] items = [0, 0, 0, 0]
    for i in range(size):
        sequence = sequence_of(self, ends + i)
        is_new, previous = sequence != previous, sequence
        row += is_new
        for j in range(count):
            items[j] &= is_new - 1
        lo, hi, missing = ends[i].last, min(ends[i].deadline, next_last(ends, size, i)), 1
        while lo < hi and missing:
            bits = bits_in_all(self.projector.element, self.projector.element_size, lo) & below(hi - lo)
            while bits:
                missing = 0
                for j in range(count):
                    items[j] |= words.tables[j][lo + lowest_bit(bits)]
                    missing |= self.wanted[1][words.numbers[j]] & ~items[j]
                bits &= (bits - 1) & -<uint64_t>(missing != 0)
            lo += STRIDE
        for j in range(count):
            words.unions[j][row] = items[j]
    return row + 1


cdef inline Py_ssize_t sequence_of(Tally self, const Match* match) noexcept nogil:
    """A number that tells it from the others: without max_span, a deadline is the end of a sequence."""
    return self.data.owner[match.last] if self.data.spanned else match.deadline


cdef inline bint list_few(Tally self, Py_ssize_t word, FewItems* few) except -1 nogil:
    cdef uint64_t wanted = self.wanted[1][word]
    cdef Py_ssize_t rank
    few.count = 0
    while wanted and few.count < self.projector.loops.few:
        rank = 64 * word + lowest_bit(bit_of(lowest_bit(wanted)))  # transposing twice gives the rank back
        few.bitmaps[few.count] = self.projector.shared_bitmap(self.sets.ranked[rank])
        if few.bitmaps[few.count] == NULL:
            return False
        few.bits[few.count] = bit_of(rank)
        few.count += 1
        wanted &= wanted - 1
    return wanted == 0


cdef inline Range range_of(
    Tally self, const Match* matches, Py_ssize_t size, Py_ssize_t i, bint joins
) noexcept nogil:
    """The positions whose items extend match i."""
    if Match is Span:
        if not joins:
            return Range(
                after(self.data, matches[i].last), min(matches[i].deadline, self.data.reach[matches[i].first])
            )
    return own_range(self.data, matches, size, i, joins)


cdef inline int count_rare(
    Tally self, const Match* matches, Py_ssize_t size, bint joins, bint by_element, bint lists_met,
    bint weighs,
) except -1 nogil:
    """Count the items that have no bit, by walking their lists."""
    cdef Py_ssize_t i, hi, sequence, done = 0, previous = -1, count = 0
    cdef Range within
    cdef Stretch[BATCH] batch
    for i in range(size):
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
    cdef Weight* sums = sums_from(self, False, 0) if weighs else NULL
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

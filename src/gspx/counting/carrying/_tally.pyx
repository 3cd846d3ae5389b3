"""From the matches of a pattern to the supports of all its one-item extensions at once."""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, uint32_t, uint64_t
from libc.string cimport memset

from gspx.counting._sequences cimport poll
from gspx.counting._steps cimport is_join, item_of
from gspx.counting.carrying._bits cimport highest_bit, lowest_bit
from gspx.counting.carrying._index cimport ALL_GROUPS, ItemSets, bit_of, words_of
from gspx.counting.carrying._loops cimport FewItems
from gspx.counting.carrying._matches cimport End, Match, Span
from gspx.counting.carrying._projection cimport Matches, Projector
from gspx.counting.carrying._rare cimport count_rare
from gspx.counting.carrying._unions cimport Words, unite
from gspx.counting.carrying._weights cimport LANES, N_BINS, Weight, add, clear, weigh_bits

import numpy as np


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
        self.lists_met, self.least = False, INT32_MAX
        for i in range(size):
            rank = self.sets.rank_of[item_of(steps[i])]
            self.wanted[is_join(steps[i])][min(rank >> 6, self.sets.n_words)] |= bit_of(rank)
            self.counts[self.counter_of[steps[i]]] = 0
        return 0

    cdef int want_all(self) except -1 nogil:
        """For `weigh`."""
        cdef Py_ssize_t joins, rank
        want_groups(self, ALL_GROUPS)
        for joins in range(1 + self.data.baskets):
            for rank in range(min(self.data.n_items, 64 * self.sets.n_words)):
                self.met[self.n_met] = joins * self.n_ranks + rank
                self.n_met += 1
        return 0

    cdef int count_all(self, Py_ssize_t size, Py_ssize_t least, unsigned groups) except -1 nogil:
        """As `run`, for all steps of these groups. Those that reach `least`, 1 or more, are among `met`."""
        cdef Py_ssize_t joins, word
        cdef uint64_t ranks
        want_groups(self, groups)
        self.least = min(least, INT32_MAX)
        memset(self.reached, 0, sizeof(self.reached))
        for joins in range(1 + self.data.baskets):
            word = min(highest_bit(2 * words_of(self.sets, groups, joins) + 1), self.sets.n_words)
            memset(&self.counts[joins * self.n_ranks], 0, 64 * word * sizeof(uint32_t))
        tally(self, size, False)
        for joins in range(1 + self.data.baskets):
            for word in range(self.sets.n_words):
                ranks = self.reached[joins][word]
                while ranks:
                    self.met[self.n_met] = joins * self.n_ranks + 64 * word + lowest_bit(ranks)
                    self.n_met += 1
                    ranks &= ranks - 1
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


cdef inline int want_groups(Tally self, unsigned groups) except -1 nogil:
    cdef Py_ssize_t joins, word
    cdef unsigned words
    self.lists_met, self.n_met = True, 0
    for joins in range(2):
        words = words_of(self.sets, groups, joins)
        for word in range(self.sets.n_words + 1):
            self.wanted[joins][word] = self.every_step[word] & -<uint64_t>(words >> word & 1)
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
    self.n_seen = 0
    for joins in range(1 + self.data.baskets if matches.size else 0):
        if not list_words(self, joins, &words):
            continue
        self.n_seen = 0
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
        rows = size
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
    self.n_seen += rows * self.weight
    for i in range(words.count):
        word = words.numbers[i]
        counts = &self.counts[joins * self.n_ranks + 64 * word]
        if weighs:
            weigh_bits(
                words.unions[i], &self.holders[0], rows, <const Weight*>&self.weights[0, 0],
                self.wanted[joins][word], <Weight*>&self.bins[0, 0], sums_from(self, joins, 64 * word),
            )
        else:
            self.reached[joins][word] = self.projector.loops.count_bits(
                words.tables[i] if is_one_each else words.unions[i], <End*>matches if is_one_each else NULL,
                rows, self.weight, counts, self.least,
            )
    return 0


cdef inline bint list_few(Tally self, Py_ssize_t word, FewItems* few) except -1 nogil:
    cdef uint64_t wanted = self.wanted[1][word]
    cdef Py_ssize_t rank
    if self.lists_met and self.data.n_items > self.projector.loops.few:
        return False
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

"""Where given patterns are in a Database."""

import functools

import numpy as np

from gspx._util.arrays import Int32s, Int64s, lengths_of, offsets_of, take_rows
from gspx.counting.backends import counter_for, supports_counter
from gspx.counting.extended import extended_sequences
from gspx.counting.interface import Holders, LocalCounter
from gspx.data.database import Database
from gspx.data.vocabulary import Vocabulary
from gspx.model.labels import codes_of
from gspx.model.patterns import PatternSet
from gspx.model.steps import item_of
from gspx.options.budget import Budget
from gspx.options.constraints import Constraints
from gspx.options.plan import Backend


class Matcher:
    """Some patterns, and a Database that may have other items, or spell its whole numbers otherwise."""

    def __init__(
        self,
        db: Database,
        patterns: PatternSet,
        constraints: Constraints,
        budget: Budget,
        backend: Backend = "auto",
    ) -> None:
        vocabulary, patterns = Vocabulary(db.labels, constraints.taxonomy), patterns.restricted()
        self._trie = patterns.trie
        self._nodes, self._places = np.unique(patterns.nodes, return_inverse=True)
        self._labels = vocabulary.spell(patterns.labels)
        self._db, self._settings = db, (constraints, budget, backend)
        self._extended = functools.partial(
            extended_sequences, constraints=vocabulary.translate(constraints), budget=budget
        )

    @functools.cached_property
    def _counter(self) -> LocalCounter:
        return self._with_items(counter_for(self._extended(self._db), *self._settings))

    def _with_items(self, counter: LocalCounter) -> LocalCounter:
        """It leaves out the events of items that none of these patterns has."""
        used = np.zeros(len(self._labels), bool)
        used[item_of(self._trie.step)] = True
        counter.use_items(np.where(used, codes_of(counter.labels, self._labels), -1))
        return counter

    def supports(self) -> Int64s:
        counter = self._with_items(supports_counter(self._db, *self._settings, self._extended))
        if not len(self._nodes):
            return np.zeros(0, np.int64)
        return counter.supports(self._trie, self._nodes).astype(np.int64)[self._places]

    def holders(self) -> Holders:
        """Of each pattern, in the order given."""
        found = self._counter.holders(self._trie, self._nodes)
        sequences, offsets = self._in_order(found.sequences, found.offsets)
        if self._counter.measure.counts_repeats:
            return Holders(offsets, sequences, self._in_order(found.counts, found.offsets)[0])
        return Holders(offsets, sequences, np.ones(len(sequences), np.int32))

    def sequences(self) -> tuple[Int32s, Int64s]:
        """The sequences that hold each pattern, end to end, and where each pattern's start."""
        found = self._counter.holders(self._trie, self._nodes)
        return self._in_order(found.sequences, found.offsets)

    def earliest(self, patterns: Int64s, offsets: Int64s, counts: Int32s | None = None) -> Int32s:
        """As `LocalCounter.earliest`, with patterns numbered as given. By default, one match each."""
        counts = np.ones(len(patterns), np.int32) if counts is None else counts
        return self._counter.earliest(self._trie, self._nodes, self._places[patterns], offsets, counts)

    def _in_order(self, values: Int32s, offsets: Int64s) -> tuple[Int32s, Int64s]:
        """From a row of values for each node to one for each pattern."""
        if len(values) > 64 * len(offsets):
            cuts = offsets.tolist()
            parts = [values[cuts[place] : cuts[place + 1]] for place in self._places.tolist()]
            return np.concatenate(parts), offsets_of(lengths_of(offsets)[self._places])
        indices, offsets = take_rows(offsets, self._places)
        return values[indices], offsets

"""Which frequent patterns go into the result."""

from collections.abc import Hashable, Sequence

import numpy as np

from gspx._util.arrays import Flags, Int32s, Int64s
from gspx.model.patterns import PatternSet
from gspx.model.trie import Trie
from gspx.options.plan import Plan
from gspx.search.covers import uncovered
from gspx.search.filters import Filters
from gspx.search.findings import by_support
from gspx.search.gsp.level import Level
from gspx.search.hierarchy import Hierarchy

_SAMPLED = 20_000  # closed patterns are counted until a level has this many, as it takes a second pass


class Selection:
    """Takes the levels in one by one, and keeps them in `trie`."""

    def __init__(self, plan: Plan, labels: Sequence[Hashable], hierarchy: Hierarchy | None) -> None:
        self._plan, self._labels, self._hierarchy = plan, labels, hierarchy
        self._query = query = plan.query
        self._filters = Filters(query, labels)
        self._chosen: list[Flags] = []
        self._n_settled = 0  # of those levels: a limit can stop `add` halfway
        self._best: Int32s = np.zeros(0, np.int32)  # the top k supports of the settled patterns
        self.trie = Trie()
        self.n_closed: list[int] = []  # in the first levels, whatever the filters say
        # Covers are sought one step away. A filter may pass a cover further off and none on the way to it.
        self._is_exact = not query.condenses or not (
            (plan.constraints.max_gap is not None and (query.starts_with or query.ends_with))
            or (hierarchy and (query.filter_items or query.min_items or not query.repeats))
        )

    def add(self, level: Level) -> None:
        trie = self.trie
        trie.append(level.prefix + (trie.starts[-2] if trie.depth else -1), level.step, level.support)
        passes = self._filters.advance(level.prefix, level.step)
        self._chosen.append(passes.copy())
        if self._query.condenses:
            self._drop_covered(level, passes)
        # Whether a pattern is covered stays open until the next level is in.
        self._n_settled = size = trie.depth - self._query.condenses
        # What is maximal depends on the threshold, so that must not rise.
        if size and self._is_exact and self._query.top_k and not self._query.maximal:
            supports = trie.support[trie.starts[size - 1] : trie.starts[size]]
            self._best = self._with_best(supports[self._chosen[size - 1]])

    def _drop_covered(self, level: Level, passes: Flags) -> None:
        trie, maximal, check = self.trie, self._query.maximal, self._plan.budget.check
        if trie.depth > 1:
            shorter = trie.support[trie.starts[-3] : trie.starts[-2]]
            self._chosen[-2] &= self._uncovered(
                level if passes.all() else level.where(passes), shorter, maximal
            )
            if len(self.n_closed) == trie.depth - 2 and len(level.step) < _SAMPLED:
                self.n_closed.append(int(np.count_nonzero(self._uncovered(level, shorter, maximal=False))))
        if self._hierarchy and self._is_exact and passes.any():
            start = trie.starts[-2]
            for nodes, special in self._hierarchy.specialisations(trie, start + passes.nonzero()[0]):
                check()
                covered = nodes if maximal else nodes[trie.support[nodes] == trie.support[special]]
                self._chosen[-1][covered - start] = False

    def _uncovered(self, covers: Level, supports: Int32s, maximal: bool) -> Flags:
        """For each pattern of the level before, with these supports."""
        flags = np.ones(len(supports) + 1, bool)  # the last takes what is not contiguous
        for subs in covers.subs:
            self._plan.budget.check()
            flags[subs if maximal else subs[supports.take(subs) == covers.support]] = False
        return flags[:-1]

    def _with_best(self, supports: Int32s) -> Int32s:
        """The top k of these and those so far, the least first."""
        supports, top_k = np.concatenate([self._best, supports]), self._query.top_k or 0
        return np.partition(supports, -top_k)[-top_k:] if len(supports) >= top_k else supports

    @property
    def threshold(self) -> int:
        """The support that a longer pattern needs to get into the top k. A tie loses to the shorter."""
        return int(self._best[0]) + 1 if len(self._best) == self._query.top_k else 1

    def leads_on(self, level: Level, threshold: int) -> bool:
        """Whether a pattern that is longer than this latest level may reach the threshold and pass."""
        if level.support.max(initial=0) < threshold:
            return False
        needed = self._filters.needed_for_longer(self._plan.constraints.max_gap is not None)
        return needed is None or bool((needed & (level.support >= threshold)).any())

    def contenders(self, part: Level) -> Level:
        """Some patterns of the next level, less those that rank below the top k, as all they lead to does."""
        top_k = self._query.top_k
        if top_k is None or self._query.condenses or len(self._best) + len(part.step) <= top_k:
            return part
        passes = self._filters.passes(part.prefix, part.step)
        best = self._with_best(part.support[passes])
        if len(best) < top_k:
            return part
        ties = part.support == best[0]
        places_left = np.count_nonzero(best == best[0]) - np.count_nonzero(self._best == best[0])
        ties_before = (ties & passes).cumsum() - passes
        return part.where((part.support > best[0]) | (ties & (ties_before < places_left)))

    def patterns(self, complete: bool) -> PatternSet:
        """In the order of a result. Unless the search is `complete`, only those that are settled."""
        chosen = self._chosen
        if self._query.condenses and not complete:
            chosen = chosen[: self._n_settled] if self._is_exact else []
        nodes: Int64s = np.concatenate([np.zeros(0, bool), *chosen]).nonzero()[0]
        patterns = PatternSet(self.trie, by_support(self.trie, nodes), self._labels)
        if not self._is_exact:
            patterns = patterns.take(uncovered(patterns, self._plan))
        if self._query.top_k and not complete and len(patterns):
            # A longer pattern may still come before the others.
            frontier = self.trie.starts[min(self._n_settled, self.trie.depth - 1)]
            patterns = patterns.take(patterns.supports >= self.trie.support[frontier:].max())
        return patterns.take(slice(self._query.top_k))

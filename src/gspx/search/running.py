"""From a counter and a plan to the ordered patterns: which search runs, and when another takes over."""

from typing import TYPE_CHECKING, Protocol, runtime_checkable

from gspx.counting.interface import Counter
from gspx.errors import LimitError
from gspx.model.levels import Progress
from gspx.model.trie import Trie
from gspx.options.plan import Plan
from gspx.search import top_k_from_closed
from gspx.search.closed import rules
from gspx.search.closed.handover import allowance
from gspx.search.findings import PATTERNS, Findings
from gspx.search.gsp.admission import TooMany
from gspx.search.gsp.loop import LevelLoop
from gspx.search.items import FrequentItems
from gspx.search.top_k import top_k

if TYPE_CHECKING:
    from gspx.counting.carrying.block import Block


@runtime_checkable
class Projecting(Protocol):
    """A counter that can extend any pattern, and not just those of a level."""

    def whole_block(self, trie: Trie, merges: bool = False) -> "Block": ...


def search(counter: Counter, plan: Plan, progress: Progress | None) -> Findings:
    """A `LimitError` has the `Findings` that were settled by then as its `partial`, or None."""
    rounds = _Rounds(counter, plan, progress)
    least = min(plan.query.threshold(counter.measure), counter.measure.total + 1)
    if plan.query.top_k and not plan.query.maximal:
        return top_k(rounds, plan.query, least, counter.item_supports())
    return rounds.search_at(least)


class _Rounds:
    """Listing takes the least time for each pattern, so it goes first. If it lists far more than the answer
    needs, the search for closed patterns takes over, for this threshold and any later one."""

    def __init__(self, counter: Counter, plan: Plan, progress: Progress | None) -> None:
        self._counter, self._plan, self._progress = counter, plan, progress
        wants_closed = plan.query.condenses or top_k_from_closed.applies(plan)
        self._has_choice = wants_closed and isinstance(counter, Projecting) and rules.applies(plan)
        self._lists = True

    def search_at(self, threshold: int) -> Findings:
        items = FrequentItems.of(self._counter, threshold)
        listed = None
        if self._lists:
            loop = LevelLoop(self._counter, items, self._plan, threshold)
            try:
                return self._list(loop, self._has_choice)
            except (TooMany, LimitError) as error:
                listed = loop.findings(complete=False)
                if not self._has_choice:
                    assert isinstance(error, LimitError)
                    error.partial = listed
                    raise
            self._lists = False
            listed = listed._replace(patterns=listed.patterns.restricted(), has_rule_supports=False)
            del loop
        try:
            return self._search_closed(items, threshold)
        except rules.PastLimits:
            self._lists, self._has_choice = True, False
        except LimitError as error:
            if listed and (not error.partial or len(error.partial.patterns) < len(listed.patterns)):
                error.partial = listed
            raise
        self._plan.budget.memory.release(PATTERNS)
        return self.search_at(threshold)

    def try_at(self, threshold: int, most: int) -> Findings | None:
        """By listing alone. None if that takes more than so many patterns, or meets a limit."""
        loop = LevelLoop(self._counter, FrequentItems.of(self._counter, threshold), self._plan, threshold)
        loop.allowance = most
        try:
            return self._list(loop, may_hand_over=False)
        except (TooMany, LimitError):
            self._plan.budget.memory.release(PATTERNS)
            return None

    def _list(self, loop: LevelLoop, may_hand_over: bool) -> Findings:
        query = self._plan.query
        for level in loop.levels():
            if self._progress:
                self._progress(level)
            if may_hand_over:
                loop.allowance = allowance(loop, query)
        may_go_on = query.top_k and not query.condenses  # with few patterns, which leave the counter its room
        if not may_go_on:
            self._counter.release()
        return loop.findings(complete=True)

    def _search_closed(self, items: FrequentItems, threshold: int) -> Findings:
        from gspx.search.closed.search import ClosedSearch  # it needs the extension

        counter, plan = self._counter, self._plan
        assert isinstance(counter, Projecting)
        plan.budget.memory.release(PATTERNS)
        counter.release()
        counter.use_items(items.codes)
        block = counter.whole_block(items.trie(), merges=True)
        if plan.query.condenses:
            return ClosedSearch(block, items, plan, threshold).run(self._progress)
        try:
            closed_plan = top_k_from_closed.closed_plan(plan)
            closed = ClosedSearch(block, items, closed_plan, threshold, is_answer=False)
            return top_k_from_closed.top_subpatterns(closed.run(self._progress), plan)
        except LimitError as error:
            error.partial = None
            raise

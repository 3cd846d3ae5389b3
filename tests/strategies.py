"""Small random problems, in every combination of constraints."""

from typing import NamedTuple

import brute
from hypothesis import strategies as st

import gspx

ITEMS = "abcd"
LABELS = ITEMS + "XY"


class Problem(NamedTuple):
    sequences: list
    times: list | None
    ties: str
    constraints: dict

    @property
    def db(self):
        return gspx.Database.from_sequences(self.sequences, self.times, ties=self.ties)

    @property
    def timed(self):
        return brute.timed(self.sequences, self.times, self.ties)


def some_of(**options):
    return st.fixed_dictionaries({}, optional=options)


def label_lists(most=2):
    return st.lists(st.sampled_from(LABELS), min_size=1, max_size=most, unique=True)


@st.composite
def taxonomies(draw):
    order = draw(st.permutations(LABELS))
    return {
        child: draw(st.lists(st.sampled_from(order[place + 1 :]), max_size=2))
        for place, child in enumerate(order[:-1])
    }


@st.composite
def problems(draw):
    most = draw(st.sampled_from([1, 2, 3]))
    transaction = st.lists(st.sampled_from(ITEMS), min_size=draw(st.sampled_from([1, 1, 0])), max_size=most)
    sequence = st.integers(0, 5).flatmap(lambda n: st.lists(transaction, min_size=5 - n, max_size=5 - n))
    sequences = draw(st.lists(sequence, min_size=1, max_size=5))
    times = None
    if draw(st.booleans()):
        times = [
            sorted(draw(st.lists(st.integers(-3, 8), min_size=len(s), max_size=len(s)))) for s in sequences
        ]
    constraints = draw(
        some_of(
            min_gap=st.integers(0, 2),
            max_gap=st.integers(0, 5),
            window=st.integers(0, 3),
            max_span=st.integers(0, 7),
            taxonomy=taxonomies(),
        )
    )
    if constraints.get("min_gap", -1) >= constraints.get("max_gap", 9):
        constraints["max_gap"] += constraints["min_gap"] + 1
    if draw(st.integers(0, 5)) == 5:
        constraints["exclude"] = draw(label_lists(1))
    return Problem(sequences, times, draw(st.sampled_from(["merge", "order"])), constraints)


def patterns():
    return st.lists(label_lists(), min_size=1, max_size=3).map(lambda p: tuple(tuple(sorted(e)) for e in p))

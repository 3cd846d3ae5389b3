"""Our `GSP` beside the real one, on data that its faults spare. `.ci/compat` also runs gsppy's own tests."""

import random

import pytest

from gspx.compat.gsppy import GSP, Sequence

peer = pytest.importorskip("gsppy")


@pytest.mark.parametrize("seed", range(24))
def test_levels_their_order_and_the_calls_of_hooks(seed):
    # With no item twice in a sequence, it has no repeats to miss and no need to backtrack.
    rng = random.Random(seed)
    rows = [rng.sample("abcde", rng.randint(1, 5)) for _ in range(8)] + [list("qrstuvw")]
    options, hooks = {}, {}
    if seed % 2:
        rows = [list(zip(row, sorted(rng.choices(range(8), k=len(row))), strict=True)) for row in rows]
        options = {"mingap": rng.choice([None, 0, 1, 1.5]), "maxgap": rng.choice([None, 3]), "maxspan": 5}
    if seed % 3 == 0:
        rows = [[row[start : start + 2] for start in range(0, len(row), 2)] for row in rows]
        rows[-1] += rows[-1][-1:] * 3  # longer than any pattern, so that the level it drops is empty
    if seed % 4 == 0:
        options["pruning_strategy"] = peer.FrequencyBasedPruning(3)
    if seed % 5 == 0:
        hooks["preprocess_fn"] = lambda transactions: transactions[1:]

    def outcome(kind):
        seen = []

        def keep(pattern, support, context):
            seen.append((pattern, support, dict(context)))
            return pattern != ("a", "b")

        miner = kind(rows, **options)
        results = [miner.search(0.2, **hooks), miner.search(0.2, candidate_filter_fn=keep, **hooks)]
        levels = [[list(level.items()) for level in result] for result in results]
        return levels, seen, miner.transactions, miner.unique_candidates, miner.max_size

    assert outcome(GSP) == outcome(peer.GSP)


def test_sequences_are_instances_of_either_class():
    [[found]] = GSP([["a"], ["a"]]).search(return_sequences=True)
    assert found == peer.Sequence(("a",), 2)
    assert isinstance(found, Sequence)

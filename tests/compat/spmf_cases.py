"""Seeded commands for `gspx spmf`, with their answers by brute force."""

import math
import random
from fractions import Fraction
from typing import NamedTuple

import brute

from gspx.cli import main

# Written out again, from what the jar says of each algorithm.
PARAMETERS = {
    **dict.fromkeys(["GSP", "SPADE", "CM-SPADE", "ClaSP", "CM-ClaSP", "CloSpan", "MaxSP"], "minsup ids"),
    **dict.fromkeys(["PrefixSpan", "BIDE+"], "minsup max_items ids"),
    "SPAM": "minsup min_items max_items max_gap ids",
    "CM-SPAM": "minsup min_items max_items include max_gap ids",
    "VMSP": "minsup max_items max_gap ids",
    "TKS": "top_k min_items max_items include max_gap ids",
}


class Case(NamedTuple):
    algorithm: str
    sequences: list
    options: dict

    @property
    def has_baskets(self):
        return any(len(items) > 1 for sequence in self.sequences for items in sequence)

    def command(self, folder, name):
        """ALGORITHM IN OUT ARGS, with IN written."""
        lines = ("".join(f"{' '.join(map(str, t))} -1 " for t in s) + "-2\n" for s in self.sequences)
        (folder / f"{name}.txt").write_text("".join(lines))
        values = (self.options.get(parameter, "") for parameter in PARAMETERS[self.algorithm].split())
        arguments = [",".join(map(str, v)) if isinstance(v, list) else str(v) for v in values]
        return [self.algorithm, str(folder / f"{name}.txt"), str(folder / f"{name}.out"), *arguments]

    def ours(self, folder):
        assert main(["spmf", "run", *self.command(folder, "ours")]) == 0
        return (folder / "ours.out").read_text().splitlines()

    def right(self, **changes):
        """What `parse` should give."""
        options, data = self.options | changes, brute.timed(self.sequences)
        share = Fraction(options.pop("minsup", "0%")[:-1]) / 100
        show_ids, gap = options.pop("ids", "") == "true", options.get("max_gap")
        closed = self.algorithm in ("ClaSP", "CM-ClaSP", "CloSpan", "BIDE+")
        longest = options.pop("max_items", math.inf)
        threshold = max(1, math.ceil(share * len(data)))
        mined = brute.mine(data, threshold, closed=closed, max_items=longest + closed, **options)
        found = {p: n for p, n in mined if brute.size(p) <= longest}
        if self.algorithm in ("VMSP", "MaxSP"):
            found = {
                p: n for p, n in found.items() if not any(brute.covers(q, p, None, False) for q in found)
            }
        return sorted(
            (p, n, brute.holders(data, p, max_gap=gap) if show_ids else []) for p, n in found.items()
        )


def parse(lines):
    found = []
    for line in lines:
        text, _, rest = line.partition("#SUP:")
        support, _, ids = rest.partition("#SID:")
        pattern = tuple(tuple(map(int, element.split())) for element in text.split("-1")[:-1])
        found.append((pattern, int(support), list(map(int, ids.split()))))
    return sorted(found)


def cases(algorithm, count):
    for seed in range(count):
        rng = random.Random(f"{algorithm} {seed}")
        items, widest = [1, 2, 3, 10], 1 + seed % 2
        sequences = [
            [sorted(rng.sample(items, rng.randint(1, widest))) for _ in range(rng.randint(1, 6 - widest))]
            for _ in range(rng.choice([4, 8]))
        ]
        drawn = {
            "minsup": rng.choice(["25%", "30%", "37.5%", "50%"]),
            "top_k": rng.randint(1, 12),
            "min_items": rng.randint(1, 2),
            "max_items": rng.randint(2, 4),
            "include": rng.sample(items, rng.randint(1, 2)),
            "max_gap": rng.randint(1, 3),
            "ids": rng.choice(["true", "true", "false"]),
        }
        first, *others = PARAMETERS[algorithm].split()
        chosen = [first, *(name for name in others if rng.random() < (0.8 if name == "ids" else 0.35))]
        yield Case(algorithm, sequences, {name: drawn[name] for name in chosen})

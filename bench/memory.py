"""The measured peak of a search, as a share of its memory_limit."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import gspx
from bench import inputs, workloads
from bench.timing import in_child, peak_memory, print_table
from bench.workloads import Workload

LIMITS = (10, 20, 40, 64, 100, 200)  # in MB


def heartbeats(length: int) -> tuple[Any, dict[str, Any]]:
    return [[0] * length] * 100, {"min_support": 100, "max_gap": 1}


SHAPES = {
    "heartbeats of 1,000": lambda: heartbeats(1000),
    "heartbeats of 2,000": lambda: heartbeats(2000),
    "4 million events": lambda: (
        np.random.default_rng(0).integers(0, 7, (200_000, 20)),
        {"min_support": 1, "max_items": 3},
    ),
    "2^40 patterns": lambda: ([list(range(40))] * 2, {"min_support": 2}),
}


def peak(case: Workload | str, limit: int) -> tuple[float, bool]:
    """As a share of the limit, and whether the call was refused."""
    if isinstance(case, str):
        sequences, options = SHAPES[case]()
        db = gspx.Database.from_sequences(sequences)
    else:
        db, options = case.read(), dict(case.options)
        if "taxonomy" in options:
            options["taxonomy"] = gspx.Taxonomy.read(options["taxonomy"])
    gspx.mine([list(range(16))] * 2, 2, closed=True)  # loads the modules
    refusals = []

    def mine() -> None:
        try:
            gspx.mine(db, **options, memory_limit=f"{limit}MB")
        except gspx.LimitError:
            refusals.append(limit)

    return peak_memory(mine) / (limit * 1e6), bool(refusals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with workloads.json (default: Quest-style data)")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    args = parser.parse_args()
    shares = []

    def rows(cases: list[Workload | str]) -> Iterator[list[str]]:
        for case in cases:
            name = case if isinstance(case, str) else case.name
            if not args.only or name in args.only:
                peaks = [in_child(peak, case, limit) for limit in LIMITS]
                shares.extend(share for share, _ in peaks)
                yield [name, *(f"{share:.2f}{' refused' * refused}" for share, refused in peaks)]

    with tempfile.TemporaryDirectory() as folder:
        chosen = workloads.load(args.data.resolve()) if args.data else inputs.generate(Path(folder))
        chosen += inputs.like_logs(Path(folder))
        print_table(["Workload", *(f"{limit} MB" for limit in LIMITS)], rows([*chosen, *SHAPES]))
    print(f"\nThe highest peak is {max(shares):.2f} times the limit.")


if __name__ == "__main__":
    main()

"""Data of many shapes, to find slow corners. With --peers, beside the fastest peer that can run each."""

import argparse
from collections.abc import Callable, Iterator
from typing import Any

import gspx
from bench import inputs, peers, quest
from bench.generated import uniform, zipf
from bench.timing import duration, median_time, print_table, ratio


def baskets() -> list[list[Any]]:
    return quest.sequences(2000, length=30, basket=3, n_items=400)


def clicks() -> list[list[Any]]:
    return quest.sequences(3000, length=60, n_items=300)


SHAPES: dict[str, tuple[Callable[[], list[list[Any]]], dict[str, Any]]] = {
    "4 items": (lambda: uniform(5000, 30, 4), {"min_support": 2500}),
    "100,000 items": (lambda: zipf(50_000, 20, 100_000), {"min_support": 10}),
    "100,000 items, all frequent": (lambda: uniform(100_000, 20, 100_000), {"min_support": 3}),
    "sequences of 3": (lambda: zipf(200_000, 3, 2000), {"min_support": 3}),
    "sequences of 5,000": (lambda: zipf(100, 5000, 20_000), {"min_support": 90, "max_items": 2}),
    "sequences of 5,000, deep": (lambda: uniform(200, 5000, 20), {"min_support": 190, "max_items": 4}),
    "sequences of 5,000, gap": (lambda: zipf(100, 5000, 300), {"min_support": 50, "max_gap": 5}),
    "baskets of 100": (
        lambda: quest.sequences(500, 6, basket=100, n_items=5000),
        {"min_support": 145},
    ),
    "a million short": (lambda: zipf(1_000_000, 4, 5000), {"min_support": 20}),
    "a few very long": (lambda: zipf(20_000, 8, 1000) + uniform(4, 100_000, 1000), {"min_support": 10}),
    "50 deep": (lambda: [[1] * n + [2] * (70 - n) + [3] for n in range(10, 60)] * 40, {"min_support": 200}),
    "50 deep, gap": (
        lambda: uniform(100, 50, 50) * 20,
        {"min_support": 20, "max_gap": 1},
    ),
    "min_gap narrow": (clicks, {"min_support": 127, "min_gap": 1}),
    "min_gap wide": (clicks, {"min_support": 43, "min_gap": 20}),
    "max_gap narrow": (clicks, {"min_support": 4, "max_gap": 2}),
    "max_gap wide": (clicks, {"min_support": 136, "max_gap": 40}),
    "max_span narrow": (clicks, {"min_support": 8, "max_span": 5}),
    "max_span wide": (clicks, {"min_support": 132, "max_span": 60}),
    "window narrow": (baskets, {"min_support": 160, "window": 1}),
    "window wide": (baskets, {"min_support": 270, "window": 30}),
    "all narrow": (baskets, {"min_support": 25, "min_gap": 1, "max_gap": 4, "window": 1, "max_span": 8}),
    "all wide": (baskets, {"min_support": 185, "min_gap": 2, "max_gap": 40, "window": 10, "max_span": 60}),
}


def rows(names: list[str], with_peers: bool, limit: float) -> Iterator[list[str]]:
    for name in names:
        make, options = SHAPES[name]
        lists = make()
        db = gspx.Database.from_sequences(lists)
        found = gspx.mine(db, **options)
        sample = found[:: len(found) // 200 + 1]
        if gspx.count(db, sample, backend="hashtree").tolist() != sample.supports.tolist():
            raise SystemExit(f"the counters disagree on {name}")
        seconds = median_time(lambda: gspx.mine(lists, **options), seconds=1)  # noqa: B023
        row = [name, f"{len(db.items):,}", f"{len(found):,}", duration(seconds)]
        if with_peers:
            problem, right = inputs.for_peers(db, options, found)
            race = peers.race(peers.able_to_run(problem), problem, right, limit, runs=1)
            over = "" if race.winner else "over "
            row += [race.winner or "", over + ratio(race.seconds / seconds) if race.seconds else ""]
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=list(SHAPES), metavar="NAME")
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--limit", type=float, default=15, help="seconds for a peer")
    args = parser.parse_args()
    header = ["Shape", "Events", "Patterns", "gspx"] + ["Fastest peer", "Ratio"] * args.peers
    print_table(header, rows(args.only, args.peers, args.limit))


if __name__ == "__main__":
    main()

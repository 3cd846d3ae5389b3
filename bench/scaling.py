"""What a second thread gives, and what more data costs. The clock runs from the `Database` to the result."""

import argparse
import functools
import multiprocessing
import pickle
import statistics
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import gspx
from bench import inputs, workloads
from bench.shapes import SHAPES
from bench.timing import duration, in_child, in_turn, peak_memory, print_table, ratio, timed
from bench.workloads import Workload
from gspx._util.threads import Team
from gspx.options.constraints import Constraints


def problem(source: Workload | str) -> tuple[gspx.Database, dict[str, Any]]:
    """Of a workload, or of the shape with this name."""
    if isinstance(source, Workload):
        return source.read(), source.options
    make, options = SHAPES[source]
    return gspx.Database.from_sequences(make()), options


def time_alone(call: Callable[[], Any]) -> float:
    """The seconds in which no work is shared out to other threads."""
    shared, run = [], Team.run

    def timed_run(team: Team, work: Callable[[int], None], n_workers: int) -> None:
        shared.append(timed(lambda: run(team, work, n_workers))[0] * (n_workers > 1))

    with mock.patch.object(Team, "run", timed_run):
        return timed(call)[0] - sum(shared)


@functools.cache
def _loaded(pickled: bytes) -> tuple[gspx.Database, dict[str, Any]]:
    return problem(pickle.loads(pickled))


def mine_on(n_jobs: int, pickled: bytes) -> None:
    db, options = _loaded(pickled)
    gspx.mine(db, n_jobs=n_jobs, **options)


def threads(source: Workload | str) -> list[str]:
    """The ceiling is what the machine's second core gives to two processes that share nothing."""
    on_one, on_two = (functools.partial(mine_on, n, pickle.dumps(source)) for n in (1, 2))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:

        def side_by_side() -> None:
            other = pool.submit(on_one)
            on_one()
            other.result()

        one, two, both = in_turn([on_one, on_two, side_by_side])
    alone = statistics.median(time_alone(on_two) for _ in range(5))
    return [duration(one), f"{one / two:.2f}×", f"{2 * one / both:.2f}×", f"{alone / one:.0%}"]


def equal_copies(db: gspx.Database, count: int) -> gspx.Database:
    return db.take(np.tile(np.arange(len(db)), count))


def distinct_copies(db: gspx.Database, count: int) -> gspx.Database:
    """Each sequence of each copy ends in one more event, drawn from all of them. Times become ticks."""
    db = equal_copies(db, count)
    ends = db.sequence_offsets[1:]
    drawn = np.random.default_rng(0).choice(db.items, len(db))
    items = np.insert(db.items, db.transaction_offsets[ends], drawn)
    sizes = np.insert(np.diff(db.transaction_offsets), ends, 1)
    times = None if db.times is None else np.insert(db.times, ends, db.times[ends - 1] + 1)
    offsets = np.append(0, sizes.cumsum()), db.sequence_offsets + np.arange(len(db) + 1)
    return gspx.Database.from_arrays(items, *offsets, times, labels=db.labels, ties="order")


def miner(db: gspx.Database, options: dict[str, Any], copies: int) -> Callable[[], gspx.Patterns]:
    return lambda: gspx.mine(db, **options | {"min_support": copies * options["min_support"]})


def growth(source: Workload | str) -> list[str]:
    db, options = problem(source)
    ticks = Constraints.parse(options).in_ticks(db)._asdict()
    in_ticks = options | {name: ticks[name] for name in ticks if name in options}
    calls = [miner(distinct_copies(db, n), in_ticks, n) for n in (1, 10)]
    one, ten = in_turn(calls, seconds=1.5)
    memory = peak_memory(calls[1]) / max(peak_memory(calls[0]), 1)
    one_equal, thirty = in_turn([miner(equal_copies(db, n), options, n) for n in (1, 30)], seconds=1.5)
    return [ratio(ten / one), ratio(memory), ratio(thirty / one_equal)]


TABLES = {
    "threads": (threads, ["One thread", "Two threads", "Two processes", "Serial part"]),
    "growth": (growth, ["Ten distinct copies: time", "memory", "30 equal copies: time"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with workloads.json (default: Quest-style data)")
    parser.add_argument("--shapes", action="store_true", help="those of bench.shapes, in place of workloads")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--table", choices=TABLES)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.shapes:
            sources: dict[str, Workload | str] = {name: name for name in SHAPES}
        else:
            given = workloads.load(args.data.resolve()) if args.data else inputs.generate(Path(folder))
            sources = {w.name: w for w in given + inputs.like_logs(Path(folder))}
        for measure, header in [TABLES[args.table]] if args.table else TABLES.values():
            rows = ([name, *in_child(measure, sources[name])] for name in args.only or sources)
            print_table(["Data", *header], rows)


if __name__ == "__main__":
    main()

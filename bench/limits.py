"""What a memory limit costs, and how soon Ctrl-C is obeyed."""

import argparse
import contextlib
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import gspx
from bench import inputs, workloads
from bench.generated import uniform
from bench.timing import duration, in_child, median_time, peak_memory, print_table, ratio, timed
from bench.workloads import Workload

EXPLOSIVE = [list(range(40))] * 2


def cost(workload: Workload, extra: dict[str, Any]) -> tuple[float, int]:
    db, options = workload.read(), workload.options | extra
    gspx.mine([[1, 2]], 1)
    memory = peak_memory(lambda: gspx.mine(db, **options))
    if workload.expected:
        assert workloads.digest(gspx.mine(db, **options).to_dict()) == workload.expected["sha256"]
    return median_time(lambda: gspx.mine(db, **options)), memory


def under_limit(workload: Workload) -> list[str]:
    seconds, _ = in_child(cost, workload, {})
    tight_seconds, tight_memory = in_child(cost, workload, {"memory_limit": "64MB"})
    return [workload.name, ratio(tight_seconds / seconds), f"{tight_memory / 1e6:.0f} MB"]


def refusal() -> float:
    resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
    start = time.perf_counter()
    with contextlib.suppress(gspx.LimitError):
        gspx.mine(EXPLOSIVE, 2)
        raise AssertionError
    return time.perf_counter() - start


def delay(call: Callable[[], Any]) -> float:
    """The longest wait for a KeyboardInterrupt, of signals that another process sends all through a call."""
    seconds, waits = timed(call)[0], [0.0]
    for share in np.linspace(0.05, 0.85, 9):
        due = time.time() + 0.1 + share * seconds
        wait = f"time.sleep(max(0, {due} - time.time()))"
        script = f"import os, signal, time; {wait}; os.kill({os.getpid()}, signal.SIGINT)"
        with subprocess.Popen([sys.executable, "-S", "-c", script]):
            try:
                time.sleep(0.1)
                call()
                time.sleep(seconds + 1)
            except KeyboardInterrupt:
                waits.append(time.time() - due)
    return max(waits)


def interrupts(folder: Path) -> Iterator[list[str]]:
    import polars as pl

    signal.signal(signal.SIGINT, signal.default_int_handler)
    rng, size = np.random.default_rng(0), 10_000_000
    names = pl.Series([f"item {n}" for n in range(1000)])
    frame = pl.DataFrame(
        {
            "s": rng.integers(0, size // 10, size),
            "t": rng.integers(0, 999, size),
            "i": names.gather(rng.integers(0, 1000, size)),
        }
    )
    frame.write_csv(folder / "log.csv")
    lists = [[str(item) for item in row] for row in uniform(1000, 10, 1000)] * 1000
    db = gspx.Database.from_frame(frame, sequence="s", time="t", item="i")
    many, long = gspx.mine([list(range(21))], 1), uniform(2, 200_000, 30)
    calls = {
        "reading a CSV file of 10 million rows": lambda: gspx.read(
            folder / "log.csv", sequence="s", time="t", item="i"
        ),
        "encoding lists of 10 million items": lambda: gspx.Database.from_sequences(lists),
        "mining 10 million events": lambda: gspx.mine(db, 50, max_gap=300, window=20),
        "mining 4.6 million patterns": lambda: gspx.mine(EXPLOSIVE, 2, max_items=6),
        "mining two sequences of 200,000": lambda: gspx.mine(long, 2, max_gap=50, max_items=4),
        "the hash tree": lambda: gspx.mine(EXPLOSIVE, 2, max_items=6, backend="hashtree"),
        "`to_dict()` of 2 million patterns": many.to_dict,
        "writing them as Parquet": lambda: many.write(folder / "found.parquet"),
    }
    for name, call in calls.items():
        yield [name, duration(delay(call))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with workloads.json (default: Quest-style data)")
    parser.add_argument("--only", choices=["limit", "interrupts"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.only != "interrupts":
            names = ("sign", "leviathan", "kosarak", "fifa", "sepsis", "fifa-gap", "sepsis-window")
            chosen = (
                [w for w in workloads.load(args.data.resolve()) if w.name in names]
                if args.data
                else inputs.generate(Path(folder))
            )
            header = ["Workload", 'With `memory_limit="64MB"`: time', "peak"]
            print_table(header, map(under_limit, chosen))
            print(
                f"\n2^40 patterns are refused after {duration(in_child(refusal))} in 4 GB of address space."
            )
        if args.only != "limit":
            print_table(["Ctrl-C during", "Longest wait"], interrupts(Path(folder)))


if __name__ == "__main__":
    main()

"""Each stand-in beside the tool that it stands in for, from the same lists or the same file."""

import argparse
import functools
import gzip
import importlib
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import gspx
from bench import inputs, workloads
from bench.peers import spmf_jar
from bench.timing import ChildFailed, duration, in_child, median_time, print_table, ratio, timed
from bench.workloads import Workload


class Race(NamedTuple):
    peer: str  # a package, or one of SPMF's algorithms
    workload: str
    min_support: int | None = None  # where the peer is too slow for the workload's own
    n_sequences: int | None = None  # or for all of its data


_SPMF = ("PrefixSpan", "CM-SPADE")
_REAL = [
    Race("gsppy", "sign", 365),
    Race("prefixspan", "sign"),
    Race("prefixspan", "leviathan", 175),
    Race("prefixspan", "kosarak", 210),
    Race("PrefixSpan", "leviathan"),
    Race("CM-SPADE", "leviathan"),
    Race("PrefixSpan", "kosarak"),  # CM-SPADE is several times slower here
]
_GENERATED = [
    Race("gsppy", "quest-gap", 80, n_sequences=400),
    *(Race(peer, name) for peer in ("prefixspan", *_SPMF) for name in ("quest-short", "quest-long")),
]


def call(peer: str, ours: bool, lists: list[list[int]], min_support: int) -> tuple[float, Any]:
    """The seconds from the lists to the result, and the result."""
    module = importlib.import_module(f"gspx.compat.{peer}" if ours else peer)

    def search() -> Any:
        if peer == "gsppy":
            return module.GSP(lists).search((min_support - 0.25) / len(lists))
        return module.PrefixSpan(lists).frequent(min_support)

    seconds, found = timed(search)
    if peer == "gsppy":
        found = [entry for level in found for entry in level.items()]
    return median_time(search, runs=5) if ours else seconds, found


def command(algorithm: str, ours: bool, path: Path, share: float) -> tuple[float, Any]:
    """The seconds of the whole command, and its lines."""
    program = [sys.executable, "-m", "gspx", "spmf"] if ours else ["java", "-Xmx8g", "-jar", str(spmf_jar())]
    words = [*program, "run", algorithm, str(path), "out.txt", f"{share:.12f}"]
    run = functools.partial(subprocess.run, words, check=True)
    seconds = median_time(run, runs=3) if ours else timed(run)[0]
    return seconds, sorted(Path("out.txt").read_text().splitlines())


def agree(peer: str, ours: list[Any], theirs: list[Any]) -> bool:
    if peer == "gsppy":  # it misses every pattern with an item twice in a row
        ours = [(p, n) for p, n in ours if all(x != y for x, y in itertools.pairwise(p))]
    return ours == theirs


def measure(race: Race, workload: Workload, folder: Path, limit: float) -> list[str]:
    db, data = workload.read(), workload.name
    if race.n_sequences:
        db, data = db.take(range(race.n_sequences)), f"{data}, first {race.n_sequences}"
    min_support = race.min_support or workload.options["min_support"]
    if race.peer in _SPMF:
        path = folder / "in.txt"
        path.write_bytes(gzip.decompress(workload.path.read_bytes()))
        name, function, problem = f"SPMF {race.peer}", command, (path, (min_support - 0.25) / len(db))
    else:
        name, function, problem = race.peer, call, (inputs.as_lists(db), min_support)
    seconds, ours = in_child(function, race.peer, True, *problem)
    if len(ours) != len(gspx.mine(db, min_support)):
        raise SystemExit(f"the stand-in for {name} differs from gspx.mine on {workload.name}")
    cells = [name, data, f"{min_support:,}", f"{len(ours):,}", duration(seconds)]
    try:
        their_seconds, theirs = in_child(function, race.peer, False, *problem, limit=limit)
    except ChildFailed as failure:
        return [
            *cells,
            str(failure),
            f"over {ratio(limit / seconds)}" if str(failure).startswith("over") else "",
        ]
    if not agree(race.peer, ours, theirs):
        raise SystemExit(f"{name} and its stand-in disagree on {workload.name}")
    return [*cells, duration(their_seconds), ratio(their_seconds / seconds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with workloads.json (default: Quest-style data)")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="gsppy, prefixspan, " + ", ".join(_SPMF))
    parser.add_argument("--limit", type=float, default=45, help="seconds for one run of a peer")
    args = parser.parse_args()

    def measured(folder: Path) -> Iterator[list[str]]:
        loaded = workloads.load(args.data.resolve()) if args.data else inputs.generate(folder)
        by_name = {workload.name: workload for workload in loaded}
        for race in _REAL if args.data else _GENERATED:
            if not args.only or race.peer in args.only:
                yield measure(race, by_name[race.workload], folder, args.limit)

    header = ["Tool", "Workload", "Minimum support", "Patterns", "Stand-in", "Tool's time", "Ratio"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, measured(Path(folder)))


if __name__ == "__main__":
    main()

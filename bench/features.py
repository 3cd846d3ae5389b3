"""Condensing beside SPMF, the hash tree beside SPMF's GSP, what is built on a result, and start-up."""

import argparse
import functools
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gspx
from bench import inputs, peers, workloads
from bench.timing import duration, median_time, print_table, ratio
from bench.workloads import Workload

RIVALS = {"closed": ["CM-ClaSP", "BIDE+"], "maximal": ["VMSP"]}
FIVE = [list("abc"), list("abdc"), list("bca"), list("acd"), list("abcd")]


class FirstSupports(peers.Peer):
    """TKS breaks ties its own way, and may add them: its best supports must be ours."""

    def digest(self, found: peers.Found) -> str:
        return str(sorted(found.values(), reverse=True)[: self.arguments[1]])


def beside_spmf(
    workload: Workload, options: dict[str, Any], rivals: list[peers.Peer], limit: float
) -> list[str]:
    encode = inputs.encoder(workload)
    seconds = median_time(lambda: gspx.mine(encode(), **options))
    db = encode()
    found = gspx.mine(db, **options)
    problem, right = inputs.for_peers(db, workload.options | options, found)
    race = peers.race(rivals, problem, right, limit, runs=3)
    if race.seconds is None:
        return [f"{len(found):,}", duration(seconds), str(race.outcomes), "", ""]
    over = "" if race.winner else "over "
    theirs = [
        race.winner or "none finishes",
        over + duration(race.seconds),
        over + ratio(race.seconds / seconds),
    ]
    return [f"{len(found):,}", duration(seconds), *theirs]


def condensing(chosen: list[Workload], limit: float) -> Iterator[list[str]]:
    for workload in chosen:
        for mode, names in RIVALS.items():
            rivals = [peers.Peer(name, peers.spmf, (name,)) for name in names]
            yield [
                workload.name,
                mode,
                *beside_spmf(workload, workload.options | {mode: True}, rivals, limit),
            ]
        rivals = [FirstSupports("TKS", peers.spmf, ("TKS", 1000))]
        yield [workload.name, "top 1,000", *beside_spmf(workload, {"top_k": 1000}, rivals, limit)]
    for share in (40, 30, 20):
        count = -(-len(chosen[0].read()) * share // 100)
        options, rivals = (
            {"min_support": count, "backend": "hashtree"},
            [peers.Peer("GSP", peers.spmf, ("GSP",))],
        )
        yield [chosen[0].name, f"hash tree at {share}%", *beside_spmf(chosen[0], options, rivals, limit)]


def built_on(workload: Workload) -> list[str]:
    encode = inputs.encoder(workload)
    mining = median_time(lambda: gspx.mine(encode(), **workload.options))
    db = encode()
    found = gspx.mine(db, **workload.options)
    spread = found[:: max(1, len(found) // 1000)][:1000]
    calls = [found.rules, found.to_pandas, lambda: found[:1000].matches(db), lambda: spread.matches(db)]
    return [workload.name, duration(mining), *(f"{median_time(call) / mining:.2f}×" for call in calls)]


def start_up() -> Iterator[list[str]]:
    from gsppy.gsp import GSP

    def process(*arguments: str) -> float:
        return median_time(
            functools.partial(subprocess.run, arguments, capture_output=True, check=True), runs=21
        )

    numpy = process(sys.executable, "-c", "import numpy")
    for name, seconds, other, theirs in [
        (
            "five short sequences",
            median_time(lambda: gspx.mine(FIVE, 2), runs=101),
            "gsppy",
            median_time(lambda: GSP(FIVE).search(0.4)),
        ),
        ("`import gspx`", process(sys.executable, "-c", "import gspx"), "`import numpy`", numpy),
        (
            "`gspx --help`",
            process(str(Path(sys.executable).with_name("gspx")), "--help"),
            "`import numpy`",
            numpy,
        ),
        (
            "import, and a first call",
            process(sys.executable, "-c", f"import gspx; gspx.mine({FIVE}, 2)"),
            "`import numpy`",
            numpy,
        ),
    ]:
        yield [name, duration(seconds), other, duration(theirs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with workloads.json (default: Quest-style data)")
    parser.add_argument("--limit", type=float, default=30, help="seconds for one run of SPMF")
    parser.add_argument("--no-spmf", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.data:
            chosen = [
                w for w in workloads.load(args.data.resolve()) if w.name in ("sign", "leviathan", "fifa")
            ]
        else:
            chosen = [w for w in inputs.generate(Path(folder)) if w.group == "plain"][::-1]
        if not args.no_spmf:
            header = ["Workload", "Mode", "Patterns", "gspx", "SPMF's best", "Its time", "Ratio"]
            print_table(header, condensing(chosen, args.limit))
        header = [
            "Workload",
            "Mining",
            "`rules()`",
            "`to_pandas()`",
            "`matches`, first 1,000",
            "`matches`, 1,000 spread",
        ]
        print_table(header, map(built_on, chosen))
    print_table(["Start-up", "gspx", "Beside", "Its time"], start_up())


if __name__ == "__main__":
    main()

"""gspx beside its peers, workload by workload."""

import argparse
import json
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gspx
from bench import inputs, peers, workloads
from bench.timing import duration, in_child, median_time, peak_memory, print_table, ratio
from bench.workloads import Workload


def ours(workload: Workload) -> float:
    encode = inputs.encoder(workload)
    return median_time(lambda: gspx.mine(encode(), **workload.options), runs=21, seconds=1)


def ours_with_dict(workload: Workload) -> float:
    encode = inputs.encoder(workload)
    return median_time(lambda: gspx.mine(encode(), **workload.options).to_dict())


def memory(workload: Workload) -> int:
    db = workload.read()
    return peak_memory(lambda: gspx.mine(db, **workload.options))


def measure(workload: Workload, limit: float, runs: int, winners: dict[str, Any]) -> dict[str, Any]:
    db = workload.read()
    found = gspx.mine(db, **workload.options)
    if workload.expected and workloads.digest(found.to_dict()) != workload.expected["sha256"]:
        raise SystemExit(f"gspx gives the wrong answer on {workload.name}")
    problem, right = inputs.for_peers(db, workload.options, found)
    able = [peer for peer in peers.able_to_run(problem) if peer.name == winners.get(workload.name, peer.name)]
    # The machine has slow spells of some seconds, so gspx is timed in three processes, around the rest.
    times = [in_child(ours, workload)]
    race = peers.race(able, problem, right, limit, runs)
    times.append(in_child(ours, workload))
    row = {"name": workload.name, "group": workload.group, "patterns": len(found)}
    row |= {"bytes": in_child(memory, workload), "with_dict": in_child(ours_with_dict, workload)}
    row["seconds"] = statistics.median([*times, in_child(ours, workload)])
    return row | {"peer": race.winner, "peer_seconds": race.seconds, "outcomes": race.outcomes}


def cells(row: dict[str, Any]) -> list[str]:
    theirs = row["peer_seconds"]
    over = "" if row["peer"] else "over "
    return [
        row["name"],
        f"{row['patterns']:,}",
        duration(row["seconds"]),
        row["peer"] or "none",
        *(
            [over + duration(theirs)] + [over + ratio(theirs / row[k]) for k in ("seconds", "with_dict")]
            if theirs
            else [""] * 3
        ),
        f"{row['bytes'] / 1e6:.0f} MB",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with workloads.json (default: Quest-style data)")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--limit", type=float, default=60, help="seconds for one run of a peer")
    parser.add_argument("--runs", type=int, default=3, help="of the fastest peer")
    parser.add_argument("--json", type=Path, help="also write the figures here, for bench.chart")
    parser.add_argument("--winners", type=Path, help="an earlier --json: run only its fastest peers")
    args = parser.parse_args()
    earlier = json.loads(args.winners.read_text()) if args.winners else []
    winners = {row["name"]: row["peer"] for row in earlier}
    rows = []

    def measured(folder: Path) -> Iterator[list[str]]:
        given = workloads.load(args.data.resolve()) if args.data else inputs.generate(folder)
        for workload in given + inputs.like_logs(folder):
            if not args.only or workload.name in args.only:
                rows.append(measure(workload, args.limit, args.runs, winners))
                yield cells(rows[-1])

    header = [
        "Workload",
        "Patterns",
        "gspx",
        "Fastest peer",
        "Its time",
        "Ratio",
        "With `to_dict()`",
        "Memory",
    ]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, measured(Path(folder)))
    print()
    plain = [row for row in rows if row["group"] == "plain"]
    given = [row for row in rows if row["group"] != "generated"]
    for name, chosen in (("plain", plain), ("not generated", given), ("all", rows)):
        if ratios := [row["peer_seconds"] / row["seconds"] for row in chosen if row["peer"]]:
            print(f"Geometric mean, {name} ({len(ratios)}): {ratio(statistics.geometric_mean(ratios))}")
    outcomes = ([row["name"], "; ".join(f"{k}: {v}" for k, v in row["outcomes"].items())] for row in rows)
    print_table(["Workload", "First run of each peer"], outcomes)
    if args.json:
        args.json.write_text(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main()

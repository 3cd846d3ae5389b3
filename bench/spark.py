"""gspx beside MLlib's PrefixSpan, on one warm SparkSession.

python -m bench.spark [--data FOLDER] [--master MASTER] [--connect]

Each clock starts at a cached frame, and stops when the patterns are on the driver.
"""

import argparse
import contextlib
import json
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.ml import fpm
from pyspark.sql import DataFrame, SparkSession

import gspx
import gspx.spark
from bench import quest, workloads
from bench.scaling import equal_copies
from bench.timing import duration, median_time, print_table, ratio, timed
from gspx._util.arrays import rows_of

# It ends with its standard input, and so with the process that started it.
_SERVER = """
import json, os, sys
os.environ.pop("SPARK_CONNECT_MODE_ENABLED", None)  # which a client leaves in its environment
import gspx.spark
with gspx.spark.start_session(sys.argv[1], json.loads(sys.argv[2])):
    print("ready", flush=True)
    sys.stdin.read()
"""


class Problem(NamedTuple):
    name: str
    db: gspx.Database
    min_support: int

    def copies(self, count: int) -> "Problem":
        return Problem(f"{self.name} × {count}", equal_copies(self.db, count), count * self.min_support)


@contextlib.contextmanager
def connect_server(master: str, config: Mapping[str, str]) -> Iterator[str]:
    """The URL of a Spark Connect server on loopback, in a process of its own."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        host, port = unused.getsockname()
    config = {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": host,  # by default, every interface
        "spark.connect.grpc.binding.port": str(port),
        **config,
    }
    command = [sys.executable, "-c", _SERVER, master, json.dumps(config)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        if b"ready\n" not in server.stdout:
            raise RuntimeError("the Spark Connect server did not start")
        yield f"sc://{host}:{port}"


def cores_of(session: SparkSession) -> int:
    """A range is cut into as many parts."""
    return session.range(10_000).selectExpr("spark_partition_id()").distinct().count()


def event_log(session: SparkSession, db: gspx.Database) -> DataFrame:
    """A row for each event, in the columns sequence, time and item."""
    transactions = rows_of(db.transaction_offsets)
    columns = {
        "sequence": rows_of(db.sequence_offsets)[transactions],
        "time": db.clock.values(db.ticks)[transactions],
        "item": pa.array(db.labels).take(db.items),
    }
    return session.createDataFrame(pa.table(columns))


def sequence_frame(session: SparkSession, db: gspx.Database) -> DataFrame:
    """A row for each sequence, as MLlib takes it."""
    nested = pa.array(db.labels).take(db.items)
    for offsets in (db.transaction_offsets, db.sequence_offsets):
        nested = pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), nested)
    return session.createDataFrame(pa.table({"sequence": nested}))


def as_dict(table: Any) -> dict[Any, int]:
    """From the Arrow table of a PrefixSpan's result."""
    patterns = (tuple(tuple(sorted(element)) for element in p) for p in table["sequence"].to_pylist())
    return dict(zip(patterns, table["freq"].to_pylist(), strict=True))


def problems(data: Path | None) -> Iterator[Problem]:
    if data is None:
        yield Problem("quest-long", gspx.Database.from_sequences(quest.sequences(3_000, length=50)), 60)
        yield Problem("quest-short", gspx.Database.from_sequences(quest.sequences(100_000, length=8)), 100)
        return
    named = {workload.name: workload for workload in workloads.load(data)}
    for name, count in (("fifa", 1), ("leviathan", 10)):
        problem = Problem(name, named[name].read(), named[name].options["min_support"])
        yield problem if count == 1 else problem.copies(count)


def contenders(session: SparkSession, problem: Problem) -> list[Callable[[], Any]]:
    """MLlib, our stand-in on the same frame, and `gspx.spark.mine` on the event log."""

    def cached(frame: DataFrame) -> DataFrame:
        # A checkpoint also cuts the frame loose from the driver's copy of the rows.
        return frame.repartition(cores_of(session)).localCheckpoint()

    sequences, log = cached(sequence_frame(session, problem.db)), cached(event_log(session, problem.db))
    # MLlib rounds the share up in floating point.
    params = {"minSupport": (problem.min_support - 0.25) / len(problem.db), "maxPatternLength": 1000}
    return [
        lambda: fpm.PrefixSpan(**params).findFrequentSequentialPatterns(sequences).toArrow(),
        lambda: gspx.spark.PrefixSpan(**params).findFrequentSequentialPatterns(sequences).toArrow(),
        lambda: gspx.spark.mine(log, problem.min_support, sequence="sequence", time="time", item="item"),
    ]


def measure(session: SparkSession, problem: Problem) -> list[str]:
    right = gspx.mine(problem.db, problem.min_support)
    mllib, stand_in, mine = contenders(session, problem)
    theirs, answer = timed(mllib)  # once, as it takes minutes
    if not (as_dict(answer) == as_dict(stand_in()) == right.to_dict() and mine() == right):
        raise SystemExit(f"{problem.name}: the answers differ")
    ours = [median_time(function, runs=5, seconds=10) for function in (stand_in, mine)]
    cells = [cell for seconds in ours for cell in (duration(seconds), ratio(theirs / seconds))]
    return [problem.name, f"{len(problem.db):,}", f"{len(right):,}", duration(theirs), *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, help="the folder with workloads.json (default: generated data)")
    parser.add_argument("--master", default="local[*]")
    parser.add_argument("--connect", action="store_true", help="through a Spark Connect server on loopback")
    args = parser.parse_args()
    master, config = args.master, {"spark.log.level": "ERROR"}
    with contextlib.ExitStack() as stack:
        if args.connect:
            master, config = stack.enter_context(connect_server(master, config)), {}
        session = gspx.spark.start_session(master, config)
        stack.callback(session.stop)
        small = Problem("warm-up", gspx.Database.from_sequences(quest.sequences(5_000, length=20)), 50)
        for function in 2 * contenders(session, small):
            function()
        print(f"Spark {session.version} on {master.partition(';')[0]}, {cores_of(session)} cores")
        print_table(
            [
                "Data",
                "Sequences",
                "Patterns",
                "MLlib",
                "gspx.spark.PrefixSpan",
                "Speed-up",
                "gspx.spark.mine",
                "Speed-up",
            ],
            (measure(session, problem) for problem in problems(args.data)),
        )


if __name__ == "__main__":
    main()

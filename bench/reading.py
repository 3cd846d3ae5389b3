"""Time reading beside polars and a plain Python loop, and check that it grows in step with the rows."""

import argparse
import gzip
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import gspx
from bench import quest, workloads
from bench.timing import duration, median_time, print_table, ratio

COLUMNS = {"sequence": "household", "time": "day", "item": "category"}
NAMES = list(COLUMNS.values())

Task = Callable[[], Any]


def generate(folder: Path) -> tuple[Path, Path]:
    """A purchase log and a click file of about the size of the real ones."""
    rng = np.random.default_rng(0)
    baskets = rng.geometric(1 / 11, 130_000)
    days = np.sort(rng.integers(17_167, 17_532, len(baskets))).repeat(baskets)
    categories = pl.Series([f"PRODUCT CATEGORY {number}" for number in range(300)])
    pl.DataFrame(
        {
            "household": rng.integers(1, 2500, len(baskets), np.int32).repeat(baskets),
            "day": days.astype("M8[D]"),
            "category": categories.gather((300 * rng.random(len(days)) ** 3).astype(int)),
        }
    ).write_parquet(folder / "purchases.parquet")
    clicks = quest.sequences(20_000, length=36, n_items=3000)
    text = "".join("".join(f"{item} -1 " for item in sequence) + "-2\n" for sequence in clicks)
    (folder / "clicks.spmf.gz").write_bytes(gzip.compress(text.encode(), 6))
    return folder / "purchases.parquet", folder / "clicks.spmf.gz"


def table_tasks(parquet: Path, csv: Path) -> dict[str, tuple[Task, Task]]:
    """For each source: gspx, and polars reading the same columns and sorting them."""
    log = pl.read_parquet(parquet)
    log.write_csv(csv)
    frame, keys = log.to_pandas(), NAMES[:2]
    return {
        "Parquet": (
            lambda: gspx.read(parquet, **COLUMNS),
            lambda: pl.read_parquet(parquet, columns=NAMES).sort(keys),
        ),
        "CSV": (
            lambda: gspx.read(csv, **COLUMNS),
            lambda: pl.read_csv(csv, columns=NAMES, schema_overrides={"day": pl.Date}).sort(keys),
        ),
        "pandas frame": (
            lambda: gspx.Database.from_frame(frame, **COLUMNS),
            lambda: pl.from_pandas(frame[NAMES]).sort(keys),
        ),
    }


def plain_loop(path: Path) -> list[list[int]]:
    """Less than a parser does: it does not even cut the numbers into transactions."""
    with gzip.open(path, "rt") as lines:
        return [[int(token) for token in line.split()] for line in lines]


def rows(parquet: Path, spmf: Path, scratch: Path) -> Iterator[list[str]]:
    log = pl.read_parquet(parquet)
    log.head(log.height // 10).write_parquet(scratch / "tenth.parquet")
    tenths = table_tasks(scratch / "tenth.parquet", scratch / "tenth.csv")
    tasks = table_tasks(parquet, scratch / "whole.csv")
    for name, (ours, theirs) in tasks.items():
        yield row(f"{name}, {log.height:,} rows", ours, "polars: read and sort", theirs, tenths[name][0])

    lines = gzip.decompress(spmf.read_bytes()).splitlines(keepends=True)
    tenth = scratch / "tenth.spmf.gz"
    tenth.write_bytes(gzip.compress(b"".join(lines[::10])))
    yield row(
        f"SPMF, {len(lines):,} sequences",
        lambda: gspx.read(spmf),
        "`split` and `int` loop",
        lambda: plain_loop(spmf),
        lambda: gspx.read(tenth),
    )


def row(name: str, ours: Task, yardstick: str, theirs: Task, tenth: Task) -> list[str]:
    own, other, small = (median_time(task, runs=15) for task in (ours, theirs, tenth))
    return [name, duration(own), yardstick, duration(other), f"{own / other:.2f}", ratio(own / small)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with workloads.json (default: generated data)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.data:
            paths = {workload.name: workload.path for workload in workloads.load(args.data)}
            parquet, spmf = paths["journey"], paths["fifa"]
        else:
            parquet, spmf = generate(Path(scratch))
        header = [
            "Source",
            "gspx",
            "Yardstick",
            "Its time",
            "gspx / yardstick",
            "Against a tenth of the rows",
        ]
        print_table(header, rows(parquet, spmf, Path(scratch)))


if __name__ == "__main__":
    main()

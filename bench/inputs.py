"""A workload as a user has it in memory, and as a peer needs it."""

import gzip
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

import gspx
from bench import generated, quest
from bench.peers import Found, Problem
from bench.workloads import Workload
from gspx.options.constraints import Constraints

_XES_COLUMNS = {"sequence": "case:concept:name", "time": "time:timestamp", "item": "concept:name"}


def generate(folder: Path) -> list[Workload]:
    """Quest-style workloads, written to `folder`."""
    shapes = [
        ("quest-short", "plain", {"n_sequences": 50_000, "length": 8}, {"min_support": 25}),
        ("quest-long", "plain", {"n_sequences": 3_000, "length": 50}, {"min_support": 36}),
        ("quest-baskets", "baskets", {"n_sequences": 10_000, "length": 8, "basket": 3}, {"min_support": 30}),
        (
            "quest-gap",
            "timed",
            {"n_sequences": 10_000, "length": 25, "n_items": 200},
            {"min_support": 20, "max_gap": 3},
        ),
    ]
    return [
        _saved(folder, name, group, quest.sequences(**shape), options)
        for name, group, shape, options in shapes
    ]


def like_logs(folder: Path) -> list[Workload]:
    """Workloads in shapes that the public data sets lack, written to `folder`."""
    shapes = [
        ("few-items", generated.walks(20_000, 16, 19, 6), 400),
        ("trips", generated.walks(200_000, 4, 40, 12), 20),
        ("traces", generated.traces(750, 400, 120), 330),
        ("hub", generated.visits(200_000, 20_000), 3),
        ("equal", generated.walks(1000, 20, 25, 3) * 50, 2500),
    ]
    return [_saved(folder, name, "generated", lists, {"min_support": n}) for name, lists, n in shapes]


def _saved(folder: Path, name: str, group: str, lists: list[list[Any]], options: dict[str, Any]) -> Workload:
    path = folder / f"{name}.spmf"
    with path.open("w") as file:
        for sequence in lists:
            baskets = (t if isinstance(t, list) else [t] for t in sequence)
            print(*(token for items in baskets for token in (*items, -1)), -2, file=file)
    return Workload(name, group, path, {}, options)


def as_lists(db: gspx.Database) -> list[list[Any]]:
    """With bare items, unless there are baskets."""
    flat = [db.labels[item] for item in db.items.tolist()]
    if len(flat) != len(db.transaction_offsets) - 1:
        flat = [flat[lo:hi] for lo, hi in itertools.pairwise(db.transaction_offsets.tolist())]
    return [flat[lo:hi] for lo, hi in itertools.pairwise(db.sequence_offsets.tolist())]


def encoder(workload: Workload) -> Callable[[], gspx.Database]:
    """The step that starts our clock: from lists, or from a frame with the file's rows as they are."""
    path, columns = workload.path, workload.columns
    if ".spmf" in path.suffixes:
        lists = as_lists(workload.read())
        return lambda: gspx.Database.from_sequences(lists)
    if ".xes" in path.suffixes:
        import rustxes

        frame, columns = rustxes.import_xes(str(path))[0], _XES_COLUMNS
    elif ".parquet" in path.suffixes:
        frame = pl.read_parquet(path)
    else:
        content = gzip.decompress(path.read_bytes())
        frame = pl.read_csv(content, separator=";" if b";" in content[:50] else ",", infer_schema=False)
    return lambda: gspx.Database.from_frame(frame, **columns)


def for_peers(db: gspx.Database, options: dict[str, Any], found: gspx.Patterns) -> tuple[Problem, Found]:
    """The problem and its answer, with items recoded."""
    codes = {label: code for code, label in enumerate(db.labels, 1)}
    sequences = [
        [sorted(codes[label] for label in transaction) for transaction in sequence] for sequence in db
    ]
    limits = {k: v for k, v in Constraints.parse(options).in_ticks(db)._asdict().items() if v is not None}
    limits |= {name: 1 for name in ("taxonomy", "max_items") if name in options}
    times = None
    if db.times is not None:
        times = [db.times[lo:hi].tolist() for lo, hi in itertools.pairwise(db.sequence_offsets)]
    answer = {} if "taxonomy" in options else found.to_dict()
    right = {tuple(tuple(codes[item] for item in e) for e in pattern): n for pattern, n in answer.items()}
    return Problem(sequences, times, options["min_support"], limits), right

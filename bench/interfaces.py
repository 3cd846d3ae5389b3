"""Every public function and command, on a small and a large generated log."""

import argparse
import functools
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import polars as pl

import gspx
from bench import quest
from bench.timing import duration, median_time, print_table
from gspx.compat.gsppy import GSP
from gspx.compat.prefixspan import PrefixSpan
from gspx.sklearn import PatternFeatures

COLUMNS = {"sequence": "customer", "time": "day", "item": "product"}


def calls(n_sequences: int, support: int, folder: Path) -> dict[str, Callable[[], Any]]:
    lists = quest.sequences(
        n_sequences, length=8, basket=2.5, n_items=2000, n_patterns=n_sequences // 100 + 5, seed=7
    )
    rows = [
        (s, 4 * t + s % 3, f"p{item}")
        for s, row in enumerate(lists)
        for t, items in enumerate(row)
        for item in items
    ]
    frame = pl.DataFrame(rows, list(COLUMNS.values()), orient="row").sample(fraction=1, shuffle=True, seed=0)
    frame = frame.with_columns(pl.col("day").cast(pl.Date), kind=pl.col("customer") % 2)
    frame.write_csv(folder / "log.csv")
    frame.write_parquet(folder / "log.parquet")
    (folder / "log.spmf").write_text(
        "".join("".join(f"{' '.join(map(str, t))} -1 " for t in s) + "-2\n" for s in lists)
    )
    flat = [[items[0] for items in row] for row in lists]
    taxonomy = {f"p{item}": f"kind {item // 4}" for item in range(2001)}

    db = gspx.read(folder / "log.parquet", group="kind", **COLUMNS)
    mine = functools.partial(gspx.mine, db, support, max_gap="30d")
    found = mine()
    first, typed, item = found[:1000], found[:1000].elements(), found[0].elements[0][0]
    for name in ("found.json", "found.parquet"):
        found.write(folder / name)
    answers = {
        "motifs": gspx.motifs(db),
        "predictors": gspx.predictors(db, np.diff(db.sequence_offsets)),
        "contrast": gspx.contrast(db, min_support=max(2, support // 2), max_gap="30d"),
        "funnel": gspx.funnel(db, [item] * 3),
    }
    first.write(folder / "first.json")
    print(f"{len(db):,} sequences, {len(db.items):,} events, {len(found):,} patterns")

    def plot(table: Any, *kind: str) -> None:
        figure = table.plot(*kind)
        figure.savefig(folder / "plot.png")
        plt.close(figure)

    def command(text: str) -> Callable[[], Any]:
        text = text.replace("LOG", "log.csv --sequence customer --time day --item product")
        arguments = [
            sys.executable,
            "-m",
            "gspx",
            *text.replace("MINING", f"--min-support {support} --max-gap 30d").split(),
        ]
        return functools.partial(subprocess.run, arguments, cwd=folder, check=True, capture_output=True)

    return {
        "`read`, CSV": lambda: gspx.read(folder / "log.csv", **COLUMNS),
        "`read`, Parquet": lambda: gspx.read(folder / "log.parquet", **COLUMNS),
        "`read`, SPMF": lambda: gspx.read(folder / "log.spmf"),
        "`from_frame`": lambda: gspx.Database.from_frame(frame, **COLUMNS),
        "`from_sequences`": lambda: gspx.Database.from_sequences(lists),
        "`from_arrays`": lambda: gspx.Database.from_arrays(
            db.items, db.transaction_offsets, db.sequence_offsets, db.times
        ),
        "`Taxonomy.from_levels`": lambda: gspx.Taxonomy.from_levels(frame, ["product", "kind"]),
        "`mine`": mine,
        "`mine`, closed": lambda: mine(closed=True),
        "`mine`, top 1,000": lambda: gspx.mine(db, top_k=1000, max_gap="30d"),
        "`mine`, `starts_with`": lambda: mine(starts_with=item),
        "`mine`, taxonomy, closed, 3 items": lambda: mine(taxonomy=taxonomy, closed=True, max_items=3),
        "`count`, all": lambda: gspx.count(db, found),
        "`count`, 1,000 typed": lambda: gspx.count(db, typed, max_gap="30d"),
        "`evaluate`, 1,000": lambda: gspx.evaluate(db, first),
        "`contains`": lambda: gspx.contains(lists[0], lists[0][:2], max_gap=3),
        "`contrast`": lambda: gspx.contrast(db, min_support=max(2, support // 2), max_gap="30d"),
        "`contrast`, distinct": lambda: gspx.contrast(db),
        "`mine`, top 1,000 by occurrences": lambda: gspx.mine(
            db, top_k=1000, max_gap="30d", counting="occurrences"
        ),
        "`motifs`": lambda: gspx.motifs(db),
        "`predictors`, outcome": lambda: gspx.predictors(db, np.diff(db.sequence_offsets)),
        "`predictors`, event": lambda: gspx.predictors(db, event=item),
        "`funnel`": lambda: gspx.funnel(db, [item] * 3),
        "`sessions`": lambda: db.sessions("1d"),
        "`variants`": db.variants,
        "`durations`": db.durations,
        "`having`": lambda: db.having(item),
        "`gaps`, 1,000": first.gaps,
        "`against_chance`, 1,000": first.against_chance,
        "`rules`": found.rules,
        "`matches`, all": found.matches,
        "`occurrences`, 1,000": first.occurrences,
        "`to_dict`": found.to_dict,
        "`to_pandas`": found.to_pandas,
        "`to_polars`": found.to_polars,
        "`sort` by text": lambda: found.sort("text"),
        "pickling": lambda: pickle.loads(pickle.dumps(found)),
        **{
            f"`write`, {name}": functools.partial(found.write, folder / f"out.{name}")
            for name in ("csv", "json", "parquet", "spmf")
        },
        **{
            f"`load`, {name}": functools.partial(gspx.load, folder / f"found.{name}")
            for name in ("json", "parquet")
        },
        "`report`": lambda: found.report(folder / "report.html"),
        **{
            f"`report`, {name}": functools.partial(table.report, folder / "report.html")
            for name, table in answers.items()
        },
        "`plot`": functools.partial(plot, found),
        "`plot`, flow": functools.partial(plot, found, "flow"),
        **{f"`plot`, {name}": functools.partial(plot, table) for name, table in answers.items()},
        "`PatternFeatures`, on half": lambda: PatternFeatures(top_k=1000).fit_transform(
            db[np.arange(0, len(db), 2)]
        ),
        "gsppy's `search`": lambda: GSP(flat).search(support / n_sequences),
        "prefixspan's `frequent`": lambda: PrefixSpan(flat).frequent(support),
        "`gspx info`": command("info LOG"),
        "`gspx mine`": command("mine LOG MINING"),
        "`gspx rules`": command("rules LOG MINING"),
        "`gspx count`": command("count LOG --patterns found.parquet"),
        "`gspx match`, 1,000": command("match LOG --patterns first.json -o out.csv"),
        "`gspx contrast`": command("contrast LOG MINING --group kind"),
        "`gspx motifs`": command("motifs LOG"),
        "`gspx predictors`": command(f"predictors LOG --event {item}"),
        "`gspx funnel`": command(f"funnel LOG --steps {item}->{item}"),
        "`gspx report`": command("report LOG MINING -o report.html"),
        "`gspx report`, motifs": command("report LOG -o report.html"),
        "`gspx report`, predictors": command(f"report LOG --event {item} -o report.html"),
        "`gspx spmf`": command(f"spmf run CM-SPADE log.spmf out.txt {support / n_sequences}"),
    }


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        small, large = calls(100, 12, Path(one)), calls(100_000, 150, Path(other))
        rows = (
            [name, *(duration(median_time(size[name], seconds=0.5)) for size in (small, large))]
            for name in small
        )
        print_table(["Call", "Small", "Large"], rows)


if __name__ == "__main__":
    main()

"""gspx mine"""

import argparse
from collections.abc import Collection
from typing import TYPE_CHECKING

from gspx.cli import analyses, flags, output, shaping, source

if TYPE_CHECKING:
    from gspx.api.patterns import Patterns

SAVED_HINT = "FILE is data, or a result that gspx mine saved as JSON or Parquet."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source.add_arguments(parser)
    flags.add_mining(parser)
    parser.add_argument(
        "--spark", metavar="MASTER", help="mine on Spark, such as local[*]; FILE is a Parquet or CSV folder"
    )
    analyses.add_arguments(parser)
    output.add_arguments(parser, ", spmf")


def run(args: argparse.Namespace) -> None:
    from gspx.api.mining import mine

    analyses.check(args)
    if args.spark is None:
        db, options = flags.load_with_options(args)
        found = mine(db, **options)
    else:
        flags.refuse_others(
            args, vars(args).keys() - shaping.NAMES - analyses.NAMES, "cannot go with --spark"
        )
        from gspx.cli import spark

        found = spark.mine(args)
    analyses.emit(args, found, summary(found))


def mined_or_saved(args: argparse.Namespace, own_flags: Collection[str]) -> "Patterns":
    """FILE is data, or a saved result, which takes no flags but the command's own."""
    from gspx.api.mining import mine
    from gspx.api.patterns import load
    from gspx.results.saving import is_saved

    file, *others = source.opened(args)
    if others or not is_saved(file.data):
        db, options = flags.load_with_options(args)
        return mine(db, **options)
    known = {"file", "opened_files", "output", "no_progress", *own_flags}
    flags.refuse_others(args, known, "is for data, and FILE is a saved result")
    return load(file)


def summary(found: "Patterns") -> str:
    hint = "" if found or not found.n_sequences else "; try a lower --min-support or wider limits"
    if found and found.n_sequences == 1 and not found.measure.counts_repeats:
        hint = "; to see how often each recurs, add --counting occurrences"
    return f"{len(found):,} patterns in {found.n_sequences:,} sequences{hint}"

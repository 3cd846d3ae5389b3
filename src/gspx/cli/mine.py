"""gspx mine"""

import argparse
from collections.abc import Collection
from typing import TYPE_CHECKING

from gspx.cli import flags, output, source
from gspx.errors import InputError

if TYPE_CHECKING:
    from gspx.patterns import Patterns

SAVED_HINT = "Without --min-support and --top-k, FILE is a result that gspx mine saved."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source.add_arguments(parser)
    flags.add_mining(parser)
    parser.add_argument(
        "--spark", metavar="MASTER", help="mine on Spark, such as local[*]; FILE is a Parquet or CSV folder"
    )
    output.add_arguments(parser, ", spmf")


def run(args: argparse.Namespace) -> None:
    from gspx.api import mine
    from gspx.patterns import Patterns

    output.check(args, Patterns)
    if args.spark is None:
        db, options = flags.load_with_options(args)
        found = mine(db, **options)
    else:
        from gspx.cli import spark

        found = spark.mine(args)
    output.emit(args, found, summary(found))


def mined_or_saved(args: argparse.Namespace, own_flags: Collection[str]) -> "Patterns":
    """FILE is a saved result if no flag is given but the command's own."""
    from gspx.api import mine
    from gspx.patterns import load

    others = vars(args).keys() - {"file", "output", "no_progress", *own_flags}
    if any(getattr(args, name) != args.parser.get_default(name) for name in others):
        db, options = flags.load_with_options(args)
        return mine(db, **options)
    try:
        return load(args.file)
    except InputError as error:
        raise InputError(f"{error}; to mine data, give --min-support or --top-k") from None


def summary(found: "Patterns") -> str:
    hint = "" if found else "; try a lower --min-support or wider limits"
    return f"{len(found):,} patterns in {found.n_sequences:,} sequences{hint}"

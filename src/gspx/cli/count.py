"""gspx count"""

import argparse
from typing import TYPE_CHECKING

from gspx.cli import analyses, flags, output, source

if TYPE_CHECKING:
    from gspx.api.patterns import Patterns
    from gspx.data.database import Database


def add_pattern_arguments(parser: argparse.ArgumentParser) -> None:
    source.add_arguments(parser)
    add_given_patterns(parser, required=True)
    flags.add_constraints(parser)


def add_given_patterns(parser: argparse.ArgumentParser, required: bool) -> None:
    which = parser.add_mutually_exclusive_group(required=required)
    which.add_argument(
        "-p", "--pattern", action="append", help='such as "phone, case -> charger"; may be repeated'
    )
    which.add_argument(
        "--patterns",
        metavar="RESULT",
        help="a saved result; it brings its constraints, and flags override them",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pattern_arguments(parser)
    flags.add_backend(parser)
    analyses.add_arguments(parser)
    output.add_arguments(parser, ", spmf")


def counted(args: argparse.Namespace) -> tuple["Database", "Patterns"]:
    """The data, and the typed or saved patterns with their supports in it."""
    from gspx.api.mining import evaluate
    from gspx.api.patterns import load
    from gspx.cli.item_names import ItemNames

    saved = None if args.patterns is None else load(args.patterns)
    db, options = flags.load_with_options(
        args, taxonomy=None if saved is None else saved.constraints.taxonomy
    )
    names = ItemNames(db.labels, options.get("taxonomy"))
    return db, evaluate(
        db, [names.pattern(text) for text in args.pattern] if saved is None else saved, **options
    )


def run(args: argparse.Namespace) -> None:
    analyses.check(args)
    db, found = counted(args)
    analyses.emit(args, found, f"{len(found):,} patterns in {len(db):,} sequences")

"""gspx motifs"""

import argparse
from typing import TYPE_CHECKING, Any

from gspx.cli import flags, output, source

if TYPE_CHECKING:
    from gspx.api.motifs import Motifs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source.add_arguments(parser)
    group = parser.add_argument_group("which motifs")
    group.add_argument("--top-k", metavar="N", type=int, help="only the first N")
    group.add_argument(
        "--max-gap",
        metavar="TIME",
        help="an element comes at most this after the one before it: a number, or a duration such as 30d",
    )
    group.add_argument("--exclude", metavar="ITEM,...", action="append", help="take these out of the data")
    parser.add_argument("--n-jobs", metavar="N", type=int, help="threads (default: all usable cores)")
    flags.add_limits(parser)
    output.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from gspx.api.motifs import Motifs

    output.check(args, Motifs)
    found = answer(args)
    output.emit(args, found, f"{len(found):,} motifs in {found.source.n_sequences:,} sequences")


def answer(args: argparse.Namespace) -> "Motifs":
    from gspx.api.motifs import MotifPlan, motifs
    from gspx.cli.item_names import ItemNames

    options: Any = flags.plain_options(args)
    MotifPlan.parse(options)  # bad options are refused before a large file is read
    db = source.load(args)
    options |= flags.item_options(args, ItemNames(db.labels, None))
    return motifs(db, progress=not args.no_progress, **options)

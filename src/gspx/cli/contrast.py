"""gspx contrast"""

import argparse
from typing import TYPE_CHECKING

from gspx.cli import flags, output, source

if TYPE_CHECKING:
    from gspx.api.contrasting import Contrast


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source.add_arguments(parser)
    add_groups(parser, required=True)
    flags.add_mining(parser)
    output.add_arguments(parser)


def add_groups(parser: argparse.ArgumentParser, required: bool) -> None:
    groups = parser.add_mutually_exclusive_group(required=required)
    groups.add_argument("--group", metavar="COLUMN", help="has one value for each sequence")
    groups.add_argument(
        "--holds",
        metavar="PATTERN",
        help='compare what came before it ("yes") with the sequences without it ("no")',
    )
    parser.add_argument(
        "--distinct",
        action="store_true",
        default=None,
        help="only findings that repeat no better one (the default without --min-support and --top-k)",
    )


def run(args: argparse.Namespace) -> None:
    from gspx.api.contrasting import Contrast

    output.check(args, Contrast)
    table = answer(args)
    output.emit(args, table, f"{table.n_tested:,} patterns tested in {len(table.groups)} groups")


def answer(args: argparse.Namespace) -> "Contrast":
    from gspx.api.contrasting import before_match, contrast, parse_options
    from gspx.api.mining import evaluate
    from gspx.cli.item_names import ItemNames
    from gspx.options.constraints import TimeLimits

    db, options = flags.load_with_options(args, args.group, check=parse_options)
    groups = None
    if args.holds is not None:
        # Without `exclude`, which may name the pattern's own items.
        limits = {name: options[name] for name in (*TimeLimits._fields, "taxonomy") if name in options}
        pattern = ItemNames(db.labels, options.get("taxonomy")).pattern(args.holds)
        db, holds = before_match(evaluate(db, [pattern], **limits), db)
        groups = ["yes" if flag else "no" for flag in holds]
    return contrast(db, groups, distinct=args.distinct, progress=not args.no_progress, **options)

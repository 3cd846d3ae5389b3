"""gspx contrast"""

import argparse

from gspx.cli import flags, output, source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source.add_arguments(parser)
    parser.add_argument("--group", metavar="COLUMN", required=True, help="has one value for each sequence")
    flags.add_mining(parser)
    output.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from gspx.contrasting import Contrast, contrast

    output.check(args, Contrast)
    db, options = flags.load_with_options(args, args.group)
    table = contrast(db, **options)
    output.emit(args, table, f"{len(table):,} patterns tested in {len(table.groups)} groups")

"""gspx contrast"""

import argparse

from gspx.cli import flags, output, source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source.add_arguments(parser)
    groups = parser.add_mutually_exclusive_group(required=True)
    groups.add_argument("--group", metavar="COLUMN", help="has one value for each sequence")
    groups.add_argument(
        "--holds",
        metavar="PATTERN",
        help='compare what came before it ("yes") with the sequences without it ("no")',
    )
    flags.add_mining(parser)
    output.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from gspx.api.contrasting import Contrast, before_match, contrast
    from gspx.api.mining import evaluate
    from gspx.cli.item_names import ItemNames
    from gspx.options.constraints import TimeLimits

    output.check(args, Contrast)
    db, options = flags.load_with_options(args, args.group)
    groups = None
    if args.holds is not None:
        # Without `exclude`, which may name the pattern's own items.
        limits = {name: options[name] for name in (*TimeLimits._fields, "taxonomy") if name in options}
        pattern = ItemNames(db.labels, options.get("taxonomy")).pattern(args.holds)
        db, holds = before_match(evaluate(db, [pattern], **limits), db)
        groups = ["yes" if flag else "no" for flag in holds]
    table = contrast(db, groups, **options)
    output.emit(args, table, f"{table.n_tested:,} patterns tested in {len(table.groups)} groups")

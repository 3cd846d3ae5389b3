"""gspx funnel"""

import argparse
from typing import TYPE_CHECKING

from gspx.cli import flags, output, source
from gspx.errors import warn

if TYPE_CHECKING:
    from gspx.api.funnels import Funnel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source.add_arguments(parser)
    parser.add_argument(
        "-p", "--steps", "--pattern", metavar="PATTERN", required=True, help='such as "view -> cart -> pay"'
    )
    flags.add_constraints(parser)
    output.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from gspx.api.funnels import Funnel

    output.check(args, Funnel)
    table = answer(args)
    output.emit(args, table, f"{len(table):,} steps in {table.source.n_sequences:,} sequences")


def answer(args: argparse.Namespace) -> "Funnel":
    from gspx.api.funnels import funnel
    from gspx.cli.item_names import ItemNames

    db, options = flags.load_with_options(args)
    steps = ItemNames(db.labels, options.get("taxonomy")).pattern(args.steps)
    if len(steps) == 1 < len(steps[0]):
        warn("--steps is one step, whose items must come together: put -> between steps")
    return funnel(db, steps, **options)

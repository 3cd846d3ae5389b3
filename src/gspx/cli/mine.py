"""gspx mine"""

import argparse
from typing import TYPE_CHECKING

from gspx.cli import flags, output, source

if TYPE_CHECKING:
    from gspx.patterns import Patterns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source.add_arguments(parser)
    flags.add_mining(parser)
    output.add_arguments(parser, ", spmf")


def run(args: argparse.Namespace) -> None:
    from gspx.api import mine
    from gspx.patterns import Patterns

    output.check(args, Patterns)
    db, options = flags.load_with_options(args)
    found = mine(db, **options)
    output.emit(args, found, summary(found))


def summary(found: "Patterns") -> str:
    hint = "" if found else "; try a lower --min-support or wider limits"
    return f"{len(found):,} patterns in {found.n_sequences:,} sequences{hint}"

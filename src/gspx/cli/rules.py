"""gspx rules"""

import argparse

from gspx.cli import flags, output, source
from gspx.errors import InputError

_FOR_SAVED = {"file", "output", "format", "min_confidence", "min_lift", "no_progress"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Without --min-support and --top-k, FILE is a result that gspx mine saved."
    source.add_arguments(parser)
    parser.add_argument("--min-confidence", metavar="SHARE", default=0, help="such as 60%% or 0.6")
    parser.add_argument(
        "--min-lift", metavar="NUMBER", default=0, help="above 1 is more often than in all sequences"
    )
    flags.add_mining(parser)
    output.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from gspx.api import mine
    from gspx.patterns import load
    from gspx.results.rules import Rules, parse_bounds

    output.check(args, Rules)
    parse_bounds(args.min_confidence, args.min_lift)
    if all(
        value == args.parser.get_default(name) for name, value in vars(args).items() if name not in _FOR_SAVED
    ):
        try:
            found = load(args.file)
        except InputError as error:
            raise InputError(f"{error}; to mine data, give --min-support or --top-k") from None
    else:
        db, options = flags.load_with_options(args)
        found = mine(db, **options)
    rules = found.rules(args.min_confidence, args.min_lift)
    output.emit(args, rules, f"{len(rules):,} rules from {len(found):,} patterns")

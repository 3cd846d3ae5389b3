"""The flags that put another table in place of the patterns."""

import argparse
from typing import TYPE_CHECKING, Any

from gspx.cli import flags, output

if TYPE_CHECKING:
    from gspx.api.patterns import Patterns

NAMES = frozenset({"gaps", "against_chance"})
_OF_CHANCE = ("shuffles", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("in place of the patterns")
    which = group.add_mutually_exclusive_group()
    which.add_argument("--gaps", action="store_true", help="how long each step of each pattern takes")
    which.add_argument(
        "--against-chance", action="store_true", help="each support beside its mean in shuffled sequences"
    )
    group.add_argument("--shuffles", metavar="N", type=int, help="for --against-chance (default: 20)")
    group.add_argument("--seed", metavar="N", type=int, help="for --against-chance (default: 0)")
    group.add_argument(
        "--significant",
        action="store_true",
        help="for --against-chance: only what beats the shuffles, and its opposite order",
    )


def check(args: argparse.Namespace) -> None:
    """These flags and the output, before any work is done."""
    from gspx.api.patterns import Patterns
    from gspx.tables.tabular import Table

    if not args.against_chance:
        flags.refuse_others(args, vars(args).keys() - {*_OF_CHANCE, "significant"}, "needs --against-chance")
    else:
        from gspx.analysis.chance import check_shuffles

        check_shuffles(**_chance_options(args))
    output.check(args, Table if args.gaps or args.against_chance else Patterns)


def emit(args: argparse.Namespace, found: "Patterns", summary: str) -> None:
    """The patterns, or the table that was asked for in their place."""
    if not args.against_chance:
        output.emit(args, found.gaps(n_jobs=args.n_jobs) if args.gaps else found, summary)
        return
    table = found.against_chance(significant=args.significant, n_jobs=args.n_jobs, **_chance_options(args))
    output.emit(args, table, summary + f"; {len(table):,} passed" * args.significant)


def _chance_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in _OF_CHANCE if getattr(args, name) is not None}

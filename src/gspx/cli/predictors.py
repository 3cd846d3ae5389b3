"""gspx predictors"""

import argparse
import functools
from typing import TYPE_CHECKING, Any

from gspx.cli import flags, output, source

if TYPE_CHECKING:
    from gspx.api.predictors import Predictors

QUESTIONS = ("outcome", "event", "duration")
_DEFAULTS: dict[str, Any] = {"top_k": 10, "min_support": "1%", "max_items": 5, "holdout": "0.3", "seed": 0}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source.add_arguments(parser)
    add_question(parser, required=True)
    group = parser.add_argument_group("which patterns")
    group.add_argument("--top-k", metavar="N", type=int, help="at most N rows (default: 10)")
    group.add_argument(
        "--min-support",
        metavar="N",
        help="a count or a share of the sequences that are not held out (default: 1%%)",
    )
    group.add_argument("--max-items", metavar="N", type=int, help="in a pattern (default: 5)")
    flags.add_constraints(parser)
    flags.add_backend(parser)
    flags.add_limits(parser, levels=False)
    output.add_arguments(parser)


def add_question(parser: argparse.ArgumentParser, required: bool) -> None:
    group = parser.add_argument_group("what to predict")
    either = group.add_mutually_exclusive_group(required=required)
    either.add_argument(
        "--outcome", metavar="COLUMN", help="has a number, or one of two labels, for each sequence"
    )
    either.add_argument(
        "--event",
        metavar="ITEM,...",
        action="append",
        help="whether one occurs; only what came before is seen",
    )
    either.add_argument(
        "--duration", action="store_true", help="how long each sequence lasts, whatever --first leaves of it"
    )
    group.add_argument(
        "--observe",
        metavar="TIME",
        help="with --event: see only this much, of the sequences that go on after it",
    )
    group.add_argument(
        "--adjust", metavar="COLUMN", action="append", default=[], help="is known already; repeat it for more"
    )
    group.add_argument("--holdout", metavar="SHARE", help="to test the rows on (default: 0.3); 0 tests none")
    group.add_argument("--seed", metavar="N", type=int, help="picks the held-out sequences")


def run(args: argparse.Namespace) -> None:
    from gspx.api.predictors import Predictors

    output.check(args, Predictors)
    table = answer(args)
    output.emit(args, table, f"{len(table):,} predictors of {table.meaning}")


def answer(args: argparse.Namespace) -> "Predictors":
    from gspx.api.predictors import parse_options, predictors
    from gspx.cli.item_names import ItemNames

    own = _DEFAULTS | {name: getattr(args, name) for name in _DEFAULTS if getattr(args, name) is not None}
    if args.adjust or args.duration:
        source.opened(args)  # it is read once more for each column
    check = functools.partial(parse_options, **own)
    db, options = flags.load_with_options(args, args.outcome, check=check)
    whole = argparse.Namespace(**vars(args) | {"first": None, "collapse": False, "untimed": False})
    return predictors(
        db,
        (db if whole == args else source.load(whole)).durations() if args.duration else None,
        event=args.event and ItemNames(db.labels, options.get("taxonomy")).all_items(args.event),
        observe=args.observe,
        adjust={column: source.load(args, column).groups for column in args.adjust},
        **own | options,
    )

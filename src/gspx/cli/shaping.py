"""The flags that shape a log once it is read."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gspx.data.database import Database

NAMES = frozenset({"having", "before", "first", "sessions", "collapse", "untimed"})


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags = parser.add_argument_group("shaping", "applied in this order")
    flags.add_argument(
        "--having", metavar="ITEM,...", action="append", help="keep the sequences that hold one of these"
    )
    flags.add_argument(
        "--before", metavar="ITEM,...", action="append", help="end each sequence before the first of these"
    )
    flags.add_argument("--first", metavar="TIME", help="keep this much from the start of each sequence")
    flags.add_argument("--sessions", metavar="TIME", help="start a new sequence after each longer pause")
    flags.add_argument(
        "--collapse", action="store_true", help="drop a transaction that repeats the one before"
    )
    flags.add_argument("--untimed", action="store_true", help="forget the times, so that limits count steps")


def shaped(db: "Database", args: argparse.Namespace) -> "Database":
    from gspx.cli.item_names import ItemNames

    names = ItemNames(db.labels)
    if args.having:
        db = db.having(names.all_items(args.having))
    if args.before:
        db = db.before(names.all_items(args.before))
    if args.first is not None:
        db = db.first(args.first)
    if args.sessions is not None:
        db = db.sessions(args.sessions)
    if args.collapse:
        db = db.collapse()
    return db.untimed() if args.untimed else db

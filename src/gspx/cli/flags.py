"""The flags that mirror the options of `mine`."""

import argparse
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

from gspx.cli import source
from gspx.errors import InputError

if TYPE_CHECKING:
    from gspx.cli.item_names import ItemNames
    from gspx.data.database import Database
    from gspx.data.taxonomy import Taxonomy

Check = Callable[..., object]

_TIME_LIMITS = {
    "min_gap": "an element starts more than this after the one before it ends",
    "max_gap": "an element ends at most this after the one before it starts",
    "window": "the items of one element may be spread over this much time",
    "max_span": "a whole pattern lies within this much time",
}
_SIZES = {
    "min_items": "only patterns of at least N items",
    "max_items": "only patterns of at most N items",
    "min_elements": "only patterns of at least N elements",
    "max_elements": "only patterns of at most N elements",
    "max_element_size": "at most N items in one element",
    "top_k": "only the N most frequent; --min-support may then be left out",
}
_FILTERS = {
    "include": "a pattern holds all of these",
    "starts_with": "its first element holds one of these",
    "ends_with": "its last element holds one of these",
}
_SEARCH = ("min_support", "repeats", "closed", "maximal", "max_patterns", "memory_limit", "timeout")
_OTHERS = (*_SEARCH, "counting", "backend", "n_jobs")
MINING_ONLY = frozenset({*_SEARCH, *_SIZES, *_FILTERS})  # of no use where the patterns are given


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def add_constraints(parser: argparse.ArgumentParser) -> None:
    flags = parser.add_argument_group(
        "constraints", "a number, or with dates a duration such as 30d or 1h30m"
    )
    for name, purpose in _TIME_LIMITS.items():
        flags.add_argument(flag(name), metavar="TIME", help=purpose)
    flags.add_argument("--exclude", metavar="ITEM,...", action="append", help="take these out of the data")
    flags.add_argument(
        "--counting",
        choices=["sequences", "occurrences"],
        help="support is the sequences that hold a pattern (the default), or its matches that do not overlap",
    )
    source.add_taxonomy_arguments(parser)
    parser.add_argument("--n-jobs", metavar="N", type=int, help="threads (default: all usable cores)")


def add_backend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", choices=["auto", "hashtree", "python"], help="all give the same result")


def add_mining(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--min-support", metavar="N", help="a count, or a share of the sequences such as 1%% or 0.01"
    )
    add_constraints(parser)
    add_backend(parser)
    flags = parser.add_argument_group("which patterns")
    for name, purpose in _SIZES.items():
        flags.add_argument(flag(name), metavar="N", type=int, help=purpose)
    flags.add_argument(
        "--no-repeats", dest="repeats", action="store_false", default=None, help="no item twice in a pattern"
    )
    for name, purpose in _FILTERS.items():
        flags.add_argument(flag(name), metavar="ITEM,...", action="append", help=purpose)
    for name, purpose in (("closed", "of the same support"), ("maximal", "that is frequent")):
        flags.add_argument(
            flag(name), action="store_true", default=None, help=f"drop those inside a pattern {purpose}"
        )
    add_limits(parser)


def add_limits(parser: argparse.ArgumentParser, levels: bool = True) -> None:
    """A search without `levels` lists no patterns and shows no progress."""
    flags = parser.add_argument_group("limits", "the command exits with 3 if one is reached")
    flags.add_argument(
        "--memory-limit", metavar="SIZE", help="such as 2GB (default: half of what is available)"
    )
    flags.add_argument("--timeout", metavar="TIME", help="seconds, or a duration such as 5m")
    if levels:
        flags.add_argument("--max-patterns", metavar="N", type=int, help="default: 10000000")
        flags.add_argument("--no-progress", action="store_true", help="show no progress on a terminal")


def refuse_others(args: argparse.Namespace, known: Collection[str], reason: str) -> None:
    for name in sorted(vars(args).keys() - known):
        if getattr(args, name) != args.parser.get_default(name):
            raise InputError(f"{flag(name)} {reason}")


def plain_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, but for those that name items."""
    given = {name: getattr(args, name, None) for name in (*_TIME_LIMITS, *_SIZES, *_OTHERS)}
    return {name: value for name, value in given.items() if value is not None}


def item_options(args: argparse.Namespace, names: "ItemNames") -> dict[str, Any]:
    return {
        name: names.all_items(texts)
        for name in ("exclude", *_FILTERS)
        if (texts := getattr(args, name, None))
    }


def checked_options(args: argparse.Namespace, check: Check | None = None) -> dict[str, Any]:
    """The options that do not depend on the data's items.

    Bad ones are refused before a large file is read: by `check`, or as `mine` does if they include its own.
    """
    from gspx.options.plan import Plan

    options = plain_options(args)
    if check:
        check(**options)
    elif hasattr(args, "min_support"):
        others: Any = {name: value for name, value in options.items() if name != "min_support"}
        Plan.parse("mine", args.min_support, others)
        options["progress"] = not args.no_progress
    if (taxonomy := source.load_taxonomy(args)) is not None:
        options["taxonomy"] = taxonomy
    return options


def load_with_options(
    args: argparse.Namespace,
    group: str | None = None,
    taxonomy: "Taxonomy | None" = None,
    check: Check | None = None,
) -> tuple["Database", dict[str, Any]]:
    """The data, and the keyword arguments to mine or match it with. `taxonomy` may name more items."""
    from gspx.cli.item_names import ItemNames

    options = checked_options(args, check)
    db = source.load(args, group)
    return db, options | item_options(args, ItemNames(db.labels, options.get("taxonomy", taxonomy)))

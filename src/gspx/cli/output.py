"""Where a command's table goes."""

import argparse
import contextlib
import io
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from gspx._util.atomic import check_writable
from gspx._util.text import printable
from gspx.cli import source
from gspx.errors import InputError

if TYPE_CHECKING:
    from gspx.tables.tabular import Tabular


def add_arguments(parser: argparse.ArgumentParser, more_formats: str = "") -> None:
    flags = parser.add_argument_group("output")
    flags.add_argument(
        "-o", "--output", metavar="FILE", help="its extension names the format (default: standard output)"
    )
    flags.add_argument("--format", help=f"table, csv, tsv, json, jsonl, parquet{more_formats}")


def check_target(args: argparse.Namespace) -> None:
    """Refuse, before any work is done, a place that cannot be written or that holds the input."""
    target = os.path.expanduser(args.output)
    if os.path.isdir(target) or not os.path.isdir(os.path.dirname(target) or "."):
        raise InputError(
            f"cannot write {args.output}: {'it is a' if os.path.isdir(target) else 'no such'} folder"
        )
    check_writable(target)
    if os.path.isfile(target) and any(os.path.samestat(os.stat(target), read) for read in _inputs(args)):
        raise InputError(f"{args.output} is the input: name another file for the output")


def _inputs(args: argparse.Namespace) -> Iterator[os.stat_result]:
    names = [args.file]
    if hasattr(args, "more_files"):
        with contextlib.suppress(InputError):  # such as a glob that only Spark can expand
            names = source.input_paths(args)
    for name in filter(None, (*names, getattr(args, "taxonomy", None), getattr(args, "patterns", None))):
        with contextlib.suppress(OSError):  # whoever reads it will say so
            yield os.fstat(0) if name == "-" else os.stat(os.path.expanduser(name))


def check(args: argparse.Namespace, kind: "type[Tabular[Any]]") -> None:
    """Settle `args.format`."""
    if args.output not in (None, "-"):
        check_target(args)
        args.format = kind.format_of(args.output, args.format)
        return
    args.output, args.format = None, kind.format_of("", args.format or "table")
    if args.format == "parquet" and sys.stdout.isatty():
        raise InputError("Parquet is not for a terminal: add -o FILE")


def emit(args: argparse.Namespace, table: "Tabular[Any]", summary: str) -> None:
    if args.output:
        table.write(args.output, args.format)
    elif args.format != "table" and sys.stdout.isatty():
        table.dump_checked(buffer := io.BytesIO(), args.format)
        for line in buffer.getvalue().decode().split("\n")[:-1]:
            print("\t".join(map(printable, line.split("\t"))))
    else:
        table.dump_checked(sys.stdout.buffer, args.format)
        sys.stdout.buffer.flush()
    if args.output or args.format != "table":  # a printed table says these itself
        for remark in filter(None, (*getattr(table, "notes", ()), getattr(table, "verdict", ""))):
            print(printable(remark), file=sys.stderr)
    if sys.stderr.isatty():
        print(summary, file=sys.stderr)

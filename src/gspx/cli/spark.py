"""gspx mine --spark"""

import argparse
import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any

from gspx.api.patterns import Patterns
from gspx.cli import flags, source
from gspx.cli.item_names import ItemNames
from gspx.errors import InputError
from gspx.readers.formats import FileOptions
from gspx.readers.layout import Layout
from gspx.spark.counter import with_census
from gspx.spark.files import read_folder
from gspx.spark.jobs import SPARK_ERRORS, cause_of
from gspx.spark.logs import check_layout, encode_log
from gspx.spark.mining import mine_shards, parse_plan
from gspx.spark.session import is_local, start_session


def mine(args: argparse.Namespace) -> Patterns:
    if args.more_files:
        raise InputError("--spark takes one FILE: name the folder, or put the glob in quotes")
    layout, file_options = Layout(**source.layout_options(args)), FileOptions(**source.file_options(args))
    check_layout(layout)
    if args.levels and not args.taxonomy:
        raise InputError("with --spark, --levels names columns of a --taxonomy table: give one")
    options: Any = flags.checked_options(args)
    min_support = options.pop("min_support", None)
    with _session(args.spark) as session, contextlib.ExitStack() as held:
        plan, executor = parse_plan("mine", min_support, options)
        budget = plan.budget
        frame = read_folder(session, args.file, layout, file_options, budget, held)
        shards = encode_log(frame, layout, None, budget, held)
        shards, census = with_census(shards, executor, budget, held)
        # Typed names become items only now that the items are known. The timeout keeps running.
        options |= flags.item_options(args, ItemNames(list(census.supports), options.get("taxonomy")))
        plan, executor = parse_plan("mine", min_support, options)
        return mine_shards(shards, census, plan._replace(budget=budget), executor)


@contextlib.contextmanager
def _session(master: str) -> Iterator[Any]:
    # A cluster's warnings say why a job waits. A local JVM's only bury this command's own messages.
    with _stderr_dropped() if is_local(master) else contextlib.nullcontext():
        session = start_session(master)
    try:
        yield session
    except SPARK_ERRORS as error:
        raise InputError(f"Spark failed: {cause_of(error)}") from None
    finally:
        session.stop()


@contextlib.contextmanager
def _stderr_dropped() -> Iterator[None]:
    """A process that starts in this block writes its standard error nowhere, for good."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)

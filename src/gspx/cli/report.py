"""gspx report"""

import argparse
import os
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from gspx._util.text import printable
from gspx.cli import contrast, count, flags, funnel, mine, motifs, output, predictors, source
from gspx.errors import InputError

if TYPE_CHECKING:
    from gspx.api.patterns import Patterns

_OWN = ("title", "limit", "examples")
_ALWAYS = {*_OWN, "run", "parser", "opened_files", "no_progress"}


class _Page(NamedTuple):
    heading: str
    asked_by: tuple[str, ...]
    command: ModuleType  # whose flags it takes


_PAGES = (
    _Page("Patterns", ("pattern", "patterns"), count),
    _Page("Funnel", ("steps",), funnel),
    _Page("Predictors", predictors.QUESTIONS, predictors),
    _Page("Differences", ("group", "holds"), contrast),
    _MINED := _Page("Patterns", ("min_support", "top_k"), mine),
)
_MOTIFS = _Page("Motifs", (), motifs)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "With only the columns named, the page has the motifs, a flow map and the commonest sequences. "
        "--outcome, --event and --duration ask for predictors, --group and --holds for a contrast, --steps "
        f"for a funnel, and otherwise --min-support and --top-k for patterns. {mine.SAVED_HINT} "
        "With --pattern or --patterns, it is the data to count them in."
    )
    source.add_arguments(parser)
    page = parser.add_argument_group("output")
    page.add_argument("-o", "--output", metavar="FILE", required=True, help="such as report.html")
    page.add_argument("--title", help="default: what it shows, and the name of FILE")
    page.add_argument("--limit", metavar="N", type=int, help="list the first N rows (default: 20000)")
    page.add_argument(
        "--examples", metavar="N", type=int, help="sequences shown for each row (default: 3; 0 for none)"
    )
    predictors.add_question(parser, required=False)
    contrast.add_groups(parser, required=False)
    parser.add_argument("--steps", metavar="PATTERN", help='of a funnel, such as "view -> cart -> pay"')
    count.add_given_patterns(parser, required=False)
    flags.add_mining(parser)


def run(args: argparse.Namespace) -> None:
    from gspx.report.report import check_options

    if args.output == "-":
        raise InputError("the report goes to a file: give -o report.html")
    output.check_target(args)
    options = {name: getattr(args, name) for name in _OWN if getattr(args, name) is not None}
    check_options(**options)
    page, own = _asked(args)
    if args.file != "-":
        options.setdefault("title", f"{page.heading} in {os.path.basename(os.path.normpath(args.file))}")
    found: Any = _patterns(page, own) if page.command in (count, mine) else page.command.answer(own)
    found.report(args.output, n_jobs=args.n_jobs, **options)
    for note in getattr(found, "notes", ()):
        print(printable(note), file=sys.stderr)
    if sys.stderr.isatty():
        summary = mine.summary(found) if page is _MINED else f"the page has {len(found):,} rows"
        print(summary, file=sys.stderr)


def _asked(args: argparse.Namespace) -> tuple[_Page, argparse.Namespace]:
    """The page, and the flags as its command would have parsed them. Any other flag is refused."""
    from gspx.results.saving import is_saved

    asked = [(page, name) for page in _PAGES for name in page.asked_by if _is_given(args, name)]
    if asked:
        page, name = asked[0]
        reason = f"cannot go with {flags.flag(name)}"
    elif len(files := source.opened(args)) == 1 and is_saved(files[0].data):
        page, reason = _MINED, "is for data, and FILE is a saved result"
    else:
        page, reason = _MOTIFS, "is not for motifs: see gspx report --help for what asks for another page"
    page.command.add_arguments(parser := argparse.ArgumentParser())
    known = (_ALWAYS | {action.dest for action in parser._actions}) & vars(args).keys()
    if page.command in (count, mine):
        known.remove("seed")  # theirs is for --against-chance
    flags.refuse_others(args, known, reason)
    return page, argparse.Namespace(**{name: getattr(args, name) for name in known})


def _is_given(args: argparse.Namespace, name: str) -> bool:
    return bool(getattr(args, name) != args.parser.get_default(name))


def _patterns(page: _Page, args: argparse.Namespace) -> "Patterns":
    return mine.mined_or_saved(args, (*_OWN, "n_jobs")) if page is _MINED else count.counted(args)[1]

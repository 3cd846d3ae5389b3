"""Names and patterns in lines. A name is broken only if it is longer than a line."""

import re
import textwrap
from collections.abc import Hashable, Iterable
from typing import Any

from gspx._util.text import ARROW, printable
from gspx.tables.spelling import Elements

AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
_WIDTH = 56  # characters
_MOST_LINES = 8


def pattern_label(elements: Elements) -> str:
    """
    >>> print(pattern_label((("a" * 30, "b" * 30), ("c",))))
    (aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa,
    bbbbbbbbbbbbbbbbbbbbbbbbbbbbbb) → (c)
    """
    pieces = []
    for number, element in enumerate(elements):
        names = [f"{_quoted(name)}," for name in element[:-1]] + [f"{_quoted(element[-1])})"]
        names[0] = f"{ARROW.lstrip() * (number > 0)}({names[0]}"
        pieces += [whole] if len(whole := " ".join(names)) <= _WIDTH else names
    return _in_lines(pieces, _WIDTH)


def _quoted(name: Hashable) -> str:
    """One that would read as several, as it is typed on the command line."""
    text = str(name)
    return '"' + text.replace('"', '""') + '"' if re.search(",|→|[-=]>", text) else text


def name_label(name: Hashable, width: int = _WIDTH) -> str:
    return _in_lines([str(name)], width)


def _in_lines(pieces: Iterable[str], width: int) -> str:
    lines: list[str] = []
    for piece in map(printable, pieces):
        if lines and len(lines[-1]) + len(piece) < width:
            lines[-1] += f" {piece}"
            continue
        more = textwrap.wrap(piece[: width * (_MOST_LINES + 2)], width, break_on_hyphens=False) or [piece]
        if len(lines) + len(more) > _MOST_LINES:
            return "\n".join(lines or more[:_MOST_LINES]) + " …"
        lines += more
    return "\n".join(lines)


def extent(labels: Iterable[str]) -> float:
    """The width of the widest, in inches."""
    lines = (line for label in labels for line in label.split("\n"))
    return max((sum(0.1 if letter.isupper() else 0.08 for letter in line) for line in lines), default=0)

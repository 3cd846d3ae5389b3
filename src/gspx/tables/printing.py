"""Columns as aligned text, for a person."""

import sys
from collections.abc import Iterator

from gspx._util.text import ARROW, encodable, printable
from gspx.tables.columns import Column, Columns, Numbers, batches

_WIDEST_CELL, _WIDEST_ROW = 100, 130  # in a preview, patterns aside
_WIDEST_LAST = 400  # it pushes no other column out
_PATTERN_COLUMNS = ("pattern", "rule")


def lines(columns: Columns, size: int) -> Iterator[str]:
    """Numbers to the right, the last column as long as it is."""
    widths = [0] * len(columns)
    for start, batch in batches(columns, size):
        cells = []
        for place, (name, column) in enumerate(batch.items()):
            texts = _printable(([] if start else [name]) + column.texts())
            widths[place] = max(widths[place], *map(len, texts))
            cells.append(_padded(texts, column, widths[place], place == len(columns) - 1))
        yield from map("  ".join, zip(*cells, strict=True))


def preview(title: str, columns: Columns, size: int) -> str:
    """`columns` hold the first rows of a table that has `size` rows.

    Patterns are whole. Other cells may be shortened, and other columns left out.
    """
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    cells: list[list[str]] = []
    room = _WIDEST_ROW
    for place, (name, column) in enumerate(columns.items()):
        texts, is_last = _printable([name, *column.texts()]), place == len(columns) - 1
        if name not in _PATTERN_COLUMNS:
            texts = [shortened(text, _WIDEST_LAST if is_last else _WIDEST_CELL) for text in texts]
        texts = [encodable(text, encoding) for text in texts]
        if name not in _PATTERN_COLUMNS:
            had_room, room = room >= 0, room - max(map(len, texts)) - 2
            if room < 0 and not is_last:
                cells += [["..."] * len(texts)] * had_room
                continue
        cells.append(_padded(texts, column, max(map(len, texts)), is_last))
    header, *rows = map("  ".join, zip(*cells, strict=True))
    return "\n".join([f"<{title}: {size:,}>", header, *rows, *["..."] * (size > len(rows))])


def shortened(text: str, width: int) -> str:
    """After a whole element, if there is one.

    >>> shortened("(first) → (second) → (third)", 24)
    '(first) → (second) → ...'
    """
    if len(text) <= width:
        return text
    whole, arrow, rest = text[: width - 3].rpartition(ARROW)
    return f"{whole + arrow or rest}..."


def _printable(texts: list[str]) -> list[str]:
    return texts if "".join(texts).isprintable() else list(map(printable, texts))


def _padded(texts: list[str], column: Column, width: int, is_last: bool) -> list[str]:
    if isinstance(column, Numbers):
        return [text.rjust(width) for text in texts]
    return texts if is_last else [text.ljust(width) for text in texts]

"""CSV and its kin as a table of texts."""

import contextlib
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from gspx.errors import InputError
from gspx.readers.frames import POLARS_ERRORS, Table
from gspx.readers.headers import HEADER_ROWS, find_columns, header_score

_SEPARATORS = ",;\t|"
_SEP_LINE = re.compile(rb'"?sep=([^\n"])"?[,;\t|]*\n', re.IGNORECASE)
_HEAD_BYTES = 2**18
_BLOCK_BYTES = 2**18


class _Header(NamedTuple):
    separator: str
    names: list[str]
    line: int  # its last line, from 1


def read_delimited(text: bytes, wanted: Sequence[Hashable], separator: str | None = None) -> Table:
    header = _find_header(text, wanted, separator)
    places = sorted(set(find_columns(header.names, wanted)))
    frame = _read_regular(text, header)
    if frame is None:
        frame = _read_irregular(text, header, places)

    def place(row: int) -> str:
        return f"line {next(itertools.islice(_records(text, header), row, None))[0]}"

    named = pl.DataFrame({header.names[place]: frame[str(place)] for place in places})
    source = {"separator": repr(header.separator), "header": f"line {header.line}"}
    return Table(named, place, typed=True, source=source)


def _find_header(text: bytes, wanted: Sequence[Hashable], separator: str | None) -> _Header:
    """The separator and the line that best give the wanted names."""
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise InputError(f"the separator of a table must be one ASCII character, not {separator!r}")
    declared = _SEP_LINE.match(text)
    separators = separator or (declared[1].decode() if declared else _SEPARATORS)
    lines = text[:_HEAD_BYTES].decode(errors="ignore").split("\n")[:HEADER_ROWS]
    candidates = []
    for start, mark in itertools.product(range(bool(declared), len(lines)), separators):
        # Afresh from each line, since a title may hold a lone quote.
        reader = csv.reader((line + "\n" for line in lines[start:]), delimiter=mark, skipinitialspace=True)
        with contextlib.suppress(csv.Error):
            names = [name.strip() for name in next(reader)]
            header = _Header(mark, names, start + reader.line_num)
            score = header_score(names, wanted)
            if score[0] == len(wanted):
                return header
            candidates.append((score, header))
    return max(candidates, key=lambda pair: pair[0])[1] if candidates else _Header(",", [], 1)


def _read_regular(text: bytes, header: _Header) -> pl.DataFrame | None:
    """Read at full speed, or return None unless every line is a full row with plain quoting.

    Polars pads short rows and drops stray quotes without a word, so the rest is left to the csv module.
    """
    mark, width = header.separator, len(header.names)
    start = 0
    for _ in range(header.line):
        start = text.find(b"\n", start) + 1 or len(text)
    marks = _count_separators(text, start, ord(mark))
    if marks is None:
        return None
    try:
        frame = pl.read_csv(
            text[start:] if header.line > 1 else text,
            has_header=False,
            skip_lines=int(header.line == 1),
            separator=mark,
            schema={str(place): pl.String for place in range(width)},
        )
    except POLARS_ERRORS:
        return None
    tail = text[-_BLOCK_BYTES:]
    empty_lines = max(len(tail) - len(tail.rstrip(b"\n")) - 1, 0)
    frame = frame.head(max(frame.height - empty_lines, 0))
    return frame if marks == frame.height * (width - 1) and not _has_blank_row(frame) else None


def _count_separators(text: bytes, start: int, mark: int) -> int | None:
    """Those outside quotes from `start` on, or None if a quote stands where RFC 4180 has none."""
    data = np.frombuffer(text, np.uint8)
    borders = np.zeros(256, bool)
    borders[[mark, *b'"\n']] = True
    count = inside = 0
    for at in range(start, len(data), _BLOCK_BYTES):
        marks = data[at : at + _BLOCK_BYTES] == mark
        if inside or text.find(b'"', at, at + _BLOCK_BYTES) >= 0:
            quotes = (data[at : at + _BLOCK_BYTES] == ord('"')).nonzero()[0]
            before, after = quotes[inside::2] + (at - 1), quotes[1 - inside :: 2] + (at + 1)
            if not borders[data.take(np.append(before, after), mode="clip")].all():
                return None
            stretches = np.diff(quotes, prepend=0, append=len(marks))
            marks &= (np.arange(len(stretches)) % 2 == inside).repeat(stretches)
            inside = (inside + len(quotes)) % 2
        count += int(np.count_nonzero(marks))
    return None if inside else count


def _has_blank_row(frame: pl.DataFrame) -> bool:
    # A comparison rules out most rows far faster than a pattern does.
    suspects = frame.filter(~pl.first().is_between(pl.lit("!"), pl.lit("\x7f")).fill_null(False))
    return (
        suspects.filter(~pl.any_horizontal(pl.all().str.contains(r"[^\s\x1c-\x1f]").fill_null(False))).height
        > 0
    )


def _read_irregular(text: bytes, header: _Header, places: list[int]) -> pl.DataFrame:
    named = max(place for place, name in enumerate(header.names) if name) + 1
    # Some programs end each row with a separator but not the header, or the other way round.
    sample = [row for _, row in itertools.islice(_records(text, header), HEADER_ROWS)]
    widths = Counter(len(row) for row in sample if len(row) >= named)
    width = max(widths, key=lambda n: (widths[n], n == len(header.names)), default=len(header.names))
    columns: list[list[str]] = [[] for _ in places]
    for line, row in _records(text, header):
        if len(row) != width or "".join(row[len(header.names) :]).strip():
            remedy = (
                "fill in the rest; the file may be truncated"
                if len(row) < max(named, min(width, len(header.names)))
                else f"put quotes around values that hold {header.separator!r}"
            )
            expected = len(header.names) if len(row) != len(header.names) else width
            raise InputError(f"line {line} should have {expected} fields but has {len(row)}: {remedy}")
        for column, place in zip(columns, places, strict=True):
            column.append(row[place])
    return pl.DataFrame(columns, {str(place): pl.String for place in places}, orient="col")


def _records(text: bytes, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The rows under the header that hold anything, each with the line where it starts."""
    lines = io.TextIOWrapper(io.BytesIO(_with_strict_quotes(text, header.separator)), "utf-8", newline="\n")
    body = itertools.islice(lines, header.line, None)
    reader = csv.reader(body, delimiter=header.separator, skipinitialspace=True, strict=True)
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    line = header.line + 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = header.line + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"line {line} has a quoted value that does not end with its field: "
            'close the quote, and write quotes inside a value as ""; the file may be truncated'
        ) from None


def _with_strict_quotes(text: bytes, separator: str) -> bytes:
    """Drop spaces after a closing quote, and quote values such as `"Heroes" album`."""
    if b'"' not in text:
        return text
    ends = re.escape(separator.encode()) + b"\n"
    text = re.sub(rb'" +(?![^%s])' % ends, b'"', text)
    starts_quoted = rb'"(?<![^%s]")[^"%s]+"[^"%s][^%s]*' % (ends, ends, ends, ends)
    return re.sub(starts_quoted, lambda value: b'"%s"' % value[0].replace(b'"', b'""'), text)

"""An XES event log as a table."""

import re
import tempfile
from pathlib import Path
from xml.parsers import expat

import numpy as np
import polars as pl

from gspx.errors import InputError, import_extra
from gspx.readers.files import damaged
from gspx.readers.frames import Table

_CASE, _ACTIVITY, _TIME = "case:concept:name", "concept:name", "time:timestamp"
_TRACE = "case:number"
_TYPED_END = re.compile(rb"</(?:date|int|float|boolean|id)\s*>")


def read_xes(text: bytes) -> Table:
    """A row for each event, and a blank one for each trace with none, so that it is reported as skipped.

    The attributes of a trace are in columns that start with "case:".
    """
    text = _as_written(text)
    if b"<event" not in text:
        raise InputError("the log holds no events: export it again")
    frame = _events(text)
    lengths = np.array([trace.count(b"<event") for trace in text.split(b"<trace")[1:]], np.int64)
    if lengths.sum() != frame.height:
        raise InputError(
            f"only {frame.height:,} of the events are whole and in a trace: export the log again"
        )
    traces = np.arange(1, len(lengths) + 1).repeat(lengths)
    frame = frame.with_columns(pl.Series(_TRACE, traces))
    # A trace is a sequence of its own even if it has no name, or shares one.
    named = _CASE in frame.columns and frame[_CASE].drop_nulls().n_unique() == np.count_nonzero(lengths)
    defaults = {"sequence": _CASE if named else _TRACE, "item": _ACTIVITY}
    if _TIME in frame.columns:
        defaults["time"] = _TIME

    def place(row: int) -> str:
        return f"trace {traces[row]}, event {row - traces.searchsorted(traces[row]) + 1}"

    frame = pl.concat([frame, frame.clear(int((lengths == 0).sum()))])
    return Table(frame, place, typed=True, source={"format": "xes"}, defaults=defaults)


def _as_written(text: bytes) -> bytes:
    """The log in a form that rustxes passes on unchanged.

    It panics on broken XML, fills missing times with a global default such as 1970, and drops values
    that do not fit their type.
    """
    try:
        expat.ParserCreate("utf-8").Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(
            f"line {error.lineno} is not valid XML ({expat.ErrorString(error.code)}): "
            "correct it; the file may be truncated"
        ) from None
    text = re.sub(rb"(?s)<(?:!--.*?-->|global\b[^>]*(?<!/)>.*?</global\s*>)", b"", text)
    return re.sub(rb"<(?:date|int|float|boolean|id)\b", b"<string", _TYPED_END.sub(b"</string>", text))


def _events(text: bytes) -> pl.DataFrame:
    rustxes = import_extra("rustxes", "xes", "reading XES files")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.xes")  # rustxes takes only paths
        path.write_bytes(text)
        try:
            frame: pl.DataFrame = rustxes.import_xes(str(path), print_debug=False)[0]
        except Exception as error:  # it has no error class of its own
            raise damaged("XES", error) from None
    return frame

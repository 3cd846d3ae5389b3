"""Outcomes and columns to adjust for, from what users give to numbers."""

import datetime as dt
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gspx._util.arrays import Flags, Floats, lengths_of
from gspx.data.aligning import align
from gspx.data.database import Database
from gspx.data.vocabulary import Vocabulary, item_set
from gspx.errors import InputError
from gspx.model.durations import LimitLike, limit_in_ticks, parse_limit
from gspx.model.labels import codes_of, label_order
from gspx.options.constraints import Constraints
from gspx.options.slips import warn_of_slips
from gspx.readers.nested import is_missing

MAX_LEVELS = 100  # of a column of labels to adjust for
_LARGEST = 1e150  # sums and differences of numbers up to this are safe


class Question(NamedTuple):
    db: Database  # what may be seen
    rows: Flags  # which of the given sequences it has
    outcome: Floats
    meaning: str  # of the outcome's mean
    is_cut: bool = False  # whether the outcome decided how much of a sequence is seen
    is_duration: bool = False  # the outcome is in seconds


def given_outcome(db: Database, ids: Sequence[Hashable] | None, outcome: Any) -> Question:
    """Two labels are 0 and 1, in their order."""
    if (outcome := db.groups if outcome is None else outcome) is None or isinstance(outcome, str):
        raise InputError(
            "give an outcome for each sequence, or event=ITEM, or read the data with group=COLUMN"
        )
    if not len(db):
        raise InputError("there are no sequences: give some, each with its outcome")
    cells = align(outcome, ids, len(db), "outcome")
    if cells.size != len(db):
        raise InputError(f"give one outcome for each sequence, not a table of the shape {cells.shape}")
    cells = cells.reshape(-1)
    values, names = _coded(cells, db.ids, "outcome")
    if len(names) > 2:
        odd = [name for name in names if _number(name) is None] or names
        raise InputError(
            f"the outcome has {len(names):,} labels, such as {odd[0]!r:.60}, but it takes numbers or two "
            "labels: use contrast to compare more groups"
        )
    if not np.ptp(values):
        raise InputError(
            "the outcome is constant, so nothing can predict it: give sequences that differ in it"
        )
    is_duration = _are_durations(cells)
    meaning = f"the mean {'duration' if is_duration else 'outcome'}"
    meaning = f"the share that is {names[1]!r:.60}" if names else meaning
    return Question(db, np.ones(len(db), bool), values, meaning, is_duration=is_duration)


def event_outcome(db: Database, event: Any, observe: LimitLike | None, constraints: Constraints) -> Question:
    """Whether each sequence holds one of the items, or a descendant of one."""
    vocabulary = Vocabulary(db.labels, constraints.taxonomy)
    if not (names := frozenset(vocabulary.spell(list(item_set("event", event))))):
        raise InputError("event names no item: give one, or a list of them")
    warn_of_slips(Constraints(), names, vocabulary, db.clock)
    items = [name for name, code in zip(names, codes_of(db.labels, names), strict=True) if code >= 0]
    if taxonomy := vocabulary.taxonomy:
        items += [label for label in db.labels if not names.isdisjoint(taxonomy.ancestors([label]))]
    seen, whole = db.before(items) if items else db, lengths_of(db.sequence_offsets)
    calm = lengths_of(seen.sequence_offsets)
    rows, text = np.ones(len(db), bool), " or ".join(sorted(f"{name!r:.60}" for name in names))
    if observe is not None:
        limit_in_ticks("observe", parse_limit("observe", observe), db.clock)  # for its errors to name it
        seen = db.first(observe)
        early = lengths_of(seen.sequence_offsets)
        rows = (early <= calm) & (early < whole)
        if not rows.any():
            raise InputError(f"every sequence ends, or meets {text}, within {observe}: observe for less")
        seen = seen.take(rows)
    outcome = (calm < whole)[rows]
    if outcome.all() or not outcome.any():
        raise InputError(
            f"{'every' if outcome.any() else 'no'} sequence{'' if observe is None else ' that is left'} "
            f"holds {text}, so the outcome is constant: name an event that only some hold"
        )
    return Question(seen, rows, outcome.astype(float), f"the share that goes on to {text}", observe is None)


def adjust_columns(adjust: Any, db: Database, ids: Sequence[Hashable] | None, question: Question) -> Floats:
    """A row for each column of numbers, and one for each label of the others."""
    columns: list[Any] = []
    if isinstance(adjust, Mapping) and len(adjust) < len(db) and all(map(_is_column, adjust.values())):
        columns = [align(column, ids, len(db), "adjust value") for column in adjust.values()]
    elif adjust is not None:
        cells = align(adjust, ids, len(db), "adjust value")
        if cells.ndim == 1 and cells.dtype == object and all(map(_is_column, cells)):
            cells = np.array([list(row) for row in cells], object)
        columns = list(cells.reshape(len(db), -1).T)
    found = [np.zeros((0, len(question.db)))]
    for column in columns:
        values, names = _coded(column[question.rows], question.db.ids, "adjust value")
        if len(names) > MAX_LEVELS:
            raise InputError(
                f"a column of adjust has {len(names):,} labels: give numbers, or at most {MAX_LEVELS}"
            )
        found.append(values == np.arange(1, len(names))[:, None] if names else values[None])
    return np.concatenate(found)


def _is_column(values: Any) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str | bytes)


def _coded(cells: NDArray[Any], ids: Sequence[Hashable], what: str) -> tuple[Floats, list[Hashable]]:
    """Numbers, also those in texts as a CSV file has them; or else the codes of labels, and those labels.

    Durations become seconds.
    """
    if cells.ndim == 1 and _are_durations(cells):
        cells = np.array([np.nan if _is_blank(cell) else _in_seconds(cell) for cell in cells])
    if cells.ndim != 1 or cells.dtype.kind in "cmMV":
        raise InputError(
            f"an {what} is a number or a label, not {cells.dtype}: give dates as numbers of days, say"
        )
    if cells.dtype.kind not in "biuf":
        labels = cells.tolist()
        try:
            names = list(dict.fromkeys(labels))
        except TypeError:
            raise InputError(f"an {what} is a number or a label, such as a text") from None
        if any(isinstance(name, dt.date | dt.timedelta) and not is_missing(name) for name in names):
            raise InputError(f"an {what} is a number or a label: give dates as numbers of days, say")
        numbers = [np.nan if _is_blank(name) else _number(name) for name in names]
        cells = np.array([0 if n is None else n for n in numbers], float)[codes_of(names, labels)]
        if None in numbers and not np.isnan(cells).any():
            names = [names[code] for code in label_order(names)]
            return codes_of(names, labels).astype(float), names
    values = cells.astype(float)
    if (is_missed := np.isnan(values)).any():
        raise InputError(
            f"the {what} of the sequence {ids[int(is_missed.argmax())]!r} is missing: leave it out"
        )
    if (is_huge := np.abs(values) > _LARGEST).any():
        raise InputError(
            f"the {what} of the sequence {ids[int(is_huge.argmax())]!r} is infinite, or beyond {_LARGEST:g}: "
            "give finite numbers"
        )
    return values, []


def _are_durations(cells: NDArray[Any]) -> bool:
    def is_fixed(dtype: np.dtype[Any]) -> bool:
        return dtype.kind == "m" and np.datetime_data(dtype)[0] not in ("Y", "M", "generic")

    if cells.dtype != object:
        return is_fixed(cells.dtype)
    known = (
        isinstance(cell, dt.timedelta) or (isinstance(cell, np.generic) and is_fixed(cell.dtype))
        for cell in cells
        if not _is_blank(cell)
    )
    return next(known, False) and all(known)


def _in_seconds(duration: Any) -> float:
    is_native = isinstance(duration, dt.timedelta)
    return float(duration.total_seconds() if is_native else duration / np.timedelta64(1, "s"))


def _is_blank(label: Any) -> bool:
    return label is None or is_missing(label) or (isinstance(label, str) and not label.strip())


def _number(label: Any) -> float | None:
    try:
        return float(label)
    except OverflowError:
        return np.inf
    except (TypeError, ValueError):
        return None

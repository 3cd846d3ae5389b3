"""Outcomes and columns to adjust for, from what users give to numbers."""

import datetime as dt
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gspx._util.arrays import Flags, Floats, lengths_of
from gspx.data.aligning import align
from gspx.data.database import Database
from gspx.data.shaping import was_shaped
from gspx.data.vocabulary import Vocabulary, item_set
from gspx.errors import InputError
from gspx.model.durations import LimitLike, limit_in_ticks, parse_limit
from gspx.model.labels import codes_of, label_order
from gspx.options.constraints import Constraints
from gspx.options.slips import warn_of_slips
from gspx.readers.nested import is_missing

MAX_LEVELS = 100  # of a column of labels to adjust for
_LARGEST = 1e150  # sums and differences of numbers up to this are safe
# Labels that say which of two is the thing to explain. In a sample of failures, "normal" may be the rarer.
_YES = ("yes", "y", "true", "positive")
_NO = ("no", "n", "false", "negative", "none", "normal", "ok", "healthy", "benign", "control")


class Question(NamedTuple):
    db: Database  # what may be seen
    rows: Flags  # which of the given sequences it has
    outcome: Floats
    meaning: str  # of the outcome's mean
    is_cut: bool = False  # whether the outcome decided how much of a sequence is seen
    is_duration: bool = False  # the outcome is in seconds
    labels: tuple[str, ...] = ("no", "yes")  # of the outcomes 0 and 1
    notes: tuple[str, ...] = ()  # what of the data it leaves out


def given_outcome(db: Database, ids: Sequence[Hashable] | None, outcome: Any) -> Question:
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
    rows, is_duration = np.ones(len(db), bool), _are_durations(cells)
    if not names:
        meaning = f"the mean {'duration' if is_duration else 'outcome'}"
        return Question(db, rows, values, meaning, is_duration=is_duration)
    if _explains_first(names, values):
        values, names = 1 - values, names[::-1]
    return Question(db, rows, values, f"the share that is {names[1]!r:.60}", labels=tuple(map(str, names)))


def _explains_first(names: Sequence[Hashable], codes: Floats) -> bool:
    """Of two labels, people ask about the yes, or the one that is not normal, or else about the rarer."""
    words = [str(name).casefold() for name in names]
    if set(words) == {"t", "f"}:  # beside another letter, either may mean anything
        return words[0] == "t"
    first, second = ((word in _YES) - (word in _NO) for word in words)
    return first > second if first != second else bool(codes.mean() > 0.5)


def event_outcome(db: Database, event: Any, observe: LimitLike | None, constraints: Constraints) -> Question:
    """Whether each sequence holds one of the items, or a descendant of one."""
    vocabulary = Vocabulary(db.labels, constraints.taxonomy)
    if not (names := frozenset(vocabulary.spell(list(item_set("event", event))))):
        raise InputError("event names no item: give one, or a list of them")
    warn_of_slips(Constraints(), names, vocabulary, db.clock)
    if not len(db):
        raise InputError("there are no sequences: give some, with and without the event")
    items = [name for name, code in zip(names, codes_of(db.labels, names), strict=True) if code >= 0]
    if taxonomy := vocabulary.taxonomy:
        items += [label for label in db.labels if not names.isdisjoint(taxonomy.ancestors([label]))]
    seen, whole = db.before(items) if items else db, lengths_of(db.sequence_offsets)
    calm = lengths_of(seen.sequence_offsets)
    rows, text = np.ones(len(db), bool), " or ".join(sorted(f"{name!r:.60}" for name in names))
    if items and (calm == whole).all() and "shaping" in db.source:
        raise InputError(_shaped_away(db, text))
    notes = []
    if was_shaped(db.source, "first"):
        notes.append(f"The data was cut with first, so a later {text} does not count: use observe instead.")
    if observe is not None:
        length = parse_limit("observe", observe)
        limit_in_ticks("observe", length, db.clock)  # for its errors to name it
        seen = db.first(observe)
        early = lengths_of(seen.sequence_offsets)
        rows = (early <= calm) & (early < whole)
        if not rows.any():
            raise InputError(f"every sequence ends, or meets {text}, within {observe}: observe for less")
        seen = seen.take(rows)
        if not rows.all():
            met = int(np.count_nonzero(early > calm))
            causes = {"ended": len(db) - len(seen) - met, "met the event": met}
            why = " and ".join(f"{count:,} {cause}" for cause, count in causes.items() if count)
            notes.append(f"Of {len(db):,} sequences, {why} within {length}, and are left out.")
    outcome = (calm < whole)[rows]
    if outcome.all() or not outcome.any():
        raise InputError(
            f"{'every' if outcome.any() else 'no'} sequence{'' if observe is None else ' that is left'} "
            f"holds {text}, so the outcome is constant: name an event that only some hold"
        )
    meaning = f"the share that goes on to {text}"
    return Question(seen, rows, outcome.astype(float), meaning, observe is None, notes=tuple(notes))


def _shaped_away(db: Database, event: str) -> str:
    remedy = "leave that out, as the search sees only what came before the event anyway"
    if was_shaped(db.source, "first"):
        remedy = "to predict it from the start of each sequence, use observe= (--observe) in place of first"
    elif not was_shaped(db.source, "before"):
        remedy = "keep some sequences that hold it"
    return f"the log has {event}, but shaping ({db.source['shaping']}) left none of it: {remedy}"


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

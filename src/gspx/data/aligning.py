"""Values that belong to sequences, such as groups and outcomes, in the order of a Database."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gspx.data.vocabulary import Vocabulary
from gspx.errors import InputError
from gspx.model.labels import codes_of, is_whole, label_order
from gspx.tables.spelling import objects


def ids_of(data: Any) -> Sequence[Hashable] | None:
    """The ids of a Database, or the index of a pandas Series of sequences. A plain list has none."""
    ids: Sequence[Hashable] | None = data.ids if hasattr(data, "ids") else _index(data)
    return ids


def align(values: Any, ids: Sequence[Hashable] | None, count: int, what: str = "value") -> NDArray[Any]:
    """One of `values` for each of `count` sequences.

    A mapping and `db.durations()` go by id. So does a pandas Series or frame, unless its index only numbers
    its rows and lacks some id. All else goes by position.

    >>> align({"b": 0, "a": 1, "z": 2}, ["a", "b"], 2).tolist()
    [1, 0]
    """
    values = values.by_id() if hasattr(values, "by_id") else values
    if isinstance(values, str | bytes | Set) or not (
        isinstance(values, Iterable) or hasattr(values, "shape")
    ):
        raise InputError(f"give a {what} for each sequence: in their order, or as a mapping from their ids")
    keys, array = _keys(values), _array(values)
    rows = None if keys is None else _rows_by_id(keys, ids, count, what, isinstance(values, Mapping))
    if rows is not None:
        return array[rows]
    if len(array) != count:
        raise InputError(f"there are {count:,} sequences but {len(array):,} {what} labels")
    return array


def check_in_order(values: Any, ids: Sequence[Hashable] | None) -> None:
    """Refuse values that will be taken by position, if their index puts them with other sequences.

    The two may be parts of a larger whole that was split by position, and then share only some ids.
    """
    keys = _keys(values)
    if keys is None or ids is None or len(keys) != len(ids):
        return
    if set(numbers := list(map(_as_number, ids))) == set(keys):
        ids = numbers
    keys = Vocabulary(ids).spell(keys) if len(set(keys)) == len(keys) else keys
    known = set(ids)
    strays = [(key, name) for key, name in zip(keys, ids, strict=True) if key != name and key in known]
    if strays and (known == set(keys) or not _may_number_rows(_keys(values) or [], ids)):
        raise InputError(
            f"y is taken by position, but its index has {strays[0][0]!r} where the data has the sequence "
            f"{strays[0][1]!r}: pass db.align(y) before any split, or y.to_numpy() if the order is right"
        )


def _may_number_rows(keys: list[Hashable], ids: Sequence[Hashable]) -> bool:
    """Whether an index could be what a split left of 0, 1, 2, ..., beside ids that are numbers too."""
    if not all(map(is_whole, keys)):
        return False
    as_numbers = Vocabulary(range(1)).spell(list(ids))
    return keys == [*range(len(keys))] or label_order(keys) in (label_order(ids), label_order(as_numbers))


def _rows_by_id(
    keys: list[Hashable], ids: Sequence[Hashable] | None, count: int, what: str, is_mapping: bool
) -> NDArray[np.int64] | None:
    """None stands for "by position"."""
    numbers_rows = not is_mapping and keys == [*range(len(keys))]
    if ids is None and not is_mapping and not numbers_rows:
        raise InputError(
            f"a list of sequences has no ids for the index of the {what}s to name: "
            "pass a Database, or .to_numpy() to go by position"
        )
    ids = range(count) if ids is None else ids
    if (numbers_rows and isinstance(ids, range)) or (len(keys) == count and keys == list(ids)):
        return None
    if len(set(keys)) < len(keys):
        raise InputError(f"the index of the {what}s repeats an id: give one for each sequence")
    if numbers_rows and len(keys) > count:  # for a part of the data, its numbers may be ids or old positions
        raise InputError(
            f"there are {count:,} sequences but {len(keys):,} {what} labels: take the same part of both, "
            "or pass .to_dict() if their index 0, 1, 2, ... holds the ids"
        )
    rows = codes_of(Vocabulary(ids).spell(keys), ids)
    if (rows >= 0).all():
        return rows
    # pandas reads the id 007 as 7, and then sorts it otherwise.
    stray, respelled = int(rows.argmin()), codes_of(keys, map(_as_number, ids))
    if numbers_rows and ((respelled < 0).any() or respelled.tolist() == keys):
        return None
    remedy = f": the index has {keys[respelled[stray]]!r}, so read those ids as text too (dtype=str)"
    raise InputError(f"the sequence {ids[stray]!r} has no {what}{remedy if respelled[stray] >= 0 else ''}")


def _as_number(name: Hashable) -> Hashable:
    is_numeral = isinstance(name, str) and re.fullmatch(r"[-+]?[0-9]{1,30}(\.0*)?", name)
    return int(str(name).partition(".")[0]) if is_numeral else name


def _index(values: Any) -> list[Hashable] | None:
    return values.index.tolist() if hasattr(values, "iloc") else None


def _keys(values: Any) -> list[Hashable] | None:
    return list(values) if isinstance(values, Mapping) else _index(values)


def _array(values: Any) -> NDArray[Any]:
    """Numbers as numbers, which estimators want, and all else as it is."""
    if isinstance(values, np.ndarray) or hasattr(values, "columns"):
        table = np.atleast_1d(values)
        return table[:, 0] if table.shape[1:] == (1,) else table
    if hasattr(values, "to_pylist"):  # Arrow's own scalars are not the values
        values = values.to_pylist()
    cells = list(values.values() if isinstance(values, Mapping) else values)
    kinds = {np.dtype(kind).kind if kind in np.ScalarType else "O" for kind in set(map(type, cells))}
    array = np.array(cells) if kinds in ({"b"}, {"i"}, {"u"}, {"f"}, {"i", "f"}) else objects(cells)
    return objects(cells) if array.dtype.kind == "f" and "f" not in kinds else array  # too large to be exact

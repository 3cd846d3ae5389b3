"""The JSON and Parquet files that hold a whole result. docs/results.md describes the format."""

import datetime as dt
import io
import json
import math
import uuid
from collections.abc import Callable, Hashable
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np

from gspx.arrays import Ints, offsets_of
from gspx.atomic import StrPath
from gspx.constraints import Constraints
from gspx.errors import InputError
from gspx.results.columns import Numbers, typed_names
from gspx.results.encoding import encode_with_consequents
from gspx.results.output import json_array, parquet_bytes
from gspx.results.table import LevelStats, PatternTable
from gspx.taxonomy import Taxonomy
from gspx.trie import Trie

FORMAT, VERSION = "gspx patterns", 1
_SUPPORTS = ("support", "antecedent_support", "consequent_support")

Result = TypeVar("Result", bound=PatternTable)

# The values that JSON has no form for, as {name: text or list}. Subclasses come before their bases.
_CODECS: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "datetime": (dt.datetime, lambda v: v.isoformat(), dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "time": (dt.time, dt.time.isoformat, dt.time.fromisoformat),
    "timedelta": (dt.timedelta, lambda v: [v.days, v.seconds, v.microseconds], lambda v: dt.timedelta(*v)),
    "decimal": (Decimal, str, Decimal),
    "float": (float, str, float),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "uuid": (uuid.UUID, str, uuid.UUID),
    "tuple": (tuple, lambda v: [*map(_encode, v)], lambda v: tuple(map(_decode, v))),
    "set": (frozenset, lambda v: sorted(map(_encode, v), key=repr), lambda v: frozenset(map(_decode, v))),
    "taxonomy": (
        Taxonomy,
        lambda v: sorted(map(_encode_pair, v.items()), key=repr),
        lambda v: Taxonomy({_decode(child): [*map(_decode, parents)] for child, parents in v}),
    ),
}


def _encode(value: Any) -> Any:
    if isinstance(value, np.generic) and value.dtype.kind not in "Mm":
        value = value.item()
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    for name, (kind, encode, _) in _CODECS.items():
        if isinstance(value, kind):
            return {name: encode(value)}
    raise InputError(f"cannot save an item of type {type(value).__name__}: use texts or numbers, or pickle")


def _encode_pair(pair: tuple[Hashable, frozenset[Hashable]]) -> list[Any]:
    return [_encode(pair[0]), sorted(map(_encode, pair[1]), key=repr)]


def _decode(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    ((name, content),) = value.items()
    return _CODECS[name][2](content)


def save(found: PatternTable, file: BinaryIO, format: str) -> None:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "sequences": found.n_sequences,
        "constraints": {name: _encode(value) for name, value in found.constraints.options().items()},
        "query": {name: _encode(value) for name, value in found.query.items()},
        "labels": [_encode(label) for label in found.labels],
        "names": typed_names(found.labels),
        "levels": [level._asdict() for level in found.levels],
    }
    supports = np.append(found.trie.support, found.n_sequences)  # every sequence holds the empty pattern
    columns = found.columns()
    for name, split in zip(_SUPPORTS[1:], found.trie.splits(), strict=True):
        columns[name] = Numbers(supports[split[found.nodes]])
    if format == "parquet":
        file.write(parquet_bytes(columns, header))
    else:
        file.write(f'{json.dumps(header)[:-1]},\n"patterns": '.encode())
        file.writelines(json_array(columns, len(found)))
        file.write(b"}\n")


def load(result: type[Result], path: StrPath) -> Result:
    import polars as pl

    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    try:
        is_parquet = content.startswith(b"PAR1")
        header = json.loads(pl.read_parquet_metadata(io.BytesIO(content))["gspx"] if is_parquet else content)
        if header["format"] != FORMAT:
            raise ValueError
        if header["version"] > VERSION:
            raise InputError(f"it has format version {header['version']}, which needs a newer gspx")
        kind = pl.Int64 if header["names"] and isinstance(header["names"][0], int) else pl.String
        schema: dict[str, Any] = {"elements": pl.List(pl.List(kind)), **dict.fromkeys(_SUPPORTS, pl.Int64)}
        if is_parquet:
            frame = pl.read_parquet(io.BytesIO(content), columns=list(schema))
        else:
            frame = pl.DataFrame(
                {name: [row[name] for row in header["patterns"]] for name in schema}, schema=schema
            )
        return _rebuild(result, header, frame)
    except InputError as error:
        raise InputError(f"cannot load {path}: {error}") from None
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
    ):
        raise InputError(f"{path} is not a whole result that gspx saved as JSON or Parquet") from None


def _rebuild(result: type[Result], header: dict[str, Any], frame: Any) -> Result:
    constraints = {name: _decode(value) for name, value in header["constraints"].items()}
    if not isinstance(constraints.get("taxonomy"), Taxonomy | None):  # a file must not name other files
        raise ValueError
    settings = (
        int(header["sequences"]),
        Constraints.parse(constraints),  # type: ignore[arg-type]
        {name: _decode(value) for name, value in header["query"].items()},
        [LevelStats(**level) for level in header["levels"]],
    )
    labels = [_decode(label) for label in header["labels"]]
    if frame.is_empty():
        return result(Trie(), np.zeros(0, np.int64), labels, *settings)

    elements = frame["elements"].explode()
    items = elements.explode().replace_strict(header["names"], range(len(labels))).to_numpy()
    lengths, sizes = (
        lists.list.len().to_numpy().astype(np.int64, casting="safe")
        for lists in (frame["elements"], elements)
    )
    supports: list[Ints] = [frame[name].to_numpy().astype(np.int64, casting="safe") for name in _SUPPORTS]
    if not (
        lengths.all()
        and sizes.all()
        and all(s.min() >= 0 and s.max() <= settings[0] < 2**31 for s in supports)
    ):
        raise ValueError
    trie, nodes, labels = encode_with_consequents(items, offsets_of(sizes), offsets_of(lengths), labels)
    antecedents, consequents = (split[nodes] for split in trie.splits())
    trie.support[consequents] = supports[2]
    trie.support[antecedents[lengths > 1]] = supports[1][lengths > 1]
    trie.support[nodes] = supports[0]
    return result(trie, nodes, labels, *settings)

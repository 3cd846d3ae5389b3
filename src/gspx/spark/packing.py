"""What passes between Spark and Python: functions, tables, and any values packed into rows."""

import functools
import gc
import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import polars as pl
import pyarrow as pa
from pyspark import cloudpickle
from pyspark.sql import DataFrame, types

from gspx.spark.jobs import any_pandas

Batches: TypeAlias = Iterator[Any]  # of Arrow

# A value takes consecutive rows, which all have its key.
PACKED = types.StructType(
    [
        types.StructField("key", types.LongType()),
        types.StructField("last", types.BooleanType()),
        types.StructField("chunk", types.BinaryType()),
    ]
)
_CHUNK_BYTES = 1 << 15  # Spark 3.5 puts 10,000 rows in a batch, whatever their size
_CHUNKS_PER_BATCH = 256


def pack(pairs: Iterable[tuple[int, Any]]) -> Batches:
    """The rows of each (key, value)."""
    for key, value in pairs:
        data = _dumps(value, "lz4")
        starts = range(0, len(data), _CHUNK_BYTES)
        for first in range(0, len(starts), _CHUNKS_PER_BATCH):
            some = starts[first : first + _CHUNKS_PER_BATCH]
            yield pa.record_batch(
                {
                    "key": [key] * len(some),
                    "last": [start == starts[-1] for start in some],
                    "chunk": [data[start : start + _CHUNK_BYTES] for start in some],
                }
            )


def unpack(rows: Iterable[tuple[int, bool, bytes]]) -> Iterator[tuple[int, Any]]:
    data = bytearray()
    for key, last, chunk in rows:
        data += chunk
        if last:
            yield key, _loads(data, "lz4")
            data = bytearray()


def unpack_batches(batches: Batches) -> Iterator[tuple[int, Any]]:
    return unpack(row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))


def as_polars(batches: list[Any]) -> pl.DataFrame:
    """Of a frame of plain columns."""
    table = pa.Table.from_batches(batches)
    return pl.DataFrame(table.cast(pa.schema([(field.name, _in_utc(field.type)) for field in table.schema])))


def _in_utc(kind: Any) -> Any:
    """Spark marks instants with the session's time zone, which must not show in a result."""
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_in_utc(kind.value_type))
    return pa.timestamp(kind.unit, "UTC") if pa.types.is_timestamp(kind) and kind.tz else kind


def map_batches(frame: DataFrame, function: Callable[[Batches], Batches], schema: Any = PACKED) -> DataFrame:
    """`function` travels inside the query, whose size Spark Connect limits. So it is compressed."""
    data = _dumps(function, "zstd")

    def run(batches: Batches) -> Batches:
        _freeze_modules()
        yield from _loads(data, "zstd")(batches)

    with any_pandas():
        return frame.mapInArrow(run, schema)


@functools.cache
def _freeze_modules() -> None:
    """A worker collects its garbage after each task. Going through all its modules takes longer than most."""
    gc.freeze()


def _dumps(value: Any, codec: str) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, codec) as stream:
        stream.write(cloudpickle.dumps(value))
    return bytes(sink.getvalue())


def _loads(data: bytes | bytearray, codec: str) -> Any:
    return pickle.loads(pa.input_stream(pa.py_buffer(data), compression=codec).read_buffer())

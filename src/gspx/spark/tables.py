"""From the rows of a Spark frame to a polars frame for each partition, by way of Arrow."""

from collections.abc import Hashable, Iterator, Sequence

import polars as pl
from pyspark.sql import DataFrame, types

from gspx.errors import InputError
from gspx.model.quantities import positive
from gspx.readers.headers import find_columns
from gspx.spark.jobs import is_connect
from gspx.spark.packing import Batches, as_polars
from gspx.spark.shards import Shards

_PLAIN_TYPES = (
    types.StringType,
    types.NumericType,
    types.BooleanType,
    types.BinaryType,
    types.NullType,
    types.DateType,
    types.TimestampType,
    types.TimestampNTZType,
    types.DayTimeIntervalType,
)


def select(frame: DataFrame, wanted: Sequence[Hashable]) -> tuple[DataFrame, list[types.StructField]]:
    """The wanted columns, renamed "0", "1", ... as Spark reads dots in a name; and their own fields."""
    # Before Spark 4, a frame of Spark Connect is no DataFrame.
    if not (isinstance(frame, DataFrame) or (is_connect(frame) and hasattr(frame, "mapInArrow"))):
        package = type(frame).__module__.partition(".")[0]
        raise InputError(
            f"expected a Spark DataFrame, not {package}.{type(frame).__name__}: "
            "data in memory goes to gspx.mine, or to SparkSession.createDataFrame"
        )
    if frame.isStreaming:
        raise InputError("a stream cannot be mined: read what it has written as a batch")
    fields = frame.schema.fields
    places = find_columns([field.name for field in fields], wanted)
    numbered = frame.toDF(*map(str, range(len(fields))))
    columns = [f"`{place}` AS `{number}`" for number, place in enumerate(places)]
    return numbered.selectExpr(*columns), [fields[place] for place in places]


def value_type(field: types.StructField, depths: Sequence[int], expected: str) -> types.DataType:
    """The type of a column's plain values, which must lie in one of `depths` of arrays."""
    values, depth = field.dataType, 0
    while isinstance(values, types.ArrayType):
        values, depth = values.elementType, depth + 1
    if depth in depths and isinstance(values, _PLAIN_TYPES):
        return values
    raise InputError(
        f"the column {field.name!r} holds {field.dataType.simpleString():.60}: give it {expected}"
    )


def partitioned(frame: DataFrame, partitions: int | None) -> Shards:
    """A polars frame for each partition. Rows that are equal in the first column share a partition."""
    count = [] if partitions is None else [positive("partitions", partitions)]
    return Shards(frame.repartition(*count, "0"), _as_table)


def _as_table(batches: Batches) -> Iterator[pl.DataFrame]:
    if parts := list(batches):
        yield as_polars(parts).rechunk()

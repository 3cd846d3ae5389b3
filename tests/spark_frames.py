"""Frames on any version of Spark."""

import pyarrow as pa
import pyspark
from pyspark.sql.pandas.types import from_arrow_schema


def on_spark(session, rows):
    """A polars frame as a Spark frame. Times with no zone stay so."""
    table = rows.to_arrow()
    kinds = [
        pa.list_(kind.value_type) if pa.types.is_large_list(kind) else kind for kind in table.schema.types
    ]
    schema = from_arrow_schema(pa.schema(zip(rows.columns, kinds, strict=True)), prefer_timestamp_ntz=True)
    return session.createDataFrame(rows.rows() if pyspark.__version__.startswith("3.") else table, schema)

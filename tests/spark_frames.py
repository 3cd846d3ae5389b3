"""Frames on any version of Spark."""

import pyspark
from pyspark.sql.pandas.types import from_arrow_schema


def on_spark(session, rows):
    """A polars frame as a Spark frame. Times with no zone stay so."""
    table = rows.to_arrow()
    schema = from_arrow_schema(table.schema, prefer_timestamp_ntz=True)
    return session.createDataFrame(rows.rows() if pyspark.__version__.startswith("3.") else table, schema)

"""A folder of Parquet or CSV files as a Spark frame."""

import functools
import io
import os
from collections.abc import Sequence
from contextlib import ExitStack
from urllib.parse import unquote

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import LongType, StringType, StructField, StructType

from gspx._util.atomic import StrPath
from gspx.errors import InputError
from gspx.options.budget import Budget
from gspx.readers.files import File, naming, open_file
from gspx.readers.formats import FileOptions, identify, read_table
from gspx.readers.frames import columns_of
from gspx.readers.layout import Layout
from gspx.readers.selection import cleaned, repeated_headers
from gspx.spark import jobs, leases, tables
from gspx.spark.packing import Batches, map_batches

_FORMATS = ("parquet", "csv", "tsv")
_LARGEST_FILE = 2**31 - 2**20  # it passes through Spark as one value
_ROWS_PER_BATCH = 1 << 16
_NANOSECONDS = "spark.sql.legacy.parquet.nanosAsLong"


def read_folder(
    session: SparkSession,
    path: StrPath,
    layout: Layout,
    options: FileOptions,
    budget: Budget,
    held: ExitStack,
) -> DataFrame:
    """`path` is a folder, a file or a glob, on any file system that Spark reads."""
    name = os.path.expanduser(os.fsdecode(path))

    def read() -> DataFrame:
        frame = _read(session, name, layout, options)
        _ = frame.schema  # Spark Connect looks at the files only when it is asked
        return frame

    with naming(name):
        if name in ("", "-"):
            raise InputError("Spark reads files, not standard input: name a folder")
        try:
            try:
                return jobs.run(session, read, budget)
            except Exception as error:  # its kind depends on the version
                if "TIMESTAMP(NANOS" not in str(error):
                    raise
            held.enter_context(leases.switched_on(session, _NANOSECONDS))
            frame = jobs.run(session, read, budget)
        except jobs.SPARK_ERRORS as error:
            missing = "PATH_NOT_FOUND" in str(error)
            raise InputError("no such file or folder" if missing else jobs.cause_of(error)) from None
        _check_nanoseconds(frame, layout)
        return frame


def _read(session: SparkSession, path: str, layout: Layout, options: FileOptions) -> DataFrame:
    files = session.read.load(path, "binaryFile", recursiveFileLookup=True)
    names = files.inputFiles()
    if _format(names, options.format) == "parquet":
        options.check("parquet")
        return _read_partitioned(session, path) if "=" in names[0] else session.read.parquet(path)
    # Spark's own CSV reader guesses no separator or encoding, and drops or pads bad rows.
    if large := files.where(f"length > {_LARGEST_FILE}").select("path").head():
        raise InputError(f"{large[0]} is over 2 GB: split it, or convert it to Parquet")
    schema = StructType([StructField(str(name), StringType()) for name in layout.columns])
    return map_batches(files.select("path", "content"), functools.partial(_parse, layout, options), schema)


def _format(files: Sequence[str], given: str | None) -> str:
    if not files:
        raise InputError("the folder holds no data files")
    if given is not None and given not in _FORMATS:
        raise InputError(f"on Spark, format must be one of {', '.join(_FORMATS)}; not {given!r}")
    extensions = {File(name, b"").extension: name for name in files}
    if given is None and (len(extensions) > 1 or not extensions.keys() <= set(_FORMATS)):
        found = " and ".join(repr(os.path.basename(name)) for name in sorted(extensions.values())[:3])
        raise InputError(
            f"Spark reads files that are all Parquet or all CSV, not {found}: "
            "pick some with a glob such as 'folder/*.csv', or set format (--input-format)"
        )
    return given or next(iter(extensions))


def _read_partitioned(session: SparkSession, path: str) -> DataFrame:
    """A column in the names of folders is text: Spark would take customer=007 for 7."""
    # To any schema that it is given, Spark adds those columns.
    in_names = session.read.schema("`=` int").parquet(path).columns[1:]
    fields = [
        StructField(field.name, StringType()) if field.name in in_names else field
        for field in session.read.parquet(path).schema
    ]
    return session.read.schema(StructType(fields)).parquet(path)


def _check_nanoseconds(frame: DataFrame, layout: Layout) -> None:
    times = tables.select(frame, layout.time_columns)[1]
    if layout.time_format is None and times[0].dataType == LongType():
        raise InputError(
            "Spark reads nanoseconds as bare numbers: set time_format (--time-format) to epoch-ns"
        )


def _parse(layout: Layout, options: FileOptions, batches: Batches) -> Batches:
    """Each file as `gspx.read` takes it. Cells are cleaned here, so that equal ids share a partition."""
    schema = pa.schema([(str(name), pa.string()) for name in layout.columns])
    for batch in batches:
        for path, content in zip(batch["path"].to_pylist(), batch["content"], strict=True):
            stream = io.BytesIO(content.as_py())
            stream.name = unquote(path).removeprefix("file:")
            table = read_table([identify(open_file(stream), options, table=True)], layout.columns)
            columns = {
                wanted: (column.name, cleaned(column, from_text=True))
                for wanted, column in zip(
                    layout.columns, columns_of(table.frame, layout.columns), strict=True
                )
            }
            # Repeated headers become blank rows, which are counted as skipped.
            with naming(stream.name):
                kept = pl.Series(~repeated_headers(table, [columns[layout.item], columns[layout.sequence]]))
            texts = pl.select(
                pl.when(kept).then(pl.Series(values, dtype=pl.String).gather(codes)).alias(str(wanted))
                for wanted, (_, (codes, values)) in columns.items()
            )
            for rows in texts.iter_slices(_ROWS_PER_BATCH):
                yield from rows.to_arrow().cast(schema).to_batches()

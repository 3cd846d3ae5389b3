"""A stand-in for MLlib's PrefixSpan."""

from contextlib import ExitStack
from typing import Any

import pyarrow as pa
import pyspark
from pyspark.ml import fpm
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, DataType, LongType, StructField, StructType

from gspx.api.patterns import Patterns
from gspx.errors import InputError
from gspx.model.quantities import positive
from gspx.options.plan import MiningOptions, check_names
from gspx.spark.counter import with_census
from gspx.spark.mining import mine_shards, parse_plan, with_partial
from gspx.spark.sequences import encode_sequences

_MLLIB_PARAMS = ("minSupport", "maxPatternLength", "maxLocalProjDBSize", "sequenceCol")


class PrefixSpan(fpm.PrefixSpan):  # type: ignore[misc]
    """As `pyspark.ml.fpm.PrefixSpan`, whose parameters it has. It also takes the options of `gspx.mine`.

    `timesCol` names a column with a time for each item set of a sequence; without it, time is the position.
    """

    def __init__(self, *, timesCol: str | None = None, **params: Any) -> None:
        self._options: dict[str, Any] = {}
        super().__init__()
        self.setParams(timesCol=timesCol, **params)

    @staticmethod
    def _new_java_obj(*_: Any) -> None:
        """MLlib's class makes a twin in the JVM, which a client of Spark Connect does not have."""

    def setParams(self, **params: Any) -> "PrefixSpan":
        """Set any of MLlib's parameters, `timesCol`, and the options of `gspx.mine`."""
        check_names("PrefixSpan", params, [*_MLLIB_PARAMS, "timesCol", *MiningOptions.__annotations__])
        if "max_items" in params:
            raise InputError("PrefixSpan has maxPatternLength in place of max_items")
        self._set(**{name: params.pop(name) for name in _MLLIB_PARAMS if name in params})
        self._options = self._options | params  # not in place: a copy of this object shares the dict
        return self

    def findFrequentSequentialPatterns(self, dataset: DataFrame) -> DataFrame:
        """A frame with the columns `sequence` and `freq`."""
        found, item_type = self._mine(dataset)
        schema = StructType(
            [
                StructField("sequence", ArrayType(ArrayType(item_type)), nullable=False),
                StructField("freq", LongType(), nullable=False),
            ]
        )
        try:
            rows = _as_table(found)
            if pyspark.__version__.startswith("3."):  # which takes no Arrow table
                rows = list(zip(*rows.to_pydict().values(), strict=True))
            return dataset.sparkSession.createDataFrame(rows, schema)
        except (pa.ArrowException, OverflowError, TypeError, ValueError):
            if not found.constraints.taxonomy:
                raise
            raise InputError(
                f"the taxonomy has parents that are not {item_type.simpleString()}, as the items are: "
                "cast the items, or rename the parents"
            ) from None

    def _mine(self, dataset: DataFrame) -> tuple[Patterns, DataType]:
        share = self.getMinSupport()
        if not 0 <= share <= 1:
            raise InputError(f"minSupport must be a share from 0 to 1, not {share!r}")
        options: Any = self._options | {"max_items": positive("maxPatternLength", self.getMaxPatternLength())}
        times = options.pop("timesCol")
        shard_size = positive("maxLocalProjDBSize", self.getMaxLocalProjDBSize())
        plan, executor = parse_plan("PrefixSpan", share or 1, options)
        with with_partial(plan), ExitStack() as held:
            shards, item_type = encode_sequences(
                dataset, self.getSequenceCol(), times, shard_size, plan.budget, held
            )
            return mine_shards(*with_census(shards, executor, plan.budget, held), plan, executor), item_type


def _as_table(found: Patterns) -> Any:
    items, element_offsets, pattern_offsets, supports, labels = found.arrays()
    elements = pa.ListArray.from_arrays(pa.array(element_offsets, pa.int32()), pa.array(labels).take(items))
    patterns = pa.ListArray.from_arrays(pa.array(pattern_offsets, pa.int32()), elements)
    return pa.table({"sequence": patterns, "freq": supports})

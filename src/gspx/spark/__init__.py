"""Mining on Spark: the level loop runs on the driver, and the executors count."""

from gspx.errors import import_extra

for _module in ("pyspark", "pyarrow", "pandas"):
    import_extra(_module, "spark", "mining on Spark")

from gspx.spark.mining import mine  # noqa: E402
from gspx.spark.mllib import PrefixSpan  # noqa: E402
from gspx.spark.session import start_session  # noqa: E402

__all__ = ["PrefixSpan", "mine", "start_session"]

"""A process has one kind of session: a classic one, or with GSPX_SPARK=connect one of Spark Connect."""

import contextlib
import os

import pytest

KIND = os.environ.get("GSPX_SPARK", "classic")
# Java's optimising compiler takes more time than it gains in tests as short as these.
QUICK_JAVA = "-XX:TieredStopAtLevel=1"
SETTINGS = {
    "spark.log.level": "OFF",
    "spark.sql.shuffle.partitions": "4",
    "spark.executor.extraJavaOptions": QUICK_JAVA,
}


@pytest.fixture(scope="session", autouse=True)
def quick_java():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_SUBMIT_OPTS", QUICK_JAVA)
        yield


@pytest.fixture(scope="module")
def master():
    return "local[2]"


@pytest.fixture(scope="session")
def running():
    """The address of the one Spark that a process can have, by its master. Starting it takes long."""
    with contextlib.ExitStack() as stack:
        yield {}, stack


@pytest.fixture(scope="module")
def address(master, running):
    """What `start_session` and --spark take, once the session runs."""
    from bench.spark import connect_server
    from gspx.spark import start_session

    addresses, stack = running
    if master not in addresses:
        stack.close()
        addresses.clear()
        if KIND == "connect":
            addresses[master] = stack.enter_context(connect_server(master, SETTINGS))
            stack.callback(start_session(addresses[master]).stop)
        else:
            addresses[master] = master
            stack.callback(start_session(master, SETTINGS).stop)
    return addresses[master]


@pytest.fixture(scope="module")
def spark(address):
    from pyspark.sql import SparkSession

    session = SparkSession.active()
    assert ("connect" in type(session).__module__) == (KIND != "classic")
    return session


@pytest.fixture
def same(spark):
    """Mines a polars frame here and on Spark, checks that all is equal, and gives the result."""
    from spark_frames import on_spark

    import gspx
    import gspx.spark

    def check(rows, min_support=None, partitions=3, time_format=None, **options):
        columns = dict(zip(("sequence", "time", "item"), rows.columns, strict=True), time_format=time_format)
        here = gspx.mine(gspx.Database.from_frame(rows, **columns), min_support, **options)
        there = gspx.spark.mine(
            on_spark(spark, rows), min_support, partitions=partitions, **columns, **options
        )
        assert there == here
        assert (there.measure, there.settings) == (here.measure, here.settings)
        for ours, local in zip(there.levels, here.levels, strict=True):
            assert (ours.size, ours.merged, ours.frequent) == (local.size, local.merged, local.frequent)
            # Only a large level is looked ahead at, which prunes more.
            assert ours.pruned == local.pruned if local.merged < 50_000 else ours.pruned <= local.pruned
        assert list(there.rules()) == list(here.rules())
        return there

    return check

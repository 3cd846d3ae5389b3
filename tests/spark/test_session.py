"""What a call does to the session: it can be stopped, leaves nothing behind, and gets by with less."""

import os
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import psutil
import pytest
from waiting import wait_until

import gspx

pytest.importorskip("pyspark")
from pyspark.errors import AnalysisException
from spark_frames import on_spark

import gspx.spark
from gspx.spark import jobs, leases

COLUMNS = {"sequence": "who", "time": "when", "item": "what"}
ROWS = pl.DataFrame({"who": [1, 1, 2, 2, 3], "when": [1, 2, 1, 2, 1], "what": list("ababc")})
RIGHT = gspx.mine([["a", "b"], ["a", "b"], ["c"]], 2)


@pytest.fixture
def tidy(spark):
    """Checks that the session is left as it was found."""

    def state():
        cached = None if jobs.is_connect(spark) else len(spark.sparkContext._jsc.getPersistentRDDs())
        return spark.sql("SHOW VIEWS").collect(), spark.sql("SET").collect(), cached

    before = state()
    yield
    wait_until(lambda: state() == before)


@pytest.fixture
def serverless(spark, monkeypatch):
    """A session that has no cache, and whose settings cannot be changed."""

    def refuse(*_):
        raise AnalysisException("not supported on serverless compute")

    monkeypatch.setattr(type(spark.range(1)), "persist", refuse)
    monkeypatch.setattr(type(spark.conf), "set", refuse)
    monkeypatch.setattr(type(spark.conf), "unset", refuse)


@pytest.mark.parametrize("stop", ["timeout", "interrupt"])
def test_stopping_cancels_the_job(spark, tidy, tmp_path, stop):
    def stuck(batches):
        (tmp_path / "started").touch()
        time.sleep(600)
        yield from batches

    # Its tasks take every core, so nothing else can run until they are cancelled.
    endless = spark.range(2, numPartitions=2).mapInArrow(stuck, "id long")
    endless = endless.selectExpr("id who", "id `when`", "id what")
    if stop == "timeout":
        with pytest.raises(gspx.LimitError, match="timeout") as error:
            gspx.spark.mine(endless, 2, timeout=1, **COLUMNS)
        assert len(error.value.partial) == 0
    else:
        # PySpark's own handler would cancel all jobs, and so hide whether gspx cancels its own.
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(
            target=lambda: (wait_until((tmp_path / "started").exists), os.kill(os.getpid(), signal.SIGINT))
        ).start()
        with pytest.raises(KeyboardInterrupt):
            gspx.spark.mine(endless, 2, **COLUMNS)
        signal.signal(signal.SIGINT, handler)
    assert gspx.spark.mine(on_spark(spark, ROWS), 2, timeout=60, **COLUMNS) == RIGHT


def test_the_rows_are_read_once_into_as_few_partitions_as_they_need(spark, tidy, tmp_path, monkeypatch):
    def signed(batches):
        with open(tmp_path / "reads", "a") as reads:
            reads.write("x")
        yield from batches

    sizes, total = set(), gspx.spark.shards.Shards.total
    monkeypatch.setattr(
        gspx.spark.shards.Shards,
        "total",
        lambda self, *args, **options: sizes.add(self.n_partitions) or total(self, *args, **options),
    )
    frame = on_spark(spark, ROWS).coalesce(1)
    assert gspx.spark.mine(frame.mapInArrow(signed, frame.schema), 2, exclude="c", **COLUMNS) == RIGHT
    assert ((tmp_path / "reads").read_text(), sizes) == ("x", {1})


def test_calls_may_overlap(spark, tidy):
    frame = on_spark(spark, ROWS)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: gspx.spark.mine(frame, 2, **COLUMNS), "12")) == [RIGHT, RIGHT]


def test_a_setting_lasts_until_its_last_holder_is_done(spark, tidy):
    name = "spark.sql.legacy.parquet.nanosAsLong"
    spark.conf.set(name, "false")
    first, second = leases.switched_on(spark, name), leases.switched_on(spark, name)
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert spark.conf.get(name) == "true"
    assert spark.conf.get(name) == "false"
    spark.conf.unset(name)


def test_a_session_with_no_cache_and_no_settings(tidy, serverless, same):
    rows = ROWS.with_columns(pl.col("when").cast(pl.Datetime("us", "UTC")))
    assert same(rows, 2, partitions=2, exclude="c") == RIGHT


def test_rows_that_change_under_a_session_with_no_cache_are_refused(spark, serverless, tmp_path):
    def shifting(batches):
        for batch in batches:
            rows = pl.DataFrame(batch).with_columns(when=pl.col("when") * (1 + (tmp_path / "on").exists()))
            yield from rows.to_arrow().cast(batch.schema).to_batches()

    frame = on_spark(spark, ROWS)
    with pytest.raises(gspx.InputError, match="the rows changed while they were mined"):
        gspx.spark.mine(
            frame.mapInArrow(shifting, frame.schema),
            2,
            progress=lambda _: (tmp_path / "on").touch(),
            **COLUMNS,
        )


def test_the_running_session_is_returned(spark, address):
    assert gspx.spark.start_session(address) is gspx.spark.start_session() is spark


def test_a_local_session_listens_only_on_loopback(spark):
    javas = {process.pid for process in psutil.Process().children(recursive=True) if process.name() == "java"}
    ends = [end for end in psutil.net_connections() if end.pid in javas and end.status == "LISTEN"]
    assert {end.laddr.ip.removeprefix("::ffff:") for end in ends} == {"127.0.0.1"}
    assert spark.conf.get("spark.ui.enabled") == "false"


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("sc://127.0.0.1:{}/;token=secret", "no Spark Connect server answers at 'sc://127.0.0.1:"),
        ("sc://127.0.0.1:{}/;token=secret==", "write the URL"),
        ("sc://127.0.0.1:port/;token=secret", "write the URL"),
    ],
)
def test_a_bad_url_is_refused_without_its_token(url, message):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(gspx.InputError, match=message) as error:
            gspx.spark.start_session(url.format(deaf.getsockname()[1]))
    assert "secret" not in str(error.value)

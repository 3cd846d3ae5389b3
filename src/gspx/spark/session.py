"""The SparkSession that gspx starts when it is given none."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator, Mapping

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from gspx._util.system import MB, available_memory
from gspx.errors import InputError, import_extra
from gspx.spark.jobs import SPARK_ERRORS, any_pandas, cause_of, is_connect

_LOOPBACK = "127.0.0.1"
_ANSWER_SECONDS = 20


def start_session(master: str = "local[*]", config: Mapping[str, str] | None = None) -> SparkSession:
    """A session on `master`, with the settings in `config`. A local one binds to loopback and has no web UI.

    `master` may also be the URL of a Spark Connect server, as in `sc://host:15002`. As with Spark's own
    builder, a session that is already running is returned in its place.
    """
    running, config = _running(), dict(config or {})
    if master.startswith("sc://"):
        with any_pandas():
            return _connect(master, running, config)
    if running is not None and is_connect(running):
        return type(running).builder.config(map=config).getOrCreate()
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise InputError("Spark needs Java 17 or later: install it, or set JAVA_HOME")
    settings = {"spark.ui.showConsoleProgress": "false"}
    variables = {}
    if is_local(master):
        settings |= {
            "spark.ui.enabled": "false",
            "spark.driver.host": _LOOPBACK,
            "spark.driver.bindAddress": _LOOPBACK,
        }
        variables = {
            "SPARK_LOCAL_IP": _LOOPBACK,
            "PYSPARK_PYTHON": os.environ.get("PYSPARK_PYTHON", sys.executable),
            # The driver's JVM also holds the partitions here, and would have just 1 GB.
            "SPARK_DRIVER_MEMORY": os.environ.get(
                "SPARK_DRIVER_MEMORY", f"{max(available_memory() // 4 // MB, 1024)}m"
            ),
        }
    builder = SparkSession.builder.master(master).appName("gspx").config(map=settings | config)
    try:
        with _environment(variables):
            return builder.getOrCreate()
    except SPARK_ERRORS as error:
        raise InputError(
            f"Spark did not start on {master!r} (it needs Java 17 or later): {cause_of(error)}"
        ) from error


def _connect(url: str, running: SparkSession | None, config: dict[str, str]) -> SparkSession:
    grpc = import_extra("grpc", "spark", "Spark Connect")
    client = import_extra("pyspark.sql.connect.client", "spark", "Spark Connect")
    server = url.partition(";")[0]  # what follows may hold a token, which no message shows
    try:
        channel = getattr(client, "DefaultChannelBuilder", client.ChannelBuilder)(url).toChannel()
    except ValueError:
        raise InputError("write the URL of Spark Connect as sc://HOST:PORT/;NAME=VALUE;...") from None
    # PySpark would try a server that is not there for ten minutes. Any answer will do, even a refusal.
    with channel:
        probe = channel.unary_unary("/grpc.health.v1.Health/Check").future(b"", timeout=_ANSWER_SECONDS)
        if probe.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
            raise InputError(f"no Spark Connect server answers at {server!r}: check its host and port")
    builder = SparkSession.builder.remote(url) if running is None else type(running).builder
    try:
        return builder.config(map=config).getOrCreate()
    except SPARK_ERRORS as error:
        raise InputError(f"Spark did not connect to {server!r}: {cause_of(error)}") from None


def is_local(master: str) -> bool:
    return master.partition("[")[0] in ("local", "local-cluster")


def current_session() -> SparkSession:
    """The running session, or a new one on all local cores."""
    return _running() or start_session()


def _running() -> SparkSession | None:
    try:
        return SparkSession.active()
    except PySparkException:
        return None


@contextlib.contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)

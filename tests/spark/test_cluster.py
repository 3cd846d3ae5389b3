"""Two executor processes on loopback, of which one is killed in mid-run."""

import contextlib
import os
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from waiting import wait_until

import gspx
from bench import quest, workloads

pytest.importorskip("pyspark")
import gspx.spark
from bench.spark import event_log
from gspx.spark.shards import Shards

COLUMNS = {"sequence": "sequence", "time": "time", "item": "item"}


@pytest.fixture(scope="module")
def master():
    return "local-cluster[2,1,1024]"


def executor_processes():
    """Only among the descendants of this process."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if "org.apache.spark.executor.CoarseGrainedExecutorBackend" in process.cmdline():
                found.append(process)
    return found


def held_up(function, folder):
    """`function`, which first signs in `folder` and waits there for the word to go on."""

    def held(*arguments):
        (folder / str(os.getpid())).touch()
        while not (folder / "go").exists():
            time.sleep(0.01)
        return function(*arguments)

    return held


def when_both_are_held(folder, action=lambda: None):
    try:
        wait_until(lambda: len(list(folder.iterdir())) == 2)  # an executor runs one task at a time
        action()
    finally:
        (folder / "go").touch()


@pytest.fixture
def mine_disturbed(spark, monkeypatch, tmp_path_factory):
    """Mines while an executor that holds shards is killed in the middle of a task."""
    start, middle, total = tmp_path_factory.mktemp("start"), tmp_path_factory.mktemp("middle"), Shards.total
    monkeypatch.setattr(
        Shards, "total", lambda self, task, *args, **more: total(self, held_up(task, middle), *args, **more)
    )

    def mine(frame, options):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(when_both_are_held, start)
            spark.range(2, numPartitions=2).mapInArrow(held_up(iter, start), "id long").collect()
            victim = executor_processes()[0]
            killing = pool.submit(when_both_are_held, middle, victim.kill)
            found = gspx.spark.mine(frame, partitions=4, **options)
        killing.result()
        assert len(found.levels) > 2
        assert victim not in executor_processes()
        return found

    return mine


def test_generated_data(spark, mine_disturbed):
    db = gspx.Database.from_sequences(quest.sequences(3000, basket=2))
    found = mine_disturbed(event_log(spark, db), {"min_support": 20, "max_gap": 3, **COLUMNS})
    assert found == gspx.mine(db, 20, max_gap=3)


SELDOM = [pytest.mark.slow, pytest.mark.exhaustive]


@pytest.mark.parametrize(
    "name", ["sepsis-window", *(pytest.param(name, marks=SELDOM) for name in ("sign", "journey-taxonomy"))]
)
def test_workloads(shared, spark, mine_disturbed, name):
    (workload,) = (workload for workload in workloads.load(shared) if workload.name == name)
    frame = workload.path if workload.columns else event_log(spark, workload.read())
    found = mine_disturbed(frame, (workload.columns or COLUMNS) | workload.options)
    assert found.n_sequences == workload.expected["sequences"]
    assert workloads.digest(found.to_dict()) == workload.expected["sha256"]

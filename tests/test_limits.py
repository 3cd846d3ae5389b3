"""Limits, interruptions and failures."""

import contextlib
import gc
import os
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import psutil
import pytest

import gspx
from gspx._util.system import cpu_quotas, memory_quotas
from gspx.counting.carrying.counter import CarryingCounter
from gspx.options.budget import Budget

EXPLOSIVE = [list(range(40))] * 2
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and resource limits")
unsanitized = pytest.mark.skipif(
    "asan" in os.environ.get("LD_PRELOAD", ""), reason="the sanitizer holds memory"
)


def python(script, *arguments):
    # A background job inherits an ignored SIGINT.
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    command = [sys.executable, "-c", start + textwrap.dedent(script), *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=120, cwd=Path(__file__).parent.parent
    )


def test_max_patterns_keeps_the_finished_levels(backend):
    with pytest.raises(gspx.LimitError, match=r"more than 1,000 patterns.*raise min_support") as caught:
        gspx.mine(EXPLOSIVE, 2, max_patterns=1000, backend=backend)
    assert caught.value.partial == gspx.mine(EXPLOSIVE, 2, max_items=2)
    assert len(gspx.mine([[1, 2, 3]], 1, max_patterns=7, backend=backend)) == 7


def test_a_partial_result_has_no_pattern_that_may_not_be_closed():
    with pytest.raises(gspx.LimitError) as caught:
        gspx.mine([*EXPLOSIVE, [0]], 2, closed=True, max_patterns=1000, backend="hashtree")
    assert caught.value.partial.to_dict() == {((0,),): 3}


def test_timeout(backend, monkeypatch):
    levels = []
    monkeypatch.setattr("gspx.options.budget.time", SimpleNamespace(monotonic=lambda: len(levels) * 0.02))
    with pytest.raises(gspx.LimitError, match=r"timeout of 0\.05 s") as caught:
        gspx.mine([list(range(12))] * 2, 2, timeout="50ms", progress=levels.append, backend=backend)
    monkeypatch.undo()
    assert caught.value.partial == gspx.mine([list(range(12))] * 2, 2, max_items=3)


def test_the_partial_top_k_keeps_earlier_rounds_and_is_the_start_of_the_answer():
    sequences = [list("abcd")] * 50 + EXPLOSIVE
    with pytest.raises(gspx.LimitError) as caught:
        gspx.mine(sequences, top_k=5000, max_patterns=100)
    assert caught.value.partial == gspx.mine(sequences, 50)
    assert len(caught.value.partial) == 15


def test_a_caught_error_does_not_keep_the_counter():
    with pytest.raises(gspx.LimitError) as caught:
        gspx.mine(EXPLOSIVE, 2, max_patterns=1000)
    gc.collect()
    assert len(caught.value.partial) == 820
    assert not [value for value in gc.get_objects() if type(value).__name__ == "CarryingCounter"]


@pytest.mark.parametrize("limit", ["5MB", 5_000_000, "4.77MiB"])
def test_memory_limit(limit):
    with pytest.raises(gspx.LimitError, match="memory_limit of 5 MB") as caught:
        gspx.mine(EXPLOSIVE, 2, memory_limit=limit)
    assert caught.value.partial == gspx.mine(EXPLOSIVE, 2, max_items=3)


def test_matches_that_do_not_fit_give_the_same_result():
    sequences = np.random.default_rng(0).integers(0, 6, (400, 40)).tolist()
    assert gspx.mine(sequences, 380, memory_limit="3MB", max_items=5) == gspx.mine(
        sequences, 380, max_items=5
    )


@linux_only
@unsanitized
@pytest.mark.parametrize(
    ("data", "options", "limit", "outcome"),
    [
        ("[[0] * 1000] * 100", "100, max_gap=1", 64, "1000"),
        ("[[0] * 1400] * 100", "100, max_gap=1", 20, "1400"),
        ("[[list(range(1000))]] * 2", "2", 150, "refused"),
        ("np.random.default_rng(0).integers(0, 7, (200_000, 20))", "1, max_items=2", 10, "refused"),
        ("np.random.default_rng(0).integers(0, 7, (200_000, 20))", "1, taxonomy={0: 'x'}", 10, "refused"),
        ("np.random.default_rng(0).integers(0, 7, (200_000, 20))", "1, starts_with=3", 10, "refused"),
        ("np.arange(4_000_000).reshape(-1, 20) % 7", "1, max_items=2", 10, "56"),
        ("np.arange(4_000_000).reshape(-1, 20) % 7", "1, taxonomy={0: 'x'}", 10, "refused"),
        ("np.arange(4_000_000).reshape(-1, 20) % 7", "1, starts_with=3", 10, "refused"),
    ],
)
@pytest.mark.slow
def test_the_peak_stays_within_the_limit(data, options, limit, outcome):
    result = python(f"""
        import gspx, numpy as np
        from bench.timing import peak_memory
        def run():
            try:
                print(len(gspx.mine(db, {options}, memory_limit="{limit}MB")))
            except gspx.LimitError:
                print("refused")
        db = gspx.Database.from_sequences({data})
        gspx.mine([[0, 1]], 1)
        print(peak_memory(run) < 1.25e6 * {limit})
    """)
    assert result.stdout == f"{outcome}\nTrue\n", result.stderr


def test_tables_that_only_add_speed_give_way_to_the_patterns():
    """The tables are sized while the patterns are few. With them, these would not fit."""
    sequences = np.random.default_rng(0).integers(0, 12, (500, 30)).tolist()
    with mock.patch.object(
        CarryingCounter, "shrink", autospec=True, side_effect=CarryingCounter.shrink
    ) as shrink:
        found = gspx.mine(sequences, 25, max_items=5, memory_limit="30MB", n_jobs=1)
    assert (found, shrink.called) == (gspx.mine(sequences, 25, max_items=5), True)


def test_top_k_needs_no_limit():
    assert gspx.mine(EXPLOSIVE, top_k=1000) == gspx.mine(EXPLOSIVE, 2, max_items=3)[:1000]


def test_filters_are_pushed_into_the_search():
    sequences = [[*range(40), "start", "x", "end", *range(40)]] * 2
    assert len(gspx.mine(sequences, 2, starts_with="start", ends_with="end", max_patterns=10)) == 2
    assert len(gspx.mine([*EXPLOSIVE, ["x", 1], ["x", 1]], 2, include="x", max_patterns=10)) == 2
    assert len(gspx.mine(EXPLOSIVE, 2, max_elements=2, max_patterns=1000)) == 820


def test_the_limits_of_containers_are_found(tmp_path):
    files = {
        "proc/self/cgroup": "3:cpu,cpuacct:/a\n2:memory:/old\n0::/pod/job\n",
        "sys/fs/cgroup/pod/job/cpu.max": "max 100000\n",
        "sys/fs/cgroup/pod/cpu.max": "150000 100000\n",
        "sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us": "400000\n",
        "sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us": "100000\n",
        "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "-1\n",
        "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
        "sys/fs/cgroup/pod/job/memory.max": "max\n",
        "sys/fs/cgroup/pod/memory.max": "2000\n",
        "sys/fs/cgroup/memory/memory.limit_in_bytes": "3000\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert sorted(memory_quotas(tmp_path)) == [2000, 3000]
    assert sorted(cpu_quotas(tmp_path)) == [2, 4]


@linux_only
@unsanitized
@pytest.mark.parametrize(("cap", "cause"), [(4 << 30, "max_patterns"), (600 << 20, "memory_limit")])
@pytest.mark.slow
def test_two_to_the_forty_patterns_are_refused_by_default(cap, cause):
    result = python(f"""
        import resource, gspx, numpy
        resource.setrlimit(resource.RLIMIT_AS, ({cap}, {cap}))
        try:
            gspx.mine([list(range(40))] * 2, 2, n_jobs=2)
        except gspx.LimitError as error:
            print(error)
    """)
    assert cause in result.stdout, result.stderr


@linux_only
@unsanitized
@pytest.mark.slow
def test_a_failed_allocation_is_a_memory_error():
    result = python("""
        import resource, gspx, numpy as np, psutil
        n = 2_000_000
        db = gspx.Database.from_arrays(np.arange(n) % 2, np.arange(n + 1), [0, n])
        gspx.mine([[0, 1]], 1)
        failures = 0
        for spare in range(5, 800, 50):
            resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + spare * 2**20, -1))
            try:
                found = gspx.mine(db, 1, max_items=3, window=1, max_gap=9, memory_limit="1TB", n_jobs=1)
                assert len(found) == 19
            except MemoryError:
                failures += 1
        print(0 < failures < 16)
    """)
    assert result.stdout == "True\n", result.stderr


@linux_only
@pytest.mark.parametrize("n_jobs", [1, 3])
def test_an_interrupt_leaves_the_interpreter_usable(backend, n_jobs):
    result = python(f"""
        import os, threading, gspx, numpy as np
        sequences = np.random.default_rng(0).integers(0, 8, (20, 2000)).tolist()
        gspx.mine([[1, 2]], 1)
        timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
        try:
            timer.start()
            gspx.mine(sequences, 2, max_gap=30, backend="{backend}", n_jobs={n_jobs})
        except KeyboardInterrupt:
            timer.join()
            print(threading.active_count(), len(gspx.mine([[1, 2]], 1, backend="{backend}")))
    """)
    assert result.stdout == "1 3\n", result.stderr


@linux_only
def test_the_command_exits_with_130_when_interrupted(tmp_path):
    (path := tmp_path / "in.spmf").write_text("1 -1 2 -1 -2\n")
    result = python(
        """
        import os, signal, sys, gspx.cli, gspx.options.budget
        gspx.options.budget.Budget.check = lambda self: os.kill(os.getpid(), signal.SIGINT)
        sys.exit(gspx.cli.main(["mine", sys.argv[1], "--min-support", "1"]))
        """,
        path,
    )
    assert (result.returncode, result.stdout, result.stderr) == (130, "", "gspx: interrupted\n")


def test_a_task_may_map_one_task_of_its_own():
    budget = Budget(2)
    assert budget.map(lambda _, n: budget.map(lambda _, m: -m, [n]), range(50)) == [[-n] for n in range(50)]


def test_threads_serve_every_level_and_end_with_the_call(monkeypatch):
    started, start, before = [], threading.Thread.start, threading.active_count()
    monkeypatch.setattr(threading.Thread, "start", lambda thread: (started.append(thread), start(thread)))
    assert len(gspx.mine([list(range(18))] * 2, 2, n_jobs=2)) == 2**18 - 1
    assert (len(started), threading.active_count()) == (1, before)


def test_no_thread_outlives_an_interrupt_as_it_starts(monkeypatch):
    budget, start = Budget(3), threading.Thread.start

    def interrupted_start(thread):
        start(thread)
        raise KeyboardInterrupt

    def work(worker):
        with contextlib.suppress(Exception):
            while True:
                budget.check()
        time.sleep(0.05)

    before = threading.active_count()
    monkeypatch.setattr(threading.Thread, "start", interrupted_start)
    with pytest.raises(KeyboardInterrupt):
        budget.on_each_thread(work)
    assert threading.active_count() == before


def test_a_failure_in_one_thread_stops_the_others():
    budget = Budget(3)

    def work(worker, task):
        while task:
            budget.check()
        raise MemoryError

    with pytest.raises(MemoryError):
        budget.map(work, [1, 1, 0, 1])


@linux_only
@pytest.mark.parametrize(
    "ending", ["os.kill(os.getpid(), 9)", "os.kill(os.getpid(), 2)", "raise OSError(28, 'full')"]
)
def test_a_write_that_ends_early_leaves_the_old_file_and_nothing_else(tmp_path, ending):
    (path := tmp_path / "out.csv").write_text("old")
    result = python(
        f"""
        import os, sys, gspx
        def dump(self, file, format):
            file.write(b"x" * 100_000)
            print("written", flush=True)
            {ending}
        gspx.Patterns.dump = dump
        gspx.mine([[1]], 1).write(sys.argv[1])
        """,
        path,
    )
    assert (result.returncode != 0, result.stdout) == (True, "written\n"), result.stderr
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@linux_only
def test_a_write_keeps_the_mode_and_the_link_of_the_old_file(tmp_path):
    (path := tmp_path / "real.spmf").touch(0o600)
    (link := tmp_path / "link.spmf").symlink_to(path)
    gspx.mine([[1]], 1).write(link)
    assert (link.is_symlink(), path.stat().st_mode & 0o777, path.read_text()) == (
        True,
        0o600,
        "1 -1 #SUP: 1\n",
    )


@unsanitized
@pytest.mark.slow
def test_a_thousand_calls_do_not_grow_the_process(orders):
    def calls(count):
        for number in range(count):
            options = [{}, {"backend": "hashtree"}, {"window": "3d"}, {"max_gap": "9d"}][number % 4]
            gspx.mine(orders, 12, **options)[:3].occurrences(orders)
        return psutil.Process().memory_info().rss

    before = calls(100)
    assert calls(1000) - before < 2**21


@pytest.mark.parametrize("compiled", ["auto", "hashtree"])
def test_two_sequences_of_200_000_transactions(compiled):
    sequence = [*np.random.default_rng(0).integers(0, 3, 199_999).tolist(), 9]
    for limits in ({}, {"max_gap": 150_000}, {"max_span": 100_000, "min_gap": 7}):
        found = gspx.mine([sequence, sequence], 2, max_items=3, backend=compiled, **limits)
        assert len(found) == 4 + 3 * 4 + 9 * 4


@unsanitized
@pytest.mark.slow
def test_ten_million_short_sequences():
    n = 10_000_000
    db = gspx.Database.from_arrays(
        np.tile(np.int32([0, 1, 1, 0]), n // 2), np.arange(2 * n + 1), np.arange(0, 2 * n + 1, 2)
    )
    assert gspx.mine(db, "50%").supports.tolist() == [n, n, n // 2, n // 2]

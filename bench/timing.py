"""Clocks, child processes and tables for the benchmarks."""

import contextlib
import ctypes
import gc
import multiprocessing
import os
import re
import signal
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any


def timed(function: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def median_time(function: Callable[[], Any], runs: int = 9, seconds: float = 3) -> float:
    """The median of up to `runs` calls after a first one; of three at least, once `seconds` have passed."""
    return in_turn([function], runs, seconds)[0]


def in_turn(functions: Sequence[Callable[[], Any]], runs: int = 15, seconds: float = 3) -> list[float]:
    """The median time of each. They are called in turn, so that the machine's moods fall on all alike."""
    for function in functions:
        function()
    gc.collect()
    rounds: list[list[float]] = []
    while len(rounds) < 3 or (len(rounds) < runs and sum(map(sum, rounds)) < seconds):
        rounds.append([timed(function)[0] for function in functions])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def peak_memory(function: Callable[[], Any]) -> int:
    """The most bytes that the process held during the call, above those before it. Needs Linux and glibc."""

    def status(field: str) -> int:
        return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse freed memory unseen
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    function()
    return status("VmHWM") - before


class ChildFailed(Exception):
    """Its text says how: "over 60 s", "crashes" or the name of an error."""


def in_child(function: Callable[..., Any], *arguments: Any, limit: float = 600) -> Any:
    """Call a module-level function in a fresh process, in an empty folder, with its output dropped."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as folder:
        child = context.Process(target=_serve, args=(sender, folder, function, arguments))
        child.start()
        sender.close()
        try:
            if not receiver.poll(limit):
                raise ChildFailed(f"over {limit:.0f} s")
            succeeded, result = receiver.recv()
        except EOFError:
            raise ChildFailed("crashes") from None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.join()
    if not succeeded:
        raise ChildFailed(result)
    return result


def _serve(sender: Any, folder: str, function: Callable[..., Any], arguments: Sequence[Any]) -> None:
    os.setsid()  # so that a JVM started from here ends with this process
    os.chdir(folder)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    try:
        sender.send((True, function(*arguments)))
    except Exception as error:
        sender.send((False, f"{type(error).__name__}: {error}"[:80]))


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def ratio(value: float) -> str:
    return f"{value:,.0f}×" if value >= 20 else f"{value:.1f}×"


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Markdown, a row as soon as it is measured."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)

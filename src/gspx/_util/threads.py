"""Threads that stop together, and that do not outlive their call: a later fork finds none."""

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Task = TypeVar("Task")

_TEAMS = itertools.count()


class Stopped(Exception):
    """Another thread has failed or been interrupted."""


class TaskPool(Generic[Task]):
    """Tasks of unknown size: a busy thread splits its own when another has none."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._tasks, self._changed = list(tasks), threading.Condition()
        self._n_busy = self._n_waiting = 0

    @property
    def is_short(self) -> bool:
        return self._n_waiting > len(self._tasks)

    def add(self, task: Task) -> None:
        with self._changed:
            self._tasks.append(task)
            self._changed.notify()

    def take(self, check: Callable[[], None]) -> Iterator[Task]:
        """One task after another, until no thread has any. While it waits, `check` may raise."""
        while True:
            with self._changed:
                self._n_waiting += 1
                while not self._tasks and self._n_busy:
                    self._changed.wait(0.005)
                    check()
                self._n_waiting -= 1
                if not self._tasks:
                    return
                self._n_busy, task = self._n_busy + 1, self._tasks.pop()
            yield task
            with self._changed:
                self._n_busy -= 1
                self._changed.notify_all()


class Team:
    """The threads of one call. If one fails, `stop` is set until all have ended, with `Stopped`."""

    def __init__(self, size: int) -> None:
        self.stop, self._size = threading.Event(), size
        self._name = f"gspx-{next(_TEAMS)}-"
        self._pool: ThreadPoolExecutor | None = None
        self._is_kept = False

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """Within it, threads wait for the next `run`: a level may take no longer than starting them."""
        self._is_kept = True
        try:
            yield
        finally:
            self._is_kept = False
            if self._pool:
                self._share(lambda worker: None, 1)  # which ends them

    def run(self, work: Callable[[int], None], n_workers: int) -> None:
        """Call `work(worker)` on each thread. The calling thread is worker 0, and so sees Ctrl-C.

        Within `work`, it can be called again only for one worker.
        """
        return work(0) if n_workers <= 1 else self._share(work, n_workers)

    def _share(self, work: Callable[[int], None], n_workers: int) -> None:
        import concurrent.futures  # slow to import, and small calls need none

        futures = []
        try:
            self._pool = self._pool or concurrent.futures.ThreadPoolExecutor(self._size - 1, self._name)
            with contextlib.suppress(RuntimeError):  # the system has no room for one more
                for worker in range(1, n_workers):
                    futures.append(self._pool.submit(self._guarded, work, worker))
            self._guarded(work, 0)
            if not self._is_kept or len(futures) < n_workers - 1:
                self._pool.shutdown()
                self._pool = None
            for future in futures:
                future.result()
        except BaseException:
            self.stop.set()
            if self._pool:
                self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None
            _await_threads(self._name)
            raise
        finally:
            self.stop.clear()

    def _guarded(self, work: Callable[[int], None], worker: int) -> None:
        try:
            work(worker)
        except Stopped:
            pass
        except BaseException:
            self.stop.set()
            raise


def _await_threads(name: str) -> None:
    """By name: the pool loses a thread that Ctrl-C meets as it starts, and an interrupted `join` marks a
    running thread as ended."""
    deadline = time.monotonic() + 1  # for one that was interrupted before it could start at all
    while any(
        thread.name.startswith(name) and (thread.ident or time.monotonic() < deadline)
        for thread in threading.enumerate()
    ):
        time.sleep(0.001)

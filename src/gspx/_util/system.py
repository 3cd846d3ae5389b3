"""The cores and the memory that this process may use."""

import functools
import math
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

MB = 2**20


def usable_cores() -> int:
    """Those that it may run on, within its container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *cpu_quotas()])


def available_memory() -> int:
    """What it can still take, within the limits of its container and its address space."""
    import psutil

    rooms = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        rooms += [limit - used.rss for limit in _recent_memory_quotas(int(time.monotonic()))]
        for resource, size in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                rooms.append(limit - size)
    return max(int(min(rooms)), 32 * MB)


@functools.cache  # a small search takes less time than reading these files
def cpu_quotas(root: Path = Path("/")) -> tuple[int, ...]:
    """In cores, rounded up."""
    found = _settings(root, "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"], ["cpu.max"])
    return tuple(math.ceil(quota / period) for quota, period in found)


def memory_quotas(root: Path = Path("/")) -> list[int]:
    return [limit for (limit,) in _settings(root, "memory", ["memory.limit_in_bytes"], ["memory.max"])]


@functools.lru_cache(1)
def _recent_memory_quotas(second: int) -> list[int]:
    """A container can be resized, so the files are read again in each `second`."""
    return memory_quotas()


def _settings(root: Path, controller: str, version_1: list[str], version_2: list[str]) -> Iterator[list[int]]:
    """The numbers in these files, for this process's control group and each above it that sets a limit."""
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else []:
        _, controllers, group = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        for folder in (Path(group), *Path(group).parents):
            place = root / "sys/fs/cgroup" / controllers / folder.relative_to("/")
            files = [place / name for name in (version_1 if controllers else version_2)]
            if all(os.access(file, os.R_OK) for file in files):
                words = [word for file in files for word in file.read_text().split()]
                if words and all(map(str.isdigit, words)):  # no limit is "max" or -1
                    yield list(map(int, words))

"""Sequences spread over the executors, as one cached `Database` for each partition."""

import dataclasses
import functools
import operator
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple, TypeAlias

from pyspark.sql import DataFrame

from gspx._util.system import MB
from gspx.errors import InputError, LimitError
from gspx.options.budget import Budget
from gspx.spark import jobs, leases
from gspx.spark.packing import Batches, as_polars, map_batches, pack, unpack, unpack_batches

# From a shard to numbered sums. A task keeps no state, so running it again gives the same.
Task: TypeAlias = Callable[[Any], Iterable[tuple[int, Any]]]
Load: TypeAlias = Callable[[Batches], Iterable[Any]]
Add: TypeAlias = Callable[[Any, Any], Any]

_DRIVER_BYTES = 64 * MB  # more than this is added up on the executors
_SHARD, _FAILED, _PARTITIONS, _CHECKSUM = range(-4, 0)  # the keys beside a task's own numbers
# These travel as values: raised, each would be retried and then fill the log with stack traces.
_REFUSALS = (InputError, LimitError, MemoryError)


class _Adder(NamedTuple):
    add: Add
    finish: Callable[[Any], Any] | None = None

    def sums(self, results: Iterable[tuple[int, Any] | Exception]) -> dict[int, Any]:
        sums: dict[int, Any] = {}
        for result in results:
            key, value = (_FAILED, result) if isinstance(result, Exception) else result
            if key not in sums:
                sums[key] = value
            elif key == _FAILED:
                sums[key] = min(sums[key], value, key=str)
            else:
                sums[key] = self.add(sums[key], value) if key >= 0 else sums[key] + value
        return sums

    def totals(self, pairs: Iterable[tuple[int, Any]]) -> dict[int, Any]:
        sums = self.sums(pairs)
        return {key: self.finish(total) if self.finish and key >= 0 else total for key, total in sums.items()}

    def on_executors(self, sums: DataFrame, n_tasks: int) -> dict[int, Any]:
        """The totals of a frame of packed sums."""
        grouped = (
            sums.selectExpr("*", "monotonically_increasing_id() AS place")
            .repartition(n_tasks, "key")
            .sortWithinPartitions("place")
            .drop("place")
        )
        totals = map_batches(grouped, lambda batches: pack(self.totals(unpack_batches(batches)).items()))
        return dict(unpack(totals.collect()))


@dataclasses.dataclass(frozen=True)
class Shards:
    """A frame, and how each partition of it becomes shards, or the errors that stand in their place."""

    frame: DataFrame
    load: Load
    n_partitions: int | None = None  # Spark settles it in the first round
    checksum: int | None = None  # of the rows, where Spark has no cache and each round reads them again

    def flat_map(self, function: Callable[[Any], Iterable[Any]]) -> "Shards":
        return dataclasses.replace(self, load=functools.partial(_flat_map, function, self.load))

    def cached(
        self, task: Task, budget: Budget, held: ExitStack, add: Add = operator.add
    ) -> tuple["Shards", dict[int, Any]]:
        """The same shards, kept until `held` closes; and the totals of the round that makes them."""
        if self.checksum is not None:
            return self, self.total(task, budget, add=add)
        adder = _Adder(add)
        store = functools.partial(_store, self.load, task, adder, uuid.uuid4())
        stored = leases.view(map_batches(self.frame, store), budget, held)

        def fill() -> dict[int, Any] | None:
            if not leases.cache(stored):
                return None
            # How many partitions there are is not known yet, so only the first ones send their sums.
            sums = stored.where(f"key != {_SHARD}")
            chunk = f"IF(spark_partition_id() < {_DRIVER_BYTES // MB}, chunk, NULL)"
            rows = sums.selectExpr("key", "last", chunk).collect()
            if any(row[2] is None for row in rows):
                return adder.on_executors(sums, 1)
            return adder.totals(unpack(rows))

        totals = jobs.run(stored.sparkSession, fill, budget, undo=stored.unpersist)
        if totals is not None:
            return Shards(stored.where(f"key = {_SHARD}"), _stored, totals.get(_PARTITIONS, 0)), _own(totals)
        frame = leases.view(self.frame, budget, held)
        totals = Shards(frame, self.load)._round(task, adder, MB, budget, checked=True)
        return Shards(frame, self.load, totals.get(_PARTITIONS, 0), totals.get(_CHECKSUM, 0)), _own(totals)

    def total(
        self,
        task: Task,
        budget: Budget,
        size: int = MB,
        add: Add = operator.add,
        finish: Callable[[Any], Any] | None = None,
    ) -> dict[int, Any]:
        """One round: add up, number by number, what `task` gives for each shard, which is about `size` bytes.

        `finish` cuts a total down before it goes to the driver.
        """
        totals = self._round(task, _Adder(add, finish), size, budget, checked=self.checksum is not None)
        if totals.get(_CHECKSUM, 0) != (self.checksum or 0):
            raise InputError(
                "the rows changed while they were mined, and this Spark has no cache to hold them: "
                "write them to a table of their own, and mine that"
            )
        return _own(totals)

    def _round(self, task: Task, adder: _Adder, size: int, budget: Budget, checked: bool) -> dict[int, Any]:
        count, n = functools.partial(_count, self.flat_map(task).load, adder, checked), self.n_partitions

        def action() -> dict[int, Any]:
            sums = map_batches(self.frame, count)
            if n is None or size * n > _DRIVER_BYTES:
                return adder.on_executors(sums, min(n or 1, size // MB + 1))
            return adder.totals(unpack(sums.collect()))

        return jobs.run(self.frame.sparkSession, action, budget)


def _own(totals: dict[int, Any]) -> dict[int, Any]:
    """Those of the task itself, unless a shard was refused."""
    if _FAILED in totals:
        raise totals[_FAILED]
    return {key: total for key, total in totals.items() if key >= 0}


def _count(load: Load, adder: _Adder, checked: bool, batches: Batches) -> Batches:
    """The sums of one partition."""
    checksums = []

    def check(batch: Any) -> Any:
        # The hashes are cut short, so that no sum wraps, however the rows are grouped.
        checksums.append(int((as_polars([batch]).hash_rows() % 2**32).sum()))
        return batch

    sums = adder.sums(load(map(check, batches) if checked else batches))
    return pack((sums | {_CHECKSUM: sum(checksums), _PARTITIONS: 1} if checked else sums).items())


def _store(load: Load, task: Task, adder: _Adder, call: uuid.UUID, batches: Batches) -> Batches:
    """The shards of one partition, and their sums.

    `call` keeps the plans of two calls apart: equal ones would share a cache, and the first would drop it.
    """
    sums = {_PARTITIONS: 1}
    for shard in load(batches):
        yield from pack([(_SHARD, shard)])
        sums = adder.sums([*sums.items(), *_guarded(task, shard)])
    yield from pack(sums.items())


def _stored(batches: Batches) -> Iterator[Any]:
    return (shard for _, shard in unpack_batches(batches))


def _flat_map(function: Callable[[Any], Iterable[Any]], load: Load, batches: Batches) -> Iterator[Any]:
    return (result for shard in load(batches) for result in _guarded(function, shard))


def _guarded(function: Callable[[Any], Iterable[Any]], shard: Any) -> Iterator[Any]:
    if isinstance(shard, Exception):
        yield shard
        return
    try:
        yield from function(shard)
    except _REFUSALS as error:
        yield error

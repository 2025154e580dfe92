"""Lets concurrent requests share batches."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

_BATCH_SIZE = 256
_PATIENCE = 0.1
"""The share of the last batch's time for which its callers are waited for."""
_LONGEST_WAIT = 0.02


class QueueFullError(Exception):
    pass


@dataclass
class _Job:
    items: Sequence[Any]
    answer: asyncio.Future[list[Any]] = field(default_factory=asyncio.Future)


class SharedBatches:
    """`work` gives a result for each item. At most `capacity` items wait for it."""

    def __init__(self, work: Callable[[list[Any]], list[Any]], capacity: int) -> None:
        self._work, self._capacity = work, capacity
        self._jobs, self._arrived = deque[_Job](), asyncio.Event()
        self.waiting = 0

    async def __call__(self, items: Sequence[Any]) -> list[Any]:
        if self.waiting + len(items) > self._capacity:
            raise QueueFullError
        self._jobs.append(job := _Job(items))
        self.waiting += len(items)
        self._arrived.set()
        return await job.answer

    async def run(self) -> None:
        """Until it is cancelled."""
        clock = asyncio.get_running_loop().time
        with ThreadPoolExecutor(1) as self._thread:
            while True:
                await self._gather(1)
                started, batch = clock(), self._next_batch()
                await self._answer(batch)
                # Callers tend to come straight back. Without them, each batch would be half.
                expected = len(batch) + len(self._jobs)
                patience = min(_PATIENCE * (clock() - started), _LONGEST_WAIT)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._gather(expected), patience)

    async def _gather(self, jobs: int) -> None:
        while len(self._jobs) < jobs and self.waiting < _BATCH_SIZE:
            self._arrived.clear()
            await self._arrived.wait()

    def _next_batch(self) -> list[_Job]:
        batch, size = list[_Job](), 0
        while self._jobs and size < _BATCH_SIZE:
            batch.append(self._jobs.popleft())
            size += len(batch[-1].items)
        self.waiting -= size
        return batch

    async def _answer(self, batch: list[_Job]) -> None:
        items = [item for job in batch for item in job.items]
        try:
            results = iter(await asyncio.wrap_future(self._thread.submit(self._work, items)))
        except Exception as error:
            for job in batch:  # one by one, so that only the request at fault fails
                if len(batch) > 1:
                    await self._answer([job])
                elif not job.answer.done():
                    job.answer.set_exception(error)
            return
        for job in batch:
            own = [next(results) for _ in job.items]
            if not job.answer.done():
                job.answer.set_result(own)

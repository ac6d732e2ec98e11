"""Workers that take over the lab's brief calls while a whole hall is at work, one for each core."""

import asyncio
import os
import time
from collections import deque
from collections.abc import Callable, Hashable
from functools import cache, partial
from importlib import import_module
from typing import Any

from cfcore import background, memory
from cfcore.background import Job, Lane, Result
from cfcore.course.database import connections, problems
from cfcore.sheet import remembered

MANY_PAGES, MANY_CALLS = 300, 60
"""A hall is here when this many pages are open, or this many calls come in a second.

A helper takes over a second to start, so open pages start it before the rush.
"""
STOCK_EVERY, STAY_FOR = 2, 120  # seconds
BETWEEN_BATCHES = 0.025
"""Seconds. Nobody notices the wait, and calls that are answered in a row cost a quarter less."""
FULL_BATCH = 12
"""Calls. Only an urgent one may join a batch that has this many."""
_CORES = min(os.cpu_count() or 1, 4)

_Calls = list[Callable[[], Any]]


class Helper:
    """Calls go to its worker in batches, and each batch shares one wait for the disk."""

    def __init__(self) -> None:
        # It writes to the database, and at a low priority would keep others waiting for the lock.
        self.lane = Lane(niceness=0, remembers=True)
        self._turn = asyncio.Lock()
        self._batches: deque[tuple[_Calls, asyncio.Task[list[Any]]]] = deque()
        self._rests_until = 0.0

    async def answer(self, call: Callable[[], Result], is_urgent: bool) -> Result:
        """An urgent call goes with the very next batch, however far behind the others are."""
        if not self._batches or (not is_urgent and len(self._batches[-1][0]) >= FULL_BATCH):
            calls: _Calls = []
            self._batches.append((calls, asyncio.create_task(self._answer_together(calls))))
        calls, outcomes = self._batches[0 if is_urgent else -1]
        place = len(calls)
        calls.append(call)
        outcome: Result | Exception = (await outcomes)[place]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _answer_together(self, calls: _Calls) -> list[Any]:
        async with self._turn:
            if len(self._batches) == 1:
                await asyncio.sleep(self._rests_until - time.monotonic())
            self._batches.popleft()
            self._rests_until = time.monotonic() + BETWEEN_BATCHES
            job: Job[list[Any]] = self.lane.submit(partial(_outcomes, calls))
            outcomes = await asyncio.wrap_future(job.future)
        await asyncio.to_thread(connections.flush)  # while the worker goes on to the next calls
        return outcomes


class Helpers:
    """They start when a hall arrives, and end after it has left."""

    def __init__(self, count: int) -> None:
        self.all = [Helper() for _ in range(count)]
        self._are_ready = False
        self._calls, self._since, self._stay_until = 0, time.monotonic(), 0.0

    def for_sender(self, sender: Hashable) -> Helper | None:
        """A browser always gets the same helper, which has the keys of its problems."""
        self._calls += 1
        return self.all[hash(sender) % len(self.all)] if self._are_ready else None

    def take_stock(self, open_pages: int) -> None:
        now = time.monotonic()
        if open_pages >= MANY_PAGES or self._calls > MANY_CALLS * max(now - self._since, STOCK_EVERY):
            self._stay_until = now + STAY_FOR
        self._calls, self._since = 0, now
        if not self.all or now >= self._stay_until:
            self._are_ready = False
            return
        # An empty batch starts a helper, and keeps an idle one from ending.
        starting: list[Job[list[Any]]] = [each.lane.submit(partial(_outcomes, [])) for each in self.all]
        if not self._are_ready:
            for job in starting:
                job.future.result()
            self._are_ready = True
            remembered.forget_all()  # the helpers take over these two shares of memory
            problems.loaded.clear()


helpers = Helpers(_CORES if _CORES > 1 else 0)


# The worker's side


@cache
def _get_ready() -> None:
    import_module("cfcore.web.routes.lab")
    import_module("cfcore.web.routes.documents")
    import_module("cfcore.web.templating").compile_templates()
    connections.engine()
    memory.take_only(1 / _CORES)
    memory.collect_seldom()


def _outcomes(calls: _Calls) -> list[Any]:
    _get_ready()
    with connections.unflushed(), connections.reusing():
        return [background.outcome(call) for call in calls]

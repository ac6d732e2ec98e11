"""Where a call of the lab's is answered.

Usually that is a thread of the serving process. A problem so large that it can take seconds goes to a worker.
While a whole hall is at work, the brief calls too go to workers: see helpers.py.
"""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from starlette.requests import Request

from cfcore.background import Job, Lane, Result, WorkerLost
from cfcore.course.database.connections import now
from cfcore.course.database.outages import DatabaseDown
from cfcore.course.work import sizes
from cfcore.web.http import cookies
from cfcore.web.http.helpers import helpers
from cfcore.web.http.turns import Turns

Reply = tuple[bytes, int]
"""A body and its status."""
Responder = Callable[[Request, bytes], Reply]
"""It must be something that can be pickled."""
Shortcut = Callable[[Request, bytes], Reply | None]
"""A responder that is always brief. Where it would have to wait, it gives None."""

ARRIVED = "cflab.arrived"
"""In a request's scope: when all of it was here. A queue at the deadline must make nobody late."""
_TRAVELS = ("type", "method", "scheme", "path", "headers", "query_string", "path_params")

# Apart, so that a check never queues behind a hall that is opening its pages.
_SAVING, _SHOWING, _WAITING = ThreadPoolExecutor(8), ThreadPoolExecutor(4), ThreadPoolExecutor(8)
# A browser has one job at a time, so these queues need no limit.
_LARGE = [Lane(niceness=0, most_waiting=math.inf, remembers=True) for _ in range(2)]
_turns = Turns[Reply]()


async def dispatch(
    respond: Responder, request: Request, *, waits: bool, is_urgent: bool, shortcut: Shortcut | None
) -> Reply:
    """A call that `waits` may have to wait for a worker, so it keeps off the threads that checks need."""
    body, jar = await request.body(), request.cookies
    request.scope[ARRIVED] = now()
    asked = {name: request.scope[name] for name in _TRAVELS}
    scope = asked | {ARRIVED: request.scope[ARRIVED]}
    sender = jar.get(cookies.SIGN_IN), jar.get(cookies.GUEST)
    is_on_work = "work" in request.path_params and not waits
    brief = partial(_unless_large, respond) if is_on_work else shortcut
    threads = _SHOWING if request.method == "GET" else _SAVING

    async def briefly(call: Callable[[], Result]) -> Result:
        if helper := helpers.for_sender(sender):
            # Any call may be repeated, and the health check must see an outage from this process.
            with suppress(WorkerLost, DatabaseDown):
                return await helper.answer(call, is_urgent)
        return await _in_thread(threads, call)

    async def answer() -> Reply:
        if brief and (reply := await briefly(partial(_reply, brief, scope, body))):
            return reply
        if not is_on_work:
            return await _in_thread(_WAITING if waits else threads, partial(respond, request, body))
        lane = _LARGE[request.path_params["work"] % len(_LARGE)]  # always the same one, which has its key
        job: Job[Reply] = lane.submit(partial(_reply, respond, scope, body))
        return await asyncio.wrap_future(job.future)

    return await _turns.take(sender, (asked, body), answer)


async def _in_thread(threads: ThreadPoolExecutor, work: Callable[[], Result]) -> Result:
    return await asyncio.get_running_loop().run_in_executor(threads, work)


def _reply(respond: Callable[[Request, bytes], Result], scope: dict[str, Any], body: bytes) -> Result:
    return respond(Request(scope), body)


def _unless_large(respond: Responder, request: Request, body: bytes) -> Reply | None:
    return None if sizes.is_large(request.path_params["work"]) else respond(request, body)

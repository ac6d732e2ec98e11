"""What surrounds the pages: routes, middleware and background chores."""

import asyncio
import logging
import pkgutil
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from typing import Any

from starlette.middleware import Middleware

import cfcore.web.routes
from cfcore import background, memory
from cfcore.course.accounts import sign_ins
from cfcore.course.database.outages import DatabaseDown
from cfcore.course.upkeep import downtime
from cfcore.web import streamlit_tuning
from cfcore.web.guard import Guard
from cfcore.web.http.carried_guest import CarriedGuest
from cfcore.web.http.helpers import STOCK_EVERY, helpers
from cfcore.web.http.sub_path import SubPath
from cfcore.web.page_runs import PageRuns
from cfcore.web.uploaded import Uploads

OPEN_FILES = 10_240  # the most that macOS allows

log = logging.getLogger("cflab")

_modules = [
    import_module(f"cfcore.web.routes.{module.name}")
    for module in pkgutil.iter_modules(cfcore.web.routes.__path__)
]


def _gather(name: str) -> list[Any]:
    return [item for module in _modules for item in getattr(module, name, ())]


routes = _gather("routes") + _gather("last_routes")
middleware = [
    Middleware(SubPath),
    Middleware(Guard, cross_site=frozenset(_gather("cross_site"))),
    Middleware(CarriedGuest),
    Middleware(Uploads),
    Middleware(PageRuns),
]


def _look_for_a_hall() -> None:
    helpers.take_stock(PageRuns.open)


chores = [
    (3600, sign_ins.tidy),
    (60, memory.forget_expired),
    (STOCK_EVERY, _look_for_a_hall),
    *_gather("chores"),
]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    _allow_many_connections()
    streamlit_tuning.read_theme_once()
    # No visitor should wait for pandas and SciPy to load, or for the experiment on real ratings.
    import_module("cfcore.web.real_data.sources").prepare()
    memory.collect_seldom()
    with suppress(DatabaseDown):
        downtime.note_restart()
    background.is_serving = True
    tasks = [asyncio.create_task(_repeat(seconds, chore)) for seconds, chore in chores]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        background.is_serving = False
        background.stop_all()


def _allow_many_connections() -> None:
    """A student holds up to three, and many systems start a process with a limit of 1,024."""
    if sys.platform != "win32":
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if most == resource.RLIM_INFINITY else min(OPEN_FILES, most)
        if 0 < now < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


async def _repeat(seconds: float, chore: Callable[[], object]) -> None:
    while True:
        try:
            await asyncio.to_thread(chore)
        except DatabaseDown as down:
            log.warning("Skipped %s. %s", chore.__name__, down)
        except Exception:
            log.exception("The chore %s failed, and will be tried again.", chore.__name__)
        await asyncio.sleep(seconds)

"""What surrounds the pages: routes, middleware and background chores."""

import asyncio
import logging
import pkgutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

from starlette.middleware import Middleware

import cfcore.web.routes
from cfcore.course import sign_ins
from cfcore.course.database import DatabaseDown
from cfcore.web.guard import Guard

log = logging.getLogger("cflab")

_modules = [
    import_module(f"cfcore.web.routes.{module.name}")
    for module in pkgutil.iter_modules(cfcore.web.routes.__path__)
]


def _gather(name: str) -> list[Any]:
    return [item for module in _modules for item in getattr(module, name, ())]


routes = _gather("routes")
middleware = [Middleware(Guard, cross_site=frozenset(_gather("cross_site")))]
chores = [(3600, sign_ins.tidy), *_gather("chores")]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(_repeat(seconds, chore)) for seconds, chore in chores]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()


async def _repeat(seconds: float, chore: Callable[[], object]) -> None:
    while True:
        try:
            await asyncio.to_thread(chore)
        except DatabaseDown:
            log.warning("Skipped %s: the database is not answering.", chore.__name__)
        except Exception:
            log.exception("The chore %s failed, and will be tried again.", chore.__name__)
        await asyncio.sleep(seconds)

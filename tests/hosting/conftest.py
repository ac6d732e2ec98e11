import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmarks.hall.servers import NGINX
from tests.conftest import unavailable


@pytest.fixture(scope="session")
def postgresql_installed():
    if not (shutil.which("initdb") or any(Path("/usr/lib/postgresql").glob("*/bin/initdb"))):
        unavailable("PostgreSQL is not installed")


@pytest.fixture(scope="session")
def nginx_installed():
    if not (NGINX and shutil.which("openssl")):
        unavailable("nginx or openssl is not installed")


def run(coroutine):
    """In a thread of its own, since Playwright leaves a loop running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()

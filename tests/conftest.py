"""Fixtures for every test: a data folder of its own, each kind of database, and clients for routes."""

import asyncio
import gc
import os
import sys
from contextlib import ExitStack, closing

import pytest
import sqlalchemy as sa

from cfcore import memory
from cfcore.course.database import connections, migrations
from cfcore.course.database.migrations import upgrade
from tests import warm
from tests.databases import CompiledStatements, Schemas, upgrade_by_copying

# Many containers forbid bytecode files. Every server, worker and command would then compile all of cfcore.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# NumPy's idle threads spin on the core that another test needs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_COMPILED = CompiledStatements()


@sa.event.listens_for(sa.Engine, "engine_connect")
def _share_compiled_statements(connection):
    connection.execution_options(compiled_cache=_COMPILED)


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # xdist's processes share what the one that starts them has
        config.add_cleanup((stack := ExitStack()).close)
        stack.enter_context(warm.available())


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Modules and tests last for the whole run, so the garbage collector need not go over them."""
    gc.disable()
    collected = yield
    memory.collect_seldom()
    gc.enable()
    return collected


def pytest_collection_modifyitems(items):
    """The tests that start servers go first, so that no process ends on a long one alone."""
    items.sort(key=lambda item: item.path.parent.name not in ("browser", "hosting"))


def unavailable(reason):
    """Skip for want of something that CI must have."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("CFLAB_DATA", str(folder))
    monkeypatch.delenv("CFLAB_DATABASE_URL", raising=False)
    monkeypatch.delenv("CFLAB_PUBLIC_URL", raising=False)
    monkeypatch.delenv("CFLAB_SMTP_URL", raising=False)
    monkeypatch.setattr(migrations, "upgrade", upgrade_by_copying)
    yield folder
    connections.close()


@pytest.fixture(autouse=True)
def no_running_loop(request):
    """After a browser test Playwright's loop counts as running in this thread, and `asyncio.run` refuses."""
    if "browser" in request.fixturenames:
        yield
        return
    loop = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    yield
    asyncio._set_running_loop(loop)


@pytest.fixture(scope="session")
def postgresql_schemas():
    """On the server that CFLAB_TEST_DATABASE_URL names."""
    if not (address := os.environ.get("CFLAB_TEST_DATABASE_URL")):
        unavailable("CFLAB_TEST_DATABASE_URL names no PostgreSQL server")
    with closing(Schemas(address)) as schemas:
        yield schemas


_WANTS_POSTGRESQL = os.environ.get("CFLAB_TEST_DATABASE_URL") or os.environ.get("CI") == "true"
_KINDS = ["sqlite", "postgresql"] if _WANTS_POSTGRESQL else ["sqlite"]


@pytest.fixture(params=_KINDS)
def database(request, data_folder, monkeypatch):
    """Runs the test on an empty database of each kind, and gives the kind's name."""
    if request.param == "sqlite":
        yield request.param
        return
    with request.getfixturevalue("postgresql_schemas").migrated() as address:
        monkeypatch.setenv("CFLAB_DATABASE_URL", address)
        yield request.param


@pytest.fixture(params=_KINDS)
def blank_database(request, data_folder, monkeypatch):
    """Like `database`, but with no tables until the migrations build them."""
    monkeypatch.setattr(migrations, "upgrade", upgrade)
    if request.param == "sqlite":
        yield request.param
        return
    with request.getfixturevalue("postgresql_schemas").blank() as address:
        monkeypatch.setenv("CFLAB_DATABASE_URL", address)
        yield request.param


@pytest.fixture
def client_for(data_folder):
    """`client_for(person)` calls the routes as that member, and `client_for()` as a new guest."""
    from starlette.applications import Starlette
    from starlette.testclient import TestClient

    from cfcore.course.accounts import sign_ins
    from cfcore.course.database.connections import transaction
    from cfcore.web import failures, server
    from cfcore.web.http import cookies

    def make(person=None, base_url="http://127.0.0.1"):
        app = Starlette(
            routes=server.routes, middleware=server.middleware, exception_handlers=failures.handlers
        )
        client = TestClient(app, base_url=base_url, follow_redirects=False)
        client.cookies.set(cookies.GUEST, sign_ins.new_token(), domain=client.base_url.host)
        if person:
            with transaction() as connection:
                client.cookies.set(cookies.SIGN_IN, sign_ins.start(connection, person), client.base_url.host)
        return client

    return make

"""Connections to the database: SQLite for one machine, PostgreSQL for several."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from cfcore.settings import database_url

PATIENCE = 20  # seconds to wait for a lock or a connection

# Named constraints can be altered by later migrations.
metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

_engines: dict[str, sa.Engine] = {}
_opening = threading.Lock()
# SQLite's own waiters sleep and poll; a lock hands over at once.
_sqlite_writer = threading.Lock()
_this_thread = threading.local()


class DatabaseDown(ConnectionError):
    """The database did not answer. Trying again later may work."""

    def __init__(self) -> None:
        super().__init__("The database is not answering just now. Try again in a moment.")


class UTCDateTime(sa.TypeDecorator[datetime]):
    """An instant: stored in UTC, and aware of its zone when read."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is not None and value.tzinfo is None:
            raise TypeError("A stored time needs its zone.")
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


@contextmanager
def transaction() -> Iterator[sa.Connection]:
    """A connection whose writes are all on disk when the block ends, or else none is.

    On SQLite writers run one at a time. On PostgreSQL they overlap, so select `with_for_update()`
    any row that a decision rests on. Inside another transaction, this joins it.
    """
    if (outer := getattr(_this_thread, "writing", None)) is not None:
        yield outer
        return
    with _outages():
        source = engine()
        on_sqlite = source.dialect.name == "sqlite"
        with _sqlite_writer if on_sqlite else nullcontext(), source.begin() as connection:
            if on_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            _this_thread.writing = connection
            try:
                yield connection
            finally:
                _this_thread.writing = None


@contextmanager
def reading() -> Iterator[sa.Connection]:
    """A connection for queries, which never waits for a writer. Inside a transaction, this joins it."""
    if (outer := getattr(_this_thread, "writing", None)) is not None:
        yield outer
        return
    with _outages(), engine().connect() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        yield connection


def upsert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that has `on_conflict_do_nothing` and `on_conflict_do_update` on either database."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def engine() -> sa.Engine:
    """The engine for the configured database, brought up to date on first use."""
    url = database_url()
    if url not in _engines:
        from cfcore.course.migrations import upgrade

        with _opening, _outages():
            if url not in _engines:
                opened = open_engine(url)
                upgrade(opened)
                _engines[url] = opened
    return _engines[url]


def exists() -> bool:
    """Whether there is a database to open, without making one."""
    scheme, _, file = database_url().partition(":///")
    return scheme != "sqlite" or Path(file).exists()


def close() -> None:
    """Drop every connection; the next use opens the database afresh."""
    while _engines:
        _engines.popitem()[1].dispose()


def open_engine(address: str) -> sa.Engine:
    """An engine for this address, with no migration run."""
    scheme, _, rest = address.partition("://")
    # Parameters hold students' answers, which do not belong in logs.
    options: dict[str, Any] = {"pool_size": 10, "pool_timeout": PATIENCE, "hide_parameters": True}
    if scheme in ("postgres", "postgresql", "postgresql+psycopg"):
        return sa.create_engine(
            f"postgresql+psycopg://{rest}",
            pool_pre_ping=True,
            connect_args={"connect_timeout": 3, "tcp_user_timeout": 10_000},
            **options,
        )
    if scheme != "sqlite":
        raise ValueError("CFLAB_DATABASE_URL must start with postgresql:// or sqlite:///.")
    # With no isolation level the driver leaves BEGIN to us.
    driver = {"isolation_level": None, "timeout": PATIENCE}
    opened = sa.create_engine(address, connect_args=driver, max_overflow=-1, **options)
    sa.event.listen(opened, "connect", _prepare_sqlite)
    return opened


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")
    # The switch to WAL ignores the busy timeout when two processes open a new file together.
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError) as error:
        # SQLite files mistakes in a query under the same class as outages.
        if getattr(getattr(error, "orig", None), "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR:
            raise
        raise DatabaseDown from error

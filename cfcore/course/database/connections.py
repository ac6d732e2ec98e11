"""Connections to the database: SQLite for one machine, PostgreSQL for several."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from cfcore.course.database import outages
from cfcore.course.database.outages import DatabaseDown
from cfcore.errors import InputError
from cfcore.settings import database_url

PATIENCE = 20  # seconds to wait for a lock or a connection
UNWELL_FOR = 30  # seconds after a failure that a small write would not repeat
_BAD_ADDRESS = "CFLAB_DATABASE_URL must start with postgresql:// or sqlite:///, and any port be a number."

_engines: dict[str, sa.Engine] = {}
_last_failure: dict[str, tuple[float, str]] = {}
_opening = threading.Lock()
# SQLite's own waiters sleep and poll; a lock hands over at once.
_sqlite_writer = threading.Lock()
_this_thread = threading.local()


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
        on_sqlite = engine().dialect.name == "sqlite"
        with _sqlite_writer if on_sqlite else nullcontext(), _connected() as connection, connection.begin():
            if on_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            _this_thread.writing = connection
            try:
                yield connection
            finally:
                _this_thread.writing = None
    flush()


def flush() -> None:
    """Wait until all that has been committed to SQLite, by any process, is on disk.

    Commits lie in its log. SQLite itself flushes the log before copying it into the database, and the
    database before reusing or removing the log. It holds no lock on the log, which closing it could drop.
    """
    if getattr(_this_thread, "is_flushed_by_another", False) or not (file := _sqlite_file()):
        return
    try:
        with suppress(FileNotFoundError), Path(f"{file}-wal").open("r+b", buffering=0) as log:
            getattr(os, "fdatasync", os.fsync)(log.fileno())
    except OSError as error:
        if not (reason := outages.disk_trouble(file)):
            _last_failure[database_url()] = time.monotonic(), outages.FAILING
        raise DatabaseDown(reason or outages.FAILING) from error


def empty_log() -> None:
    """Empty SQLite's log. Writers wait while it waits for a reader, so it tries briefly and often."""
    if not (file := _sqlite_file()):
        return
    deadline = time.monotonic() + PATIENCE
    with closing(sqlite3.connect(file, timeout=0.05)) as connection:
        while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                return
            time.sleep(0.2)


@contextmanager
def unflushed() -> Iterator[None]:
    """Transactions in here end before they are on disk. Tell nobody of them until a `flush`."""
    _this_thread.is_flushed_by_another = True
    try:
        yield
    finally:
        _this_thread.is_flushed_by_another = False


@contextmanager
def reading() -> Iterator[sa.Connection]:
    """A connection for queries, which never waits for a writer. Inside a transaction, this joins it."""
    if (outer := getattr(_this_thread, "writing", None)) is not None:
        yield outer
        return
    # It ends in a commit, since at a rollback psycopg throws away its prepared statements.
    with _outages(), _connected() as connection, connection.begin():
        if connection.dialect.name == "sqlite":
            # Straight to the driver, since this cannot fail and every request comes by here.
            connection.connection.cursor().execute("BEGIN")
        yield connection


@contextmanager
def reusing() -> Iterator[None]:
    """For a run of brief calls, in which going to the pool for each query would be a tenth of the work."""
    _this_thread.idle = idle = list[sa.Connection]()
    try:
        yield
    finally:
        _this_thread.idle = None
        for connection in idle:
            connection.close()


@contextmanager
def _connected() -> Iterator[sa.Connection]:
    idle = getattr(_this_thread, "idle", None)
    connection = idle.pop() if idle else engine().connect()
    try:
        yield connection
    except BaseException:
        idle = None  # the pool knows what to do with one that may be broken
        raise
    finally:
        if idle is None:
            connection.close()
        else:
            idle.append(connection)


@contextmanager
def snapshot() -> Iterator[sa.Connection]:
    """A connection that sees one instant, even where the disk is full or read-only."""
    file = _sqlite_file()
    if file and outages.disk_trouble(file) and not _size(Path(f"{file}-wal")):
        with _outages(), _reading_alone(file) as connection:
            yield connection
        return
    with reading() as connection:
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield connection


@contextmanager
def _reading_alone(file: Path) -> Iterator[sa.Connection]:
    """To read a database SQLite makes files beside it, unless it is told that nothing will change."""
    from cfcore.course.database.migrations import upgrade

    changed_at, address = file.stat().st_mtime_ns, f"{file.resolve().as_uri()}?immutable=1"
    with one_connection(sqlite3.connect(address, uri=True, isolation_level=None)) as frozen:
        upgrade(frozen)  # which refuses another release's schema, since it cannot write
        with frozen.connect() as connection:
            yield connection
    if file.stat().st_mtime_ns != changed_at:
        raise DatabaseDown("The database changed while it was being read. Try again.")


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def check_writable() -> None:
    """Raise DatabaseDown unless an answer could be saved now."""
    if (file := _sqlite_file()) and (reason := outages.disk_trouble(file)):
        raise DatabaseDown(reason)
    failed_at, reason = _last_failure.get(database_url(), (0.0, None))
    if reason and time.monotonic() - failed_at < UNWELL_FOR:
        raise DatabaseDown(reason)
    with transaction() as connection:
        # Neither changes anything, but SQLite writes a page and PostgreSQL asks whether it may.
        connection.exec_driver_sql("PRAGMA user_version = 0" if file else "DELETE FROM course WHERE false")


def upsert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that has `on_conflict_do_nothing` and `on_conflict_do_update` on either database."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def insert_new(connection: sa.Connection, table: sa.Table, *rows: Mapping[str, object]) -> None:
    """Insert the rows that are not there already."""
    execute_each(connection, _insert_new(connection.dialect.name, table), rows)


def execute_each(
    connection: sa.Connection, statement: sa.Executable, rows: Iterable[Mapping[str, object]]
) -> None:
    """Run a statement for each row. Given none, SQLAlchemy alone would run it once, with no parameters."""
    if rows := list(rows):
        connection.execute(statement, rows)


@cache  # building a statement costs more than running it
def _insert_new(dialect: str, table: sa.Table) -> sa.Insert:
    insert = sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)
    return insert.on_conflict_do_nothing()


def engine() -> sa.Engine:
    """The engine for the configured database, brought up to date on first use."""
    url = database_url()
    if url not in _engines:
        from cfcore.course.database.migrations import upgrade

        with _opening, _outages():
            if url not in _engines:
                if file := _sqlite_file():
                    outages.refuse_if_emptied(file)
                opened = open_engine(url)
                upgrade(opened)
                _engines[url] = opened
    return _engines[url]


def exists() -> bool:
    """Whether there is a database to open, without making one."""
    file = _sqlite_file()
    return file is None or file.exists()


def _sqlite_file() -> Path | None:
    scheme, _, file = database_url().partition(":///")
    return Path(file) if scheme == "sqlite" else None


def close() -> None:
    """Drop every connection; the next use opens the database afresh."""
    while _engines:
        _engines.popitem()[1].dispose()


def open_engine(address: str) -> sa.Engine:
    """An engine for this address, with no migration run."""
    scheme, _, rest = address.partition("://")
    try:
        sa.make_url(address)
    except (ValueError, sa.exc.ArgumentError):
        raise InputError(_BAD_ADDRESS) from None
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
        raise InputError(_BAD_ADDRESS)
    # With no isolation level the driver leaves BEGIN to us.
    driver = {"isolation_level": None, "timeout": PATIENCE}
    opened = sa.create_engine(address, connect_args=driver, max_overflow=-1, **options)
    sa.event.listen(opened, "connect", _prepare_sqlite)
    return opened


@contextmanager
def one_connection(connection: sqlite3.Connection) -> Iterator[sa.Engine]:
    """An engine over an SQLite connection, which is closed afterwards."""
    with closing(connection):
        yield sa.create_engine(
            "sqlite://", creator=lambda: connection, poolclass=sa.StaticPool, hide_parameters=True
        )


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    # A commit would wait for the disk with the writer's lock held. `transaction` flushes after it instead.
    connection.execute("PRAGMA synchronous = NORMAL")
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
    except sa.exc.SQLAlchemyError as error:
        file = _sqlite_file()
        if (down := outages.outage(error, file)) is None:
            raise
        # The health check sees for itself when a database is silent or read-only, or SQLite's disk is full.
        seen_anyway = down.reason in (outages.SILENT, outages.READ_ONLY) or (
            file and outages.disk_trouble(file)
        )
        if not seen_anyway:
            _last_failure[database_url()] = time.monotonic(), down.reason
        raise down from error

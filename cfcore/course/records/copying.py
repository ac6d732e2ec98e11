"""Copying rows between databases of either kind. It follows the schema, so a new table needs nothing here."""

import sqlalchemy as sa

import cfcore.course.database.schema  # noqa: F401 (declares every table)
from cfcore.course.database.metadata import metadata

_BATCH = 2_000
_SQLITE_COUNTERS = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def copy_all(source: sa.Connection, target: sa.Connection) -> None:
    for table in metadata.sorted_tables:
        copy(source, target, table)


def copy(
    source: sa.Connection, target: sa.Connection, table: sa.Table, *only: sa.ColumnElement[bool]
) -> None:
    # Between two SQLite databases cells go as they are stored. Reading times and JSON is most of the work.
    as_stored = source.dialect.name == target.dialect.name == "sqlite"
    columns = [sa.type_coerce(column, sa.types.NULLTYPE) if as_stored else column for column in table.c]
    query = sa.select(*columns).where(*only).order_by(*table.primary_key)
    with source.execute(query, execution_options={"yield_per": _BATCH}) as rows:
        for batch in rows.partitions():
            if as_stored:
                target.exec_driver_sql(str(table.insert().compile(target)), list(map(tuple, batch)))
            else:
                target.execute(table.insert(), [row._asdict() for row in batch])
    # An id is never given twice, even if its row is gone: links and browsers may still hold it.
    if (column := table.autoincrement_column) is not None:
        highest = target.scalar(sa.select(sa.func.max(column))) or 0
        _count_from(target, column, max(highest, _last_id(source, column), _last_id(target, column)))


def clear(connection: sa.Connection) -> None:
    for table in reversed(metadata.sorted_tables):
        connection.execute(table.delete())


def shut_out_writers(connection: sa.Connection) -> None:
    """Until this transaction ends. On SQLite every transaction does so already."""
    if connection.dialect.name == "postgresql":
        names = map(connection.dialect.identifier_preparer.format_table, metadata.sorted_tables)
        connection.exec_driver_sql(f"LOCK TABLE {', '.join(names)} IN EXCLUSIVE MODE")


def is_empty(connection: sa.Connection) -> bool:
    return not any(connection.scalar(sa.select(table.select().exists())) for table in metadata.sorted_tables)


def _last_id(connection: sa.Connection, column: sa.Column[int]) -> int:
    if connection.dialect.name == "sqlite":
        query = sa.select(_SQLITE_COUNTERS.c.seq).where(_SQLITE_COUNTERS.c.name == column.table.name)
        return connection.scalar(query) or 0
    return connection.scalar(sa.select(sa.func.pg_sequence_last_value(_sequence(column)))) or 0


def _count_from(connection: sa.Connection, column: sa.Column[int], last: int) -> None:
    if last and connection.dialect.name == "sqlite":
        connection.execute(_SQLITE_COUNTERS.delete().where(_SQLITE_COUNTERS.c.name == column.table.name))
        connection.execute(_SQLITE_COUNTERS.insert().values(name=column.table.name, seq=last))
    elif last:
        connection.execute(sa.select(sa.func.setval(_sequence(column), last)))


def _sequence(column: sa.Column[int]) -> sa.ColumnElement[str]:
    return sa.func.pg_get_serial_sequence(column.table.name, column.name)

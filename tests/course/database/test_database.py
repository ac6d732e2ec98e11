import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from cfcore.course import course
from cfcore.course.accounts import people
from cfcore.course.database import migrations
from cfcore.course.database.connections import close, engine, reading, reusing, transaction
from cfcore.course.database.metadata import metadata
from cfcore.course.database.outages import DatabaseDown
from cfcore.course.database.schema import people as tables
from cfcore.errors import InputError
from tests import warm
from tests.people import make_course, make_person


def test_migrations_build_the_declared_tables(blank_database):
    with reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_each_revision_is_in_a_file_named_for_it():
    """`upgrade` reads the revisions and their order from these names."""
    chain = list(ScriptDirectory(Path(migrations.__file__).parent).walk_revisions())
    named = sorted((Path(script.path).name.partition("_")[0] for script in chain), reverse=True)
    assert [script.revision for script in chain] == named


def test_replicas_can_start_together(blank_database):
    command = [warm.PYTHON, "-c", "from cfcore.course.database.connections import engine; engine()"]
    replicas = [subprocess.Popen(command) for _ in range(3)]
    assert [replica.wait() for replica in replicas] == [0, 0, 0]
    assert course.current() is None


def test_a_database_from_a_newer_release_is_refused(database):
    with transaction() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    close()
    with pytest.raises(InputError, match="newer release"):
        course.current()


def test_a_failed_transaction_leaves_nothing_even_from_one_inside_it(database):
    with pytest.raises(KeyError), transaction():
        make_person()
        raise KeyError
    with reading() as connection:
        assert people.members(connection) == []


def test_foreign_keys_are_enforced(database):
    with pytest.raises(sa.exc.IntegrityError), transaction() as connection:
        connection.execute(
            tables.sign_ins.insert().values(token="t", person_id=7, expires_at=datetime.now(UTC))
        )


def test_an_instant_comes_back_in_utc(database):
    due = datetime(2026, 11, 4, 23, 59, tzinfo=ZoneInfo("America/Los_Angeles"))
    make_person(seen_at=due)
    with reading() as connection:
        stored = connection.scalar(sa.select(tables.people.c.seen_at))
    assert (stored, stored.tzinfo) == (due, UTC)
    assert course.current().when(stored) == "Wed 4 Nov 2026, 23:59 PST"


def test_writers_lose_no_update(database):
    make_course("0")

    def count(_):
        with transaction() as connection:
            so_far = connection.scalar(sa.select(tables.course.c.name).with_for_update())
            connection.execute(tables.course.update().values(name=str(int(so_far) + 1)))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count, range(40)))
    assert course.current().name == "40"


def test_an_outage_is_one_sentence_and_passes(monkeypatch, tmp_path):
    monkeypatch.setenv("CFLAB_DATABASE_URL", f"sqlite:///{tmp_path}/disk/cflab.db")
    with pytest.raises(DatabaseDown, match="not answering"):
        course.current()
    (tmp_path / "disk").mkdir()
    assert course.current() is None


def test_an_unknown_kind_of_database_is_named(monkeypatch):
    monkeypatch.setenv("CFLAB_DATABASE_URL", "mysql://localhost/cflab")
    with pytest.raises(InputError, match="must start with postgresql"):
        course.current()


def test_a_reused_connection_sees_each_change_and_outlives_a_failure(database):
    def count():
        with reading() as connection:
            return len(people.members(connection))

    with reusing(), ThreadPoolExecutor(1) as another_thread:
        assert count() == 0
        another_thread.submit(make_person).result()
        assert count() == 1
        with pytest.raises(KeyError), transaction():
            make_person()
            raise KeyError
        with reading() as outer, reading() as inner:
            assert inner is not outer
        make_person()
        assert count() == another_thread.submit(count).result() == 2
    assert engine().pool.checkedout() == 0

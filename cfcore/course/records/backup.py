"""Backups. One is a zip file of a manifest and an SQLite database, whichever database it came from."""

import json
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import sqlalchemy as sa
from alembic.runtime.migration import MigrationContext

from cfcore.course import audit, database
from cfcore.course.database import now, transaction
from cfcore.course.migrations import upgrade
from cfcore.course.people import Person
from cfcore.course.records import copying
from cfcore.course.schema.people import course, people, sign_ins
from cfcore.settings import database_url

FORMAT = 1
_MANIFEST, _DATABASE = "manifest.json", "course.db"
# What zipfile and json raise for a changed header, a missing member or a manifest of another shape.
_ODD_CONTENT = (EOFError, KeyError, RuntimeError, TypeError, ValueError)
_DAMAGED = "This is not a CF Lab backup, or it is damaged or cut short. Nothing was changed."


@dataclass(frozen=True)
class Manifest:
    format: int
    schema: str
    made_at: str
    course: str | None
    students: int

    def __str__(self) -> str:
        return (
            f"{self.course}, with {self.students:,} students" if self.course else "practice, with no course"
        )


def file_name() -> str:
    # Not .zip, which some browsers unpack as they download it.
    return f"backup-{now():%Y-%m-%d-%H%M%S}.cflab"


def back_up(actor: Person | None, file: IO[bytes]) -> Manifest:
    """Write everything as it stood at one instant. Nobody has to wait meanwhile."""
    if actor:
        actor.require("instructor")
    if not database.exists():
        raise ValueError("There is no database here to back up. Check CFLAB_DATA or CFLAB_DATABASE_URL.")
    manifest = write(file, copying.copy_all)
    with transaction() as connection:
        audit.log(connection, actor, "Made a backup")
    return manifest


def write(file: IO[bytes], fill: Callable[[sa.Connection, sa.Connection], None]) -> Manifest:
    """A backup of whatever `fill` carries from a snapshot of this database to an empty one."""
    with _scratch() as (path, scratch):
        upgrade(scratch)
        with database.reading() as source, scratch.begin() as target:
            if source.dialect.name == "postgresql":
                source.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            target.exec_driver_sql("BEGIN")
            fill(source, target)
            manifest = _describe(target)
        scratch.dispose()  # which moves the journal into the file
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            archive.writestr(_MANIFEST, json.dumps(asdict(manifest), indent=2))
            archive.write(path, _DATABASE)
    return manifest


def restore(file: IO[bytes], *, replace: bool = False) -> Manifest:
    """Put a backup in place of this database's content: all of it, or on any fault none."""
    with _scratch() as (path, scratch):
        manifest = _unpack(file, path, scratch)
        with _sound_database(), scratch.connect() as source, transaction() as target:
            copying.shut_out_writers(target)
            if not (replace or copying.is_empty(target)):
                raise ValueError(
                    f"There is data here already ({_describe(target)}). Add --replace to discard it, "
                    "or restore into an empty CFLAB_DATA or database."
                )
            copying.clear(target)
            copying.copy_all(source, target)
            # Sign-ins that were ended after the backup must not come back to life.
            target.execute(sign_ins.update().where(sign_ins.c.expires_at > now()).values(expires_at=now()))
            audit.log(target, None, "Restored a backup", f"made at {manifest.made_at}")
    return manifest


@contextmanager
def _sound_database() -> Iterator[None]:
    """A damaged database is the usual reason to restore, and may still hold work that the backup lacks."""
    try:
        yield
    except sa.exc.DatabaseError as error:
        if getattr(error.orig, "sqlite_errorcode", 0) & 0xFF in (
            sqlite3.SQLITE_CORRUPT,
            sqlite3.SQLITE_NOTADB,
        ):
            raise ValueError(
                "The database here is damaged. Stop the server, move every file whose name begins with "
                f"{database_url().partition(':///')[2]} elsewhere, and restore again."
            ) from error
        raise


def _unpack(file: IO[bytes], path: Path, scratch: sa.Engine) -> Manifest:
    """Check a backup, and bring its database up to this release's schema."""
    try:
        with zipfile.ZipFile(file) as archive:
            listed = json.loads(archive.read(_MANIFEST))
            if readable := listed["format"] == FORMAT:
                manifest = Manifest(**listed)
                with archive.open(_DATABASE) as packed, path.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
                with scratch.connect() as connection:
                    sound = _revision(connection) == manifest.schema and _is_sound(connection)
    except (zipfile.BadZipFile, zlib.error, sa.exc.DatabaseError, *_ODD_CONTENT) as error:
        raise ValueError(_DAMAGED) from error
    if not readable:
        raise ValueError("This backup was made by a newer release of CF Lab. Upgrade CF Lab to restore it.")
    if not sound:
        raise ValueError(_DAMAGED)
    upgrade(scratch)
    return manifest


def _is_sound(connection: sa.Connection) -> bool:
    whole = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
    return whole and connection.exec_driver_sql("PRAGMA foreign_key_check").first() is None


def _describe(connection: sa.Connection) -> Manifest:
    students = sa.select(sa.func.count()).where(people.c.role == "student", people.c.active)
    return Manifest(
        format=FORMAT,
        schema=_revision(connection) or "",
        made_at=now().isoformat(timespec="seconds"),
        course=connection.scalar(sa.select(course.c.name)),
        students=connection.execute(students).scalar_one(),
    )


def _revision(connection: sa.Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


@contextmanager
def _scratch() -> Iterator[tuple[Path, sa.Engine]]:
    with TemporaryDirectory(prefix="cflab-backup-") as folder:
        path = Path(folder, _DATABASE)
        engine = database.open_engine(f"sqlite:///{path}")
        try:
            yield path, engine
        finally:
            engine.dispose()

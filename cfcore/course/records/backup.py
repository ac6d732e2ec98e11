"""Backups. One is a zip file of a manifest and an SQLite database, whichever database it came from.

That database is built and unpacked in memory, so no kill or power cut can leave a copy of the course behind.
"""

import json
import sqlite3
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import IO

import sqlalchemy as sa

from cfcore import hosting
from cfcore.course.accounts import audit, sign_ins
from cfcore.course.accounts.people import Person, authorise, is_enrolled
from cfcore.course.database import connections
from cfcore.course.database.connections import now, transaction
from cfcore.course.database.migrations import revision_of, upgrade
from cfcore.course.database.schema.people import course
from cfcore.course.records import copying
from cfcore.errors import InputError

FORMAT = 1
LARGEST = 2**30  # bytes unpacked, which is as far as SQLite lets a database loaded into memory grow
_MANIFEST, _DATABASE = "manifest.json", "course.db"
# What zipfile and json raise for a changed header, a missing member or a manifest of another shape.
_ODD_CONTENT = (EOFError, KeyError, RuntimeError, TypeError, ValueError)
_TOO_LARGE = "This course is over 1 GB, which is the most that a backup can hold."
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
    authorise(actor, "instructor")
    if not connections.exists():
        raise InputError("There is no database here to back up. Check CFLAB_DATA or CFLAB_DATABASE_URL.")
    manifest = write(file, copying.copy_all)
    audit.log_copy(actor, "Made a backup")
    return manifest


def write(file: IO[bytes], fill: Callable[[sa.Connection, sa.Connection], None]) -> Manifest:
    """A backup of whatever `fill` carries from a snapshot of this database to an empty one."""
    with connections.one_connection(memory := _in_memory()) as scratch:
        upgrade(scratch)
        with connections.snapshot() as source, scratch.begin() as target:
            target.exec_driver_sql("BEGIN")
            fill(source, target)
            manifest = _describe(target)
        content = memory.serialize()
    if len(content) > LARGEST:
        raise InputError(f"{_TOO_LARGE} Copy it with the database's own tools.")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr(_MANIFEST, json.dumps(asdict(manifest), indent=2))
        archive.writestr(_DATABASE, content)
    return manifest


def restore(file: IO[bytes], *, replace: bool = False) -> Manifest:
    """Put a backup in place of this database's content: all of it, or on any fault none."""
    hosting.require_lasting_data()
    with connections.one_connection(memory := _in_memory()) as scratch:
        manifest = _unpack(file, memory, scratch)
        with scratch.connect() as source, transaction() as target:
            copying.shut_out_writers(target)
            if not (replace or copying.is_empty(target)):
                raise InputError(
                    f"There is data here already ({_describe(target)}). Add --replace to discard it, "
                    "or restore into an empty CFLAB_DATA or database."
                )
            copying.clear(target)
            copying.copy_all(source, target)
            # Sign-ins that were ended after the backup must not come back to life.
            sign_ins.end_where(target, sa.true())
            audit.log(target, None, "Restored a backup", f"made at {manifest.made_at}")
    return manifest


def _unpack(file: IO[bytes], memory: sqlite3.Connection, scratch: sa.Engine) -> Manifest:
    """Check a backup, and bring its database up to this release's schema."""
    try:
        with zipfile.ZipFile(file) as archive:
            listed = json.loads(archive.read(_MANIFEST))
            if listed["format"] != FORMAT:
                raise InputError(
                    "This backup was made by a newer release of CF Lab. Upgrade CF Lab to restore it."
                )
            if archive.getinfo(_DATABASE).file_size > LARGEST:
                raise InputError(_TOO_LARGE)
            manifest = Manifest(**listed)
            memory.deserialize(_without_journal(bytearray(archive.read(_DATABASE))))
        with scratch.connect() as connection:
            if revision_of(connection) != manifest.schema or not _is_sound(connection):
                raise InputError(_DAMAGED)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, sqlite3.Error, sa.exc.DatabaseError, *_ODD_CONTENT) as error:
        raise InputError(_DAMAGED) from error
    upgrade(scratch)
    return manifest


def _without_journal(content: bytearray) -> bytearray:
    """These two bytes of the header may name a write-ahead log, which SQLite cannot keep in memory."""
    content[18:20] = b"\x01\x01"
    return content


def _is_sound(connection: sa.Connection) -> bool:
    whole = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
    return whole and connection.exec_driver_sql("PRAGMA foreign_key_check").first() is None


def _describe(connection: sa.Connection) -> Manifest:
    students = sa.select(sa.func.count()).where(is_enrolled())
    return Manifest(
        format=FORMAT,
        schema=revision_of(connection) or "",
        made_at=now().isoformat(timespec="seconds"),
        course=connection.scalar(sa.select(course.c.name)),
        students=connection.execute(students).scalar_one(),
    )


def _in_memory() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", isolation_level=None)

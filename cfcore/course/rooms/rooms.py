"""Opening a room, finding it, and the settings that its host changes."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from cfcore.course.accounts.people import Person
from cfcore.course.accounts.sign_ins import GUEST_LIFE, digest, new_token
from cfcore.course.database import unused_problems
from cfcore.course.database.connections import now, reading, transaction, upsert
from cfcore.course.database.schema.people import course
from cfcore.course.database.schema.rooms import room_tables, rooms
from cfcore.course.database.schema.work import problems, works
from cfcore.documents.document import Document
from cfcore.documents.reading import read_document
from cfcore.errors import InputError, NotAllowed

HOURS, MOST_HOURS = 4, 7 * 24
MOST_OPEN = 20
"""Rooms that one person may have open at once."""
USUAL_MINUTES, MOST_MINUTES = 10, 240
CODE_LENGTH = 6
_CODE_SIGNS = "BCDFGHJKMNPQRTVWXZ2346789"  # no vowels to spell a word, and nothing that looks like another
_HEADING = re.compile(r"^## +(.+?)(?: *\((\d{1,3}) *min\w*\.?\))?[ #]*$", re.MULTILINE)
_BAD_LINK = "This link opens no room. It may have been cut short, or replaced by a newer one."


class Stage(NamedTuple):
    """A stretch of the class, which the host can time."""

    title: str
    minutes: int


@dataclass(frozen=True)
class Room:
    id: int
    code: str
    projector_key: str
    """In the projector's address, which the class can read, so it controls nothing and shows no name."""
    text: str
    """The document."""
    opened_at: datetime
    ends_at: datetime
    door_open: bool
    timer_title: str
    timer_ends_at: datetime | None
    projected: dict[str, Any]
    """What the projector shows, as {kind: which}. Empty for the way to join."""
    assignment_id: int | None
    """Where its students get their mark for taking part."""
    version: int
    """Goes up with every change that the students' pages show."""

    @property
    def document(self) -> Document:
        return read_document(self.text)

    @property
    def title(self) -> str:
        return self.document.title or "Today's class"

    @property
    def ended(self) -> bool:
        return now() >= self.ends_at

    @property
    def seconds_left(self) -> float | None:
        return None if not self.timer_ends_at else (self.timer_ends_at - now()).total_seconds()

    @property
    def scan_key(self) -> str:
        """In the QR code. It cannot be guessed, so it works even while wrong codes are throttled."""
        return digest(self.projector_key)[:12]

    @property
    def stages(self) -> list[Stage]:
        """The document's sections, with the minutes that their headings give. With none, its parts."""
        parts = self.document.parts
        prose = "\n".join([*(part.intro for part in parts), self.document.ending])
        headed = [Stage(title, int(minutes or USUAL_MINUTES)) for title, minutes in _HEADING.findall(prose)]
        return headed or [
            Stage(f"Question {part.key}" if parts[1:] else "Time to work", USUAL_MINUTES) for part in parts
        ]


COLUMNS = [rooms.c[field.name] for field in fields(Room)]


def open_room(text: str, opener: Person | None = None, hours: float = HOURS) -> tuple[Room, str]:
    """A new room for a document, and the token for its host's link."""
    if not 0 < hours <= MOST_HOURS:
        raise InputError(f"A room can stay open for up to {MOST_HOURS} hours.")
    read_document(text).sample()  # a problem that cannot be drawn is refused now, not in front of the class
    token, made = new_token(), None
    row = {"text": text, "token": digest(token), "projector_key": new_token(), "opened_at": now()}
    row |= {"opener_id": opener and opener.id, "ends_at": now() + timedelta(hours=hours)}
    with transaction() as connection:
        if opener and sum(not room.ended for room in _all(rooms.c.opener_id == opener.id)) >= MOST_OPEN:
            raise InputError(f"You have {MOST_OPEN} rooms open. End one first.")
        while made is None:
            code = "".join(secrets.choice(_CODE_SIGNS) for _ in range(CODE_LENGTH))
            insert = upsert(connection, rooms).values(code=code, **row).on_conflict_do_nothing()
            made = connection.execute(insert.returning(*COLUMNS)).first()
    return Room(*made), token


def _all(*chosen: sa.ColumnElement[bool]) -> list[Room]:
    query = sa.select(*COLUMNS).where(*chosen).order_by(rooms.c.id.desc())
    with reading() as connection:
        return [Room(*row) for row in connection.execute(query)]


def _only(chosen: sa.ColumnElement[bool]) -> Room:
    if not (found := _all(chosen)):
        raise NotAllowed(_BAD_LINK)
    return found[0]


def tidy_code(typed: str) -> str:
    """A code as it is stored, however it was spaced or cased."""
    return re.sub(r"[\W_]", "", typed[:100]).upper()


def with_code(code: str) -> Room | None:
    return next(iter(_all(rooms.c.code == tidy_code(code))), None)


def hosted(token: str) -> Room:
    return _only(rooms.c.token == digest(token))


def projected(key: str) -> Room:
    return _only(rooms.c.projector_key == key.replace("\0", ""))


def of_table(table_id: int) -> Room:
    return _only(rooms.c.id.in_(sa.select(room_tables.c.room_id).where(room_tables.c.id == table_id)))


def opened_by(person: Person) -> list[Room]:
    """The newest first. The instructor has all of them, since their records are the course's."""
    return _all() if person.role == "instructor" else _all(rooms.c.opener_id == person.id)


def hosted_by(person: Person, code: str) -> Room:
    """Whoever opened a room, and the instructor, need no secret link to host it."""
    own = sa.true() if person.role == "instructor" else rooms.c.opener_id == person.id
    return _only((rooms.c.code == tidy_code(code)) & own)


def new_host_token(person: Person, room_id: int) -> str:
    """For a host's link that was lost, or seen by the class. The old link stops working."""
    if not (room := next((room for room in opened_by(person) if room.id == room_id), None)):
        raise NotAllowed("Only whoever opened a room, or the instructor, can make a new link to it.")
    token = new_token()
    change(room, token=digest(token))
    return token


@contextmanager
def locked(room: Room) -> Iterator[tuple[sa.Connection, Room]]:
    """A transaction in which nobody else changes the room or its seats, and the room as it then stands."""
    with transaction() as connection:
        query = sa.select(*COLUMNS).where(rooms.c.id == room.id).with_for_update()
        if (row := connection.execute(query).first()) is None:
            raise NotAllowed("This room has been deleted.")
        yield connection, Room(*row)


def change(room: Room, **cells: object) -> None:
    with transaction() as connection:
        connection.execute(
            rooms.update().where(rooms.c.id == room.id).values(version=rooms.c.version + 1, **cells)
        )


def start_timer(room: Room, title: str, minutes: float) -> None:
    if title not in (stage.title for stage in room.stages):
        raise InputError("This document has no such part.")
    change(room, timer_title=title, timer_ends_at=now() + timedelta(minutes=minutes))


def add_a_minute(room: Room) -> None:
    with locked(room) as (_, room):
        if room.timer_ends_at:
            change(room, timer_ends_at=max(room.timer_ends_at, now()) + timedelta(minutes=1))


def stop_timer(room: Room) -> None:
    change(room, timer_title="", timer_ends_at=None)


def end(room: Room) -> None:
    change(room, ends_at=min(room.ends_at, now()), timer_title="", timer_ends_at=None)


def prolong(room: Room) -> None:
    """Another hour, which also opens a room that has ended."""
    ends_at = max(room.ends_at, now()) + timedelta(hours=1)
    with transaction() as connection:
        change(room, ends_at=min(ends_at, now() + timedelta(hours=MOST_HOURS)))
        if room.ended:
            connection.execute(room_tables.update().filter_by(room_id=room.id).values(hand_raised_at=None))


def delete(room: Room) -> None:
    """With its names and work. Marks for taking part stay in the gradebook."""
    with transaction() as connection:
        delete_tables(connection, room_tables.c.room_id == room.id)
        connection.execute(rooms.delete().where(rooms.c.id == room.id))


def delete_tables(connection: sa.Connection, chosen: sa.ColumnElement[bool]) -> None:
    """With their work, and the problems that only they had."""
    had = connection.scalars(sa.select(works.c.problem).join(room_tables).where(chosen).distinct()).all()
    connection.execute(room_tables.delete().where(chosen))
    unused_problems.delete(connection, problems.c.digest.in_(had), problems.c.shared_at.is_(None))


def tidy() -> None:
    """With no course to keep records for, a room lasts as long as a guest's work does."""
    for room in _all(rooms.c.ends_at < now() - GUEST_LIFE, ~course.select().exists()):
        delete(room)

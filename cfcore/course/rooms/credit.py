"""A room that counts for taking part. Its marks are an ordinary assignment's, so they reach the LMS too."""

from collections.abc import Iterable
from datetime import timedelta

import sqlalchemy as sa

from cfcore.course.accounts import audit
from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.assignments import assignments, dates, standing_store
from cfcore.course.assignments.assignment import LONGEST_TITLE, Assignment
from cfcore.course.database.connections import now, reading
from cfcore.course.database.schema.people import people
from cfcore.course.database.schema.rooms import rooms as room_rows
from cfcore.course.database.schema.rooms import seats
from cfcore.course.marks import gradebook
from cfcore.course.rooms import rooms
from cfcore.course.rooms.rooms import Room
from cfcore.errors import InputError

REASON = "Took part in class."
_NOTHING_TO_HAND_IN = "This mark is for taking part in class. There is nothing to hand in."


def is_column(assignment: Assignment) -> bool:
    """Whether a room made this assignment, to hold the marks for taking part."""
    return assignment.text.startswith(_NOTHING_TO_HAND_IN)


def columns() -> list[Assignment]:
    """Several sections' rooms can count towards one of these."""
    return list(filter(is_column, assignments.listed()))


def count_anew(actor: Person, room: Room, points: float) -> None:
    """Make a column in the gradebook, and count the room towards it."""
    day = room.opened_at.astimezone(dates.calendar().zone)
    column = Assignment(
        title=f"In class, {day.day} {day:%b}: {room.title}"[:LONGEST_TITLE],
        text=f"{_NOTHING_TO_HAND_IN}\n\n```written\npoints = {points:g}\nmarked = false\nlines = 1\n```\n",
        # It is closed from the start, so that nobody can earn it by typing.
        opens_at=min(room.opened_at, now()) - timedelta(minutes=2),
        due_at=min(room.opened_at, now()) - timedelta(minutes=1),
        closes=(),
        solutions=False,
    )
    with rooms.locked(room) as (_, room):
        if not room.assignment_id:
            count(actor, room, assignments.create(actor, column).id)


def count(actor: Person, room: Room, assignment_id: int | None) -> None:
    """Count the room towards one of `columns`. With None it stops counting, and its marks are taken back."""
    actor.require(*STAFF)
    if assignment_id is not None and assignment_id not in (each.id for each in columns()):
        raise InputError("That assignment is not one for taking part.")
    with rooms.locked(room) as (connection, room):
        rooms.change(room, assignment_id=assignment_id)
        seated = connection.scalars(sa.select(seats.c.person_id).where(seats.c.room_id == room.id)).all()
        for changed in filter(None, (room.assignment_id, assignment_id)):
            _settle(connection, changed, seated)
        action = "Counted a room for taking part" if assignment_id else "Stopped counting a room"
        audit.log(connection, actor, action, f"{room.title} ({room.code})")


def students_seats(room: Room) -> set[int]:
    """The seats that can earn a mark. The others are guests', or have a name that is not on the roster."""
    query = sa.select(seats.c.id).join(people).where(seats.c.room_id == room.id, people.c.role == "student")
    with reading() as connection:
        return set(connection.scalars(query))


def settle(connection: sa.Connection, room: Room, person_ids: Iterable[int | None]) -> None:
    """Bring these people's marks into line with their seats."""
    if room.assignment_id:
        _settle(connection, room.assignment_id, person_ids)


def _settle(connection: sa.Connection, assignment_id: int, person_ids: Iterable[int | None]) -> None:
    assignment = assignments.get(assignment_id)
    took_part = sa.exists().where(
        seats.c.person_id == people.c.id,
        ~seats.c.removed,
        seats.c.room_id.in_(sa.select(room_rows.c.id).where(room_rows.c.assignment_id == assignment_id)),
    )
    chosen = people.c.id.in_(list(filter(None, person_ids))), people.c.role == "student"
    is_present = dict(connection.execute(sa.select(people.c.id, took_part).where(*chosen)).all())
    entries = []
    for was in gradebook.lock_each(connection, assignment_id, is_present):
        if was.override is None or was.reason == REASON:  # a mark that staff gave stands
            share, reason = (1, REASON) if is_present[was.person.id] else (None, "")
            entry = standing_store.entry(assignment, was.person.id, was.earned, share, was.adjustment, "")
            entries.append(entry | {"reason": reason})
    standing_store.record(connection, entries)

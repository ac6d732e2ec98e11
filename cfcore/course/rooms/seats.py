"""Who sits at which table. A table is made, with its own problems, when its first member arrives."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime

import sqlalchemy as sa

from cfcore.course.accounts import people
from cfcore.course.accounts.people import Person, name_key
from cfcore.course.accounts.sign_ins import digest
from cfcore.course.database import problems
from cfcore.course.database.connections import now, reading, transaction
from cfcore.course.database.schema.people import people as everyone
from cfcore.course.database.schema.rooms import room_questions, room_tables, seats, votes
from cfcore.course.database.schema.work import works
from cfcore.course.rooms import credit, rooms
from cfcore.course.rooms.rooms import Room
from cfcore.course.work import table_work
from cfcore.documents.document import Copy
from cfcore.errors import InputError, NotAllowed

MOST_TABLES, MOST_AT_A_TABLE, LONGEST_NAME = 999, 12, 80
_TABLE_NUMBER = re.compile(r"(?:table|group|no\.?)?\s*#?\s*(\d{1,6})\.?", re.IGNORECASE)


@dataclass(frozen=True)
class Seat:
    id: int
    table_id: int
    person_id: int | None
    name: str
    added_by: int | None
    """The seat whose device they share."""
    joined_at: datetime
    removed: bool
    number: int
    """Of the table."""

    def is_at_device_of(self, other: "Seat") -> bool:
        return other.id in (self.id, self.added_by)


_SEATS = (
    sa.select(*(seats.c[field.name] for field in fields(Seat)[:-1]), room_tables.c.number)
    .join_from(seats, room_tables)
    .order_by(room_tables.c.number, seats.c.id)
)


def where(*chosen: sa.ColumnElement[bool]) -> list[Seat]:
    with reading() as connection:
        return [Seat(**row._mapping) for row in connection.execute(_SEATS.where(*chosen))]


def in_room(room: Room) -> list[Seat]:
    """By table, with those who were removed."""
    return where(seats.c.room_id == room.id)


def seat_of(room: Room, person: Person) -> Seat | None:
    return next(iter(where(seats.c.room_id == room.id, seats.c.person_id == person.id)), None)


def mates_of(seat: Seat) -> list[Seat]:
    """The others at this seat's device."""
    return where(seats.c.table_id == seat.table_id, seats.c.added_by == seat.id, ~seats.c.removed)


def require_entry(room: Room, seat: Seat | None) -> None:
    if seat and seat.removed:
        raise NotAllowed(table_work.REMOVED)
    if room.ended:
        raise NotAllowed("This room has ended, so its code has expired.")
    if not room.door_open:
        raise NotAllowed("The host has closed the door. Ask them to open it.")


def join(room: Room, person: Person, name: str, table: str, mates: Sequence[str] = ()) -> Seat:
    """Sit at a table, or move to it, with any `mates` who share the device. A member keeps their own name."""
    require_entry(room, seat_of(room, person))
    name = _tidy_name(name) if person.role == "guest" else person.name
    number = _table_number(table)
    named = {name_key(each): _tidy_name(each) for each in mates if each.strip()}
    named.pop(name_key(name), None)
    # Only someone who has signed in can vouch for a student.
    students = _students_called(named) if person.role != "guest" else {}
    copy = None if _table_id(room, number) else room.document.copy()  # slow, so before the lock
    with rooms.locked(room) as (connection, room):
        before = seat_of(room, person)
        require_entry(room, before)
        table_id = _table_id(room, number) or _lay_table(connection, room, number, copy)
        if not where(seats.c.table_id == table_id, ~seats.c.removed):
            set_hand(room, number, False)  # whoever raised it has left
        brought = mates_of(before) if before else []
        own = _sit(connection, room, table_id, before, person_id=person.id, name=name, added_by=None)
        for mate in brought:
            if name_key(mate.name) in named:
                _sit(connection, room, table_id, mate)
            else:
                connection.execute(seats.delete().where(seats.c.id == mate.id))
        for key, typed in named.items():
            _add_mate(connection, room, table_id, own, typed, students.get(key))
        if len(where(seats.c.table_id == table_id, ~seats.c.removed)) > MOST_AT_A_TABLE:
            raise InputError(f"A table seats up to {MOST_AT_A_TABLE}. Choose another table.")
        for changed in sorted({table_id, before.table_id if before else table_id}):
            table_work.announce(connection, changed)
        vouched = [*(mate.person_id for mate in brought), *(student.id for student in students.values())]
        credit.settle(connection, room, [person.id, *vouched])
        return where(seats.c.id == own)[0]


def _tidy_name(typed: str) -> str:
    name = " ".join("".join(sign for sign in typed if unicodedata.category(sign) not in ("Cc", "Cs")).split())
    if not any(sign.isalnum() for sign in name) or len(name) > LONGEST_NAME:
        raise InputError(f"Give a name, of up to {LONGEST_NAME} characters.")
    return name


def _table_number(typed: str) -> int:
    found = _TABLE_NUMBER.fullmatch(typed.strip())
    if not found or not 1 <= int(found[1]) <= MOST_TABLES:
        raise InputError(f"Give your table's number, from 1 to {MOST_TABLES}.")
    return int(found[1])


def _students_called(names: Collection[str]) -> dict[str, Person]:
    """For each key of a name that exactly one student has, that student."""
    known = people.students_by_name() if names else {}
    return {key: known[key].pop() for key in set(map(name_key, names)) if len(known.get(key, ())) == 1}


def _table_id(room: Room, number: int) -> int | None:
    with reading() as connection:
        found: int | None = connection.scalar(
            sa.select(room_tables.c.id).filter_by(room_id=room.id, number=number)
        )
    return found


def _lay_table(connection: sa.Connection, room: Room, number: int, copy: Copy | None) -> int:
    made = room_tables.insert().values(room_id=room.id, number=number).returning(room_tables.c.id)
    table_id: int = connection.execute(made).scalar_one()
    shared = {"table_id": table_id, "page": table_work.PAGE, "boxes": "{}", "opened_at": now()}
    rows = [
        shared | {"part": key, "problem": problems.store(connection, problem)}
        for key, problem in (copy or room.document.copy()).items()
    ]
    connection.execute(works.insert(), rows)
    return table_id


def _sit(connection: sa.Connection, room: Room, table_id: int, seat: Seat | None, **cells: object) -> int:
    """Someone whom a mate has already named at this table takes that seat, rather than a second one."""
    if not seat:
        named = where(seats.c.table_id == table_id, seats.c.person_id.is_(None), ~seats.c.removed)
        seat = next((each for each in named if name_key(each.name) == name_key(str(cells["name"]))), None)
    if seat:
        if seat.table_id != table_id:  # their vote may be for the table that they move to
            is_open = votes.c.question_id.in_(sa.select(room_questions.c.id).where(room_questions.c.is_open))
            connection.execute(votes.delete().where(votes.c.seat_id == seat.id, is_open))
        connection.execute(seats.update().where(seats.c.id == seat.id).values(table_id=table_id, **cells))
        return seat.id
    row = seats.insert().values(room_id=room.id, table_id=table_id, joined_at=now(), **cells)
    made: int = connection.execute(row.returning(seats.c.id)).scalar_one()
    return made


def _add_mate(
    connection: sa.Connection, room: Room, table_id: int, added_by: int, name: str, student: Person | None
) -> None:
    """The seat keeps the name as typed, so that nobody learns from it who is on the roster."""
    if student and seat_of(room, student):
        return
    here = where(seats.c.table_id == table_id)
    if not (seat := next((seat for seat in here if name_key(seat.name) == name_key(name)), None)):
        _sit(connection, room, table_id, None, person_id=student and student.id, name=name, added_by=added_by)
    elif student and not (seat.person_id or seat.removed):  # only a guest had named them
        _sit(connection, room, table_id, seat, person_id=student.id)


def set_removed(room: Room, seat_id: int, removed: bool) -> None:
    """Remove someone from the room, or let them back in."""
    with rooms.locked(room) as (connection, room):
        if not (seat := next((seat for seat in in_room(room) if seat.id == seat_id), None)):
            raise InputError("That person is not in this room.")
        connection.execute(seats.update().where(seats.c.id == seat.id).values(removed=removed))
        table_work.announce(connection, seat.table_id)
        credit.settle(connection, room, [seat.person_id])


def set_hand(room: Room, number: int, raised: bool) -> None:
    """Raising a hand that is already up keeps its place in the queue."""
    if raised and room.ended:
        raise NotAllowed(table_work.ENDED)
    hand = room_tables.c.hand_raised_at
    table = room_tables.update().filter_by(room_id=room.id, number=number if 0 < number <= MOST_TABLES else 0)
    with transaction() as connection:
        connection.execute(
            table.where(hand.is_(None) if raised else hand.is_not(None)).values(
                hand_raised_at=now() if raised else None, version=room_tables.c.version + 1
            )
        )


def adopt(person: Person, guest_token: str) -> None:
    """Someone who joined as a guest and then signs in keeps their seat, under their own name.

    They then vouch for the mates at their device.
    """
    guest = sa.select(everyone.c.id).where(everyone.c.guest_token == digest(guest_token))
    for seat in where(seats.c.person_id.in_(guest)):
        with rooms.locked(rooms.of_table(seat.table_id)) as (connection, room):
            if own := seat_of(room, person):
                if own.removed or own.added_by is None:
                    continue
                connection.execute(seats.delete().where(seats.c.id == own.id))
                table_work.announce(connection, own.table_id)
            _sit(connection, room, seat.table_id, seat, person_id=person.id, name=person.name)
            mates = [mate.name for mate in mates_of(seat)]
            students = _students_called(mates)
            for name in mates:
                _add_mate(connection, room, seat.table_id, seat.id, name, students.get(name_key(name)))
            table_work.announce(connection, seat.table_id)
            credit.settle(connection, room, [person.id, *(student.id for student in students.values())])

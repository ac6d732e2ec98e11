"""A student asks staff to look at their mark again, and staff reply."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from cfcore.course.accounts import audit, people
from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import LONGEST_TEXT
from cfcore.course.database.connections import now, reading, transaction
from cfcore.course.database.schema.assignments import regrade_requests as table
from cfcore.course.marks import gradebook
from cfcore.errors import InputError

ANSWERED = "Someone has answered this request already."


@dataclass(frozen=True)
class Request:
    student: Person
    id: int
    assignment_id: int
    message: str
    asked_at: datetime
    reply: str
    answered_at: datetime | None


_OWN = [column for column in table.c if column.name != "person_id"]
_REQUESTS = sa.select(*people.COLUMNS, *_OWN).join_from(table, people.COLUMNS[0].table).order_by(table.c.id)
_WAITING = table.c.answered_at.is_(None)


def ask(student: Person, assignment_id: int, message: str) -> None:
    """Request a regrade. A student may have one request waiting for each assignment."""
    assignments.require_opened(assignments.terms_for(student.require("student"), assignment_id), now())
    message = _checked(message, "Say which answer you mean, and why")
    with transaction() as connection:
        gradebook.lock(connection, assignment_id, student.id)
        if any(not request.answered_at for request in of_student(student, assignment_id)):
            raise InputError("Your last request is still waiting for a reply.")
        row = {"assignment_id": assignment_id, "person_id": student.id, "message": message, "asked_at": now()}
        connection.execute(table.insert(), row)


def of_student(student: Person, assignment_id: int) -> list[Request]:
    return _read(table.c.person_id == student.id, table.c.assignment_id == assignment_id)


def waiting(actor: Person, section: str | None = None) -> list[Request]:
    """The unanswered requests of students still on the roster, oldest first."""
    actor.require(*STAFF)
    enrolled = [
        request for request in _read(_WAITING) if request.student.active and request.student.role == "student"
    ]
    return [request for request in enrolled if not section or section in request.student.sections]


def answer(actor: Person, request_id: int, reply: str, points: float | None = None) -> None:
    """With `points`, their mark moves there, and later answers still add to it."""
    actor.require(*STAFF)
    reply = _checked(reply, "Write a reply")
    answered = table.update().where(table.c.id == request_id, _WAITING).values(reply=reply, answered_at=now())
    with transaction() as connection:
        row = connection.execute(answered.returning(table.c.assignment_id, table.c.person_id)).first()
        if row is None:
            raise InputError(ANSWERED)
        if points is not None:
            gradebook.adjust(actor, row.assignment_id, row.person_id, points)
        title = assignments.get(row.assignment_id).title
        audit.log(connection, actor, "Answered a regrade request", title, about=row.person_id)


def _checked(text: str, advice: str) -> str:
    if not 0 < len(text.strip()) <= LONGEST_TEXT:
        raise InputError(f"{advice}, in up to {LONGEST_TEXT:,} characters.")
    return text.strip()


def _read(*conditions: sa.ColumnElement[bool]) -> list[Request]:
    split = len(people.COLUMNS)
    with reading() as connection:
        rows = connection.execute(_REQUESTS.where(*conditions))
        return [Request(Person(*row[:split]), *row[split:]) for row in rows]

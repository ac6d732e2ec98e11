"""Where each student stands: the one source for their page, the staff's, grade files and the LMS."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from datetime import datetime

import sqlalchemy as sa

from cfcore.course.accounts import audit, people
from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.assignments import assignments, issuing
from cfcore.course.assignments.assignment import LONGEST_TEXT, Assignment
from cfcore.course.assignments.standing_store import ONE_STANDING, Waiting, entry, record
from cfcore.course.assignments.terms import Terms
from cfcore.course.database.connections import reading, transaction
from cfcore.course.database.schema.assignments import standings as table
from cfcore.course.database.schema.people import people as everyone
from cfcore.errors import InputError


@dataclass(frozen=True)
class Standing:
    person: Person
    points: float | None = None
    """After lateness and any override. None is missing, which is not zero."""
    changed_at: datetime | None = None
    submitted_at: datetime | None = None
    earned: float | None = None
    """Their own answers' share of the points."""
    override: float | None = None
    """The share that staff put in its place."""
    reason: str = ""
    extended_until: datetime | None = None
    extra_attempts: int = 0
    adjustment: float = 0
    """The share that a reply to their regrade request added, or took away."""
    waiting: Waiting = ""

    def is_late(self, assignment: Assignment, extra_time: float = 0) -> bool:
        own = Terms(assignment, self.extended_until, section=self.person.section, extra_time=extra_time)
        return bool(self.submitted_at and self.submitted_at > own.due_at + own.grace)


_STANDINGS = sa.select(table.c.person_id, *(table.c[field.name] for field in fields(Standing)[1:]))
_ONE = _STANDINGS.where(ONE_STANDING)


def student(person_id: int) -> Person:
    """The student with this id, even if they have been dropped."""
    with reading() as connection:
        found = people.get(connection, person_id)
    if found.role != "student":
        raise InputError("Only students have marks.")
    return found


def standings(assignment_id: int, section: str | None = None) -> list[Standing]:
    """The standing of every student on the roster, by surname."""
    with reading() as connection:
        rows = connection.execute(_STANDINGS.where(table.c.assignment_id == assignment_id))
        found = {row[0]: row[1:] for row in rows}
    return [Standing(student, *found.get(student.id, ())) for student in people.students(section)]


def standing(assignment_id: int, student: Person) -> Standing:
    with reading() as connection:
        row = connection.execute(_ONE, {"assignment": assignment_id, "person": student.id}).first()
    return Standing(student, *(row[1:] if row else ()))


def all_points() -> dict[int, dict[int, float]]:
    """Everyone's points, by assignment and then by student. Missing marks are left out."""
    found: dict[int, dict[int, float]] = {}
    query = sa.select(table.c.assignment_id, table.c.person_id, table.c.points).where(
        table.c.points.is_not(None)
    )
    with reading() as connection:
        for assignment_id, person_id, points in connection.execute(query).all():
            found.setdefault(assignment_id, {})[person_id] = points
    return found


def all_waiting() -> dict[int, set[int]]:
    """By assignment: the students whose work is in, but has no mark yet."""
    found: dict[int, set[int]] = {}
    query = sa.select(table.c.assignment_id, table.c.person_id).where(
        table.c.waiting.in_(("close", "staff")), table.c.points.is_(None)
    )
    with reading() as connection:
        for assignment_id, person_id in connection.execute(query).all():
            found.setdefault(assignment_id, set()).add(person_id)
    return found


def lock(connection: sa.Connection, assignment_id: int, person_id: int) -> Standing:
    """Hold off this student's checks until the transaction ends."""
    (locked,) = lock_each(connection, assignment_id, [student(person_id).id])
    return locked


def lock_each(connection: sa.Connection, assignment_id: int, students: Collection[int]) -> list[Standing]:
    """Like `lock`, for many students at once."""
    assignments.get(assignment_id)
    chosen = sa.select(*people.COLUMNS).where(everyone.c.id.in_(students), everyone.c.role == "student")
    found = {row.id: Person(*row) for row in connection.execute(chosen).all()}
    if found.keys() != set(students):
        raise InputError("Only students have marks.")
    issuing.enter(connection, assignment_id, *found)
    query = _STANDINGS.where(table.c.assignment_id == assignment_id, table.c.person_id.in_(found))
    rows = connection.execute(query.order_by(table.c.person_id).with_for_update()).all()
    return [Standing(found[who], *cells) for who, *cells in rows]


def update(connection: sa.Connection, assignment_id: int, person_id: int, **cells: object) -> None:
    connection.execute(
        table.update().where(ONE_STANDING), {"assignment": assignment_id, "person": person_id, **cells}
    )


def override(actor: Person, assignment_id: int, person_id: int, points: float | None, reason: str) -> None:
    """Put `points` in place of a student's mark, or with None give them their own back."""
    override_each(actor, assignment_id, {student(person_id).id: points}, reason)


def override_each(actor: Person, assignment_id: int, marks: Mapping[int, float | None], reason: str) -> None:
    """Override all of these students' marks, or on any refusal none."""
    actor.require(*STAFF)
    reason, given = reason.strip(), [points for points in marks.values() if points is not None]
    if (given and not reason) or len(reason) > LONGEST_TEXT:
        raise InputError(f"Give a reason, of up to {LONGEST_TEXT:,} characters. The student sees it.")
    with transaction() as connection:
        locked, assignment = lock_each(connection, assignment_id, marks), assignments.get(assignment_id)
        if not all(0 <= points <= 2 * assignment.points for points in given):
            raise InputError(f"Give from 0 to {2 * assignment.points:g} points, which is twice full marks.")
        entries, details = [], []
        for was in locked:
            who, points = was.person.id, marks[was.person.id]
            share = None if points is None else points / assignment.points
            new = entry(assignment, who, was.earned, share, was.adjustment, was.waiting)
            entries.append(new | {"reason": "" if points is None else reason})
            change = f"{in_words(was.points)} to {in_words(new['new_points'])}"
            details.append((who, f"{assignment.title}: {change}. {reason}".strip()))
        record(connection, entries)
        audit.log_each(connection, actor, "Overrode a mark" if given else "Removed an override", details)


def adjust(actor: Person, assignment_id: int, person_id: int, points: float | None) -> None:
    """Move a student's mark to `points`, from where later answers still add to it. None undoes that."""
    actor.require(*STAFF)
    with transaction() as connection:
        before = lock(connection, assignment_id, person_id)
        assignment = assignments.get(assignment_id)
        if points is None:
            changed = entry(assignment, person_id, before.earned, before.override, 0, before.waiting)
        elif before.waiting:
            raise InputError("Some of their work is not marked yet. Mark it first, or override the mark.")
        elif 0 <= points <= assignment.points:
            earned = before.earned or 0
            changed = entry(assignment, person_id, earned, None, points / assignment.points - earned, "")
            changed["reason"] = ""
        else:
            raise InputError(f"Give from 0 to {assignment.points:g} points. For more, override the mark.")
        record(connection, [changed])
        after = standing(assignment_id, before.person)
        detail = f"{assignment.title}: {in_words(before.points)} to {in_words(after.points)}"
        audit.log(connection, actor, "Adjusted a mark", detail, about=person_id)


def in_words(points: float | None) -> str:
    return "missing" if points is None else f"{points:g}"

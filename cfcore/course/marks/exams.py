"""Marking exams once all have finished or staff release them. No verdict is stored before, so none leaks."""

import time
from dataclasses import replace
from typing import NamedTuple

import sqlalchemy as sa

from cfcore.background import report
from cfcore.course.accounts import audit
from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.assignments import assignments
from cfcore.course.assignments.issuing import ASSIGNED
from cfcore.course.assignments.standing_store import counted_share
from cfcore.course.assignments.terms import Terms
from cfcore.course.database import problems
from cfcore.course.database.connections import now, reading, transaction
from cfcore.course.database.schema.assignments import assignments as settings
from cfcore.course.database.schema.assignments import standings
from cfcore.course.database.schema.people import people
from cfcore.course.database.schema.work import works
from cfcore.course.marks import gradebook
from cfcore.course.marks.carrying import with_carried
from cfcore.course.work import totals, work_store
from cfcore.course.work.box import boxes_from_json
from cfcore.course.work.totals import PartMark
from cfcore.course.work.work import Work
from cfcore.errors import InputError

PASS_SECONDS = 5
# Someone who sat it and then became staff has no mark to wait for.
_HELD = sa.and_(
    standings.c.waiting == "close", people.c.id == standings.c.person_id, people.c.role == "student"
)


def mark_closed(seconds: float = PASS_SECONDS) -> None:
    """One pass over the exams that have closed, a student to a transaction."""
    deadline = time.monotonic() + seconds
    with reading() as connection:
        exams = connection.scalars(sa.select(standings.c.assignment_id).where(_HELD).distinct()).all()
    for assignment_id in exams:
        everyones = assignments.terms(assignment_id)
        if everyones.open_to_some(now()) and not everyones.some_marks_are_out:
            continue
        query = sa.select(standings.c.person_id).where(_HELD, standings.c.assignment_id == assignment_id)
        with reading() as connection:
            waiting = set(connection.scalars(query))
            each = totals.standings_on(connection, everyones.assignment)
            students = [who for who, _, _, own in each if who in waiting and not own.held(now())]
        for person_id in students:
            if time.monotonic() > deadline:
                return
            mark_one(assignment_id, person_id)


def mark_one(assignment_id: int, person_id: int) -> None:
    """Mark one student's exam, if it has closed and is waiting. Doing so twice changes nothing."""
    note_close(assignments.terms(assignment_id))
    with transaction() as connection:
        standing = gradebook.lock(connection, assignment_id, person_id)
        terms = assignments.terms(assignment_id, person_id)
        if standing.waiting != "close" or terms.held(now()):
            return
        for work, mark in _typed(connection, terms, person_id):
            if mark.waiting == "close":
                work_store.hand_in(connection, standing.person, work.id, work.carried)
        totals.record(connection, terms.assignment, person_id)


def _typed(connection: sa.Connection, own: Terms, person_id: int) -> list[tuple[Work, PartMark]]:
    """A student's work on each part, ready to be marked, with what is recorded for it so far."""
    document, at, found, marks = own.assignment.document, now(), [], []
    query = sa.select(works.c.id, works.c.problem, works.c.boxes, *totals.PART_COLUMNS)
    rows = connection.execute(totals.theirs(query, own.assignment.id, [person_id])).all()
    for work_id, digest, stored, *mark in rows:
        marks.append(PartMark(*mark))
        part, boxes = document.part(marks[-1].part), boxes_from_json(stored)
        found.append(Work(work_id, ASSIGNED, problems.load(digest), None, boxes, own.rules(at, part), part))
    return list(zip(with_carried(document, found), marks, strict=True))


def note_close(everyones: Terms) -> None:
    """The close releases the marks, so that a make-up which is granted afterwards takes none back."""
    at, out_at = now(), everyones.marks_out_at
    if not everyones.open_to_some(at) and not (out_at and out_at > everyones.ends_for_all_at):
        with transaction() as connection:
            connection.execute(
                settings.update().filter_by(id=everyones.assignment.id).values(marks_out_at=at)
            )


class Sitting(NamedTuple):
    finished: list[Person]
    """And still held back."""
    to_sit: list[Person]
    """Those whose time is running, or has yet to begin."""


def sitting(actor: Person, assignment_id: int) -> Sitting:
    actor.require(*STAFF)
    everyones, at, found = assignments.terms(assignment_id), now(), Sitting([], [])
    with reading() as connection:
        entered = {who: own for who, _, _, own in totals.standings_on(connection, everyones.assignment)}
        allowances = dict(connection.execute(sa.select(people.c.id, people.c.extra_time)).all())
    for standing in gradebook.standings(assignment_id):
        student = standing.person
        own = entered.get(student.id) or replace(
            everyones, section=student.section, extra_time=allowances.get(student.id, 0)
        )
        if at <= own.saves_until:
            found.to_sit.append(student)
        elif own.held(at) and own.has_finished(at) and (standing.waiting or standing.earned is not None):
            found.finished.append(student)
    return found


class MarkSoFar(NamedTuple):
    student: Person
    points: float | None
    has_writing_to_mark: bool


def marks_so_far(actor: Person, assignment_id: int) -> list[MarkSoFar]:
    """For staff alone: the marks of those who have finished. It stores nothing, and belongs in a worker."""
    finished, found = sitting(actor, assignment_id).finished, []
    with reading() as connection:
        entered = totals.standings_on(connection, assignments.get(assignment_id))
        terms = {who: (override, own) for who, _, override, own in entered}
    for done, student in enumerate(finished):
        report(f"Marking {done + 1:,} of {len(finished):,}", done / len(finished))
        override, own = terms[student.id]
        marks = parts_so_far(actor, own, student)
        share = counted_share(totals.total(own, marks)[0], override, own.adjustment)
        has_writing = any(mark.waiting == "staff" for mark in marks)
        found.append(MarkSoFar(student, own.assignment.points_for(share), has_writing))
    return found


def parts_so_far(actor: Person, own: Terms, student: Person) -> list[PartMark]:
    """For staff alone: each part's mark, with any typing that waits for the close marked as it stands."""
    actor.require(*STAFF)
    with reading() as connection:
        typed = _typed(connection, own, student.id)
    return [
        mark.after(work, work.handed_in(own.worth(mark.saved_at)), mark.saved_at)
        if mark.waiting == "close" and mark.saved_at
        else mark
        for work, mark in typed
    ]


def release(actor: Person, assignment_id: int) -> None:
    """Let those who have finished by now be marked, although others have yet to sit."""
    actor.require("instructor")
    with transaction() as connection:
        exam, now_sitting = assignments.lock(connection, assignment_id), sitting(actor, assignment_id)
        if not now_sitting.finished:
            raise InputError("Nobody who has finished is waiting for marks.")
        connection.execute(settings.update().filter_by(id=assignment_id).values(marks_out_at=now()))
        detail = f"{exam.title}: {len(now_sitting.finished)} finished, {len(now_sitting.to_sit)} yet to sit"
        audit.log(connection, actor, "Released an exam's marks early", detail)

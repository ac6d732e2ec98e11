"""What staff can do for one student: more time, more attempts, or another problem."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa

from cfcore.course.accounts import audit
from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.assignments import assignments, dates, issuing
from cfcore.course.assignments.assignment import MOST_ATTEMPTS, MOST_MINUTES
from cfcore.course.assignments.terms import MOST_EXTRA_TIME, Terms
from cfcore.course.course import Course
from cfcore.course.database import problems
from cfcore.course.database.connections import now, reading, transaction, upsert
from cfcore.course.database.schema.people import people
from cfcore.course.database.schema.work import works
from cfcore.course.marks import class_wide, exams, gradebook, regrades
from cfcore.course.work import history, totals
from cfcore.course.work.totals import Students
from cfcore.documents.document import Copy
from cfcore.errors import InputError


def extend(
    actor: Person,
    assignment_id: int,
    person_id: int,
    until: datetime | None,
    extra_attempts: int = 0,
    *,
    despite_solutions: bool = False,
    new_problem: Copy | None = None,
    extra_minutes: int | None = None,
) -> None:
    """Set a student's own due date, or with None take it away. This never lowers their mark.

    If it lets them answer after they have `seen` too much, it needs `despite_solutions` or a
    `new_problem`, which they get only in that case. `extra_minutes` lengthen a time limit.
    """
    actor.require(*STAFF)
    if not 0 <= extra_attempts <= MOST_ATTEMPTS:
        raise InputError(f"Give from 0 to {MOST_ATTEMPTS} extra attempts.")
    if not 0 <= (extra_minutes or 0) <= MOST_MINUTES:
        raise InputError(f"Give from 0 to {MOST_MINUTES:,} extra minutes.")
    with transaction() as connection:
        student = gradebook.lock(connection, assignment_id, person_id).person
        was = assignments.terms(assignment_id, person_id)
        minutes = was.extra_minutes if extra_minutes is None else extra_minutes
        new = replace(was, extended_until=until, extra_attempts=extra_attempts, extra_minutes=minutes)
        reopens = _reopens(student, was, new)
        if reopens and new_problem:
            new = replace(new, started_at=None)  # its time limit starts afresh
        _require_fit(actor, student, was, new, dates.calendar(), despite_solutions or bool(new_problem))
        gradebook.update(
            connection, assignment_id, person_id, extra_attempts=extra_attempts, extra_minutes=minutes
        )
        regrades.save(
            connection, regrades.if_extended(connection, was.assignment, [person_id], until).values()
        )
        action = "Granted an extension" if until or extra_attempts or minutes else "Removed an extension"
        audit.log(connection, actor, action, _in_words(new, dates.calendar()), about=person_id)
        if reopens and new_problem:
            _replace(connection, actor, assignment_id, person_id, new_problem, keep_mark=True)


def extend_many(
    actor: Person,
    assignment_id: int,
    students: Collection[int],
    until: datetime,
    *,
    despite_solutions: bool = False,
) -> int:
    """Extend them all, or on any refusal none. A later extension stands. Gives the number extended."""
    actor.require(*STAFF)
    with transaction() as connection:
        chosen = {
            each.person.id: each.person for each in gradebook.lock_each(connection, assignment_id, students)
        }

    def work_out(connection: sa.Connection, only: Students) -> dict[int, tuple[regrades.Rows, str]]:
        assignment, course, details = assignments.get(assignment_id), dates.calendar(), {}
        first_due = min(each.due_at for each in assignment.dates.values())
        for who, _, _, was in totals.standings_on(connection, assignment, only):
            if who in chosen and not was.due_date >= until > first_due:
                new = replace(was, extended_until=until)
                try:
                    _require_fit(actor, chosen[who], was, new, course, despite_solutions)
                except InputError as refusal:
                    raise InputError(f"Nobody was extended. {chosen[who].name}: {refusal}") from None
                details[who] = _in_words(new, course)
        rows = regrades.if_extended(connection, assignment, details, until)
        return {who: (rows[who], details[who]) for who in rows}

    with class_wide.worked_out(assignment_id, work_out) as (connection, _, extended):
        regrades.save(connection, [rows for rows, _ in extended.values()])
        details = ((who, detail) for who, (_, detail) in extended.items())
        audit.log_each(connection, actor, "Granted an extension", details)
    return len(extended)


def allow_extra_time(actor: Person, person_id: int, share: float) -> None:
    """A standing allowance on every time limit: 0.5 makes an hour 90 minutes."""
    actor.require(*STAFF)
    if not 0 <= share <= MOST_EXTRA_TIME:
        raise InputError(f"Extra time goes from 0% to {MOST_EXTRA_TIME:.0%}.")
    with transaction() as connection:
        student = gradebook.student(person_id)
        for was in assignments.all_terms(student.id):
            _require_no_reopening(was, replace(was, extra_time=share))
        connection.execute(people.update().where(people.c.id == student.id).values(extra_time=share))
        audit.log(connection, actor, "Set an allowance of extra time", f"{share:.0%}", about=person_id)
    for everyones in assignments.all_terms():
        if everyones.some_marks_are_out:
            exams.note_close(everyones)  # their time in past exams now seems to have ended later


def _require_no_reopening(was: Terms, new: Terms) -> None:
    if was.assignment.published and was.assignment.exam and not was.held(now()) and now() <= new.saves_until:
        raise InputError(
            f"This would reopen “{was.assignment.title}” for them, although its marks are out. Set it after "
            f"{dates.calendar().when(new.saves_until)}. To let them go on with that exam, extend it."
        )


def extra_time(person_id: int) -> float:
    with reading() as connection:
        return connection.scalar(sa.select(people.c.extra_time).where(people.c.id == person_id)) or 0


def seen(student: Person, own: Terms) -> str:
    """What would help them if they could answer again, in words that follow "They". Empty if nothing."""
    if own.released(now()):
        return "can read the solutions already"
    is_marked = own.assignment.exam and not own.held(now())
    if is_marked and any(mark.saved_at for mark in totals.of_student(own.assignment.id, student.id)):
        return "have sat this exam and can see which answers were right"
    return ""


def _reopens(student: Person, was: Terms, new: Terms) -> bool:
    """Whether it lets them answer after they have `seen` too much."""
    return max(new.ends_at, new.extended_until or new.ends_at) > now() and bool(seen(student, was))


def _in_words(new: Terms, course: Course) -> str:
    detail = f"{new.assignment.title}: due {course.when(new.due_date)}, extra attempts: {new.extra_attempts}"
    return f"{detail}, extra minutes: {new.extra_minutes}" if new.extra_minutes else detail


def _require_fit(
    actor: Person, student: Person, was: Terms, new: Terms, course: Course, despite_solutions: bool
) -> None:
    if new.extended_until and new.extended_until <= was.dates.due_at:
        raise InputError(
            f"An extension must end after the class's due date, {course.when(was.dates.due_at)}."
        )
    _require_some_use(actor, student, was, new)
    if _reopens(student, was, new) and not despite_solutions:
        raise InputError(f"They {seen(student, was)}. To extend it anyway, tick the box that says so.")


def _require_some_use(actor: Person, student: Person, was: Terms, new: Terms) -> None:
    """A date in the past is usually a slip. Its one use is to excuse answers that were late."""
    at, until = now(), new.extended_until
    if until and until != was.extended_until and until <= at:
        made = history.of_student(actor, was.assignment.id, student)
        saved = [mark.saved_at for mark in totals.of_student(was.assignment.id, student.id) if mark.saved_at]
        if not any(was.due_at < given <= until for given in [*saved, *(attempt.at for attempt in made)]):
            raise InputError(
                f"{dates.calendar().when(until)} has passed, and there is no late answer up to then "
                "to excuse. Give a date in the future."
            )
    if new.extra_attempts > was.extra_attempts and new.ends_at < at:
        raise InputError("This has closed for them, so extra attempts need a due date in the future too.")
    gives_time = (
        until and until > at and until != was.extended_until
    ) or new.extra_minutes > was.extra_minutes
    if gives_time and new.started_at and new.ends_at < at:
        raise InputError(
            f"Their time would still have ended on {dates.calendar().when(new.ends_at)}. It runs from when "
            "they started, so give enough extra minutes and a late enough date, or replace their problem."
        )
    if new.extra_minutes > was.extra_minutes and new.ends_if_started(at) <= was.ends_if_started(at):
        raise InputError(
            f"Their time would still end on {dates.calendar().when(new.ends_if_started(at))}, since it "
            "cannot run past their due date. Give them a later date too."
        )


def replace_problem(actor: Person, assignment_id: int, person_id: int, *, keep_mark: bool = True) -> None:
    """A new problem, with empty boxes and fresh attempts. Old attempts stay with the old matrix."""
    problem = draw(actor, assignment_id)
    with transaction() as connection:
        _replace(connection, actor, assignment_id, person_id, problem, keep_mark)


def draw(actor: Person, assignment_id: int) -> Copy:
    """This is slow, so do it before the transaction that hands the problem out."""
    actor.require(*STAFF)
    if not (drawn := assignments.get(assignment_id).document.draw()):
        raise InputError("This document draws no problem, so there is no other to give them.")
    return drawn


def _replace(
    connection: sa.Connection,
    actor: Person,
    assignment_id: int,
    person_id: int,
    drawn: Copy,
    keep_mark: bool,
) -> None:
    before, own = (
        gradebook.lock(connection, assignment_id, person_id),
        assignments.terms(assignment_id, person_id),
    )
    assignment, earned = own.assignment, before.earned
    if before.waiting == "close":  # an exam's typing has no mark yet, and is about to be cleared
        earned, _ = totals.total(own, exams.parts_so_far(actor, own, before.person))
    key = {"assignment_id": assignment_id, "person_id": person_id, "page": issuing.ASSIGNED}
    share = 0 if keep_mark and earned is not None else None  # a mark of zero is kept too
    copy = {**assignment.document.fixed, **drawn}
    for part in assignment.document.parts:
        digest = problems.store(connection, copy[part.key])
        fresh = {"problem": digest, "boxes": "{}", "share": share, "waiting": "", "saved_at": None}
        begin = upsert(connection, works).values(**key, **fresh, part=part.key, opened_at=now())
        place = [*key, "part"]
        connection.execute(
            begin.on_conflict_do_update(index_elements=place, set_=fresh | {"version": works.c.version + 1})
            if part.key in drawn
            else begin.on_conflict_do_nothing()
        )
    cleared = {"kept": 0, "adjustment": 0, "submitted_at": None, "cleared_at": now()}
    kept = {"kept": earned or 0}
    gradebook.update(
        connection, assignment_id, person_id, started_at=None, **(kept if keep_mark else cleared)
    )
    totals.record(connection, assignment, person_id)
    codes = ", ".join(problem.code for problem in drawn.values())
    detail = f"{assignment.title}: now {codes}, and the mark so far is {'kept' if keep_mark else 'cleared'}"
    audit.log(connection, actor, "Replaced a problem", detail, about=person_id)

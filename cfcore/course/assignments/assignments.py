"""Assignments in the database. `regrades` changes one, and `issuing` hands out its problems."""

from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from cfcore.course.accounts import audit
from cfcore.course.accounts.people import MEMBERS, STAFF, Person, is_enrolled
from cfcore.course.assignments import dates, issuing
from cfcore.course.assignments.assignment import CLOSABLE, MOST_MINUTES, Assignment
from cfcore.course.assignments.issuing import ASSIGNED, PREVIEW
from cfcore.course.assignments.terms import GRACE, MOST_EXTRA_TIME, Terms
from cfcore.course.database import problems
from cfcore.course.database.connections import now, reading, transaction
from cfcore.course.database.schema.assignments import assignments, standings
from cfcore.course.database.schema.people import people
from cfcore.course.database.schema.work import attempts, works
from cfcore.errors import InputError, NotAllowed
from cfcore.sheet.problem import Problem

# The class waits for a student's extension or allowance only while that student is on the roster.
_others, _anyone = standings.alias("others"), people.alias("anyone")
_LAST_EXTENSION = sa.select(sa.func.max(_others.c.extended_until)).where(
    _others.c.assignment_id == assignments.c.id,
    _others.c.extended_until.is_not(None),
    sa.exists().where(_anyone.c.id == _others.c.person_id, is_enrolled(_anyone)).correlate_except(_anyone),
)
_replaced = works.alias("replaced")
_LAST_SHARING = _LAST_EXTENSION.where(
    ~sa.exists()
    .where(_replaced.c.assignment_id == _others.c.assignment_id, _replaced.c.person_id == _others.c.person_id)
    .where(_replaced.c.page == ASSIGNED, _replaced.c.problem != assignments.c.problem)
    .correlate_except(_replaced),
)
_MOST_EXTRA_TIME = (
    sa.select(sa.func.max(_anyone.c.extra_time))
    .where(
        _anyone.c.extra_time > 0, is_enrolled(_anyone).is_(True)
    )  # IS TRUE keeps SQLite off the roles' index
    .scalar_subquery()
)
_SETTINGS = [assignments.c[field.name] for field in fields(Assignment)]
# `terms_from` reads these. A query joins the student's standing and their row of people.
TERMS_COLUMNS = [
    *_SETTINGS,
    standings.c.extended_until,
    standings.c.extra_attempts,
    standings.c.kept,
    _LAST_SHARING.scalar_subquery().label("last_extension"),
    standings.c.adjustment,
    people.c.section,
    people.c.extra_time,
    _MOST_EXTRA_TIME.label("most_extra_time"),
    standings.c.started_at,
    standings.c.extra_minutes,
    assignments.c.marks_out_at,
    assignments.c.down_from,
    assignments.c.down_until,
]
_OWN_TERMS = [field.name for field in fields(Terms)[1:]]
_OWN_STANDING = (standings.c.assignment_id == assignments.c.id) & (
    standings.c.person_id == sa.bindparam("person")
)
_TERMS = (
    sa.select(*TERMS_COLUMNS)
    .outerjoin_from(assignments, standings, _OWN_STANDING)
    .outerjoin(people, people.c.id == sa.bindparam("person"))
    .order_by(assignments.c.due_at, assignments.c.id)
)
_NOW = sa.bindparam("now", type_=assignments.c.due_at.type)
FIRST_OPENS_AT = sa.func.coalesce(assignments.c.first_opens_at, assignments.c.opens_at)
LAST_ENDS_AT = sa.func.coalesce(assignments.c.last_ends_at, assignments.c.late_until, assignments.c.due_at)
_EXAMS_SINCE = sa.bindparam("exams_since", type_=assignments.c.due_at.type)
_SINCE = sa.case((assignments.c.exam, _EXAMS_SINCE), else_=_NOW)
_LONGEST_OVERRUN = timedelta(minutes=MOST_MINUTES * MOST_EXTRA_TIME) + GRACE
UNDER_WAY = sa.and_(
    assignments.c.published,
    FIRST_OPENS_AT <= _NOW,
    sa.or_(LAST_ENDS_AT >= _SINCE, _LAST_EXTENSION.scalar_subquery() >= _SINCE),
)
"""Someone can still answer it, or it is an exam that an allowance may keep open. See `instants`."""
_TERMS_UNDER_WAY = _TERMS.where(UNDER_WAY)
_TERMS_OF_ONE = _TERMS.where(assignments.c.id == sa.bindparam("assignment"))
_NO_SUCH = "There is no such assignment. It may have been deleted, or not be published yet."
PAGE_CLOSED = "This page is closed while an assignment is open. It comes back afterwards."


def instants(at: datetime) -> dict[str, datetime]:
    """The parameters of UNDER_WAY."""
    return {"now": at, "exams_since": at - _LONGEST_OVERRUN}


def terms_from(row: Sequence[Any]) -> Terms:
    # JSON has lists where the record has tuples.
    settings: list[Any] = [tuple(value) if type(value) is list else value for value in row[: len(_SETTINGS)]]
    own = zip(_OWN_TERMS, row[len(_SETTINGS) :], strict=True)
    return Terms(Assignment(*settings), **{name: value for name, value in own if value is not None})


def all_terms(person_id: int = 0) -> list[Terms]:
    """Every assignment, drafts too, by due date, with this student's extensions."""
    with reading() as connection:
        return [terms_from(row) for row in connection.execute(_TERMS, {"person": person_id})]


def terms(assignment_id: int, person_id: int = 0) -> Terms:
    which = {"assignment": assignment_id, "person": person_id}
    with reading() as connection:
        row = connection.execute(_TERMS_OF_ONE, which).first() if 0 < assignment_id < 2**31 else None
    if row is None:
        raise InputError(_NO_SUCH)
    return terms_from(row)


def get(assignment_id: int) -> Assignment:
    return terms(assignment_id).assignment


def listed(drafts: bool = False) -> list[Assignment]:
    """The published assignments, and the drafts if asked for, by due date."""
    return [each.assignment for each in all_terms() if drafts or each.assignment.published]


def terms_for(person: Person, assignment_id: int) -> Terms:
    """A member's own terms. Only staff are told that a draft exists."""
    found = terms(assignment_id, person.require(*MEMBERS).id)
    if not (found.assignment.published or person.is_staff):
        raise InputError(_NO_SUCH)
    return found


def create(actor: Person, assignment: Assignment, problem: Problem | None = None) -> Assignment:
    """Store a new assignment. If a `problem` is given, every student gets that one."""
    actor.require(*STAFF)
    assignment = prepared(assignment, problem)
    with transaction() as connection:
        if problem:
            problems.store(connection, problem)
        made = connection.execute(assignments.insert().returning(assignments.c.id), row_of(assignment))
        audit.log(connection, actor, "Set an assignment", assignment.title)
        return replace(assignment, id=made.scalar_one())


def prepared(assignment: Assignment, problem: Problem | None, was: Assignment | None = None) -> Assignment:
    """The assignment, once it is checked and known to give each student a problem."""
    if problem:
        if not problem.ask:
            raise InputError("This problem asks nothing. Choose at least one cell to ask for.")
        assignment = replace(assignment, method=problem.method.to_spec(), problem=problem.digest)
    assignment = assignment.checked()
    if not assignment.problem and not (was and was.source == assignment.source):
        assignment.document.sample()
    return assignment


def row_of(assignment: Assignment) -> dict[str, Any]:
    first, last = assignment.span if assignment.sections else (None, None)
    row = {field.name: getattr(assignment, field.name) for field in fields(Assignment) if field.name != "id"}
    return row | {"first_opens_at": first, "last_ends_at": last}


def begun(assignment_id: int) -> int:
    """How many students have typed something, started their time, or have a mark."""
    mine = (works.c.assignment_id == assignment_id) & (works.c.page == ASSIGNED)
    touched = (works.c.boxes != "{}") | sa.exists().where(attempts.c.work_id == works.c.id)
    typed = sa.select(works.c.person_id).where(mine, touched)
    marked = sa.select(standings.c.person_id).where(
        standings.c.assignment_id == assignment_id,
        standings.c.points.is_not(None) | standings.c.started_at.is_not(None),
    )
    with reading() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(typed.union(marked).subquery())) or 0


def lock(connection: sa.Connection, assignment_id: int) -> Assignment:
    """Hold off every check, and every other change to this assignment, until the transaction ends."""
    connection.execute(sa.select(assignments.c.id).where(assignments.c.id == assignment_id).with_for_update())
    everyone = sa.select(standings.c.person_id).where(standings.c.assignment_id == assignment_id)
    connection.execute(everyone.order_by(standings.c.person_id).with_for_update())
    return get(assignment_id)


def delete(actor: Person, assignment_id: int, *, with_work: bool = False) -> None:
    actor.require(*STAFF)
    with transaction() as connection:
        assignment = lock(connection, assignment_id)
        if students := begun(assignment_id):
            actor.require("instructor")
            if not with_work:
                raise InputError("Students have work on this assignment. Confirm that it is to go too.")
        connection.execute(assignments.delete().where(assignments.c.id == assignment_id))
        audit.log(connection, actor, "Deleted an assignment", f"{assignment.title}, begun by {students}")


def require_opened(own: Terms, at: datetime) -> None:
    if not own.assignment.published:
        raise NotAllowed(_NO_SUCH)
    if at < own.opens_at:
        raise NotAllowed(f"This assignment opens on {dates.calendar().when(own.opens_at)}.")


def require_questions(own: Terms, at: datetime) -> None:
    """Refuse unless this student may see the questions."""
    require_opened(own, at)
    if own.must_start(at):
        raise NotAllowed("The questions appear once you start the exam.")


def start(student: Person, assignment_id: int) -> None:
    """Set a student's time limit running. Starting again changes nothing."""
    own = terms_for(student.require("student"), assignment_id)
    require_opened(own, now())
    if own.must_start(now()):
        if own.phase(now()) == "closed":
            raise NotAllowed("This exam has closed for you.")
        issuing.issue(own.assignment, student.id)  # first, so that drawing takes none of their time
        theirs = standings.update().filter_by(
            assignment_id=assignment_id, person_id=student.id, started_at=None
        )
        with transaction() as connection:
            connection.execute(theirs.values(started_at=now()))


def open_works(person: Person, assignment_id: int) -> list[int]:
    """The ids of a student's work on each part, or of a member of staff's preview."""
    return works_under(person, terms_for(person, assignment_id)) or open_works(person, assignment_id)


def works_under(person: Person, own: Terms) -> list[int]:
    """The same, given their terms. Empty if the assignment has changed since those were read."""
    if not person.is_staff:
        require_questions(own, now())
    return issuing.issue(own.assignment, person.id, PREVIEW if person.is_staff else ASSIGNED)


def open_work(person: Person, assignment_id: int) -> int:
    """The id of the work on the first part, which for the short form is the only one."""
    return open_works(person, assignment_id)[0]


def reset_preview(actor: Person, assignment_id: int) -> None:
    mine = (works.c.person_id == actor.require(*STAFF).id) & (works.c.page == PREVIEW)
    with transaction() as connection:
        connection.execute(works.delete().where(mine, works.c.assignment_id == assignment_id))


def closed_pages(person: Person) -> set[str]:
    """Paths such as "pipeline". A guest may be any student, signed out, so guests wait for the last."""
    if person.is_staff:
        return set()
    at, enrolled = now(), person.role == "student" and person.active
    with reading() as connection:
        rows = connection.execute(_TERMS_UNDER_WAY, {"person": person.id, **instants(at)})
        under_way = [terms_from(row) for row in rows]
    if any(own.closes_labs(at) if enrolled else own.open_to_some(at) for own in under_way):
        return set(CLOSABLE)  # a lab's hints and formulas are help too
    others = [own for own in under_way if not own.assignment.exam and (not enrolled or at <= own.ends_at)]
    return {page for own in others for page in own.assignment.closes}


def require_page(person: Person, page: str) -> None:
    """Refuse while an assignment has closed the page. Routes that do a page's work call this too."""
    if page in closed_pages(person):
        raise NotAllowed(PAGE_CLOSED)

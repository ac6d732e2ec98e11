"""What staff can do for one student: more time, more attempts, or another problem."""

from datetime import datetime

import sqlalchemy as sa

from cfcore.course import assignments, audit, dates, gradebook, issuing, problems, regrades
from cfcore.course.database import now, transaction, upsert
from cfcore.course.people import STAFF, Person
from cfcore.course.schema.work import works
from cfcore.course.terms import MOST_ATTEMPTS
from cfcore.labs.problem import Problem


def extend(
    actor: Person,
    assignment_id: int,
    person_id: int,
    until: datetime | None,
    extra_attempts: int = 0,
    *,
    despite_solutions: bool = False,
) -> None:
    """Set a student's own due date, or with None take it away. This never lowers their mark."""
    actor.require(*STAFF)
    if not 0 <= extra_attempts <= MOST_ATTEMPTS:
        raise ValueError(f"Give from 0 to {MOST_ATTEMPTS} extra attempts.")
    with transaction() as connection:
        gradebook.lock(connection, assignment_id, person_id)
        terms, at, when = assignments.terms(assignment_id, person_id), now(), dates.calendar().when
        assignment = terms.assignment
        if until and until <= assignment.due_at:
            raise ValueError(f"An extension must end after the class's due date, {when(assignment.due_at)}.")
        if until and until > at and terms.released(at) and not despite_solutions:
            raise ValueError(
                "This student can already read the solutions. Give them a new problem, or extend it anyway."
            )
        gradebook.update(
            connection, assignment_id, person_id, extended_until=until, extra_attempts=extra_attempts
        )
        regrades.weigh_again(connection, assignment, person_id)
        action = "Granted an extension" if until or extra_attempts else "Removed an extension"
        detail = (
            f"{assignment.title}: due {when(until or assignment.due_at)}, extra attempts: {extra_attempts}"
        )
        audit.log(connection, actor, action, detail, about=person_id)


def extend_with_new_problem(
    actor: Person, assignment_id: int, person_id: int, until: datetime | None, extra_attempts: int = 0
) -> None:
    """For a student who could read the solutions. Both happen or neither does."""
    problem = _drawn(actor, assignment_id)
    with transaction() as connection:
        extend(actor, assignment_id, person_id, until, extra_attempts, despite_solutions=True)
        _replace(connection, actor, assignment_id, person_id, problem, keep_mark=True)


def replace_problem(actor: Person, assignment_id: int, person_id: int, *, keep_mark: bool = True) -> None:
    """A new problem, with empty boxes and fresh attempts. Old attempts stay with the old matrix."""
    problem = _drawn(actor, assignment_id)
    with transaction() as connection:
        _replace(connection, actor, assignment_id, person_id, problem, keep_mark)


def _drawn(actor: Person, assignment_id: int) -> Problem:
    actor.require(*STAFF)
    return issuing.draw(assignments.get(assignment_id))


def _replace(
    connection: sa.Connection,
    actor: Person,
    assignment_id: int,
    person_id: int,
    problem: Problem,
    keep_mark: bool,
) -> None:
    before = gradebook.lock(connection, assignment_id, person_id)
    assignment = assignments.get(assignment_id)
    key = {"assignment_id": assignment_id, "person_id": person_id, "page": issuing.ASSIGNED}
    fresh = {"problem": problems.store(connection, problem), "boxes": "{}"}
    begin = upsert(connection, works).values(**key, **fresh, opened_at=now())
    connection.execute(begin.on_conflict_do_update(index_elements=list(key), set_=fresh))
    earned = before.earned if keep_mark else None
    entry = gradebook.entry(assignment, person_id, earned, before.override)
    submitted_at = before.submitted_at if keep_mark else None
    gradebook.record(connection, [entry | {"kept": earned or 0, "submitted_at": submitted_at}])
    detail = (
        f"{assignment.title}: now {problem.code}, and the mark so far is {'kept' if keep_mark else 'cleared'}"
    )
    audit.log(connection, actor, "Replaced a problem", detail, about=person_id)

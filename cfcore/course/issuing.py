"""Handing out an assignment's problems.

Certifying a problem takes far longer than a check, so each student's is drawn ahead of time, in a
process that runs this module and leaves the server free.
"""

import random
import secrets
import subprocess
import sys
import threading
import time

import sqlalchemy as sa

from cfcore.course import problems
from cfcore.course.database import now, reading, transaction, upsert
from cfcore.course.schema.assignments import assignments, standings
from cfcore.course.schema.people import people
from cfcore.course.schema.work import works
from cfcore.course.terms import Assignment
from cfcore.labs.generator import generate
from cfcore.labs.problem import Problem

ASSIGNED, PREVIEW = "assignments", "preview"
"""The page of a student's work on an assignment, and of a member of staff's."""
PASS_SECONDS = 10

# Threads that draw together all finish last, and starve the checks meanwhile.
_one_at_a_time = threading.Lock()

_WAITING = (
    sa.select(assignments.c.id, people.c.id.label("person_id"))
    .join(people, (people.c.role == "student") & people.c.active)
    .where(assignments.c.published, assignments.c.problem.is_(None))
    .where(
        sa.func.coalesce(assignments.c.late_until, assignments.c.due_at)
        > sa.bindparam("now", type_=assignments.c.due_at.type)
    )
    .where(
        ~sa.exists().where(
            works.c.assignment_id == assignments.c.id,
            works.c.person_id == people.c.id,
            works.c.page == ASSIGNED,
        )
    )
)


def draw(assignment: Assignment) -> Problem:
    """The seed is kept nowhere, so nothing can draw the same problem again."""
    return generate(assignment.method, secrets.token_hex(16), **assignment.options)


def issue(assignment: Assignment, person_id: int, page: str = ASSIGNED) -> int | None:
    """The id of this person's work, begun if need be. None if the assignment changed meanwhile."""
    key = {"assignment_id": assignment.id, "person_id": person_id, "page": page}
    existing = sa.select(works.c.id).filter_by(**key)
    with reading() as connection:
        if found := connection.scalar(existing):
            return int(found)
    problem = None
    if not assignment.problem:
        with _one_at_a_time:
            problem = draw(assignment)
    source = sa.select(assignments.c.method, assignments.c.options, assignments.c.problem).where(
        assignments.c.id == assignment.id
    )
    with transaction() as connection:
        if connection.execute(source.with_for_update(read=True)).first() != assignment.source:
            return None
        digest = problems.store(connection, problem) if problem else assignment.problem
        begin = upsert(connection, works).values(**key, problem=digest, boxes="{}", opened_at=now())
        connection.execute(begin.on_conflict_do_nothing())
        if page == ASSIGNED:
            enter(connection, assignment.id, person_id)
        return int(connection.execute(existing).scalar_one())


def enter(connection: sa.Connection, assignment_id: int, person_id: int) -> None:
    """Give a student a standing, if they have none."""
    row = upsert(connection, standings).values(assignment_id=assignment_id, person_id=person_id)
    connection.execute(row.on_conflict_do_nothing())


def issue_ahead(seconds: float = PASS_SECONDS) -> None:
    """Draw problems for students who have none, the soonest assignment first."""
    from cfcore.course.assignments import get

    deadline = time.monotonic() + seconds
    with reading() as connection:
        waiting = connection.execute(
            _WAITING.order_by(assignments.c.opens_at).limit(1000), {"now": now()}
        ).all()
    for assignment in map(get, dict.fromkeys(row.id for row in waiting)):
        students = [row.person_id for row in waiting if row.id == assignment.id]
        random.shuffle(students)  # so that replicas seldom draw for the same one
        for student in students:
            if time.monotonic() > deadline:
                return
            issue(assignment, student)


def issue_in_background() -> None:
    with reading() as connection:
        anyone = connection.execute(_WAITING.limit(1), {"now": now()}).first()
    if anyone:
        subprocess.run([sys.executable, "-P", "-m", __name__], check=True)


if __name__ == "__main__":
    issue_ahead()

"""Changing many students' marks in one transaction, with the slow part done before any check must wait."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import sqlalchemy as sa

from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database.connections import reading, transaction
from cfcore.course.database.schema.assignments import standings
from cfcore.course.database.schema.people import people
from cfcore.course.database.schema.work import works
from cfcore.course.work.history import ASSIGNED_WORK
from cfcore.course.work.totals import Students

Result = TypeVar("Result")

_SAVES = (
    sa.select(works.c.person_id, sa.func.sum(works.c.version), sa.func.max(works.c.id))
    .where(ASSIGNED_WORK)
    .group_by(works.c.person_id)
)
_STANDINGS = (
    sa.select(standings, people.c.section, people.c.extra_time)
    .join_from(standings, people)
    .where(standings.c.assignment_id == sa.bindparam("assignment"))
)


@contextmanager
def worked_out(
    assignment_id: int, work_out: Callable[[sa.Connection, Students], dict[int, Result]]
) -> Iterator[tuple[sa.Connection, Assignment, dict[int, Result]]]:
    """A transaction with the assignment locked, and what `work_out` gives for each student as of then.

    `work_out` only reads. It runs for everyone before the lock, and under it for those who have moved on.
    """
    with reading() as connection:
        assignment, before = assignments.get(assignment_id), _states(connection, assignment_id)
        results = work_out(connection, None)
    with transaction() as connection:
        locked, states = assignments.lock(connection, assignment_id), _states(connection, assignment_id)
        steady = {who for who in states if locked == assignment and states[who] == before.get(who)}
        results = {who: result for who, result in results.items() if who in steady}
        if moved := states.keys() - steady:
            results |= work_out(connection, moved)
        yield connection, locked, results


def _states(connection: sa.Connection, assignment_id: int) -> dict[int, object]:
    """For each student, a value that changes whenever their work, their mark or their own terms do."""
    which = {"assignment": assignment_id}
    saves = {row.person_id: row for row in connection.execute(_SAVES, which).all()}
    rows = connection.execute(_STANDINGS, which).all()
    return {row.person_id: (row, saves.get(row.person_id)) for row in rows}

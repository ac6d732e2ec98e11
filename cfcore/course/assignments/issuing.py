"""Handing out an assignment's problems."""

import sqlalchemy as sa

from cfcore.background import Lane
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database import problems
from cfcore.course.database.connections import insert_new, now, reading, transaction
from cfcore.course.database.schema.assignments import assignments, standings
from cfcore.course.database.schema.work import works
from cfcore.documents.document import FOR_STUDENTS

ASSIGNED, PREVIEW = "assignments", "preview"
"""The page of a student's work on an assignment, and of a member of staff's."""

_SOURCE = ("method", "options", "problem", "text")
_STORED_SOURCE = (
    sa.select(*assignments.c[_SOURCE])
    .where(assignments.c.id == sa.bindparam("assignment_id"))
    .with_for_update(read=True)
)
_WORK_IDS = (
    sa.select(works.c.id)
    .filter_by(**{name: sa.bindparam(name) for name in ("assignment_id", "person_id", "page")})
    .order_by(works.c.id)
)


def issue(
    assignment: Assignment, person_id: int, page: str = ASSIGNED, lane: Lane = FOR_STUDENTS
) -> list[int]:
    """The ids of this person's work on each part, begun if need be. Empty if the assignment has changed."""
    key = {"assignment_id": assignment.id, "person_id": person_id, "page": page}
    if found := work_ids(**key):
        return found
    document = assignment.document
    drawn = {} if assignment.problem else document.draw(lane=lane)
    with transaction() as connection:
        source = tuple(getattr(assignment, name) for name in _SOURCE)
        if connection.execute(_STORED_SOURCE, {"assignment_id": assignment.id}).first() != source:
            return []
        digests = {part: problems.store(connection, each) for part, each in (document.fixed | drawn).items()}
        for part in document.parts:
            own = {"part": part.key, "problem": assignment.problem or digests[part.key]}
            insert_new(connection, works, {**key, **own, "boxes": "{}", "opened_at": now()})
        if page == ASSIGNED:
            enter(connection, assignment.id, person_id)
        return work_ids(**key)


def work_ids(**key: object) -> list[int]:
    """In the order of the parts."""
    with reading() as connection:
        return list(connection.scalars(_WORK_IDS, key))


def enter(connection: sa.Connection, assignment_id: int, *students: int) -> None:
    """Give a standing to each of these students who has none."""
    rows = ({"assignment_id": assignment_id, "person_id": person_id} for person_id in sorted(students))
    insert_new(connection, standings, *rows)

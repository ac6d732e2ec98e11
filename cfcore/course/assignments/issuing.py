"""Handing out an assignment's problems."""

from collections.abc import Mapping
from itertools import chain

import sqlalchemy as sa

from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database import problems
from cfcore.course.database.connections import insert_new, now, reading, transaction
from cfcore.course.database.schema.assignments import assignments, standings
from cfcore.course.database.schema.work import works
from cfcore.documents.document import Copy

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


def issue(assignment: Assignment, person_id: int, page: str = ASSIGNED) -> list[int]:
    """The ids of this person's work on each part, begun if need be. Empty if the assignment has changed."""
    key = {"assignment_id": assignment.id, "person_id": person_id, "page": page}
    if found := work_ids(**key):
        return found
    drawn = {} if assignment.problem else assignment.document.draw()
    with transaction():
        return work_ids(**key) if hand_out(assignment, {person_id: drawn}, page) else []


def hand_out(assignment: Assignment, drawn: Mapping[int, Copy], page: str = ASSIGNED) -> bool:
    """Give each person who has no problems those drawn for them. False if the assignment has changed."""
    document, rows = assignment.document, []
    with transaction() as connection:
        source = tuple(getattr(assignment, name) for name in _SOURCE)
        if connection.execute(_STORED_SOURCE, {"assignment_id": assignment.id}).first() != source:
            return False
        problems.store_all(connection, chain(*(copy.values() for copy in (document.fixed, *drawn.values()))))
        blank = {"assignment_id": assignment.id, "page": page, "boxes": "{}", "opened_at": now()}
        for person_id in sorted(drawn):  # so that two replicas cannot deadlock
            own = {**document.fixed, **drawn[person_id]}
            for part in document.parts:
                digest = assignment.problem or own[part.key].digest
                rows.append({**blank, "person_id": person_id, "part": part.key, "problem": digest})
        insert_new(connection, works, *rows)
        if page == ASSIGNED:
            enter(connection, assignment.id, *drawn)
    return True


def work_ids(**key: object) -> list[int]:
    """In the order of the parts."""
    with reading() as connection:
        return list(connection.scalars(_WORK_IDS, key))


def enter(connection: sa.Connection, assignment_id: int, *students: int) -> None:
    """Give a standing to each of these students who has none."""
    rows = ({"assignment_id": assignment_id, "person_id": person_id} for person_id in sorted(students))
    insert_new(connection, standings, *rows)

"""Certifying a problem takes far longer than a check, so each student's is drawn ahead in the background."""

import random
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from cfcore.background import Lane
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.assignments.issuing import ASSIGNED, hand_out
from cfcore.course.database.connections import now, reading
from cfcore.course.database.schema.assignments import assignments as table
from cfcore.course.database.schema.people import people
from cfcore.course.database.schema.work import works
from cfcore.errors import InputError

PASS_SECONDS = 10
AHEAD = timedelta(days=2)
_BATCH = 40
_AHEAD_OF_TIME = Lane()
"""Its worker only draws. Were it to write, at its low priority, checks would wait for its lock."""


def issue_ahead(seconds: float = PASS_SECONDS) -> None:
    """Draw problems for students who have none, the soonest assignment first."""
    deadline = time.monotonic() + seconds
    for assignment_id in dict.fromkeys(row.id for row in _waiting()):
        with suppress(InputError):  # it was deleted, or a draw failed: the others need not wait
            _issue_to_all(assignments.get(assignment_id), deadline)


def _issue_to_all(assignment: Assignment, deadline: float) -> None:
    theirs = table.c.id == assignment.id
    while time.monotonic() < deadline and (count := len(_waiting(theirs, most=_BATCH))):
        copies = assignment.document.draw_some(count, _AHEAD_OF_TIME)
        # Chosen only now, since some have come for theirs meanwhile. At random, as replicas choose too.
        waiting = [row.person_id for row in _waiting(theirs)]
        random.shuffle(waiting)
        if not hand_out(assignment, dict(zip(waiting, copies, strict=False))):
            return


def _waiting(*only: sa.ColumnElement[bool], most: int = 1000) -> Sequence[sa.Row[int, int]]:
    settings, at = table.c, now()
    theirs = (works.c.assignment_id == settings.id) & (works.c.person_id == people.c.id)
    query = (
        sa.select(settings.id, people.c.id.label("person_id"))
        .join(people, (people.c.role == "student") & people.c.active)
        .where(settings.published, settings.problem.is_(None), at + AHEAD > assignments.FIRST_OPENS_AT)
        .where(at < assignments.LAST_ENDS_AT)
        .where(~sa.exists().where(theirs, works.c.page == ASSIGNED), *only)
    )
    with reading() as connection:
        return connection.execute(query.order_by(settings.opens_at).limit(most)).all()

"""Noticing that the server was down during an exam, so that typing which could not be sent still counts."""

import sqlalchemy as sa

from cfcore.course.assignments.assignments import UNDER_WAY, instants
from cfcore.course.assignments.terms import GRACE
from cfcore.course.database.connections import now, reading, transaction
from cfcore.course.database.schema.assignments import assignments

BEAT_SECONDS = 5


def note_serving() -> None:
    """Record on each exam under way that a server is up."""
    at = now()
    is_just_back = assignments.c.down_until > at - 2 * GRACE  # however long ago the exam closed
    with reading() as connection:
        under_way = sa.select(assignments.c.id).where(assignments.c.exam, UNDER_WAY | is_just_back)
        exams = connection.scalars(under_way, instants(at)).all()
    if exams:
        with transaction() as connection:
            # Another replica may have recorded a later time meanwhile.
            is_behind = assignments.c.served_at.is_(None) | (assignments.c.served_at < at)
            connection.execute(
                assignments.update().where(assignments.c.id.in_(exams), is_behind).values(served_at=at)
            )


def note_restart() -> None:
    """Record the time since a server was last up. Call it before answering or marking anything."""
    column = assignments.c
    query = sa.select(column.id, column.served_at, column.down_from, column.down_until)
    with transaction() as connection:
        for exam in connection.execute(query.where(column.served_at.is_not(None))).all():
            # A server that failed again at once gave browsers no chance, so the two outages are one.
            is_same_outage = exam.down_until and exam.served_at <= exam.down_until + GRACE
            down = {"down_from": exam.down_from if is_same_outage else exam.served_at, "down_until": now()}
            connection.execute(assignments.update().filter_by(id=exam.id).values(down))

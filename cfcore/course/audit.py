"""The log of what staff did."""

import sqlalchemy as sa

from cfcore.course.database import now
from cfcore.course.people import Person
from cfcore.course.schema.people import staff_log


def log(
    connection: sa.Connection, actor: Person | None, action: str, detail: str = "", about: int | None = None
) -> None:
    """Record an action in the transaction that does it. No actor means the command line.

    Give a student's id as `about` and keep their name out of `detail`, so that erasing them leaves no trace.
    """
    entry = {
        "at": now(),
        "actor_id": actor.id if actor else None,
        "actor_name": actor.name if actor else "Command line",
        "action": action,
        "detail": detail,
        "subject_id": about,
    }
    connection.execute(staff_log.insert(), entry)

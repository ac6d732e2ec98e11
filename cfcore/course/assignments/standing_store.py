"""Writing a student's points on an assignment. Checks, regrades and overrides all come through here."""

from collections.abc import Iterable
from typing import Any, Literal

import sqlalchemy as sa

from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database.connections import execute_each, now
from cfcore.course.database.schema.assignments import standings as table

Entry = dict[str, Any]
Waiting = Literal["", "close", "staff"]
"""What a mark waits for: an exam's close, or staff to mark some writing."""

ONE_STANDING = (table.c.assignment_id == sa.bindparam("assignment")) & (
    table.c.person_id == sa.bindparam("person")
)
_POINTS = sa.bindparam("new_points", type_=sa.Double)
_AT = sa.bindparam("at", type_=table.c.changed_at.type)
_SET_POINTS = (
    table.update()
    .where(ONE_STANDING)
    .values(
        points=_POINTS,
        changed_at=sa.case((table.c.points.is_distinct_from(_POINTS), _AT), else_=table.c.changed_at),
    )
)


def counted_share(earned: float | None, override: float | None, adjustment: float) -> float | None:
    """The share of the points that a student has, once staff have had their say. None is missing."""
    if override is not None:
        return override
    return min(1, max(0, (earned or 0) + adjustment)) if adjustment else earned


def adjustment_after(adjustment: float, was: float | None, earned: float | None) -> float:
    """What is left of a reply's adjustment after a regrade. Points that it gave are not given twice."""
    gain = max(0, (earned or 0) - (was or 0))
    return adjustment - min(gain, max(0, adjustment))


def entry(
    assignment: Assignment,
    person_id: int,
    earned: float | None,
    override: float | None,
    adjustment: float,
    waiting: Waiting,
) -> Entry:
    """What `record` needs to give a student their points. A mark that is waiting has none."""
    share = override if waiting else counted_share(earned, override, adjustment)
    who = {"assignment": assignment.id, "person": person_id}
    shares = {"earned": earned, "override": override, "adjustment": adjustment}
    return who | shares | {"waiting": waiting, "new_points": assignment.points_for(share), "at": now()}


def record(connection: sa.Connection, entries: Iterable[Entry]) -> None:
    """The only way in which points are written. Each student's standing must be locked."""
    execute_each(connection, _SET_POINTS, entries)

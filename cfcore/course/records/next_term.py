"""Next term's course, as a backup to restore wherever it will run. This term's is left as it is."""

from datetime import date, timedelta
from typing import IO

import sqlalchemy as sa

from cfcore.course import course
from cfcore.course.accounts import audit
from cfcore.course.accounts.people import Person, authorise
from cfcore.course.assignments import assignments, dates
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database.schema import assignments as tables
from cfcore.course.database.schema.lms import lti_key, lti_platform, oidc_provider
from cfcore.course.database.schema.people import people
from cfcore.course.database.schema.sets import saved_sets
from cfcore.course.database.schema.work import problems
from cfcore.course.records import backup
from cfcore.course.records.copying import copy
from cfcore.course.rooms import credit
from cfcore.errors import InputError

FILE_NAME = "next-term.cflab"
LONGEST_SHIFT = timedelta(days=3660)
# Anything not named here stays behind, so that a new table cannot carry students into another term.
_CARRIED = (tables.discussion, lti_key, lti_platform, oidc_provider)


def _set_work() -> list[Assignment]:
    """Every assignment but the marks for taking part, which belong to this term's rooms."""
    return [each for each in assignments.listed(drafts=True) if not credit.is_column(each)]


def first_day() -> date:
    """When this term's first assignment opens, in the course's zone."""
    zone = dates.calendar().zone
    if not (everything := _set_work()):
        raise InputError("This course has no assignments to carry into next term.")
    return min(dates.wall(assignment.opens_at, zone) for assignment in everything).date()


def planned(starts: date) -> list[Assignment]:
    """Every assignment, moved so that the first opens on this day. Times of day stay as they are."""
    shift = starts - first_day()
    if abs(shift) > LONGEST_SHIFT:
        raise InputError(f"{starts:%d %B %Y} is more than ten years from this term. Check the year.")
    return [dates.moved(assignment, shift.days) for assignment in _set_work()]


def write(actor: Person | None, file: IO[bytes], name: str, starts: date) -> list[Assignment]:
    """The assignments, prompts, sign-in settings and instructors with their sets, and no student or TA."""
    authorise(actor, "instructor")
    moved, zone = planned(starts), dates.calendar().time_zone

    def fill(source: sa.Connection, target: sa.Connection) -> None:
        course.create(target, name, zone)
        staying = people.c.role == "instructor", people.c.active
        copy(source, target, people, *staying)
        copy(source, target, problems, problems.c.digest.in_(sa.select(tables.assignments.c.problem)))
        copy(source, target, saved_sets, saved_sets.c.person_id.in_(sa.select(people.c.id).where(*staying)))
        for table in _CARRIED:
            copy(source, target, table)
        # Only their settings are carried, and no record of an exam's release or outage.
        target.execute(tables.assignments.insert(), [assignments.row_of(a) | {"id": a.id} for a in moved])
        copy(source, target, tables.assignments, sa.false())  # no row, but the ids that have been used
        copy(
            source, target, tables.rubric_items, tables.rubric_items.c.assignment_id.in_(a.id for a in moved)
        )

    manifest = backup.write(file, fill)
    audit.log_copy(actor, "Made next term's course", f"{manifest.course}, from {starts}")
    return moved

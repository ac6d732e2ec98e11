"""Between the course's wall clock and instants, across changes of daylight saving."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from cfcore.course import course
from cfcore.course.assignments.assignment import DATES, Assignment
from cfcore.course.course import NO_COURSE, Course
from cfcore.errors import InputError


def calendar() -> Course:
    """The course, whose time zone every date is in. Refused if there is no course."""
    if current := course.current():
        return current
    raise InputError(NO_COURSE)


def wall(instant: datetime, zone: ZoneInfo) -> datetime:
    return instant.astimezone(zone).replace(tzinfo=None)


def instant(clock: datetime, zone: ZoneInfo) -> datetime:
    """The instant that a wall clock shows. When the clocks go back, 01:30 comes twice: this is the second."""
    meant = clock.replace(tzinfo=zone, fold=1).astimezone(UTC)
    if wall(meant, zone) != clock:
        raise InputError(
            f"The clocks skip {clock:%H:%M} on {clock.day} {clock:%B %Y} in {zone.key}. Choose another time."
        )
    return meant


def shifted(moment: datetime, days: int, zone: ZoneInfo) -> datetime:
    """The same time on the wall clock, so many days on."""
    return (moment.astimezone(zone) + timedelta(days=days)).astimezone(UTC)


def moved(assignment: Assignment, days: int) -> Assignment:
    zone = calendar().zone
    later: dict[str, Any] = {
        name: shifted(at, days, zone) for name in DATES if (at := getattr(assignment, name))
    }
    sections = {
        name: [shifted(datetime.fromisoformat(at), days, zone).isoformat() for at in pair]
        for name, pair in assignment.sections.items()
    }
    return replace(assignment, **later, sections=sections)

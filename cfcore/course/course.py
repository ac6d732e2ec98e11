"""The one course that a deployment serves. With none, the app is an open practice tool."""

from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import sqlalchemy as sa

from cfcore.course.database.connections import now, reading, upsert
from cfcore.course.database.schema.people import course
from cfcore.errors import InputError

_CURRENT = sa.select(course.c.name, course.c.time_zone)
NO_COURSE = "There is no course here yet. Start one with “cflab course init”."


@dataclass(frozen=True)
class Course:
    name: str
    time_zone: str  # such as "Europe/London"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def when(self, instant: datetime) -> str:
        """An instant as every page shows it: "Wed 4 Nov 2026, 23:59 PST"."""
        local = instant.astimezone(self.zone)
        return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"


def current() -> Course | None:
    with reading() as connection:
        row = connection.execute(_CURRENT).first()
    return Course(*row) if row else None


def create(connection: sa.Connection, name: str, time_zone: str) -> Course:
    made = _checked(name, time_zone)
    row = upsert(connection, course).values(id=1, created_at=now(), **vars(made))
    if not connection.execute(row.on_conflict_do_nothing().returning(course.c.id)).first():
        raise InputError("There is a course here already. For another, point CFLAB_DATA at a new folder.")
    return made


def change(connection: sa.Connection, name: str, time_zone: str) -> Course:
    made = _checked(name, time_zone)
    connection.execute(course.update().values(**vars(made)))
    return made


def lock(connection: sa.Connection) -> None:
    """Make changes to who is in the course take turns, across replicas too."""
    if connection.scalar(sa.select(course.c.id).with_for_update()) is None:
        raise InputError(NO_COURSE)


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones())


def _checked(name: str, time_zone: str) -> Course:
    name = " ".join(name.split())
    if not 0 < len(name) <= 100:
        raise InputError("Give the course a name of up to 100 characters.")
    zones = {zone.lower(): zone for zone in time_zones()}
    typed = time_zone.strip().lower().replace(" ", "_")
    if typed not in zones:
        near = [key for key in zones if key.endswith(f"/{typed}")] or get_close_matches(typed, zones, n=1)
        advice = f"Did you mean {zones[near[0]]}?" if near else "Give one such as Europe/London."
        raise InputError(f"“{time_zone}” is not a time zone. {advice}")
    return Course(name, zones[typed])

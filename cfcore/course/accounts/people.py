"""Who someone is, and what their role allows."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

import sqlalchemy as sa

from cfcore.course.database.connections import execute_each, now, reading
from cfcore.course.database.schema.people import people
from cfcore.errors import InputError, NotAllowed

Role = Literal["guest", "student", "ta", "instructor"]
STAFF: tuple[Role, ...] = ("ta", "instructor")
MEMBERS: tuple[Role, ...] = ("student", *STAFF)
ROLE_NAMES = {"guest": "Guest", "student": "Student", "ta": "TA", "instructor": "Instructor"}
DROPPED = "You are no longer on this course's roster. If that is wrong, tell your instructor."


class SignInNeeded(NotAllowed):
    """A refusal that signing in may cure."""


@dataclass(frozen=True)
class Person:
    """A guest or a member of the course. Cells that the roster did not give are empty."""

    id: int
    role: Role
    name: str
    section: str = ""  # several are joined by "; "; see `sections`
    active: bool = True  # false once dropped
    email: str = ""
    username: str = ""
    student_id: str = ""
    lms_id: str = ""
    sortable_name: str = ""
    first_name: str = ""
    last_name: str = ""

    @property
    def is_staff(self) -> bool:
        return self.active and self.role in STAFF

    @property
    def sections(self) -> list[str]:
        return self.section.split("; ") if self.section else []

    @property
    def given_name(self) -> str:
        """Their first name. Canvas gives it only as the end of "Okoro, Sam"."""
        _, comma, first = (self.sortable_name or self.name).rpartition(", ")
        return self.first_name or (first if comma else "")

    @property
    def login(self) -> str:
        """What they type to sign in."""
        return self.email or self.username or self.student_id

    @property
    def label(self) -> str:
        """Their name, with enough to tell namesakes apart."""
        return f"{self.name} ({self.login})" if self.login not in ("", self.name) else self.name

    def require(self, *roles: Role) -> "Person":
        """This person, if they are active in one of the roles; otherwise a refusal."""
        if self.active and self.role in roles:
            return self
        if not self.active:
            raise NotAllowed(DROPPED)
        if "student" in roles:
            audience = "members of the course" if "ta" in roles or "instructor" in roles else "students"
        else:
            audience = "course staff" if "ta" in roles else "the instructor"
        if self.role == "guest":
            raise SignInNeeded(f"This is for {audience}. Sign in to carry on.")
        raise NotAllowed(f"This is for {audience} only.")


# `Person(*row)` reads a row of these.
COLUMNS = [people.c[field.name] for field in fields(Person)]


def is_enrolled(rows: sa.FromClause = people) -> sa.ColumnElement[bool]:
    """Chooses the students on the roster. Someone who was dropped or became staff still has their work."""
    return (rows.c.role == "student") & rows.c.active


def authorise(actor: Person | None, *roles: Role) -> None:
    """Refuse an actor who has none of the roles. None is the command line, which may do anything."""
    if actor:
        actor.require(*roles)


def add(connection: sa.Connection, role: Role, name: str, **cells: Any) -> Person:
    """Store a new person; `cells` are other fields of `Person`."""
    row = {"role": role, "name": name, "created_at": now(), **cells}
    return Person(*connection.execute(people.insert().returning(*COLUMNS), row).one())


def add_each(connection: sa.Connection, rows: Sequence[Mapping[str, str]]) -> list[Person]:
    """Store many new people, who all have the same fields, and give them back in that order."""
    if not rows:
        return []
    # Asked for them in order, SQLite would insert them one by one.
    stored: dict[tuple[str, ...], list[Person]] = {}
    for row in connection.execute(people.insert().values(created_at=now()).returning(*COLUMNS), rows).all():
        person = Person(*row)
        stored.setdefault(tuple(getattr(person, name) for name in rows[0]), []).append(person)
    return [stored[tuple(row.values())].pop() for row in rows]


def get(connection: sa.Connection, person_id: int) -> Person:
    query = sa.select(*COLUMNS).where(people.c.id == person_id)
    row = connection.execute(query).first() if 0 < person_id < 2**31 else None
    if row is None:
        raise InputError("There is no such person.")
    return Person(*row)


def members(connection: sa.Connection, *roles: Role, dropped: bool = False) -> list[Person]:
    """The course's people in these roles (all, if none is given), by surname."""
    query = sa.select(*COLUMNS).where(people.c.role.in_(roles or MEMBERS))
    rows = connection.execute(query if dropped else query.where(people.c.active)).all()
    return sorted((Person(*row) for row in rows), key=_by_surname)


def students(section: str | None = None, dropped: bool = False) -> list[Person]:
    """The students on the roster, by surname."""
    with reading() as connection:
        everyone = members(connection, "student", dropped=dropped)
    return [student for student in everyone if not section or section in student.sections]


def students_by_name() -> dict[str, set[Person]]:
    """Who has each name, email, username or id, by its `name_key`."""
    known: dict[str, set[Person]] = {}
    for student in students():
        names = (student.name, student.sortable_name, student.email, student.username, student.student_id)
        for key in filter(None, map(name_key, names)):
            known.setdefault(key, set()).add(student)
    return known


def name_key(name: str) -> str:
    """The same for any case or spacing, and for an id that a spreadsheet has stripped of leading zeros."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).lstrip("0")


def sections() -> list[str]:
    with reading() as connection:
        cells = connection.scalars(sa.select(people.c.section).where(is_enrolled()).distinct())
        return sorted({name for cell in cells if cell for name in cell.split("; ")})


def require_section(section: str | None) -> None:
    """Refuse a mistyped section, which would otherwise look like one with nothing to do."""
    if section and section not in (known := sections()):
        advice = f"The sections are: {'; '.join(known)}." if known else "The roster has no sections."
        raise InputError(f"No student is in the section “{section}”. {advice}")


def _by_surname(person: Person) -> tuple[str, str, int]:
    surname = person.sortable_name or person.last_name or person.name
    return surname.casefold(), person.name.casefold(), person.id


def known_as(
    connection: sa.Connection,
    login: str,
    among: Sequence[str] = ("email", "username", "student_id"),
    dropped: bool = False,
) -> list[Person]:
    """The active members with this email, username or student id, then any dropped ones if asked for."""
    typed = sa.func.lower(login.strip())
    cells = [people.c[name] for name in among]
    query = sa.select(*COLUMNS).where(
        people.c.role.in_(MEMBERS), sa.or_(*(sa.func.lower(cell) == typed for cell in cells))
    )
    query = query.order_by(people.c.active.desc(), people.c.id) if dropped else query.where(people.c.active)
    return [Person(*row) for row in connection.execute(query)] if login.strip() else []


def save(connection: sa.Connection, changed: Iterable[Person], names: Sequence[str]) -> None:
    """Store these fields of each person."""
    rows = ({"person": person.id} | {name: getattr(person, name) for name in names} for person in changed)
    execute_each(connection, people.update().where(people.c.id == sa.bindparam("person")), rows)


def update(connection: sa.Connection, person_id: int, **cells: Any) -> None:
    connection.execute(people.update().where(people.c.id == person_id).values(cells))

"""Changes to one person at a time."""

from dataclasses import replace

import sqlalchemy as sa

from cfcore import hosting
from cfcore.course import course
from cfcore.course.accounts import audit, invitations, people, sign_ins
from cfcore.course.accounts.people import MEMBERS, ROLE_NAMES, Person, Role, authorise
from cfcore.course.database.connections import transaction
from cfcore.course.database.schema.lms import lti_users
from cfcore.course.roster import changes
from cfcore.course.roster.layout import EMAIL
from cfcore.course.roster.matching import Directory
from cfcore.course.roster.reading import LONGEST_CELL, Entry, one_spelling
from cfcore.errors import InputError


def start_course(name: str, time_zone: str, instructor: str, email: str) -> str:
    """Create the course and its first instructor. Returns the path of their one-time link."""
    hosting.require_lasting_data()
    with transaction() as connection:
        made = course.create(connection, name, time_zone)
        audit.log(connection, None, "Started the course", f"{made.name}, {made.time_zone}")
        first = Entry(name=instructor or "Instructor", email=email, username="" if email else "instructor")
        return add(None, "instructor", first)[1]


def rename_course(actor: Person, name: str, time_zone: str) -> None:
    actor.require("instructor")
    with transaction() as connection:
        made = course.change(connection, name, time_zone)
        audit.log(connection, actor, "Changed the course's details", f"{made.name}, {made.time_zone}")


def add(actor: Person | None, role: Role, entry: Entry) -> tuple[Person, str]:
    """A new member, and the path of their one-time link."""
    with transaction() as connection:
        _begin(connection, actor, role)
        entry = _checked(connection, entry)
        if not entry.login:
            raise InputError("Give an email, a username or a student id for them to sign in with.")
        person = people.add(connection, role, **changes.cells_of(entry))
        audit.log(connection, actor, "Added a person", ROLE_NAMES[role], about=person.id)
        return person, invitations.issue(connection, person)


def edit(actor: Person | None, person_id: int, role: Role, entry: Entry) -> None:
    """Set someone's role, name, email, username, student id and sections."""
    with transaction() as connection:
        _begin(connection, actor, role)
        person = _member(connection, person_id)
        entry = _checked(connection, entry, person)
        cells = {field: getattr(entry, field) for field in ("email", "username", "student_id")}
        cells |= changes.renamed(person, entry.name or person.name) | {"section": "; ".join(entry.sections)}
        if edited := [field for field, value in cells.items() if value != getattr(person, field)]:
            people.update(connection, person.id, **cells)
            audit.log(connection, actor, "Edited a person", ", ".join(edited).replace("_", " "), person.id)
        set_role(connection, actor, person, role)


def set_role(connection: sa.Connection, actor: Person | None, person: Person, role: Role) -> None:
    """Set a role by hand. From now on no launch from the LMS changes it."""
    connection.execute(lti_users.update().where(lti_users.c.person_id == person.id).values(role=""))
    change_role(connection, actor, person, role)


def change_role(connection: sa.Connection, actor: Person | None, person: Person, role: Role) -> None:
    if role == person.role:
        return
    _keep_an_instructor(connection, person)
    people.update(connection, person.id, role=role)
    sign_ins.withdraw_invitations(connection, person.id)  # a TA may hold a student's link
    change = f"{ROLE_NAMES[person.role]} to {ROLE_NAMES[role]}"
    audit.log(connection, actor, "Changed a role", change, about=person.id)


def set_active(actor: Person | None, person_id: int, active: bool) -> None:
    """Drop someone, keeping their work, or bring them back."""
    with transaction() as connection:
        _begin(connection, actor)
        person = _member(connection, person_id)
        if active:
            people.update(connection, person.id, active=True)
        else:
            _keep_an_instructor(connection, person)
            changes.drop(connection, person)
        audit.log(connection, actor, "Restored a person" if active else "Dropped a person", about=person.id)


def _begin(connection: sa.Connection, actor: Person | None, role: Role = "student") -> None:
    authorise(actor, "instructor")
    if role not in MEMBERS:
        raise InputError("A member is a student, a TA or an instructor.")
    course.lock(connection)


def _member(connection: sa.Connection, person_id: int) -> Person:
    person = people.get(connection, person_id)
    if person.role == "guest":
        raise InputError("There is no such person.")
    return person


def _keep_an_instructor(connection: sa.Connection, leaving: Person) -> None:
    if [person.id for person in people.members(connection, "instructor")] == [leaving.id]:
        raise InputError("The course needs an instructor. Add another one first.")


def _checked(connection: sa.Connection, typed: Entry, editing: Person | None = None) -> Entry:
    cells = {
        field: " ".join(getattr(typed, field).split())
        for field in ("name", "email", "username", "student_id")
    }
    sections = tuple(filter(None, map(str.strip, typed.section.split(";"))))
    entry = replace(typed, **cells, sections=sections)
    if max(map(len, (*cells.values(), typed.section))) > LONGEST_CELL:
        raise InputError(f"Keep each detail to {LONGEST_CELL} characters.")
    if entry.email and not EMAIL.fullmatch(entry.email):
        raise InputError(f"“{entry.email}” is not an email address.")
    others = [person for person in people.members(connection, dropped=True) if person != editing]
    if same := Directory(others).sharing_an_identifier(entry):
        advice = "" if same[0].active else " They were dropped, and can be restored."
        raise InputError(f"{same[0].label} already has that email, username or student id.{advice}")
    return one_spelling([entry], (section for person in others for section in person.sections))[0]

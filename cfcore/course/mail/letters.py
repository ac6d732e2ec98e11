"""Asking for mail, and seeing what became of it. Nothing here waits for the mail server."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import sqlalchemy as sa

from cfcore.course.accounts import audit, invitations, passwords, people
from cfcore.course.accounts.people import COLUMNS, STAFF, Person, authorise
from cfcore.course.database.connections import now, reading, transaction, upsert
from cfcore.course.database.schema import people as tables
from cfcore.course.database.schema.mail import letters, reset_requests
from cfcore.course.mail import smtp
from cfcore.errors import InputError

Kind = Literal["invitation", "reset"]

SPACING = timedelta(minutes=10)  # between letters of one kind to one person, so that no inbox is flooded
_LONGEST_LOGIN = 300
_REQUESTS_A_PASS = 200


@dataclass(frozen=True)
class Letter:
    person: Person
    kind: Kind
    state: Literal["waiting", "sent", "failed"]
    error: str
    asked_at: datetime


def listed(actor: Person | None) -> list[Letter]:
    """Each member's latest letters to the address that they have now, newest first."""
    authorise(actor, *STAFF)
    row, person = letters.c, tables.people.c
    query = sa.select(row.kind, row.state, row.error, row.asked_at, *COLUMNS).join_from(
        letters, tables.people
    )
    query = query.where(person.active, person.email == row.address).order_by(row.asked_at.desc())
    with reading() as connection:
        return [Letter(Person(*cells[4:]), *cells[:4]) for cells in connection.execute(query)]


@dataclass(frozen=True)
class Absent:
    """The students who still need an invitation."""

    uninvited: list[Person]
    invited: list[Person]
    without_email: list[Person]


def absent(actor: Person | None, section: str | None = None) -> Absent:
    mailed = {
        each.person.id for each in listed(actor) if each.kind == "invitation" and each.state != "failed"
    }
    with reading() as connection:
        invitable = invitations.invitable(connection)
    students = [student for student in people.students(section) if student.id in invitable]
    return Absent(
        [student for student in students if student.email and student.id not in mailed],
        [student for student in students if student.id in mailed],
        [student for student in students if not student.email],
    )


def invite(actor: Person | None, section: str | None = None, *, again: bool = False) -> int:
    """Queue invitations for students who have had none; with `again`, for those who have. Says how many."""
    smtp.settings()
    found = absent(actor, section)
    people.require_section(section)
    with transaction() as connection:
        if queued := _queue(connection, "invitation", found.invited if again else found.uninvited):
            audit.log(connection, actor, "Emailed invitations", f"to {queued}")
    return queued


def send_link(actor: Person, person_id: int) -> None:
    """Queue one person's invitation or, if they have signed in before, a link to reset their password."""
    smtp.settings()
    with transaction() as connection:
        person = invitations.within_reach(connection, actor, person_id)
        if not person.email:
            raise InputError(f"{person.name} has no email address.")
        is_new = invitations.is_invitable(connection, person)
        if not (is_new or passwords.has_password(person)):
            raise InputError(
                f"{person.name} signs in through the LMS or the campus, and has no password. "
                "To give them one, press “Reset their password” first."
            )
        if not _queue(connection, "invitation" if is_new else "reset", [person]):
            raise InputError(
                f"A link for {person.name} was asked for in the last ten minutes. Give it time to arrive."
            )
        audit.log(connection, actor, "Emailed a link", about=person.id)


def try_again(actor: Person | None) -> None:
    """Send at once whatever has failed or is being held back."""
    authorise(actor, *STAFF)
    stuck = letters.update().where(letters.c.error != "")
    with transaction() as connection:
        connection.execute(stuck.values(state="waiting", error="", asked_at=now(), next_try_at=now()))


def ask_for_reset(login: str) -> None:
    """Note a visitor's request. Nobody is looked up yet, so the time that this takes gives nothing away."""
    if not login.strip():
        raise InputError("Type your email, username or student id.")
    with transaction() as connection:
        connection.execute(reset_requests.insert(), {"login": login.strip()[:_LONGEST_LOGIN]})


def look_up_requests() -> None:
    """Queue a letter for each request that names a member with an email address, and forget the rest."""
    if not smtp.is_on():
        return
    with reading() as connection:
        oldest = sa.select(reset_requests).order_by(reset_requests.c.id).limit(_REQUESTS_A_PASS)
        logins = {row.id: row.login for row in connection.execute(oldest)}
        named = {person for login in set(logins.values()) for person in people.known_as(connection, login)}
    if logins:
        with transaction() as connection:
            connection.execute(reset_requests.delete().where(reset_requests.c.id.in_(logins)))
            _queue(connection, "reset", [person for person in named if person.email])


def _queue(connection: sa.Connection, kind: Kind, recipients: Collection[Person]) -> int:
    """How many were queued. Somebody who has only just had such a letter gets no other."""
    if not recipients:
        return 0
    at, row, new = now(), letters.c, upsert(connection, letters)
    fresh = {"state": "waiting", "error": "", "asked_at": at, "next_try_at": at}
    may_repeat = (
        (row.asked_at < at - SPACING) | (row.state == "failed") | (row.address != new.excluded.address)
    )
    query = new.on_conflict_do_update(
        index_elements=["person_id", "kind"], set_=fresh | {"address": new.excluded.address}, where=may_repeat
    )
    in_order = sorted(recipients, key=lambda person: person.id)  # so that two replicas cannot deadlock
    rows = [fresh | {"person_id": person.id, "kind": kind, "address": person.email} for person in in_order]
    return len(connection.execute(query.returning(row.person_id), rows).all())

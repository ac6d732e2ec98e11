"""One-time links by which people choose their password. Nobody has a default one."""

from datetime import timedelta

import sqlalchemy as sa

from cfcore.course.accounts import audit, people, sign_ins
from cfcore.course.accounts.people import COLUMNS, STAFF, Person, authorise
from cfcore.course.database.connections import now, transaction
from cfcore.course.database.schema import people as tables
from cfcore.course.database.schema.lms import lti_platform, lti_users, oidc_users
from cfcore.errors import InputError
from cfcore.tables.csv_files import csv_bytes

LIFE = timedelta(days=30)

_person, _link = tables.people.c, tables.invitations.c
_WAITING = sa.select(_person.id).where(_person.role != "guest", _person.seen_at.is_(None))
# Staff gave this account to an LMS account on their word alone, so a link could bring in a second person.
_GIVEN = sa.exists().where(lti_users.c.person_id == _person.id, lti_users.c.confirmed, lti_users.c.role == "")
_RESET_SINCE = sa.exists().where(_link.person_id == _person.id)  # giving it cancelled their earlier links
_INVITABLE = _WAITING.where(~_GIVEN | _RESET_SINCE)


def issue(connection: sa.Connection, person: Person, life: timedelta = LIFE, mailed: bool = False) -> str:
    """The path of a new link. Earlier ones work until one is used, so a second mailing does no harm."""
    token = sign_ins.new_token()
    row = {"token": sign_ins.digest(token), "person_id": person.id, "expires_at": now() + life}
    connection.execute(tables.invitations.insert(), row | {"mailed_to": person.email if mailed else None})
    return f"/invitation/{token}"


def invited(connection: sa.Connection, token: str) -> Person:
    query = (
        sa.select(*COLUMNS)
        .join_from(tables.invitations, tables.people)
        .where(_link.token == sign_ins.digest(token), _link.expires_at > now(), _person.active)
        .where(_link.mailed_to.is_(None) | (_link.mailed_to == _person.email))
    )
    if row := connection.execute(query).first():
        return Person(*row)
    advice = "If you have chosen a password, sign in. Otherwise the sign-in page says how to get a new link."
    if connection.scalar(sa.select(lti_platform.c.id)):
        advice = (
            f"Links also end when staff confirm your LMS account: then open CF Lab from the LMS. {advice}"
        )
    raise people.SignInNeeded(f"This link has been used or has expired. {advice}")


def waiting(connection: sa.Connection) -> set[int]:
    """The ids of members who have not signed in yet, by any route."""
    return set(connection.scalars(_WAITING))


def invitable(connection: sa.Connection) -> set[int]:
    """The same, without those whom staff have confirmed to come from the LMS."""
    return set(connection.scalars(_INVITABLE))


def is_invitable(connection: sa.Connection, person: Person) -> bool:
    return connection.scalar(_INVITABLE.where(_person.id == person.id)) is not None


def within_reach(connection: sa.Connection, actor: Person | None, person_id: int) -> Person:
    """Somebody for whom the actor may make a link: a TA for students, and an instructor for anyone."""
    person = people.get(connection, person_id)
    authorise(actor, *(STAFF if person.role == "student" else ("instructor",)))
    if person.role == "guest" or not person.active:
        raise InputError(f"{person.name} is not on the roster. Restore them on the People page first.")
    return person


def mail_merge(actor: Person | None, base_url: str, section: str = "") -> bytes:
    """A CSV file with a fresh link for each student who is `invitable`."""
    authorise(actor, *STAFF)
    people.require_section(section)
    with transaction() as connection:
        absent = invitable(connection)
        links = {s: base_url + issue(connection, s) for s in people.students(section) if s.id in absent}
        rows = [(s.name, s.given_name, s.email, s.username, s.student_id, s.section, links[s]) for s in links]
        audit.log(connection, actor, "Downloaded invitations", f"{len(rows)} links")
    return csv_bytes([("Name", "First name", "Email", "Username", "Student id", "Section", "Link"), *rows])


def reset(actor: Person | None, person_id: int) -> str:
    """End someone's password, sign-ins and earlier links, and return the path of a new link."""
    with transaction() as connection:
        person = within_reach(connection, actor, person_id)
        people.update(connection, person.id, password_hash=None, seen_at=None)
        sign_ins.end_all(connection, person.id)
        sign_ins.withdraw_invitations(connection, person.id)
        connection.execute(oidc_users.delete().where(oidc_users.c.person_id == person.id))
        tries = tables.password_tries
        connection.execute(tries.delete().where(tries.c.account == str(person.id)))
        audit.log(connection, actor, "Reset an account", about=person.id)
        return issue(connection, person)

"""The LMS's users: what their roles mean, and which of our people each one is."""

from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from cfcore.course import audit, course, membership, people, sign_ins
from cfcore.course.database import upsert
from cfcore.course.people import COLUMNS, MEMBERS, ROLE_NAMES, Person, Role
from cfcore.course.roster import changes
from cfcore.course.roster.layout import EMAIL, IDENTIFIERS
from cfcore.course.roster.matching import Directory, Doubt, possible_matches
from cfcore.course.roster.reading import LONGEST_CELL, Entry
from cfcore.course.schema.assignments import standings
from cfcore.course.schema.lms import lti_enrolments, lti_users
from cfcore.course.schema.people import people as people_table
from cfcore.course.schema.work import works

MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"


def role_of(roles: list[str]) -> Role | None:
    """Only roles in the course count: a student may well be an instructor elsewhere on campus."""
    assists = f"{MEMBERSHIP}/Instructor#TeachingAssistant" in roles
    if f"{MEMBERSHIP}#Instructor" in roles:
        return "ta" if assists else "instructor"
    # Open edX calls a student who moderates the forum a teaching assistant as well.
    if f"{MEMBERSHIP}#Learner" in roles:
        return "student"
    return "ta" if assists else None


def text(value: Any) -> str:
    """A claim as text. An LMS leaves a variable such as $Person.sourcedId as it is when it has no value."""
    given = " ".join(str(value).replace("\0", "").split()) if isinstance(value, str | int) else ""
    return "" if given.startswith("$") else given[:LONGEST_CELL]


def entry_of(subject: Any, person: dict[str, Any], **identifiers: Any) -> Entry:
    """Launches and member lists name people alike, but keep their ids in different places."""
    email = text(person.get("email"))
    return Entry(
        subject=str(subject),
        name=text(person.get("name")),
        first_name=text(person.get("given_name")),
        last_name=text(person.get("family_name")),
        email=email if EMAIL.fullmatch(email) else "",
        username=text(identifiers.get("username")),
        student_id=text(identifiers.get("student_id")),
        lms_id=text(identifiers.get("lms_id")),
    )


def subjects(connection: sa.Connection) -> dict[int, str]:
    return dict(connection.execute(sa.select(lti_users.c.person_id, lti_users.c.subject)).all())


def admit(connection: sa.Connection, entry: Entry, role: Role, context_id: int) -> Person:
    """The person behind a launch: linked before, or found on the roster, or new."""
    linked = sa.select(lti_users.c.role, *COLUMNS).join_from(lti_users, people_table)
    linked = linked.where(lti_users.c.subject == entry.subject)
    if (row := connection.execute(linked).first()) is None:
        course.lock(connection)  # then look again, in case their other tab was quicker
        row = connection.execute(linked).first()
    person = Person(*row[1:]) if row else _first_arrival(connection, entry, role)
    if not person.active:
        raise PermissionError(
            f"{person.name} was dropped from this course in CF Lab. The instructor can restore them on the "
            "People page, or sync the roster on the LMS page."
        )
    # A role given here, such as TA for a Moodle user, stands until the LMS reports a different one.
    if row[0] != role if row else person.role == "student":
        membership.set_role(connection, None, person, role)
    link(connection, person, entry.subject, role, [context_id])
    return people.get(connection, person.id)


def link(connection: sa.Connection, person: Person, subject: str, role: Role, context_ids: list[int]) -> None:
    user = upsert(connection, lti_users).values(person_id=person.id, subject=subject, role=role)
    connection.execute(user.on_conflict_do_update(index_elements=["person_id"], set_={"role": role}))
    rows = [{"person_id": person.id, "context_id": context_id} for context_id in context_ids]
    connection.execute(upsert(connection, lti_enrolments).on_conflict_do_nothing(), rows)


def unlink(connection: sa.Connection, actor: Person, person_id: int) -> None:
    """Undo a link, so that the next launch or sync matches this person afresh."""
    actor.require("instructor")
    connection.execute(lti_users.delete().where(lti_users.c.person_id == person_id))
    sign_ins.end_all(connection, person_id)
    audit.log(connection, actor, "Unlinked an LMS account", about=person_id)


def _first_arrival(connection: sa.Connection, entry: Entry, role: Role) -> Person:
    try:
        person = Directory(possible_matches(connection, entry), subjects(connection)).find(entry)
    except Doubt as doubt:
        sent = ", ".join(filter(None, (getattr(entry, field) for field in IDENTIFIERS))) or "no email or id"
        raise PermissionError(
            f"CF Lab cannot tell which person on its roster you are, from what the LMS sent ({sent}). "
            f"{doubt.advice}"
        ) from None
    if person is None:
        person = changes.enrol(connection, entry, role)
        if role != "student":
            audit.log(connection, person, "Joined from the LMS", ROLE_NAMES[role], about=person.id)
        return person
    if MEMBERS.index(person.role) > MEMBERS.index(role):
        raise PermissionError(
            f"The LMS gives your role as {ROLE_NAMES[role]}, but your details match someone with a higher "
            "role in CF Lab. The instructor can set the two roles alike for your first visit."
        )
    if person.role == "student" and not Directory([person]).sharing_an_identifier(replace(entry, email="")):
        _trust_an_email(connection, person)
    if blanks := {
        field: value
        for field in IDENTIFIERS
        if (value := getattr(entry, field)) and not getattr(person, field)
    }:
        people.update(connection, person.id, **blanks)
    return person


def _trust_an_email(connection: sa.Connection, student: Person) -> None:
    """Some LMSs let people type any email, so that alone opens only an account with nothing in it."""
    in_use = sa.or_(
        people_table.c.seen_at.is_not(None),
        sa.exists().where(works.c.person_id == student.id, works.c.boxes != "{}"),
        sa.exists().where(standings.c.person_id == student.id, standings.c.points.is_not(None)),
    )
    if connection.scalar(sa.select(people_table.c.id).where(people_table.c.id == student.id, in_use)):
        raise PermissionError(
            "A CF Lab account with your email is already in use, and an email alone does not prove that it "
            "is yours. The instructor can link it with “Fetch the roster” on the LMS page, or by giving it "
            "your student id on the People page. Until then, sign in to CF Lab as you did before."
        )
    # If this is an impostor, the owner must not go on to work in an account that both can open.
    sign_ins.withdraw_invitations(connection, student.id)

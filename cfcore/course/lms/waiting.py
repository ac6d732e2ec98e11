"""LMS accounts that may belong to people of ours, waiting for staff to say whether they do."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto

import sqlalchemy as sa

from cfcore.course import course
from cfcore.course.accounts import audit, sign_ins
from cfcore.course.accounts.people import COLUMNS, MEMBERS, STAFF, Person, Role
from cfcore.course.database.connections import execute_each, reading, transaction
from cfcore.course.database.schema.lms import lti_enrolments, lti_users, lti_waiting
from cfcore.course.database.schema.people import people as people_table
from cfcore.course.lms import links, users
from cfcore.course.roster.layout import IDENTIFIERS
from cfcore.course.roster.matching import Directory, name_parts
from cfcore.course.roster.reading import Entry
from cfcore.errors import InputError

_DETAILS = (*IDENTIFIERS, "name", "first_name", "last_name")


class Evidence(Enum):
    """How well an LMS account fits a person, best first."""

    EMAIL = auto()  # the name and the email agree, and nothing differs
    ID = auto()  # the same, with an id in place of the email
    PROFILE = auto()  # it is linked already, and the person's details came from it
    DOUBTFUL = auto()


@dataclass(frozen=True)
class Claim:
    """An LMS account, and one person whom it may be."""

    entry: Entry
    role: Role
    person: Person
    concerns: tuple[str, ...]
    evidence: Evidence


_Pairs = dict[tuple[Entry, Person], tuple[Role, str | None]]
"""For an account and a person whom it may be: its role, and the account that the person is linked to."""


def hold(
    connection: sa.Connection,
    candidates: Mapping[Entry, Iterable[Person]],
    role: Role,
    contexts: Mapping[str, Iterable[int]],
) -> None:
    """Put LMS accounts before staff, in place of what they claimed earlier. `contexts` is by subject."""
    known, rows = _take(connection, [entry.subject for entry in candidates]), []
    for entry, persons in candidates.items():
        claimant = {field: getattr(entry, field) for field in _DETAILS}
        account = {"subject": entry.subject, "role": role, "claimant": claimant}
        context_ids = {*known[entry.subject], *contexts[entry.subject]}
        rows += [account | {"person_id": p.id, "context_id": c} for p in persons for c in context_ids]
    execute_each(connection, lti_waiting.insert(), rows)


def hold_details(connection: sa.Connection, person: Person) -> None:
    """Ask staff to confirm what a linked person's LMS profile said of them."""
    details = {field: getattr(person, field) for field in _DETAILS}
    entry = Entry(subject=links.subjects(connection)[person.id], **details)
    contexts = sa.select(lti_enrolments.c.context_id).where(lti_enrolments.c.person_id == person.id)
    hold(connection, {entry: [person]}, person.role, {entry.subject: connection.scalars(contexts).all()})


def claims(actor: Person) -> list[Claim]:
    """What this member of staff may decide. Claims by or about staff are the instructor's."""
    return _claims(actor.require(*STAFF), _pairs())


def _pairs() -> _Pairs:
    row = lti_waiting.c
    query = sa.select(row.subject, row.claimant, row.role, lti_users.c.subject, *COLUMNS).select_from(
        lti_waiting.join(people_table).outerjoin(lti_users)
    )
    with reading() as connection:
        # An account has a row for each of its LMS courses.
        return {
            (Entry(subject=subject, **claimant), Person(*who)): (role, linked)
            for subject, claimant, role, linked, *who in connection.execute(
                query.order_by(people_table.c.name, people_table.c.id, row.subject)
            )
        }


def _claims(actor: Person, found: _Pairs) -> list[Claim]:
    mentions = Counter(side for pair in found for side in pair)
    listed = []
    for (entry, person), (role, linked) in found.items():
        concerns = {
            "Another LMS account is linked to this person.": linked not in (None, entry.subject),
            "More than one LMS account claims this person.": mentions[person] > 1,
            "This LMS account fits more than one person.": mentions[entry] > 1,
            "This opens a staff account.": person.role != "student",
            "The LMS lists them as staff.": role != "student" and person.role == "student",
            "They were dropped.": not person.active,
        }
        noted = (*(sentence for sentence, holds in concerns.items() if holds), *_differences(entry, person))
        if actor.role == "instructor" or role == person.role == "student":
            evidence = (
                Evidence.DOUBTFUL if noted else Evidence.PROFILE if linked else _agreement(entry, person)
            )
            listed.append(Claim(entry, role, person, noted, evidence))
    return listed


def _agreement(entry: Entry, person: Person) -> Evidence:
    by_email = Directory([person]).sharing_an_identifier(Entry(email=entry.email))
    return Evidence.EMAIL if by_email else Evidence.ID


def _differences(entry: Entry, person: Person) -> list[str]:
    pairs = {field: (getattr(entry, field), getattr(person, field)) for field in IDENTIFIERS}
    differing = [field for field, (a, b) in pairs.items() if a and b and a.casefold() != b.casefold()]
    if name_parts(entry.full_name) != name_parts(person.name):
        differing.append("name")
    sentences = [f"The {field.replace('_', ' ').replace('lms', 'LMS')}s differ." for field in differing]
    shares = Directory([person]).sharing_an_identifier(entry)
    return sentences if shares else [*sentences, "No identifier agrees."]


def link(actor: Person, chosen: Sequence[Claim]) -> None:
    """Confirm that each LMS account is that person: all of them, or on any fault none."""
    with _deciding(actor, chosen) as connection:
        linked, persons = links.subjects(connection), dict[str, Person]()
        for claim in chosen:
            if linked.setdefault(claim.person.id, claim.entry.subject) != claim.entry.subject:
                raise InputError(
                    f"{claim.person.label} can have only one LMS account. Tick just one, or have the "
                    "instructor unlink the present one on the LMS page. Nothing was changed."
                )
            if claim.entry.subject in persons:
                raise InputError(
                    f"{claim.entry.label} is ticked for two people. Tick just one. Nothing was changed."
                )
            persons[claim.entry.subject] = claim.person
        contexts, taken = _take(connection, list(persons)), _Taken(connection)
        links.attach(connection, [(taken.free_part(claim.entry), claim.person) for claim in chosen])
        by_person = {person.id: contexts[subject] for subject, person in persons.items()}
        sign_ins.withdraw_invitations(connection, *by_person)  # or a second person might get in by one
        _settle(connection, actor, by_person, "Confirmed an LMS account")


def add_as_new(actor: Person, chosen: Sequence[Claim]) -> None:
    """Each LMS account is somebody else, who gets an account without the identifiers that others hold."""
    with _deciding(actor, chosen) as connection:
        accounts = {claim.entry.subject: claim for claim in chosen}
        for subject in links.subjects(connection).values():
            if subject in accounts:
                raise InputError(
                    f"{accounts[subject].entry.label} has an account already. Nothing was changed."
                )
        contexts, taken = _take(connection, list(accounts)), _Taken(connection)
        added = links.add(
            connection, [(taken.free_part(each.entry), each.role) for each in accounts.values()]
        )
        by_person = {person.id: contexts[subject] for subject, person in zip(accounts, added, strict=True)}
        _settle(connection, actor, by_person, "Added a person from the LMS")


def dismiss(actor: Person, chosen: Sequence[Claim]) -> None:
    """Take claims off the list. Their next launch or a roster sync brings them back."""
    one = lti_waiting.delete().filter_by(subject=sa.bindparam("account"), person_id=sa.bindparam("person"))
    with _deciding(actor, chosen) as connection:
        pairs = ({"account": claim.entry.subject, "person": claim.person.id} for claim in chosen)
        execute_each(connection, one, pairs)
        about = ((claim.person.id, "") for claim in chosen)
        audit.log_each(connection, actor, "Dismissed an LMS account's claim", about)


class _Taken:
    """The identifiers that people hold, so that no two come to share one."""

    def __init__(self, connection: sa.Connection) -> None:
        query = sa.select(*people_table.c[IDENTIFIERS]).where(people_table.c.role.in_(MEMBERS))
        self._values = {value.casefold() for row in connection.execute(query) for value in row}

    def free_part(self, entry: Entry) -> Entry:
        """The entry without the identifiers that are taken. The rest are taken from now on."""
        values = {field: getattr(entry, field).casefold() for field in IDENTIFIERS}
        held = [field for field, value in values.items() if value in self._values]
        self._values.update(values.values())
        return users.without(entry, held)


@contextmanager
def _deciding(actor: Person, chosen: Sequence[Claim]) -> Iterator[sa.Connection]:
    """Staff decide on what they were shown, and a student may have edited their profile since."""
    actor.require(*STAFF)
    if not chosen:
        raise InputError("Tick at least one.")
    _require_current(actor, chosen, before := _pairs())  # this is slow, so it comes before the lock
    with transaction() as connection:
        course.lock(connection)
        if (pairs := _pairs()) != before:
            _require_current(actor, chosen, pairs)
        yield connection


def _require_current(actor: Person, chosen: Sequence[Claim], pairs: _Pairs) -> None:
    current = set(_claims(actor, pairs))
    if stale := [claim.entry.label for claim in chosen if claim not in current]:
        raise InputError(f"The entry for {stale[0]} has just changed, so nothing was done. Look again.")


def _take(connection: sa.Connection, subjects: Sequence[str]) -> dict[str, set[int]]:
    """Take LMS accounts off the list. Returns each one's LMS courses."""
    row, contexts = lti_waiting.c, {subject: set[int]() for subject in subjects}
    theirs = lti_waiting.delete().where(row.subject.in_(subjects)).returning(row.subject, row.context_id)
    for subject, context_id in connection.execute(theirs):
        contexts[subject].add(context_id)
    return contexts


def _settle(connection: sa.Connection, actor: Person, contexts: Mapping[int, set[int]], action: str) -> None:
    links.enrol(connection, contexts)
    links.confirm(connection, list(contexts))
    audit.log_each(connection, actor, action, ((person_id, "") for person_id in contexts))

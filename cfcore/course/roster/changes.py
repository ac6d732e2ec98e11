"""What a roster would change in the course, shown first and then applied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import sqlalchemy as sa

from cfcore.course import course
from cfcore.course.accounts import audit, people, sign_ins
from cfcore.course.accounts.people import Person, authorise
from cfcore.course.database.schema.lms import lti_users
from cfcore.course.database.schema.people import people as table
from cfcore.course.roster.layout import IDENTIFIERS
from cfcore.course.roster.matching import Directory, Doubt, name_parts, same_but_for_zeros
from cfcore.course.roster.reading import Entry, one_spelling
from cfcore.errors import InputError

_CELLS = (*IDENTIFIERS, "first_name", "last_name", "sortable_name")


@dataclass(frozen=True)
class Match:
    entry: Entry
    before: Person
    after: Person

    @property
    def differences(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self.after).items() if value != getattr(self.before, name)
        }

    def __str__(self) -> str:
        parts = [
            "back on the roster"
            if name == "active"
            else f"{name.replace('_', ' ')}: {getattr(self.before, name) or '(none)'} → {value}"
            for name, value in self.differences.items()
        ]
        return "; ".join(parts)


@dataclass(frozen=True)
class Plan:
    added: list[Entry] = field(default_factory=list)
    matched: list[Match] = field(default_factory=list)
    dropped: list[Person] = field(default_factory=list)
    flagged: list[str] = field(default_factory=list)  # each needs a person's eye, and changes nothing

    @property
    def changed(self) -> list[Match]:
        return [match for match in self.matched if match.before != match.after]

    def __str__(self) -> str:
        same = len(self.matched) - len(self.changed)
        counts = len(self.added), len(self.changed), len(self.dropped), same
        return "{} added, {} changed, {} dropped, {} unchanged".format(*counts)


def plan(
    connection: sa.Connection,
    entries: Sequence[Entry],
    *,
    drop: bool = True,
    subjects: Mapping[int, str] | None = None,
    unidentified: Sequence[str] = (),
) -> Plan:
    """With `drop`, students whom the roster does not list are dropped. Staff are never touched.

    Nobody is dropped whose name is in one of `unidentified`, the lines that gave no student.
    """
    everyone = people.members(connection, dropped=True)
    directory, result = Directory(everyone, subjects), Plan()
    matched: dict[int, Entry] = {}
    in_doubt: set[int] = set()
    self_described = set(connection.scalars(sa.select(lti_users.c.person_id).where(~lti_users.c.confirmed)))
    for entry in one_spelling(entries, (section for person in everyone for section in person.sections)):
        try:
            person = directory.find(entry)
        except Doubt as doubt:
            result.flagged.append(f"{doubt} Nothing is changed for them.")
            in_doubt.update(person.id for person in doubt.people)
            continue
        if person is None:
            result.added.append(entry)
        elif person.id in matched and entry.subject and entry.subject != matched[person.id].subject:
            # One of them may have typed the other's email, and being listed first proves nothing.
            result.matched[:] = [match for match in result.matched if match.before != person]
            result.flagged.append(f"More than one LMS account matches {person.label}, so none is linked.")
        elif person.id in matched:
            result.flagged.append(f"{entry.label} is skipped: {matched[person.id].label} is the same person.")
        elif not entry.subject and person.id in self_described and _may_be_a_copy(person, entry):
            in_doubt.add(person.id)
            result.flagged.append(
                f"{entry.label} only partly matches {person.label}, whose details may come from their own "
                "LMS profile. Nothing is changed. Correct them, or unlink them on the LMS page."
            )
        elif person.role != "student":
            result.flagged.append(f"{entry.label} is on the staff, and stays so.")
        else:
            matched[person.id] = entry
            result.matched.append(Match(entry, person, updated(person, entry)))
            if entry.student_id and result.matched[-1].after.student_id != entry.student_id:
                result.flagged.append(
                    f"{person.name} keeps the id {person.student_id}, "
                    f"since {entry.student_id} has lost its leading zeros."
                )
    lines = set(map(name_parts, unidentified))
    for person in (p for p in everyone if drop and p.role == "student" and p.active and p.id not in matched):
        if any(map(name_parts(person.name).issubset, lines)):
            result.flagged.append(
                f"{person.label} is not dropped, as a row that was left out has their name."
            )
        elif person.id not in in_doubt:
            result.dropped.append(person)
    return result


def _may_be_a_copy(person: Person, entry: Entry) -> bool:
    """Whether an identifier differs, and only those that a student can edit in an LMS agree."""
    pairs = {
        name: (getattr(person, name).casefold(), getattr(entry, name).casefold()) for name in IDENTIFIERS
    }
    agrees = {name: same_but_for_zeros(*pair) for name, pair in pairs.items() if all(pair)}
    return not (all(agrees.values()) or agrees.get("username") or agrees.get("lms_id"))


def updated(person: Person, entry: Entry) -> Person:
    """A person with what an entry says of them. What it does not say stays as it was."""
    cells = {name: value for name in _CELLS if (value := getattr(entry, name))}
    for name in cells.keys() & {"student_id", "username"}:
        if same_but_for_zeros(cells[name], getattr(person, name)):
            cells[name] = max(cells[name], getattr(person, name), key=len)
    # "Okoro, Sam" does not replace "Sam Okoro", but "Quill, Sam" in its place is a new name.
    is_new = name_parts(entry.sortable_name) != name_parts(person.sortable_name) and person.sortable_name
    is_plain = entry.full_name != entry.sortable_name or person.name in (person.sortable_name, person.login)
    if entry.full_name and (is_plain or is_new):
        cells = renamed(person, entry.full_name) | cells
    return replace(person, **cells, section="; ".join(entry.sections) or person.section, active=True)


def renamed(person: Person, name: str) -> dict[str, str]:
    """A name, with the other forms of it that grade files and invitations use."""
    if name_parts(name) == name_parts(person.name) or person.name == person.login:
        return {"name": name}
    last, comma, first = name.rpartition(", ")
    if not comma:  # whichever half has stayed shows where the name divides
        first = name.rpartition(" ")[0]
        if name.startswith(f"{person.given_name} "):
            first = person.given_name
        elif name.endswith(f" {person.last_name}"):
            first = name.removesuffix(f" {person.last_name}")
        last = name.removeprefix(first).strip()
    forms = {"first_name": first, "last_name": last, "sortable_name": f"{last}, {first}" if first else last}
    return {"name": name} | {field: form for field, form in forms.items() if getattr(person, field)}


def cells_of(entry: Entry) -> dict[str, str]:
    """The fields of a new person, apart from their role."""
    name = entry.full_name or entry.login or f"LMS user {entry.subject[:8]}"
    return {"name": name, "section": "; ".join(entry.sections)} | {
        each: getattr(entry, each) for each in _CELLS
    }


def apply(connection: sa.Connection, actor: Person | None, previewed: Plan) -> dict[Entry, Person]:
    """Carry out a plan, unless the course has changed since it was made. Returns whom each entry became."""
    authorise(actor, "instructor")
    course.lock(connection)
    everyone = people.members(connection, dropped=True)
    as_previewed = {match.before for match in previewed.matched} | set(previewed.dropped)
    directory = Directory(everyone)
    if not as_previewed <= set(everyone) or any(map(directory.sharing_an_identifier, previewed.added)):
        raise InputError("The course's people changed after this preview was made. Look at it again.")
    changed = (match.after for match in previewed.changed)
    people.save(connection, changed, (*_CELLS, "name", "section", "active"))
    drop(connection, *previewed.dropped)
    audit.log(connection, actor, "Imported a roster", str(previewed))
    added = people.add_each(connection, [cells_of(entry) | {"role": "student"} for entry in previewed.added])
    matched = {match.entry: match.after for match in previewed.matched}
    return dict(zip(previewed.added, added, strict=True)) | matched


def drop(connection: sa.Connection, *leaving: Person) -> None:
    """Shut people out, keeping their work in case they come back."""
    ids = [person.id for person in leaving]
    connection.execute(table.update().where(table.c.id.in_(ids)).values(active=False))
    sign_ins.end_all(connection, *ids)
    sign_ins.withdraw_invitations(connection, *ids)

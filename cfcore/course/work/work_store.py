"""Work in the database. Each change is saved in one transaction on one locked row."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignments import TERMS_COLUMNS
from cfcore.course.assignments.issuing import PREVIEW
from cfcore.course.assignments.rules import Rules
from cfcore.course.assignments.terms import Terms
from cfcore.course.database import problems
from cfcore.course.database.connections import flush, now, reading, transaction
from cfcore.course.database.schema.assignments import assignments as settings
from cfcore.course.database.schema.assignments import standings
from cfcore.course.database.schema.people import people
from cfcore.course.database.schema.work import attempts, works
from cfcore.course.work import guesses, reflections, table_work, totals
from cfcore.course.work.box import boxes_from_json, boxes_to_json
from cfcore.course.work.totals import PartMark
from cfcore.course.work.work import Seen, Work
from cfcore.documents import shipped
from cfcore.errors import InputError, NotAllowed
from cfcore.grading.marking import GRADER_VERSION

_OWN = (works.c.id == sa.bindparam("work")) & (works.c.person_id == sa.bindparam("person"))
# `table_work.admit` then asks whether they sit at that table.
_OWN_OR_SHARED = _OWN | ((works.c.id == sa.bindparam("work")) & works.c.table_id.is_not(None))
_STANDING = (standings.c.assignment_id == works.c.assignment_id) & (
    standings.c.person_id == works.c.person_id
)
_ANY_PUBLISHED = sa.exists().where(settings.c.published).correlate(None)
_PAGES_MAY_BE_CLOSED = works.c.assignment_id.is_(None) & _ANY_PUBLISHED
# All that decides the rules comes in this one query, since every check and draft runs it.
_ROW = (
    sa.select(
        works.c.page,
        works.c.problem,
        works.c.origin,
        works.c.boxes,
        works.c.version,
        works.c.table_id,
        works.c.assignment_id,
        _PAGES_MAY_BE_CLOSED,
    )
    .add_columns(*totals.PART_COLUMNS, standings.c.override, *TERMS_COLUMNS)
    .select_from(
        works.outerjoin(settings, settings.c.id == works.c.assignment_id)
        .outerjoin(standings, _STANDING)
        .outerjoin(people, people.c.id == works.c.person_id)
    )
    .where(_OWN_OR_SHARED)
)
_LOCKED_ROW = _ROW.with_for_update(of=works)
_LOCK_STANDING = sa.select(works.c.id).join(standings, _STANDING).where(_OWN).with_for_update(of=standings)
_SAVE = works.update().where(works.c.id == sa.bindparam("work")).values(version=works.c.version + 1)
_MARK_SIZE = len(PartMark._fields)
_RECORD = attempts.insert()

_Row = sa.Row[*tuple[Any, ...]]


class ProblemChanged(InputError):
    """The page was drawn for another problem than the work now has."""

    def __init__(self) -> None:
        super().__init__("The problem has changed since this page was drawn.")


class _Read(NamedTuple):
    work: Work
    terms: Terms | None
    """None where the work is not for marks."""
    override: float | None
    mark: PartMark
    table_id: int | None
    row: _Row


def load(person: Person, work_id: int) -> Work:
    with reading() as connection:
        return _read(connection, person, work_id, _ROW, now()).work


def load_for(reader: Person, student: Person, work_id: int) -> Work:
    """A student's work for staff, who may read it even when the student may not."""
    if not reader.is_staff:
        return load(reader, work_id)
    with reading() as connection:
        return _read(connection, student, work_id, _ROW, now(), for_staff=True).work


def save_drafts(
    person: Person,
    work_id: int,
    code: str,
    drafts: Mapping[str, str],
    *,
    seen: Seen | None = None,
    at: datetime | None = None,
) -> Work:
    return _change(
        person, work_id, code, lambda work: work.with_drafts(work.sparing_others(drafts, seen or {})), at
    )


def check(
    person: Person,
    work_id: int,
    code: str,
    answers: Mapping[str, str],
    *,
    seen: Seen | None = None,
    at: datetime | None = None,
) -> Work:
    """Check answers, and save the verdicts and the mark. They count as handed in `at`, or else now."""
    return _change(
        person, work_id, code, lambda work: work.checked(work.sparing_others(answers, seen or {})), at
    )


def take_help(
    person: Person, work_id: int, code: str, cell: str, rung: int, *, at: datetime | None = None
) -> Work:
    return _change(person, work_id, code, lambda work: work.with_help(cell, rung), at)


def guess(person: Person, work_id: int, code: str, step: str, option: str) -> Work:
    return _change(person, work_id, code, lambda work: guesses.with_guess(work, step, option))


def _read(
    connection: sa.Connection,
    person: Person,
    work_id: int,
    query: sa.Executable,
    at: datetime,
    for_staff: bool = False,
    earlier: _Read | None = None,
) -> _Read:
    """The `earlier` reading itself, if nothing that it rested on has moved."""
    row = connection.execute(query, _parameters(person, work_id)).first()
    if earlier and row == earlier.row and earlier.table_id is None:  # a table's rules lie in other rows
        return earlier
    if row is None:
        if not (0 < work_id < 2**31 and connection.scalar(sa.select(works.c.id).filter_by(id=work_id))):
            raise NotAllowed(
                "This work is no longer here. Its assignment may have been deleted. Reload the page."
            )
        raise NotAllowed("This work belongs to another sign-in. Reload the page.")
    page, digest, origin, boxes, version, table_id, assignment_id, pages_may_be_closed, *rest = row
    mark, (override, *rest) = PartMark(*rest[:_MARK_SIZE]), rest[_MARK_SIZE:]
    terms = None
    if table_id is not None:
        rules, part = table_work.admit(connection, person, table_id, mark.part, at)
    elif page in reflections.PAGES:
        rules, part = Rules(practice=False, help=0), reflections.document(page).part(mark.part)
    elif assignment_id is None:
        if pages_may_be_closed:
            assignments.require_page(person, page)
        rules, part = Rules(tolerance=problems.load(digest).tolerance), shipped.lab(page).parts[0]
    elif page == PREVIEW:
        person.require(*STAFF)
        assignment = assignments.terms_from(rest).assignment
        part = assignment.document.part(mark.part)
        rules = Terms(assignment).rules(assignment.opens_at, part)
    else:
        terms = assignments.terms_from(rest)
        if not for_staff:
            person.require("student")
            assignments.require_questions(terms, at)
        part = terms.assignment.document.part(mark.part)
        rules = terms.rules(at, part)
    if earlier and (row, rules) == (earlier.row, earlier.work.rules):
        return earlier
    work = Work(work_id, page, problems.load(digest), origin, boxes_from_json(boxes), rules, part, version)
    return _Read(work, terms, override, mark, table_id, row)


def _parameters(person: Person, work_id: int) -> dict[str, object]:
    return {"work": work_id if 0 < work_id < 2**31 else 0, "person": person.id}


def _change(
    person: Person, work_id: int, code: str, change: Callable[[Work], Work], at: datetime | None = None
) -> Work:
    """The change is worked out with no lock held, and again if anything that it rested on has moved."""
    arrived = at or now()
    with reading() as connection:
        read = _read(connection, person, work_id, _ROW, arrived)
    while True:
        if code != read.work.problem.code:
            raise ProblemChanged
        after = change(read.work)
        if after.boxes == read.work.boxes:
            flush()  # this may repeat a request that was cut off between its commit and the disk
            return after
        with transaction() as connection:
            if connection.dialect.name != "sqlite":
                # A query that waits for a lock sees joined rows as they were before it waited.
                connection.execute(_LOCK_STANDING, _parameters(person, work_id))
            earlier, read = read, _read(connection, person, work_id, _LOCKED_ROW, arrived, earlier=read)
            if read is earlier:
                _save(connection, person, read, after, arrived)
                return replace(after, version=after.version + 1)


def hand_in(connection: sa.Connection, student: Person, work_id: int, carried: Mapping[str, str]) -> None:
    """Mark a closed exam's typing, as of when it was typed. The student's standing must be locked."""
    read = _read(connection, student, work_id, _LOCKED_ROW, now(), for_staff=True)
    assert read.terms and read.mark.saved_at
    at, work = read.mark.saved_at, replace(read.work, carried=carried)
    if (worth := read.terms.worth(at)) < 1:
        _record_attempts(connection, work, work.marked_when_due(), read.terms.due_at)
    _save(connection, student, read, work.handed_in(worth), at)


def _save(connection: sa.Connection, person: Person, before: _Read, after: Work, at: datetime) -> None:
    if before.terms and before.work.rules.held:
        at = min(at, before.terms.ends_at)  # what arrives in the grace was typed in time
    mark = before.mark.after(before.work, after, at) if before.terms else before.mark._replace(saved_at=at)
    connection.execute(_SAVE, {"work": after.id, "boxes": boxes_to_json(after.boxes), **mark._asdict()})
    _record_attempts(connection, before.work, after, at)
    if before.table_id:
        table_work.announce(connection, before.table_id)
    if (terms := before.terms) and mark.counts_as(terms) != before.mark.counts_as(terms):
        totals.record_one(connection, terms, person.id, before.override, mark, at)


def _record_attempts(connection: sa.Connection, before: Work, after: Work, at: datetime) -> None:
    shared = {
        "work_id": after.id,
        "problem": after.problem.digest,
        "grader_version": GRADER_VERSION,
        "at": at,
    }
    rows = [
        {
            "cell": name,
            "typed": box.typed,
            "status": box.status,
            "mistake": box.mistake,
            "slip": box.slip,
            "help": box.help_seen,
        }
        | shared
        for name in after.problem.ask
        if ((box := after.box(name)).typed, box.status) != (before.box(name).typed, before.box(name).status)
    ]
    if rows:
        connection.execute(_RECORD, rows)

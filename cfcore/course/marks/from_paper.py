"""Marks that were given on paper, entered in the gradebook from a table."""

import re
from dataclasses import dataclass

from cfcore.course.accounts import people
from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.assignments import assignments
from cfcore.course.marks import gradebook
from cfcore.course.roster.headings import recognised
from cfcore.errors import InputError
from cfcore.sheet.rounding import rounded
from cfcore.sheet.words import listed
from cfcore.tables.cells import Table, read_decimal

REASON = "Marked on paper."
_MOST_ROWS = 10_000
_LONGEST_NOTE = 200
_MARK = re.compile(r"marks?|points|score|total|grade", re.IGNORECASE)
_NOT_A_NAME = re.compile(r"q\d.*|code|out of|per cent|diagnosis|notes|section", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    student: Person
    before: float | None
    points: float
    note: str = ""
    """What the marking asked a person to look at."""


def rows_in(source: bytes | str) -> list[list[str]]:
    return Table(source, max_rows=_MOST_ROWS, max_columns=600).rows()


def read(actor: Person, assignment_id: int, table: list[list[str]]) -> tuple[list[Entry], list[str]]:
    """The marks that can be entered, and a sentence on each row that cannot. This changes nothing."""
    actor.require(*STAFF)
    assignment = assignments.get(assignment_id)
    headings, *rows = _from_headings(table)
    marks = [at for at, heading in enumerate(headings) if _MARK.fullmatch(heading)]
    mark_at = _mark_column(headings, marks)
    column = {heading.lower(): at for at, heading in enumerate(headings)}
    naming = [
        at for at, heading in enumerate(headings) if at not in marks and not _NOT_A_NAME.fullmatch(heading)
    ]
    # A row's number or a page's subtotal may well equal somebody's id.
    holds_ids = naming if len(naming) == 1 else [at for at in naming if recognised([headings[at]])]
    spare = [at for at in range(mark_at + 1, len(headings)) if headings[at].lower() in ("", "notes")]
    known, before = people.students_by_name(), gradebook.all_points().get(assignment_id, {})
    found: dict[Person, list[Entry]] = {}
    notes = []
    for row in rows:
        names = [row[at] for at in naming if at in holds_ids or read_decimal(row[at]) is None]
        who = " ".join(filter(None, names))[:80] or "A row with no name"
        matches = [known[key] for key in map(people.name_key, names) if key in known]
        fitting = set.intersection(*matches) if matches else set()
        mark = read_decimal(row[mark_at])
        full = read_decimal(row[column["out of"]]) if "out of" in column else assignment.points
        note = row[column["notes"]][:_LONGEST_NOTE] if "notes" in column else ""
        if len(fitting) != 1:
            why = "fits several students. Give their email" if matches else "is not on the roster"
            notes.append(f"{who}: this {why}.")
        elif row[mark_at].isdecimal() and any(row[at].isdecimal() for at in spare):
            notes.append(f"{who}: the mark seems to be cut in two at a comma. Write it with a point.")
        elif mark is None or not full or not 0 <= mark <= full:
            notes.append(f"{who}: there is no mark from 0 to {full or assignment.points:g}. {note}".strip())
        else:
            student, points = fitting.pop(), rounded(mark / full * assignment.points)
            found.setdefault(student, []).append(Entry(student, before.get(student.id), points, note))
    notes += [f"{student.name}: they have several rows." for student, given in found.items() if given[1:]]
    return [given[0] for given in found.values() if not given[1:]], notes


def enter(actor: Person, assignment_id: int, entries: list[Entry]) -> None:
    """Each becomes an override, so it stands whatever is answered online. All are entered, or none."""
    gradebook.override_each(actor, assignment_id, {each.student.id: each.points for each in entries}, REASON)


def _from_headings(table: list[list[str]]) -> list[list[str]]:
    """The table without any title above it."""
    top = next((at for at, row in enumerate(table) if any(map(_MARK.fullmatch, row))), None)
    if top is None:
        raise InputError("The table needs a row of headings, with Student and Mark among them.")
    if not table[top + 1 :]:
        raise InputError("The table has headings but no marks.")
    return table[top:]


def _mark_column(headings: list[str], candidates: list[int]) -> int:
    chosen = [at for at in candidates if headings[at].lower() == "mark"] or candidates
    if len(chosen) > 1:
        names = listed([headings[at] for at in chosen])
        raise InputError(f"The columns {names} could each hold the marks. Head only the right one Mark.")
    return chosen[0]

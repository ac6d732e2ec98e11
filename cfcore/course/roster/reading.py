"""The students in a roster, with each identity cell as the vendor wrote it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from cfcore.course.roster.headings import folded, words
from cfcore.course.roster.layout import EMAIL, IDENTIFIERS, MOST_ROWS, Layout, read_layout
from cfcore.errors import InputError
from cfcore.tables.cells import left_out

LONGEST_CELL = 300

_NOT_STUDENTS = words(
    """instructor, teacher, editing teacher, non-editing teacher, professor, lecturer, ta, teaching assistant,
    tutor, reader, grader, designer, course builder, observer, manager, admin, administrator, staff, guest,
    TeacherEnrollment, TaEnrollment, DesignerEnrollment, ObserverEnrollment, StudentViewEnrollment,
    trainer/in, dozent, enseignant, profesor, docente, docent"""
)
_GONE = words(
    """no, n, false, unavailable, disabled, inactive, suspended, d, drop, dropped, withdrawn, deleted,
    waitlisted, nein, non, não, nee"""
)
_NO_VALUE = words(", n/a, none, null, nan")
_SECTION_JOINS = re.compile(r",? and |, ")


@dataclass(frozen=True)
class Entry:
    """One student as a file or an LMS lists them. Cells that it does not give are empty."""

    name: str = ""
    first_name: str = ""
    last_name: str = ""
    sortable_name: str = ""
    email: str = ""
    username: str = ""
    student_id: str = ""
    lms_id: str = ""
    section: str = ""  # as written
    sections: tuple[str, ...] = ()
    subject: str = ""  # the LMS's own key for them, in LTI

    @property
    def full_name(self) -> str:
        return self.name or f"{self.first_name} {self.last_name}".strip() or self.sortable_name

    @property
    def login(self) -> str:
        return self.email or self.username or self.student_id or self.lms_id

    @property
    def label(self) -> str:
        if self.full_name and self.login:
            return f"{self.full_name} ({self.login})"
        return self.full_name or self.login or "Someone unnamed"


@dataclass(frozen=True)
class Roster:
    students: list[Entry]
    notes: list[str]  # each row or column that was left out or is in doubt
    unidentified: list[str]  # the text of the lines that gave no student, and might have been one's


def read_roster(
    source: bytes | str, columns: Mapping[str, str] | None = None, sheet: str | None = None
) -> Roster:
    layout = read_layout(source, sheet).with_columns(columns or {})
    if layout.doubt:
        raise InputError(f"{layout.doubt} Add headings, or say with --column, as in --column status=4.")
    return students_in(layout)


def students_in(layout: Layout) -> Roster:
    if not layout.columns.keys() & IDENTIFIERS:
        raise InputError(
            "No column of emails, usernames or student ids was found, and names alone cannot tell people "
            f"apart. Add one, or say which it is. The file has: {', '.join(layout.headings[:12])}."
        )
    students, unidentified, notes = [], list(layout.titles), list(layout.notes)
    if unused := layout.unused:
        notes.append(f"Columns left out, as not needed: {', '.join(unused)}.")
    kinds = set()
    for row in layout.rows:
        entry, role, status = _read_row(layout, row, notes)
        if reason := _reason_to_skip(entry, role, status):
            notes.append(f"{entry.label} was left out: {reason}.")
        elif entry.login:
            students.append(entry)
            kinds.add(f"{role} {status}".strip())
        elif entry.full_name and folded(entry.full_name) != "pointspossible":
            notes.append(f"{entry.label} was left out: the row has no email, username or student id.")
            unidentified.append(" ".join(row))
        else:
            notes.append(left_out(row, "it is no student's"))
    if len(students) > MOST_ROWS:
        raise InputError(f"The roster has more than {MOST_ROWS:,} students, which is the limit.")
    if not students:
        raise InputError(f"The roster lists no students. {' '.join(notes[-3:])}".strip())
    if len(kinds := kinds - {""}) > 1:  # one may be a word for staff, or for dropped, that we do not know
        notes.append(
            f"These roles and statuses were all taken for students: {'; '.join(sorted(kinds))[:200]}."
        )
    groups = "section" in layout.columns and folded(layout.headings[layout.columns["section"]]) == "groups"
    students = _with_sections(students, groups)
    spelt = one_spelling(students)
    before, after = ([name for each in listed for name in each.sections] for listed in (students, spelt))
    changed = {old: new for old, new in zip(before, after, strict=True) if old != new}
    for old, new in changed.items():
        notes.append(f"The section “{old}” is taken to be “{new}”: they differ only in case.")
    return Roster(_once_each(spelt, notes), notes, unidentified)


def student_in(layout: Layout, row: list[str]) -> Entry | None:
    """None for a row of settings, of staff, or of the LMS's test student."""
    entry, role, status = _read_row(layout, row, [])
    return entry if entry.login and not _reason_to_skip(entry, role, status) else None


def _read_row(layout: Layout, row: list[str], notes: list[str]) -> tuple[Entry, str, str]:
    """Who the row lists, their role and their status."""
    cells = {field: _cleaned(field, row[at]) for field, at in layout.columns.items()}
    role, status = cells.pop("role", ""), cells.pop("status", "")
    if (email := cells.get("email")) and not EMAIL.fullmatch(email):
        notes.append(f"“{cells.pop('email')}” is not an email address, so it was not kept.")
    return Entry(**cells), role, status  # type: ignore[arg-type]


def one_spelling(students: Sequence[Entry], known: Iterable[str] = ()) -> list[Entry]:
    """Sections that differ only in case take one spelling: the `known` one, or else the commonest."""
    uses = Counter(section for student in students for section in student.sections)
    spelling = {name.casefold(): name for name, _ in reversed(uses.most_common())}
    spelling |= {name.casefold(): name for name in known}
    return [_in_sections(each, [spelling[name.casefold()] for name in each.sections]) for each in students]


def _in_sections(student: Entry, sections: Sequence[str]) -> Entry:
    """The cell stays as it was written unless the sections change."""
    if tuple(sections) == student.sections:
        return student
    return replace(student, section=", ".join(sections), sections=tuple(sections))


def _cleaned(field: str, cell: str) -> str:
    """A cell without the marks that vendors and spreadsheets put round it."""
    if len(cell) > LONGEST_CELL:
        raise InputError(f"The cell “{cell[:30]}…” is over {LONGEST_CELL} characters long.")
    cell = " ".join(unicodedata.normalize("NFC", cell).split())
    cell = re.sub(r"^'(?=[-=+@])", "", cell)
    if field not in IDENTIFIERS:
        return cell
    if not cell.isascii():
        cell = "".join(letter for letter in cell if unicodedata.category(letter) != "Cf")
    cell = re.sub(r"""^="(.*)"$|^['#]|^mailto:|^<(.*)>$|^(\d+)\.0$""", r"\1\2\3", cell)
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell, re.IGNORECASE):
        raise InputError(f"A spreadsheet has shortened the id “{cell}”. Use the file as the LMS saved it.")
    # "Null" and "Nan" are also names, and so usernames.
    return "" if folded(cell) in (_NO_VALUE[:1] if field == "username" else _NO_VALUE) else cell


def _reason_to_skip(entry: Entry, role: str, status: str) -> str | None:
    if role and all(folded(each) in _NOT_STUDENTS for each in role.split(",")):
        return f"their role is {role}"
    if folded(status) in _GONE:
        return f"their availability or status is “{status}”"
    canvas_test = re.fullmatch(r"[0-9a-f]{40}", entry.username) or (
        folded(entry.full_name) in ("studenttest", "teststudent") and entry.lms_id
    )
    if (canvas_test and not entry.student_id) or entry.username.lower().endswith("_previewuser"):
        return "this is the LMS's test student"
    return None


def _with_sections(students: list[Entry], always_lists: bool) -> list[Entry]:
    """Split "Lab A and Lab B", but not "Networks and Society": a part must be a section by itself."""
    whole = {student.section.casefold() for student in students}

    def split(cell: str) -> tuple[str, ...]:
        if always_lists or ";" in cell:
            return tuple(filter(None, re.split(r"; ?|, " if always_lists else "; ?", cell)))
        for join in _SECTION_JOINS.finditer(cell):
            before, after = cell[: join.start()], cell[join.end() :]
            if before.casefold() in whole:
                return (before, *split(after))
            if after.casefold() in whole:
                return (*split(before), after)
        return (cell,) if cell else ()

    return [replace(student, sections=split(student.section)) for student in students]


def _once_each(students: list[Entry], notes: list[str]) -> list[Entry]:
    """Join the rows of a student who is listed once for each section."""
    kept: list[Entry] = []
    places: dict[tuple[str, str], int] = {}
    for student in students:
        keys = [(field, value.casefold()) for field in IDENTIFIERS if (value := getattr(student, field))]
        shared = next((key for key in keys if key in places), None)
        if shared is None:
            places |= dict.fromkeys(keys, len(kept))
            kept.append(student)
            continue
        earlier = kept[places[shared]]
        cells = [(getattr(earlier, field), getattr(student, field)) for field in ("full_name", *IDENTIFIERS)]
        if any(one.casefold() != other.casefold() for one, other in cells):
            raise InputError(
                f"Two different rows, {earlier.label} and {student.label}, "
                f"share “{getattr(student, shared[0])}”. Correct or remove one of them."
            )
        notes.append(f"{student.label} is listed again, and counts once.")
        kept[places[shared]] = _in_sections(earlier, list(dict.fromkeys(earlier.sections + student.sections)))
    return kept

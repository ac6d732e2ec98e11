"""Marks written into the instructor's own download, whose headings carry the LMS's keys for its columns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from cfcore.course.accounts.people import Person
from cfcore.course.records.grade_files import FORMATS, Cell, Column, GradeFile, Marks, number
from cfcore.course.roster.headings import folded
from cfcore.course.roster.layout import IDENTIFIERS, Layout, read_layout
from cfcore.course.roster.matching import Directory
from cfcore.course.roster.reading import student_in, students_in
from cfcore.errors import InputError
from cfcore.sheet.rounding import rounded
from cfcore.tables.cells import read_decimal

_NOT_POINTS = "Percentage|Letter|Text|Complete|Feedback"
# Each LMS's heading for a column that takes points.
_HEADINGS = {
    "canvas": r"(?P<title>.+) \(\d+\)",
    "blackboard": rf"(?P<title>.+) \[[^:\]]+: (?P<out_of>\d[\d.,]*)( (?!{_NOT_POINTS})[^\]]+)?\] ?\|\d+",
    "brightspace": r"(?P<title>.+) Points Grade( <.*?MaxPoints:(?P<out_of>\d[\d.,]*).*>)?",
    "moodle": rf"(?P<title>.+) \((?!{_NOT_POINTS})\D+\)",
}
_SHOWN = 10
MOST_POINTS = 100_000


class PointsNeeded(InputError):
    """Moodle's download never says what a column is out of, and a guess would give everyone a wrong mark."""


@dataclass(frozen=True)
class Target:
    at: int
    title: str
    out_of: float | None

    def worth(self, typed: str) -> "Target":
        """This column, with the points that a person says it has."""
        points = read_decimal(typed)
        if not points or not 0 < points <= MOST_POINTS or re.search(r",\d{3}", typed):
            raise InputError(f"Give the points of “{self.title}” as a plain number above 0, such as 100.")
        if self.out_of not in (None, points):
            raise InputError(f"Your file says that “{self.title}” is out of {self.out_of:g}, not {points:g}.")
        return replace(self, out_of=points)


@dataclass(frozen=True)
class Download:
    lms: str
    layout: Layout
    targets: list[Target]

    def target_for(self, title: str) -> Target | None:
        """The column of this title. Moodle puts the kind of activity before it, as in "Quiz: Lab 1"."""
        found = [target for target in self.targets if _key(target.title) == _key(title)]
        found = found or [each for each in self.targets if _key(each.title.partition(": ")[2]) == _key(title)]
        return found[0] if len(found) == 1 else None


def _key(title: str) -> str:
    """A heading without case or punctuation, but with "1.1" and "11" kept apart."""
    return folded(re.sub(r"(?<=\d)\W+(?=\d)", "x", title)) or title


def read_download(source: bytes) -> Download:
    layout = read_layout(source)
    if not layout.columns.keys() & IDENTIFIERS:
        raise InputError("This file has no column of emails, usernames or ids. Is it the LMS's gradebook?")
    students_in(layout)  # which refuses a file whose ids are spoilt
    headings = {folded(heading) for heading in layout.headings}
    if "lms_id" in layout.columns:
        lms = "canvas"
    elif headings & {"orgdefinedid", "endoflineindicator"}:
        lms = "brightspace"
    else:
        lms = "blackboard" if any(re.search(r"\|\d+$", heading) for heading in layout.headings) else "moodle"
    possible = _points_possible(layout) or [""] * len(layout.headings)
    targets = [
        Target(at, found["title"], read_decimal(found.groupdict().get("out_of") or possible[at]))
        for at, heading in enumerate(layout.headings)
        if at not in layout.columns.values() and (found := re.fullmatch(_HEADINGS[lms], heading, re.I))
    ]
    if not targets:
        raise InputError(
            "This file has no column for points. Make one for the assignment in your LMS, "
            "then download its gradebook again."
        )
    return Download(lms, layout, targets)


def fill_in(download: Download, marks: Marks, chosen: Mapping[str, Target | None] | None = None) -> GradeFile:
    """Only our students' rows and our columns, so that importing it cannot undo any other change.

    `chosen` says where an assignment's title goes, if not to the column of the same name.
    """
    pairs, notes = _paired(download, marks, chosen or {})
    layout, before, after = download.layout, *_identity_columns(download)
    places = [*before, *(target.at for _, target in pairs), *after]
    found, strangers = _find(layout, marks.students)
    rows, kept = [], 0
    for student, row in found.items():
        cells: list[Cell] = [*row]
        for column, target in pairs:
            if (points := column.points.get(student.id)) is not None:
                scale = (target.out_of or column.out_of) / column.out_of
                cells[target.at] = number(rounded(points * scale))
            else:
                cells[target.at] = _left_alone(row[target.at])
                kept += cells[target.at] != ""
        rows.append([cells[at] for at in places])
    if kept:
        notes.append(f"Marks in your file that are missing here were left as they are: {kept}.")
    if strangers:
        more = f" and {len(strangers) - _SHOWN} more" if len(strangers) > _SHOWN else ""
        notes.append(f"In your file but not among these students: {'; '.join(strangers[:_SHOWN])}{more}.")
    headings = [[row[at] for at in places] for row in (layout.headings, _points_possible(layout)) if row]
    unmatched = [student for student in marks.students if student not in found]
    why = "Your file has no row that is certainly theirs."
    return GradeFile(headings, rows, unmatched, why, notes, quote_all=download.lms == "blackboard")


def _paired(
    download: Download, marks: Marks, chosen: Mapping[str, Target | None]
) -> tuple[list[tuple[Column, Target]], list[str]]:
    pairs, notes = [], []
    for column in marks.columns:
        if (target := chosen.get(column.title, download.target_for(column.title))) is None:
            notes.append(f"“{column.title}” has no column in your file, so it is left out.")
            continue
        pairs.append((column, target))
        if target.out_of and target.out_of != column.out_of:
            there = f"{target.out_of:g} in {FORMATS[download.lms].name}"
            notes.append(f"“{column.title}” is out of {column.out_of:g} here and {there}, so it is scaled.")
    if not pairs:
        titles = ", ".join(f"“{target.title}”" for target in download.targets[:_SHOWN])
        raise InputError(
            f"Choose a column to fill, since none has an assignment's name. The file has {titles}."
        )
    if len({target.at for _, target in pairs}) < len(pairs):
        raise InputError("Two assignments would go into one column. Choose a column for each.")
    if unknown := [f"“{target.title}”" for _, target in pairs if target.out_of is None]:
        raise PointsNeeded(
            f"Your file does not say how many points {' or '.join(unknown)} is out of. "
            f"Look in {FORMATS[download.lms].name}, so that the marks can be scaled to fit."
        )
    return pairs, notes


def _identity_columns(download: Download) -> tuple[list[int], list[int]]:
    """The columns that identify a student: those before the marks, and those after."""
    layout = download.layout
    if download.lms == "brightspace":
        keys = sorted(at for name, at in layout.columns.items() if name in ("student_id", "username"))
        return keys, [
            at for at, heading in enumerate(layout.headings) if folded(heading) == "endoflineindicator"
        ]
    # Canvas reads them by position, so those between the ones that we know stay too.
    known, first_mark = set(layout.columns.values()), download.targets[0].at
    last = max((at for at in known if at < first_mark), default=-1)
    return sorted({*range(last + 1), *known}), []


def _find(layout: Layout, students: list[Person]) -> tuple[dict[Person, list[str]], list[str]]:
    """Each student's row, by the rules of a roster import, and who else the file lists."""
    directory, found, strangers = Directory(students), {}, []
    for row in layout.rows:
        if not (entry := student_in(layout, row)):
            continue
        try:
            student = directory.find(entry)
        except InputError:
            student = None
        if student:
            found[student] = row
        else:
            strangers.append(entry.label)
    return found, strangers


def _left_alone(cell: str) -> Cell:
    """A mark or an excusal stays. A word such as "Needs Grading" is not for importing."""
    points = read_decimal(cell)
    if points is not None and points < 0:
        return number(points)  # as text it would be taken for a formula
    return cell if points is not None or cell == "EX" else ""


def _points_possible(layout: Layout) -> list[str] | None:
    row = next((row for row in layout.rows[:3] if "pointspossible" in map(folded, row)), None)
    return row and [f"    {cell}" if folded(cell) == "pointspossible" else cell for cell in row]

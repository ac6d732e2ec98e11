"""How a class did on each question of an assignment, and which misconceptions were commonest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import sqlalchemy as sa

from cfcore.course.accounts import people
from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database import problems
from cfcore.course.database.connections import reading
from cfcore.course.database.schema.assignments import standings
from cfcore.course.database.schema.work import attempts, works
from cfcore.course.reteaching import misconceptions, timing
from cfcore.course.reteaching.misconceptions import Misconception, WrongAnswer
from cfcore.course.work.box import EARNING
from cfcore.course.work.history import ASSIGNED_WORK
from cfcore.documents.parts import Choice, Part, Written
from cfcore.documents.problem_part import ProblemPart
from cfcore.grading.typed import Unreadable, read_number
from cfcore.sheet.family import family_for
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import short
from cfcore.sheet.words import capitalised

_WORKS = sa.select(
    works.c.id, works.c.person_id, works.c.part, works.c.problem, works.c.share, works.c.saved_at
).where(ASSIGNED_WORK)
_ATTEMPTS = (
    sa.select(attempts.c.work_id, attempts.c.problem, attempts.c.cell, attempts.c.typed, attempts.c.mistake)
    .add_columns(sa.func.coalesce(attempts.c.regraded, attempts.c.status), attempts.c.help, attempts.c.at)
    .join_from(works, attempts)
    .where(ASSIGNED_WORK)
    .order_by(attempts.c.id)
)
_STARTS = sa.select(standings.c.person_id, standings.c.started_at).where(
    standings.c.assignment_id == sa.bindparam("assignment"), standings.c.started_at.is_not(None)
)


@dataclass(frozen=True)
class Question:
    """One box where the class shares a problem. Where problems differ, all the boxes of one kind."""

    name: str
    students: int
    """How many answered."""
    first_try: float | None = None
    """The share of answers that were right at once, without help. None where nothing is right or wrong."""
    in_the_end: float | None = None
    note: str = ""


@dataclass(frozen=True)
class PartReport:
    part: Part
    questions: list[Question]
    minutes: list[float]
    """Each student's, where it is known."""


@dataclass(frozen=True)
class Report:
    assignment: Assignment
    students: int
    answered: int
    parts: list[PartReport]
    minutes: list[float]
    misconceptions: list[Misconception]
    """The commonest first."""


class _Work(NamedTuple):
    student: int
    part: str
    problem: str
    share: float | None
    saved_at: datetime | None


@dataclass(slots=True)
class _Box:
    """One student's answers to one box."""

    student: int
    cell: str
    is_shared: bool
    first: str
    right_at_once: bool = False
    changed: bool = False
    right: bool = False
    wrong: list[str] = field(default_factory=list)


def report(actor: Person, assignment_id: int, section: str | None = None) -> Report:
    """Dropped students, staff's previews and problems since replaced are left out."""
    actor.require(*STAFF)
    assignment, key = assignments.get(assignment_id), {"assignment": assignment_id}
    students = {student.id for student in people.students(section)}
    with reading() as connection:
        theirs = {
            row[0]: _Work(*row[1:]) for row in connection.execute(_WORKS, key).all() if row[1] in students
        }
        made = connection.execute(_ATTEMPTS, key).all()
        starts = {row.person_id: row.started_at for row in connection.execute(_STARTS, key)}
    document = assignment.document
    shared = {"1": problems.load(assignment.problem)} if assignment.problem else document.fixed
    digests = {part: problem.digest for part, problem in shared.items()}
    choices = {part.key for part in document.parts if isinstance(part, Choice)}

    boxes: defaultdict[str, dict[tuple[int, str], _Box]] = defaultdict(dict)
    moments: defaultdict[int, dict[datetime, str]] = defaultdict(dict)
    wrong_answers = []
    for work_id, problem, cell, typed, mistake, status, help_seen, at in made:
        if (work := theirs.get(work_id)) is None or work.problem != problem:
            continue
        moments[work.student][at] = work.part
        right = status in EARNING
        if not right and status != "wrong":  # unreadable or imprecise, which costs no try
            continue
        if (box := boxes[work.part].get((work_id, cell))) is None:
            box = _Box(work.student, cell, problem == digests.get(work.part), typed)
            boxes[work.part][work_id, cell] = box
        box.right, box.changed = right, box.changed or typed != box.first
        box.right_at_once |= right and not box.changed and not help_seen
        if not right:
            box.wrong.append(typed)
            if mistake or work.part in choices:
                wrong_answers.append(WrongAnswer(work.student, work.part, problem, cell, typed, mistake))
    saved = defaultdict(list)
    for work in theirs.values():
        if work.saved_at:
            moments[work.student][work.saved_at] = work.part
            saved[work.part].append(work.share)

    whole, by_part = timing.minutes(moments, starts)
    parts = [
        PartReport(
            part,
            _questions(part, shared.get(part.key), boxes[part.key].values(), saved[part.key]),
            by_part.get(part.key, []),
        )
        for part in document.parts
    ]
    commonest = misconceptions.commonest(document, wrong_answers)
    return Report(assignment, len(students), len(moments), parts, whole, commonest)


def _questions(
    part: Part, shared: Problem | None, boxes: Iterable[_Box], shares: Sequence[float | None]
) -> list[Question]:
    if isinstance(part, ProblemPart):
        return [_rates(name, own) for name, own in _by_question(part, shared, boxes).items()]
    if isinstance(part, Written):
        marks = [share * part.points for share in shares if share is not None]
        mean = f", with a mean of {short(fmean(marks), 2)} out of {part.points:g}" if marks else ""
        return [
            Question("Writing", len(shares), note=f"{len(marks):,} marked{mean}" if part.by_staff else "")
        ]
    boxes = list(boxes)
    if isinstance(part, Choice):
        chosen = Counter(letter for box in boxes for letter in part.letters_in(box.first))
        note = "First chosen: " + ", ".join(f"{letter} by {chosen[letter]:,}" for letter in part.lettered)
        return [Question("Poll", len(boxes), note=note) if part.is_poll else _rates("Choice", boxes, note)]
    wrong = Counter(value for box in boxes for value in set(map(_as_number, box.wrong))).most_common(1)
    note = "".join(f"Commonest wrong answer: {value}, by {count:,}" for value, count in wrong if count > 1)
    return [_rates("Number", boxes, note)]


def _by_question(
    part: ProblemPart, shared: Problem | None, boxes: Iterable[_Box]
) -> Mapping[str, list[_Box]]:
    """In the order of working."""
    family = shared.family if shared else family_for(part.fields["method"])
    by_cell: dict[str, list[_Box]] = {name: [] for name in shared.ask} if shared else {}
    by_kind: dict[str, list[_Box]] = {name: [] for name in family.kinds}
    for box in boxes:
        (by_cell[box.cell] if box.is_shared else by_kind[box.cell.partition("(")[0]]).append(box)
    named = {cell.prompt: by_cell[cell.name] for cell in shared.asked} if shared else {}
    for name, own in by_kind.items():
        if own:
            noun = capitalised(family.kinds[name].noun)
            named.setdefault(f"{noun}, on a replacement problem" if shared else noun, []).extend(own)
    return named or {"Problem": []}


def _rates(name: str, boxes: Sequence[_Box], note: str = "") -> Question:
    if not boxes:
        return Question(name, 0)
    first_try, in_the_end = fmean([box.right_at_once for box in boxes]), fmean([box.right for box in boxes])
    return Question(name, len({box.student for box in boxes}), first_try, in_the_end, note)


@lru_cache(maxsize=4096)
def _as_number(typed: str) -> str:
    """One spelling for 0.5, .50 and 1/2."""
    try:
        return short(read_number(typed).value, 4)
    except Unreadable:  # an earlier release read it
        return typed

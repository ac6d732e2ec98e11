"""How a class is getting on with an assignment, just now."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

import sqlalchemy as sa

from cfcore.course.accounts import people
from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.assignments.terms import Terms
from cfcore.course.database.connections import now, reading
from cfcore.course.database.schema.work import attempts, problems, works
from cfcore.course.work import totals
from cfcore.course.work.box import UNTOUCHED, Box, boxes_to_watch
from cfcore.course.work.history import ASSIGNED_WORK
from cfcore.course.work.progress import SKILLS, question_for, slip_in_words
from cfcore.documents.one_box import ONE_BOX
from cfcore.documents.parts import Part, Written
from cfcore.documents.problem_part import ProblemPart
from cfcore.sheet.family import Family, family_for

STUCK_AFTER_TRIES = 3
QUIET = (timedelta(minutes=5), timedelta(hours=1))
"""Silence after a wrong answer, for long enough to mean trouble but not that they have gone home."""

_WORKS = (
    sa.select(works.c.person_id, works.c.part, works.c.boxes, problems.c.content)
    .join(problems, problems.c.digest == works.c.problem)
    .where(ASSIGNED_WORK, works.c.boxes != "{}")
)
_LATEST = (
    sa.select(works.c.person_id, sa.func.max(attempts.c.at).label("at"))
    .join_from(works, attempts)
    .where(ASSIGNED_WORK)
    .group_by(works.c.person_id)
    .subquery()
)
_LAST_CHECKS = (
    sa.select(works.c.person_id, works.c.part, attempts.c.cell, attempts.c.at)
    .join_from(_LATEST, works, works.c.person_id == _LATEST.c.person_id)
    .join(attempts, (attempts.c.work_id == works.c.id) & (attempts.c.at == _LATEST.c.at))
    .where(ASSIGNED_WORK)
    .order_by(attempts.c.id)
)
_MISTAKES_MADE = (
    sa.select(works.c.person_id, works.c.part, attempts.c.cell, attempts.c.mistake, attempts.c.slip)
    .join_from(works, attempts)
    .where(ASSIGNED_WORK, works.c.boxes != "{}", attempts.c.regraded.is_(None))
    .where(attempts.c.mistake.is_not(None) | attempts.c.slip.is_not(None))
)


@dataclass(frozen=True)
class StepProgress:
    """How many students are at one step. Their problems differ, but the steps are the same."""

    name: str
    done: int
    trying: int


@dataclass(frozen=True)
class CommonMistake:
    step: str
    question: str
    now: int
    """Students who have it in a box now."""
    so_far: int


@dataclass(frozen=True)
class Stuck:
    student: Person
    cell: str
    box: Box
    question: str
    """About their mistake or slip, if it was found."""
    why: str
    last_check: datetime


@dataclass(frozen=True)
class ClassProgress:
    students: int
    finished: int
    unfinished: int
    """Those who began, and for whom it closed before they were done."""
    not_begun: tuple[Person, ...]
    steps: tuple[StepProgress, ...]
    mistakes: tuple[CommonMistake, ...]
    """Misconceptions, which are worth a word to the whole room."""
    slips: tuple[CommonMistake, ...]
    """Slips in working whose method was right."""
    stuck: tuple[Stuck, ...]
    """Whoever checked last comes first."""
    unmarked: bool
    """Whether it is an exam that somebody may still sit, so that no answer has a verdict."""

    @property
    def working(self) -> int:
        return self.students - self.finished - self.unfinished - len(self.not_begun)


class _LastCheck(NamedTuple):
    part: str
    at: datetime
    cells: list[str]
    """Those that got a new verdict, in the order in which they are asked."""


class _Fault(NamedTuple):
    student: int
    part: "_Part"
    cell: str
    mistake: str | None
    slip: str | None

    def in_words(self) -> str:
        if self.mistake:
            return question_for(self.part.method, self.cell, self.mistake)
        return slip_in_words(self.slip) if self.slip else ""


def class_progress(actor: Person, assignment_id: int, section: str | None = None) -> ClassProgress:
    actor.require(*STAFF)
    assignment, at = assignments.get(assignment_id), now()
    parts = {part.key: _Part(assignment, part) for part in assignment.document.parts}
    students = {student.id: student for student in people.students(section)}
    which = {"assignment": assignment_id}
    with reading() as connection:
        rows = [row for row in connection.execute(_WORKS, which).all() if row.person_id in students]
        made = connection.execute(_MISTAKES_MADE, which).all()
        last_checks: dict[int, _LastCheck] = {}
        for who, key, cell, checked_at in connection.execute(_LAST_CHECKS, which).all():
            last_checks.setdefault(who, _LastCheck(key, checked_at, [])).cells.append(cell)
        terms = {who: own for who, _, _, own in totals.standings_on(connection, assignment)}
    closed_for = {who for who, own in terms.items() if own.phase(at) == "closed"}
    steps: defaultdict[str, Counter[str]] = defaultdict(Counter)
    standing: list[_Fault] = []
    parts_done: Counter[int] = Counter()
    stuck, asked_in = [], cache(lambda content: json.loads(content)["ask"])
    for person_id, key, text, content in rows:
        stored, part = boxes_to_watch(text), parts[key]
        boxes = {name: stored.get(name, UNTOUCHED) for name in asked_in(content)}
        parts_done[person_id] += all(map(part.is_done, boxes.values()))
        for step, state in part.states(boxes).items():
            steps[step][state] += 1
        wrong = {name: box for name, box in boxes.items() if box.status == "wrong"}
        standing += [_Fault(person_id, part, name, box.mistake, box.slip) for name, box in wrong.items()]
        if (last := last_checks.get(person_id)) and last.part == key and person_id not in closed_for:
            stuck += _stuck_at(students[person_id], terms[person_id], part, wrong, last, at)
    ever = [_Fault(who, parts[key], *rest) for who, key, *rest in made if who in students]
    begun = {row[0] for row in rows} | {who for who in students if who in terms and terms[who].started_at}
    finished = {who for who, done in parts_done.items() if done == len(parts)}
    return ClassProgress(
        len(students),
        len(finished),
        len((begun & closed_for) - finished),
        tuple(student for student in students.values() if student.id not in begun),
        tuple(
            StepProgress(step, steps[step]["done"], steps[step]["trying"])
            for part in parts.values()
            for step in part.steps.values()
            if step in steps
        ),
        _commonest(standing, ever, lambda fault: fault.mistake),
        _commonest(standing, ever, lambda fault: fault.slip),
        tuple(sorted(stuck, key=lambda entry: entry.last_check, reverse=True)),
        assignments.terms(assignment_id).open_to_some(at),
    )


class _Part:
    """One part of the assignment, as the live view names and counts it."""

    def __init__(self, assignment: Assignment, part: Part) -> None:
        self.label = f"Question {part.key}" if assignment.text else ""
        self.attempts = part.attempts or assignment.attempts
        self.has_verdicts = not (assignment.exam or isinstance(part, Written))
        self.family: Family = ONE_BOX.family
        self.method = None
        if isinstance(part, ProblemPart):
            method = part.fixed.method.to_spec() if part.fixed else part.fields["method"]
            self.family = family_for(method)
            self.method = self.family.method(method)
        self.steps = {topic: self._name(topic.key) for topic in self.family.topics}
        self.step_of = cache(lambda cell: self.steps[self.family.topic_of[self.family.kind_of(cell)]])

    def is_done(self, box: Box) -> bool:
        return box.earned if self.has_verdicts else bool(box.draft.strip())

    def states(self, boxes: dict[str, Box]) -> dict[str, str]:
        by_step: dict[str, list[Box]] = {}
        for name, box in boxes.items():
            by_step.setdefault(self.step_of(name), []).append(box)
        return {
            step: "done"
            if all(map(self.is_done, own))
            else "trying"
            if any(box.draft for box in own)
            else "ahead"
            for step, own in by_step.items()
        }

    def box_name(self, cell: str) -> str:
        return f"{cell} in {self.label.lower()}" if self.label else cell

    def _name(self, step: str) -> str:
        own = "" if self.method is None else SKILLS.get(step, step.capitalize())
        return ": ".join(filter(None, (self.label, own)))


def _stuck_at(
    student: Person, terms: Terms, part: _Part, wrong: dict[str, Box], last: _LastCheck, at: datetime
) -> list[Stuck]:
    """At most one box, in the step that they last checked. They have moved on from any other."""
    here = [name for name in wrong if part.step_of(name) == part.step_of(last.cells[0])]
    limit = part.attempts and part.attempts + terms.extra_attempts
    for name in sorted(
        [name for name in here if name in last.cells] or here, key=lambda name: -wrong[name].tries
    ):
        box = wrong[name]
        if why := _why_stuck(box, limit, at - last.at):
            question = _Fault(student.id, part, name, box.mistake, box.slip).in_words()
            return [Stuck(student, part.box_name(name), box, question, why, last.at)]
    return []


def _why_stuck(box: Box, limit: int | None, quiet: timedelta) -> str:
    if limit and box.tries >= limit and not box.free_update:
        return "Out of attempts"
    if box.tries >= STUCK_AFTER_TRIES and not box.is_outdated:
        return f"{box.tries} wrong tries"
    return f"Quiet for {quiet.seconds // 60} min" if QUIET[0] <= quiet <= QUIET[1] else ""


def _commonest(
    standing: list[_Fault],
    ever: list[_Fault],
    counts: Callable[[_Fault], object],
) -> tuple[CommonMistake, ...]:
    """A student counts once for each step and fault, however many boxes had it."""

    def students_with(faults: list[_Fault]) -> Counter[tuple[str, str]]:
        each = {(f.student, f.part.step_of(f.cell), f.in_words()) for f in filter(counts, faults)}
        return Counter((step, words) for _, step, words in each)

    current, so_far = students_with(standing), students_with(standing + ever)
    common = (CommonMistake(*key, current[key], so_far[key]) for key in so_far)
    return tuple(sorted(common, key=lambda each: (-each.now, -each.so_far, each.question)))

"""Changing an assignment or marking it again. Both are previewed, and neither lowers a mark unasked."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields, replace
from datetime import datetime
from functools import partial
from itertools import groupby
from math import inf
from typing import NamedTuple

import sqlalchemy as sa

from cfcore.course.accounts import audit, people
from cfcore.course.accounts.people import STAFF, Person, Role
from cfcore.course.assignments import assignments, dates, standing_store
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.assignments.issuing import ASSIGNED
from cfcore.course.assignments.standing_store import Entry, Waiting, adjustment_after, counted_share
from cfcore.course.assignments.terms import Terms
from cfcore.course.database import problems
from cfcore.course.database.connections import execute_each, now, reading
from cfcore.course.database.schema.assignments import assignments as settings
from cfcore.course.database.schema.work import attempts, works
from cfcore.course.marks import class_wide, writing
from cfcore.course.marks.carrying import with_carried
from cfcore.course.marks.remarking import UNRECORDED, Judge, Remarked, remarked
from cfcore.course.work import history, totals
from cfcore.course.work.box import boxes_from_json, boxes_to_json
from cfcore.course.work.history import Attempt
from cfcore.course.work.totals import PartMark, Students
from cfcore.course.work.work import Work
from cfcore.errors import InputError
from cfcore.recommender.arithmetic import EPSILON
from cfcore.sheet import remembered
from cfcore.sheet.problem import Problem

_WEIGHING = {"due_at", "late_worth", "help_costs", "sections", "minutes", "text"}
_SAVE_BOXES = works.update().where(works.c.id == sa.bindparam("work")).values(version=works.c.version + 1)
_SAVE_STATUS = attempts.update().where(attempts.c.id == sa.bindparam("attempt"))


class PartBasis(NamedTuple):
    work_id: int
    problem: str
    boxes: str
    mark: PartMark


class MarkBasis(NamedTuple):
    """All that one student's mark rests on, besides the attempts that the boxes sum up."""

    person_id: int
    earned: float | None
    override: float | None
    terms: Terms
    """Under the settings being planned."""
    parts: tuple[PartBasis, ...]


Outcome = Mapping[int, Remarked]
"""By work, for the parts that come out differently."""


class Rows(NamedTuple):
    """What `save` writes for one student."""

    standing: Entry
    works: list[dict[str, object]]
    statuses: list[dict[str, object]]
    attempts: list[dict[str, object]]


@dataclass(frozen=True)
class Change:
    student: Person
    before: float | None
    after: float | None
    """With every box marked afresh."""
    gently: float | None
    """With no box losing anything."""
    drops: bool


@dataclass(frozen=True)
class RegradePlan:
    was: Assignment
    assignment: Assignment
    problem: Problem | None
    regrade: bool
    """Whether the grader runs again. Otherwise recorded verdicts stand, and are only weighed again."""
    weigh: bool = False
    """Whether to weigh them again even though no setting asks for it."""
    changes: tuple[Change, ...] = ()
    reopens: bool = False
    """Whether students who could see the solutions, or their exam's verdicts, could then answer again."""
    releases: bool = False
    """Whether the solutions would be out at once, as after a slip in a date."""
    seen: Mapping[int, tuple[MarkBasis, Outcome]] | None = None

    @property
    def edited(self) -> list[str]:
        names = [field.name for field in fields(Assignment)]
        return [name for name in names if getattr(self.was, name) != getattr(self.assignment, name)]

    @property
    def drops(self) -> list[Change]:
        return [change for change in self.changes if change.drops]

    @property
    def needs_confirming(self) -> bool:
        return bool(self.changes) or self.reopens or self.releases

    @property
    def roles(self) -> tuple[Role, ...]:
        """Who may carry it out."""
        return ("instructor",) if self.changes else STAFF

    @property
    def remarks(self) -> bool:
        switches_late = bool(self.was.late_until) != bool(self.assignment.late_until)
        return self.regrade or self.weigh or switches_late or not _WEIGHING.isdisjoint(self.edited)


def preview(
    actor: Person,
    assignment: Assignment,
    problem: Problem | None = None,
    *,
    regrade: bool = False,
    was: Assignment | None = None,
) -> RegradePlan:
    """What saving these settings would do to marks. It changes nothing. A new key implies a regrade.

    `was` is the version that the settings were made from, if that may no longer be the stored one.
    """
    actor.require(*STAFF)
    old = assignments.terms(assignment.id)
    was, new = was or old.assignment, assignments.prepared(assignment, problem, old.assignment)
    _require_same_problems(was, new)
    at = now()
    lengthens = new.span[1] > was.span[1] or (new.minutes or inf) > (was.minutes or inf)
    reopens = (
        (old.released(at) or (old.some_marks_are_out and lengthens))
        and at <= new.span[1]
        and was.source == new.source
    )
    releases = replace(old, assignment=new).released(at) and not old.released(at)
    plan = RegradePlan(
        was, new, problem, regrade or _keys(new) != _keys(was), reopens=reopens, releases=releases
    )
    if not (plan.remarks or "points" in plan.edited):
        return plan
    with reading() as connection:
        bases = _bases(connection, plan)
        outcomes = _outcomes(connection, plan, bases)
        everyone = people.members(connection, dropped=True)
    seen = {basis.person_id: (basis, outcomes[basis.person_id]) for basis in bases}
    changes = (_change(plan, student, *seen[student.id]) for student in everyone if student.id in seen)
    return replace(plan, changes=tuple(filter(None, changes)), seen=seen)


def apply(actor: Person, plan: RegradePlan, *, lower: bool = False) -> None:
    """Carry out a plan. Only with `lower` does anyone lose marks, and then only as the plan showed."""
    actor.require(*plan.roles)
    new = plan.assignment
    with class_wide.worked_out(new.id, partial(_as_planned, plan, lower)) as (connection, stored, rows):
        if stored != plan.was:
            raise InputError("Someone changed this assignment meanwhile. Look it over, and try again.")
        _require_same_problems(plan.was, new)
        if plan.problem:
            problems.store(connection, plan.problem)
        if new.source != plan.was.source:
            connection.execute(works.delete().where(works.c.assignment_id == new.id))
        writing.drop_outdated_rubrics(connection, plan.was, new)
        connection.execute(settings.update().where(settings.c.id == new.id), assignments.row_of(new))
        save(connection, rows.values())
        audit.log(connection, actor, *_for_the_log(plan, lower))


def if_extended(
    connection: sa.Connection, assignment: Assignment, students: Collection[int], until: datetime | None
) -> dict[int, Rows]:
    """The rows that give these students an extension, and give back what lateness cost them."""
    plan = RegradePlan(assignment, assignment, None, regrade=False, weigh=True)
    bases = _bases(connection, plan, students, lambda terms: replace(terms, extended_until=until))
    outcomes = _outcomes(connection, plan, bases)
    return {
        basis.person_id: _rows(assignment, basis, outcomes[basis.person_id], False, extended_until=until)
        for basis in bases
    }


def save(connection: sa.Connection, rows: Collection[Rows]) -> None:
    standing_store.record(connection, (each.standing for each in rows))
    execute_each(connection, _SAVE_BOXES, (row for each in rows for row in each.works))
    execute_each(connection, _SAVE_STATUS, (row for each in rows for row in each.statuses))
    execute_each(connection, attempts.insert(), (row for each in rows for row in each.attempts))


def _keys(assignment: Assignment) -> list[object]:
    """What verdicts rest on, besides the problems."""
    parts = assignment.document.parts
    return [assignment.tolerance, *((part.key_in_words, getattr(part, "tolerance", None)) for part in parts)]


def _require_same_problems(was: Assignment, new: Assignment) -> None:
    pairs = zip(new.document.parts, was.document.parts, strict=False)
    changed = [part for part, earlier in pairs if not part.keeps_answers_to(earlier)]
    if ((was.source, was.exam) == (new.source, new.exam) and not changed) or not assignments.begun(was.id):
        return
    if was.exam != new.exam:
        raise InputError("Students have begun, so it cannot become or stop being an exam. Set a copy.")
    if was.text and new.text:
        line = (changed or new.document.parts[-1:])[0].line
        raise InputError(
            f"line {line}: Students have begun, so parts and options cannot be added, removed or moved, "
            "nor problems changed. Wording, points and keys can change. For anything more, set a copy."
        )
    raise InputError(
        "Students have begun, so the problems cannot change. Replace one student's, or set a copy."
    )


def _bases(
    connection: sa.Connection,
    plan: RegradePlan,
    students: Students = None,
    amended: Callable[[Terms], Terms] = lambda terms: terms,
) -> list[MarkBasis]:
    assignment = plan.assignment
    query = sa.select(works.c.person_id, works.c.id, works.c.problem, works.c.boxes, *totals.PART_COLUMNS)
    parts: dict[int, list[PartBasis]] = {}
    for who, work_id, problem, boxes, *mark in connection.execute(
        totals.theirs(query, assignment.id, students)
    ):
        parts.setdefault(who, []).append(PartBasis(work_id, problem, boxes, PartMark(*mark)))
    # With several parts, what was kept is the total of them all, which one part's attempts cannot give.
    weighs_kept = plan.remarks and len(assignment.document.parts) == 1
    replaced = history.on_kept_problems(connection, assignment.id, students) if weighs_kept else {}
    bases = []
    for who, earned, override, terms in totals.standings_on(connection, assignment, students):
        own = tuple(parts.get(who, ())) if assignment.source == plan.was.source else ()
        made = replaced.get(own[0].work_id, []) if own else []
        bases.append(MarkBasis(who, earned, override, _kept_again(amended(terms), made), own))
    return bases


def _kept_again(terms: Terms, made: list[Attempt]) -> Terms:
    """Replaced problems' verdicts stand, and are weighed again. A mark kept as a minimum never falls."""
    for digest, on_one in groupby(made, lambda attempt: attempt.problem):
        blank = Work(0, ASSIGNED, problems.load(digest), None, {}, terms.rules(now()))
        if outcome := remarked(blank, terms, list(on_one), judge=None):
            terms = replace(terms, kept=max(terms.kept, outcome.afresh.work.mark))
    return terms


def _remarked(
    plan: RegradePlan,
    basis: MarkBasis,
    issued: Mapping[str, Problem],
    made: Mapping[int, list[Attempt]],
    judge: Judge | None,
) -> Outcome:
    if not any(each.work_id in made for each in basis.parts):
        return {}
    document, loaded, outcome = plan.assignment.document, [], {}
    for work_id, digest, boxes, mark in basis.parts:
        part = document.part(mark.part)
        rules = basis.terms.rules(now(), part)
        loaded.append(Work(work_id, ASSIGNED, issued[digest], None, boxes_from_json(boxes), rules, part))
    for work, each in zip(with_carried(document, loaded), basis.parts, strict=True):
        attempts = None if each.mark.waiting else made.get(work.id)
        if attempts and (different := remarked(work, basis.terms, attempts, judge)):
            outcome[work.id] = different
    return outcome


def _outcomes(connection: sa.Connection, plan: RegradePlan, bases: list[MarkBasis]) -> dict[int, Outcome]:
    students = [basis.person_id for basis in bases]
    made = history.of_assignment(connection, plan.assignment.id, students) if plan.remarks else {}
    holders = Counter(each.problem for basis in bases for each in basis.parts if made)
    issued, judge, outcomes = problems.load_many(holders), Judge() if plan.regrade else None, {}
    for basis in bases:
        outcomes[basis.person_id] = _remarked(plan, basis, issued, made, judge)
        for each in basis.parts:
            if holders[each.problem] == 1:
                remembered.forget(issued.pop(each.problem))
    return outcomes


class _Shares(NamedTuple):
    earned: float | None
    adjustment: float
    """What is left of a reply's."""
    waiting: Waiting
    kept: float


def _shares(basis: MarkBasis, outcome: Outcome, lower: bool) -> _Shares:
    marks = [
        mark._replace(share=outcome[work_id].chosen(lower).work.best_total) if work_id in outcome else mark
        for work_id, _, _, mark in basis.parts
    ]
    (earned, waiting), kept, was = totals.total(basis.terms, marks), basis.terms.kept, basis.earned or 0
    # Other points for a part, or lateness on writing, can lower a total though no box loses anything.
    # A total that is still waiting was never their mark.
    if not (lower or waiting) and (earned or 0) < was - EPSILON:
        earned = kept = was
    return _Shares(earned, adjustment_after(basis.terms.adjustment, basis.earned, earned), waiting, kept)


def _change(plan: RegradePlan, student: Person, basis: MarkBasis, outcome: Outcome) -> Change | None:
    before = counted_share(basis.earned, basis.override, basis.terms.adjustment)
    both = (_shares(basis, outcome, lower) for lower in (True, False))
    after, gently = (counted_share(each.earned, basis.override, each.adjustment) for each in both)
    points = (
        plan.was.points_for(before),
        plan.assignment.points_for(after),
        plan.assignment.points_for(gently),
    )
    drops = (after or 0) < (before or 0) - EPSILON
    return Change(student, *points, drops) if len(set(points)) > 1 else None


def _as_planned(
    plan: RegradePlan, lower: bool, connection: sa.Connection, students: Students
) -> dict[int, Rows]:
    if plan.seen is None:
        return {}
    bases, shown = _bases(connection, plan, students), {change.student.id: change for change in plan.changes}
    worked_on = [basis for basis in bases if basis != plan.seen.get(basis.person_id, (None, {}))[0]]
    outcomes = {who: outcome for who, (_, outcome) in plan.seen.items()}
    outcomes |= _outcomes(connection, plan, worked_on)
    rows = {}
    for basis in bases:
        outcome, change = outcomes[basis.person_id], shown.get(basis.person_id)
        as_shown = change is not None and change == _change(plan, change.student, basis, outcome)
        rows[basis.person_id] = _rows(plan.assignment, basis, outcome, lower and as_shown)
    return rows


def _rows(assignment: Assignment, basis: MarkBasis, outcome: Outcome, lower: bool, **cells: object) -> Rows:
    earned, adjustment, waiting, kept = _shares(basis, outcome, lower)
    entry = standing_store.entry(assignment, basis.person_id, earned, basis.override, adjustment, waiting)
    rows = Rows(entry | {"kept": kept} | cells, [], [], [])
    for work_id, part in outcome.items():
        work, made = part.chosen(lower)
        rows.works.append({"work": work_id, "boxes": boxes_to_json(work.boxes), "share": work.best_total})
        for attempt in made:
            if attempt.id == UNRECORDED:
                rows.attempts.append({name: cell for name, cell in attempt._asdict().items() if name != "id"})
            else:
                rows.statuses.append({"attempt": attempt.id, "regraded": attempt.regraded})
    return rows


def _for_the_log(plan: RegradePlan, lower: bool) -> tuple[str, str]:
    details = [_edit_in_words(plan, name) for name in plan.edited]
    if plan.changes:
        changed = sum(change.before != (change.after if lower else change.gently) for change in plan.changes)
        details.append(f"marks changed: {changed}; lowered: {len(plan.drops) if lower else 0}")
    action = "Regraded an assignment" if plan.regrade else "Edited an assignment"
    return action, f"{plan.assignment.title}: {'; '.join(details) or 'no change'}"


def _edit_in_words(plan: RegradePlan, name: str) -> str:
    if name in ("instructions", "problem", "text", "sections"):  # too long to quote
        return f"new {name}"
    values = getattr(plan.was, name), getattr(plan.assignment, name)
    old, new = (dates.calendar().when(value) if isinstance(value, datetime) else value for value in values)
    return f"{name.replace('_', ' ')} was {old}, now {new}"

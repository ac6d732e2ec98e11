"""From what each part has earned to a student's mark on the whole document."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cache
from math import fsum
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from cfcore.course.assignments import assignments, standing_store
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.assignments.issuing import ASSIGNED
from cfcore.course.assignments.standing_store import Waiting
from cfcore.course.assignments.terms import Terms
from cfcore.course.database.connections import now, reading
from cfcore.course.database.schema.assignments import standings
from cfcore.course.database.schema.people import people
from cfcore.course.database.schema.work import works
from cfcore.course.work.work import Work
from cfcore.documents.one_box import ANSWER
from cfcore.documents.parts import Written

Query = TypeVar("Query", bound=sa.Select[*tuple[Any, ...]])
Students = Collection[int] | None
"""Their ids. None is everyone."""


class PartMark(NamedTuple):
    part: str
    share: float | None
    """Of the part's points. None until something is marked."""
    waiting: Waiting
    saved_at: datetime | None

    def after(self, before: Work, work: Work, at: datetime) -> "PartMark":
        """Once the work has changed."""
        if isinstance(work.part, Written):
            if not work.box(ANSWER).draft.strip():
                return PartMark(self.part, None, "", None)
            if work.part.by_staff:  # any mark was for other words
                return PartMark(self.part, None, "staff", at)
            return PartMark(self.part, 1, "", self.saved_at or at)
        if work.rules.held:
            retyped = any(box.draft != before.box(name).draft for name, box in work.boxes.items())
            return self._replace(waiting="close", saved_at=at) if retyped else self
        return self._replace(share=work.best_total if work.submitted else self.share, waiting="")

    def counts_as(self, terms: Terms) -> tuple[float | None, Waiting]:
        """Its share after lateness, and what it waits for. A box has its lateness in its own credit."""
        if self.share and self.saved_at and isinstance(terms.assignment.document.part(self.part), Written):
            return self.share * terms.worth(self.saved_at), self.waiting
        return self.share, self.waiting


PART_COLUMNS = [works.c[name] for name in PartMark._fields]
_OTHER_PARTS = sa.select(*PART_COLUMNS).where(
    works.c.assignment_id == sa.bindparam("assignment"),
    works.c.person_id == sa.bindparam("person"),
    works.c.page == ASSIGNED,
)
_OWN_TERMS = ("extended_until", "extra_attempts", "kept", "adjustment", "started_at", "extra_minutes")


def total(terms: Terms, marks: Iterable[PartMark]) -> tuple[float | None, Waiting]:
    """The share of the assignment's points that the parts have earned, and what the mark waits for."""
    document = terms.assignment.document
    counted = {mark.part: mark.counts_as(terms) for mark in marks}
    whole = fsum(part.points for part in document.parts)
    shares = [
        share * (document.part(part).points / whole)
        for part, (share, _) in counted.items()
        if share is not None
    ]
    earned = max(fsum(shares), terms.kept) if shares or terms.kept else None
    waits = {waiting for _, waiting in counted.values()}
    if "close" in waits or ((shares or "staff" in waits) and terms.held(now())):
        return earned, "close"
    return earned, "staff" if "staff" in waits else ""


def record_one(
    connection: sa.Connection,
    terms: Terms,
    person_id: int,
    override: float | None,
    mark: PartMark,
    at: datetime,
) -> None:
    """After a student's own change to one part, which is already saved."""
    assignment = terms.assignment
    marks = of_student(assignment.id, person_id) if assignment.document.parts[1:] else [mark]
    earned, waiting = total(terms, marks)
    entry = standing_store.entry(assignment, person_id, earned, override, terms.adjustment, waiting)
    standing_store.record(connection, [entry | {"submitted_at": at}])


def record(connection: sa.Connection, assignment: Assignment, person_id: int) -> None:
    """Add up a student's parts again. Their standing must be locked."""
    ((_, _, override, terms),) = standings_on(connection, assignment, [person_id])
    earned, waiting = total(terms, of_student(assignment.id, person_id))
    entry = standing_store.entry(assignment, person_id, earned, override, terms.adjustment, waiting)
    standing_store.record(connection, [entry])


def of_student(assignment_id: int, person_id: int) -> list[PartMark]:
    with reading() as connection:
        rows = connection.execute(_OTHER_PARTS, {"assignment": assignment_id, "person": person_id})
        return list(map(PartMark._make, rows))


def among(column: sa.ColumnElement[int], students: Students) -> sa.ColumnElement[bool]:
    return sa.true() if students is None else column.in_(students)


def theirs(query: Query, assignment_id: int, students: Students = None) -> Query:
    """A query of works, narrowed to one assignment and perhaps to some students."""
    query = query.where(works.c.assignment_id == assignment_id, works.c.page == ASSIGNED)
    return query.where(among(works.c.person_id, students)).order_by(works.c.id)


def standings_on(
    connection: sa.Connection, assignment: Assignment, students: Students = None
) -> Iterator[tuple[int, float | None, float | None, Terms]]:
    """Each student's id, what they have earned, any override, and their terms under these settings."""
    everyones = replace(assignments.terms(assignment.id), assignment=assignment)
    own = [*(standings.c[name] for name in _OWN_TERMS), people.c.section, people.c.extra_time]
    query = sa.select(standings.c.person_id, standings.c.earned, standings.c.override, *own)
    query = query.join_from(standings, people).where(standings.c.assignment_id == assignment.id)
    query = query.where(among(standings.c.person_id, students))

    @cache  # most students' terms are alike
    def terms(*values: Any) -> Terms:
        return replace(everyones, **{column.name: value for column, value in zip(own, values, strict=True)})

    for who, earned, override, *values in connection.execute(query).all():
        yield who, earned, override, terms(*values)

"""Marking a written part with a rubric. A script's mark is the sum of its items, so it follows them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from math import fsum
from typing import NamedTuple, TypedDict

import sqlalchemy as sa

from cfcore.course.accounts import audit, people
from cfcore.course.accounts.people import STAFF, Person, is_enrolled
from cfcore.course.assignments import assignments, standing_store
from cfcore.course.assignments.assignment import LONGEST_TEXT, Assignment
from cfcore.course.assignments.standing_store import Entry, Waiting, adjustment_after
from cfcore.course.database.connections import execute_each, reading, transaction, upsert
from cfcore.course.database.schema.assignments import rubric_items
from cfcore.course.database.schema.people import people as everyone
from cfcore.course.database.schema.work import works, written_marks
from cfcore.course.marks import class_wide, gradebook
from cfcore.course.work import totals
from cfcore.course.work.box import UNTOUCHED, boxes_from_json
from cfcore.course.work.totals import PartMark, Students
from cfcore.documents.one_box import ANSWER
from cfcore.documents.parts import RubricItem, Written
from cfcore.documents.reading import LONGEST_LABEL, MOST_RUBRIC_ITEMS
from cfcore.errors import InputError

_SCRIPTS = sa.select(
    works.c.id,
    works.c.person_id,
    works.c.boxes,
    works.c.share,
    written_marks.c.rubric,
    written_marks.c.comment,
).outerjoin_from(works, written_marks)
_SET_SHARE = works.update().where(works.c.id == sa.bindparam("work")).values(version=works.c.version + 1)
_GONE = "That rubric item has been deleted. Reload the page."


class Item(NamedTuple):
    id: int
    label: str
    share: float
    """Of the part's points. Below 0, it takes points away."""


class _Share(TypedDict):
    work: int
    share: float | None
    waiting: Waiting


@dataclass(frozen=True)
class Script:
    """One student's answer to a written part."""

    work_id: int
    person_id: int
    text: str
    share: float | None
    """None is unmarked, which is not zero."""
    items: tuple[int, ...]
    comment: str

    @property
    def version(self) -> str:
        return sha256(self.text.encode()).hexdigest()[:16]


def parts_of(assignment: Assignment) -> list[Written]:
    return [part for part in assignment.document.parts if isinstance(part, Written) and part.by_staff]


def part_of(assignment: Assignment, key: str) -> Written:
    if not (found := [part for part in parts_of(assignment) if part.key == key]):
        raise InputError("This assignment has no such part for staff to mark.")
    return found[0]


def rubric(assignment_id: int, part: str) -> list[Item]:
    query = sa.select(*(rubric_items.c[name] for name in Item._fields)).order_by(rubric_items.c.id)
    with reading() as connection:
        return list(
            map(Item._make, connection.execute(query.filter_by(assignment_id=assignment_id, part=part)))
        )


def begin(actor: Person, assignment_id: int, key: str) -> None:
    """Start the rubric from the document's, if that has not been done."""
    actor.require(*STAFF)
    if rubric(assignment_id, key):
        return
    with transaction() as connection:
        part = part_of(assignments.lock(connection, assignment_id), key)
        items = [*(part.rubric or [RubricItem(part.points, "Full marks")]), RubricItem(0, "No marks")]
        place = {"assignment_id": assignment_id, "part": key}
        if not rubric(assignment_id, key):
            rows = [place | {"label": item.label, "share": item.points / part.points} for item in items]
            connection.execute(rubric_items.insert(), rows)


def drop_outdated_rubrics(connection: sa.Connection, was: Assignment, new: Assignment) -> None:
    """Until somebody is marked on a part, its rubric follows the document's."""
    rubrics = {part.key: part.rubric for part in parts_of(new)}
    for part in parts_of(was):
        if rubrics.get(part.key) != part.rubric and not _scripts(
            was.id, part.key, works.c.share.is_not(None)
        ):
            connection.execute(rubric_items.delete().filter_by(assignment_id=was.id, part=part.key))


def scripts(
    actor: Person, assignment_id: int, part: str, section: str | None = None
) -> list[tuple[Person, Script]]:
    """Those with something written. The order is steady, and tells nothing about whose they are."""
    actor.require(*STAFF)
    students = {student.id: student for student in people.students(section)}
    written = [
        each for each in _scripts(assignment_id, part) if each.text.strip() and each.person_id in students
    ]
    written.sort(key=lambda script: sha256(str(script.work_id).encode()).digest())
    return [(students[script.person_id], script) for script in written]


def feedback(assignment_id: int, part: str, person_id: int) -> tuple[list[Item], str] | None:
    """The items and the comment on a student's writing, once it is marked."""
    for script in _scripts(assignment_id, part, works.c.person_id == person_id):
        if script.share is not None:
            return [item for item in rubric(assignment_id, part) if item.id in script.items], script.comment
    return None


def unmarked(assignment_id: int) -> dict[str, int]:
    """How many of those that `scripts` lists are waiting, by part."""
    query = sa.select(works.c.part, sa.func.count()).filter_by(assignment_id=assignment_id, waiting="staff")
    with reading() as connection:
        return dict(
            connection.execute(query.join(everyone).where(is_enrolled()).group_by(works.c.part)).all()
        )


def mark(
    actor: Person,
    assignment_id: int,
    part: str,
    work_id: int,
    version: str,
    items: Mapping[int, bool],
    comment: tuple[str, str] | None = None,
) -> Script:
    """Give or take away these items. `comment` is what the marker saw, and then what they typed."""
    actor.require(*STAFF)
    this = works.c.id == (work_id if 0 < work_id < 2**31 else 0)
    with transaction() as connection:
        assignment = assignments.get(assignment_id)
        part_of(assignment, part)
        if not (found := _scripts(assignment_id, part, this)):
            raise InputError("That answer is no longer here. Reload the page.")
        gradebook.lock(connection, assignment_id, found[0].person_id)
        (script,), known = _scripts(assignment_id, part, this), rubric(assignment_id, part)
        if script.version != version or not script.text.strip():
            raise InputError("The student has changed this answer since you read it. Read it again.")
        if not items.keys() <= {item.id for item in known}:
            raise InputError(_GONE)
        had = () if script.share is None else script.items  # or they were for words since rewritten
        chosen = [item.id for item in known if items.get(item.id, item.id in had)]
        saved = {"rubric": chosen, "comment": _comment(script, comment)}
        insert = upsert(connection, written_marks).values(work_id=work_id, **saved)
        connection.execute(insert.on_conflict_do_update(index_elements=["work_id"], set_=saved))
        if items or script.share is not None:
            connection.execute(_SET_SHARE, _share(work_id, chosen, known))
            totals.record(connection, assignment, script.person_id)
        return _scripts(assignment_id, part, this)[0]


def save_item(actor: Person, assignment_id: int, part: str, was: Item | None, new: RubricItem | None) -> None:
    """Add an item, change one, or with no `new` delete one. Everyone who has it is marked again."""
    actor.require(*STAFF)
    work_out = partial(_marked_again, assignment_id, part, was, new)
    with class_wide.worked_out(assignment_id, work_out) as (connection, assignment, having):
        points, known = part_of(assignment, part).points, rubric(assignment_id, part)
        if was and was not in known:
            raise InputError("Someone changed that rubric item meanwhile.")
        if new and not (0 < len(new.label.strip()) <= LONGEST_LABEL and abs(new.points) <= points):
            raise InputError(
                f"An item needs a description of up to {LONGEST_LABEL} characters, "
                f"and from −{points:g} to {points:g} points."
            )
        values = {"label": new.label.strip(), "share": new.points / points} if new else {}
        if not was:
            if not new or len(known) > MOST_RUBRIC_ITEMS:
                raise InputError(
                    f"A rubric can have up to {MOST_RUBRIC_ITEMS} items, each with a description."
                )
            connection.execute(rubric_items.insert().values(assignment_id=assignment_id, part=part, **values))
            return
        change = rubric_items.update().values(values) if new else rubric_items.delete()
        connection.execute(change.where(rubric_items.c.id == was.id))
        execute_each(connection, _SET_SHARE, (share for share, _ in having.values()))
        standing_store.record(connection, (entry for _, entry in having.values()))
        detail = f"{assignment.title}, part {part}: “{was.label}”, which {len(having)} had"
        audit.log(connection, actor, "Changed a rubric item" if new else "Deleted a rubric item", detail)


def _marked_again(
    assignment_id: int,
    part: str,
    was: Item | None,
    new: RubricItem | None,
    connection: sa.Connection,
    students: Students,
) -> dict[int, tuple[_Share, Entry]]:
    """For each student who has the item: their script's share and their standing, once it has changed."""
    if not was:
        return {}
    assignment = assignments.get(assignment_id)
    known = [item for item in rubric(assignment_id, part) if item.id != was.id]
    known += [was._replace(share=new.points / part_of(assignment, part).points)] if new else []
    shares = {
        each.person_id: _share(each.work_id, each.items, known)
        for each in _scripts(assignment_id, part, totals.among(works.c.person_id, students))
        if was.id in each.items and each.share is not None
    }
    marks: dict[int, list[PartMark]] = {who: [] for who in shares}
    query = totals.theirs(sa.select(works.c.person_id, *totals.PART_COLUMNS), assignment_id, shares)
    for who, key, share, waiting, saved_at in connection.execute(query):
        if key == part:
            share, waiting = shares[who]["share"], shares[who]["waiting"]
        marks[who].append(PartMark(key, share, waiting, saved_at))
    found = {}
    for who, before, override, terms in totals.standings_on(connection, assignment, shares):
        earned, waiting = totals.total(terms, marks[who])
        # A changed rubric is a regrade, so it does not give again what a reply to a request has given.
        left = adjustment_after(terms.adjustment, before, earned)
        found[who] = shares[who], standing_store.entry(assignment, who, earned, override, left, waiting)
    return found


def _comment(script: Script, comment: tuple[str, str] | None) -> str:
    if comment is None:
        return script.comment
    if len(comment[1]) > LONGEST_TEXT:
        raise InputError(f"A comment can have up to {LONGEST_TEXT:,} characters.")
    if script.comment not in comment:
        raise InputError(
            f"Someone else has commented meanwhile: “{script.comment}”. "
            "To replace that, press Enter in the comment's box."
        )
    return comment[1]


def _share(work_id: int, chosen: Sequence[int], known: Sequence[Item]) -> _Share:
    """A script with no item is unmarked."""
    if not (shares := [item.share for item in known if item.id in chosen]):
        return {"work": work_id, "share": None, "waiting": "staff"}
    return {"work": work_id, "share": min(1, max(0, fsum(shares))), "waiting": ""}


def _scripts(assignment_id: int, part: str, *only: sa.ColumnElement[bool]) -> list[Script]:
    query = totals.theirs(_SCRIPTS, assignment_id).where(works.c.part == part, *only)
    with reading() as connection:
        return [
            Script(
                work,
                who,
                boxes_from_json(boxes).get(ANSWER, UNTOUCHED).draft,
                share,
                tuple(items or ()),
                comment or "",
            )
            for work, who, boxes, share, items, comment in connection.execute(query)
        ]

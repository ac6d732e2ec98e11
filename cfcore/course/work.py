"""Work in the database. Each change is one transaction on one locked row."""

from collections.abc import Callable, Mapping

import sqlalchemy as sa

from cfcore.course import problems
from cfcore.course.boxes import Rules, Work, boxes_from_json, boxes_to_json
from cfcore.course.database import now, reading, transaction
from cfcore.course.people import Person
from cfcore.course.schema.work import attempts, works
from cfcore.labs.marking import GRADER_VERSION

_ROW = sa.select(works).where(works.c.id == sa.bindparam("work"), works.c.person_id == sa.bindparam("person"))
_LOCKED_ROW = _ROW.with_for_update()
_SAVE = works.update().where(works.c.id == sa.bindparam("work"))
_RECORD = attempts.insert()


class ProblemChanged(ValueError):
    """The page was drawn for another problem than the work now has."""

    def __init__(self) -> None:
        super().__init__("The problem has changed since this page was drawn.")


def load(person: Person, work_id: int) -> Work:
    with reading() as connection:
        return _read(connection, person, work_id, _ROW)


def save_drafts(person: Person, work_id: int, code: str, drafts: Mapping[str, str]) -> Work:
    return _change(person, work_id, code, lambda work: work.with_drafts(drafts))


def check(person: Person, work_id: int, code: str, answers: Mapping[str, str]) -> Work:
    return _change(person, work_id, code, lambda work: work.checked(answers))


def take_help(person: Person, work_id: int, code: str, cell: str, rung: int) -> Work:
    return _change(person, work_id, code, lambda work: work.with_help(cell, rung))


def _read(connection: sa.Connection, person: Person, work_id: int, query: sa.Executable) -> Work:
    row = (
        connection.execute(query, {"work": work_id, "person": person.id}).first() if work_id < 2**31 else None
    )
    if row is None:
        raise PermissionError("This work belongs to another sign-in. Reload the page.")
    return Work(row.id, row.page, problems.load(row.problem), row.origin, boxes_from_json(row.boxes), Rules())


def _change(person: Person, work_id: int, code: str, change: Callable[[Work], Work]) -> Work:
    with transaction() as connection:
        before = _read(connection, person, work_id, _LOCKED_ROW)
        if code != before.problem.code:
            raise ProblemChanged
        after = change(before)
        if after.boxes != before.boxes:
            connection.execute(_SAVE, {"work": work_id, "boxes": boxes_to_json(after.boxes)})
            _record_attempts(connection, before, after)
        return after


def _record_attempts(connection: sa.Connection, before: Work, after: Work) -> None:
    shared = {
        "work_id": after.id,
        "problem": after.problem.digest,
        "grader_version": GRADER_VERSION,
        "at": now(),
    }
    rows = [
        {"cell": name, "typed": box.typed, "status": box.status, "mistake": box.mistake, "help": box.help}
        | shared
        for name in after.problem.ask
        if ((box := after.box(name)).typed, box.status) != (before.box(name).typed, before.box(name).status)
    ]
    if rows:
        connection.execute(_RECORD, rows)

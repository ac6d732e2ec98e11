"""Tables as they stand: who is there, their work, how far it has got, and what is in the way."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import sqlalchemy as sa

from cfcore.course.database import problems
from cfcore.course.database.connections import now, reading
from cfcore.course.database.schema.rooms import room_questions, room_tables, rooms, votes
from cfcore.course.database.schema.rooms import seats as seat_rows
from cfcore.course.database.schema.work import attempts, works
from cfcore.course.rooms import seats
from cfcore.course.rooms.rooms import Room
from cfcore.course.rooms.seats import Seat
from cfcore.course.work import table_work
from cfcore.course.work.box import Box, boxes_to_watch
from cfcore.course.work.progress import question_for, slip_in_words
from cfcore.course.work.work import Work
from cfcore.documents.one_box import ANSWER
from cfcore.documents.parts import Choice, Written
from cfcore.documents.problem_part import ProblemPart

_WORK_IDS = sa.select(works.c.part, works.c.id).where(works.c.table_id == sa.bindparam("table"))
_LAST_ATTEMPT = (
    sa.select(sa.func.max(attempts.c.id).label("id"))
    .select_from(attempts.join(works).join(room_tables))
    .correlate(None)
    .where(room_tables.c.room_id == sa.bindparam("room"), attempts.c.status == "wrong")
)
_WRONG = (
    sa.select(attempts, works.c.table_id, works.c.part)
    .join_from(attempts, works)
    .order_by(attempts.c.id.desc())
)
_LAST_IN_EACH_BOX = _WRONG.where(attempts.c.id.in_(_LAST_ATTEMPT.group_by(works.c.id, attempts.c.cell)))
_LAST_OF_EACH_KIND = _WRONG.where(
    attempts.c.id.in_(_LAST_ATTEMPT.group_by(works.c.id, attempts.c.mistake, attempts.c.slip))
)


class Trouble(NamedTuple):
    where: str
    box: Box
    cause: str


class Mistake(NamedTuple):
    words: str
    tables: int
    attempt: int
    """The latest, to show as an example."""


class Example(NamedTuple):
    work: Work
    cell: str
    typed: str
    words: str


@dataclass(frozen=True)
class Table:
    id: int
    number: int
    hand_raised_at: datetime | None
    version: int
    seats: list[Seat]
    """Without those who were removed."""
    works: dict[str, Work]
    """By part."""
    votes: dict[int, int]
    """By seat, on the question that is open."""

    @cached_property
    def done(self) -> dict[str, int]:
        """By part: the boxes that are right, or for writing, filled in."""
        return {
            key: bool(work.box(ANSWER).draft.strip())
            if isinstance(work.part, Written)
            else sum(work.box(name).earned for name in work.problem.ask)
            for key, work in self.works.items()
        }

    @property
    def progress(self) -> tuple[int, int]:
        """Boxes done, and boxes in all."""
        return sum(self.done.values()), sum(len(work.problem.ask) for work in self.works.values())

    def has_finished(self, key: str) -> bool:
        return self.done[key] == len(self.works[key].problem.ask)


def versions(table_ids: Collection[int]) -> dict[int, tuple[int, int, bool]]:
    """By table: its version, its room's, and whether that has ended. One cheap query tells what to read."""
    query = sa.select(room_tables.c.id, room_tables.c.version, rooms.c.version, rooms.c.ends_at <= now())
    with reading() as connection:
        rows = connection.execute(query.join(rooms).where(room_tables.c.id.in_(table_ids)))
        return {table_id: (own, shared, bool(ended)) for table_id, own, shared, ended in rows}


def read(room: Room, only: Collection[int] | None = None) -> list[Table]:
    """By number. With `only`, the tables with those ids; otherwise all at which somebody sits."""
    chosen = room_tables.c.room_id == room.id if only is None else room_tables.c.id.in_(only)
    columns = (room_tables.c[name] for name in ("id", "number", "hand_raised_at", "version"))
    stored = sa.select(*(works.c[name] for name in ("table_id", "id", "part", "problem", "boxes", "version")))
    cast = sa.select(votes.c.seat_id, votes.c.option).select_from(
        votes.join(room_questions).join(seat_rows, seat_rows.c.id == votes.c.seat_id).join(room_tables)
    )
    # The versions come first, so that what is read with them is never older than they say.
    with reading() as connection:
        found = connection.execute(sa.select(*columns).where(chosen).order_by(room_tables.c.number)).all()
        rows = connection.execute(stored.join(room_tables).where(chosen).order_by(works.c.id)).all()
        chose = dict(connection.execute(cast.where(chosen, room_questions.c.is_open)).all())
    seated: defaultdict[int, list[Seat]] = defaultdict(list)
    for seat in seats.where(chosen, ~seat_rows.c.removed):
        seated[seat.table_id].append(seat)
    parts = {part.key: (table_work.rules_for(part, room.ended), part) for part in room.document.parts}
    own: defaultdict[int, dict[str, Work]] = defaultdict(dict)
    for table_id, work_id, key, digest, boxes, version in rows:
        problem = problems.load(digest)
        own[table_id][key] = Work(
            work_id, table_work.PAGE, problem, None, boxes_to_watch(boxes), *parts[key], version
        )
    return [
        Table(
            row.id,
            row.number,
            row.hand_raised_at,
            row.version,
            seated[row.id],
            own[row.id],
            {seat.id: chose[seat.id] for seat in seated[row.id] if seat.id in chose},
        )
        for row in found
        if seated[row.id] or only
    ]


def work_ids(table_id: int) -> dict[str, int]:
    """By part."""
    with reading() as connection:
        return dict(connection.execute(_WORK_IDS, {"table": table_id}).all())


def troubles(room: Room, tables: list[Table]) -> dict[int, Trouble]:
    """By table: of the boxes that are wrong now, the one that it tried last."""
    by_id, found = {table.id: table for table in tables}, {}
    with reading() as connection:
        rows = connection.execute(_LAST_IN_EACH_BOX, {"room": room.id}).all()
    for row in rows:
        if row.table_id in by_id and row.table_id not in found:
            work = by_id[row.table_id].works[row.part]
            if (box := work.box(row.cell)).status == "wrong":
                cause = _in_words(work, row.cell, box.mistake, box.slip)
                found[row.table_id] = Trouble(_place(room, work, row.cell), box, cause)
    return found


def mistakes(room: Room, tables: list[Table]) -> list[Mistake]:
    """The commonest first. A table counts once for each, even if it has since put it right."""
    by_id = {table.id: table for table in tables}
    made: defaultdict[str, dict[int, int]] = defaultdict(dict)
    with reading() as connection:
        rows = connection.execute(_LAST_OF_EACH_KIND, {"room": room.id}).all()
    for row in rows:
        if row.table_id in by_id and (row.mistake or row.slip):
            words = _in_words(by_id[row.table_id].works[row.part], row.cell, row.mistake, row.slip)
            made[words].setdefault(row.table_id, row.id)
    found = (Mistake(words, len(latest), max(latest.values())) for words, latest in made.items())
    return sorted(found, key=lambda mistake: (-mistake.tables, mistake.words))


def example(room: Room, attempt_id: int) -> Example | None:
    query = _WRONG.join_from(works, room_tables).where(
        attempts.c.id == attempt_id, room_tables.c.room_id == room.id
    )
    with reading() as connection:
        row = connection.execute(query).first() if 0 < attempt_id < 2**31 else None
    if row is None or not (row.mistake or row.slip):
        return None
    work = read(room, [row.table_id])[0].works[row.part]
    return Example(work, row.cell, row.typed, _in_words(work, row.cell, row.mistake, row.slip))


def writing(tables: list[Table], key: str) -> list[tuple[Table, int, str]]:
    """Each table that has written something for this part, with its work's id and its text."""
    written = ((table, table.works[key].id, table.works[key].box(ANSWER).draft.strip()) for table in tables)
    return [entry for entry in written if entry[2]]


def _place(room: Room, work: Work, cell: str) -> str:
    question = f"question {work.part.key}"
    if not isinstance(work.part, ProblemPart):
        return question.capitalize()
    return f"{cell} in {question}" if room.document.parts[1:] else cell


def _in_words(work: Work, cell: str, mistake: str | None, slip: str | None) -> str:
    if mistake and isinstance(work.part, ProblemPart):
        return work.part.nouns.in_text(
            question_for(work.problem.method, cell, mistake), work.problem.position
        )
    return slip_in_words(slip) if slip else ""


def choices(tables: list[Table], part: Choice) -> list[int]:
    """How many tables have chosen each option."""
    boxes = (table.works[part.key].box(ANSWER) for table in tables)
    chosen = Counter(letter for box in boxes for letter in Choice.letters_in(box.typed))
    return [chosen[letter] for letter in part.lettered]

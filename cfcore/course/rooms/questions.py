"""The host's questions to the class. A vote on the tables' writing is one too."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import sqlalchemy as sa

from cfcore.course.database.connections import reading, transaction, upsert
from cfcore.course.database.schema.rooms import room_questions, seats, votes
from cfcore.course.database.schema.work import works
from cfcore.course.rooms import rooms
from cfcore.course.rooms.rooms import Room
from cfcore.course.rooms.seats import Seat
from cfcore.course.work import table_work
from cfcore.documents.parts import LETTERS
from cfcore.errors import InputError

LONGEST = 500


@dataclass(frozen=True)
class Question:
    id: int
    text: str
    options: list[str]
    works: list[int]
    """In a vote on the tables' writing, where each option came from."""
    is_open: bool


_QUESTIONS = sa.select(*(room_questions.c[each.name] for each in fields(Question))).order_by(
    room_questions.c.id.desc()
)


def asked(room: Room, only_open: bool = False) -> list[Question]:
    """The newest first. No more than one is open."""
    query = _QUESTIONS.where(room_questions.c.room_id == room.id)
    with reading() as connection:
        rows = connection.execute(query.where(room_questions.c.is_open) if only_open else query)
        return [Question(*row) for row in rows]


def ask(room: Room, text: str, options: Sequence[str]) -> None:
    options = [option.strip() for option in options if option.strip()]
    if not text.strip():
        raise InputError("Type the question.")
    if max(map(len, [text, *options])) > LONGEST:
        raise InputError(f"A question, and each of its answers, can have up to {LONGEST} characters.")
    if not 2 <= len(options) <= len(LETTERS):
        raise InputError(f"Give from 2 to {len(LETTERS)} answers, one a line.")
    _put(room, text.strip(), options, [])


def call_vote(room: Room, writing: Mapping[int, str]) -> None:
    """`writing` is by work. The class sees it as it is now, whatever the tables type afterwards."""
    if not 2 <= len(writing) <= len(LETTERS):
        raise InputError(f"Tick from 2 to {len(LETTERS)} pieces of writing for the vote.")
    sources = sorted(writing, key=writing.__getitem__)  # in the tables' order, A would be table 1's
    _put(room, "Which of these do you vote for?", [writing[work] for work in sources], sources)


def _put(room: Room, text: str, options: list[str], sources: list[int]) -> None:
    row = {"room_id": room.id, "text": text, "options": options, "works": sources, "is_open": True}
    with rooms.locked(room) as (connection, room):
        if room.ended:
            raise InputError("This room has ended. Open it again first.")
        close(room)
        made = connection.execute(room_questions.insert().returning(room_questions.c.id), row).scalar_one()
        rooms.change(room, projected={"question": made})


def close(room: Room) -> None:
    """Take no more answers, and put their spread on the projector."""
    with rooms.locked(room) as (connection, room):
        for question in asked(room, only_open=True):
            connection.execute(room_questions.update().filter_by(id=question.id).values(is_open=False))
            rooms.change(room, projected={"question": question.id})


def vote(room: Room, seat: Seat, question_id: int, option: int) -> None:
    """Each seat has one vote, which can change until the question closes."""
    question = next((each for each in asked(room, only_open=True) if each.id == question_id), None)
    if not question or room.ended:
        raise InputError("That question has closed.")
    if not 0 <= option < len(question.options):
        raise InputError("That is not one of the answers.")
    with transaction() as connection:
        own = connection.scalars(sa.select(works.c.id).where(works.c.table_id == seat.table_id)).all()
        if question.works and question.works[option] in own:
            raise InputError("That is your own table's. Vote for another.")
        row = upsert(connection, votes).values(question_id=question.id, seat_id=seat.id, option=option)
        connection.execute(
            row.on_conflict_do_update(index_elements=["question_id", "seat_id"], set_={"option": option})
        )
        table_work.announce(connection, seat.table_id)


def spread(question: Question) -> list[int]:
    """How many chose each option. Whoever has been removed does not count."""
    query = sa.select(votes.c.option).join(seats).where(votes.c.question_id == question.id, ~seats.c.removed)
    with reading() as connection:
        chosen = Counter(connection.scalars(query))
    return [chosen[option] for option in range(len(question.options))]

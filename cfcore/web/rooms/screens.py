"""The host's screen and the projector's, as named pieces of HTML that the page swaps in when they change."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from markupsafe import Markup

from cfcore.course import course
from cfcore.course.accounts.people import Person
from cfcore.course.database.connections import now
from cfcore.course.rooms import credit, questions, seats, tables
from cfcore.course.rooms.rooms import Room
from cfcore.documents.parts import LETTERS, Choice, Part, Written
from cfcore.errors import InputError
from cfcore.explain.worked import on_paper, worked
from cfcore.web.lab.tables import grid_html
from cfcore.web.lab.view import View
from cfcore.web.rooms.reach import Reach, qr_code
from cfcore.web.templating import macros

HOST_PIECES = ("head", "door", "timers", "hands", "tables", "questions", "mistakes", "answers", "records")


class Bar(NamedTuple):
    letter: str
    text: str
    chosen: int
    share: float


def _bars(options: Sequence[str], counts: Sequence[int]) -> list[Bar]:
    return [Bar(*row, row[2] / (sum(counts) or 1)) for row in zip(LETTERS, options, counts, strict=False)]


class Screen:
    """What the templates ask of a room."""

    def __init__(self, room: Room, reach: Reach, staff: Person | None = None) -> None:
        self.room, self.reach, self.staff = room, reach, staff
        self.tables = tables.read(room)
        self.people = sum(len(table.seats) for table in self.tables)
        self.questions = questions.asked(room)
        self.join_link = f"{reach.site}/join/{room.code}"
        self.qr = qr_code(f"{self.join_link}?key={room.scan_key}")

    def for_host(self) -> dict[str, str]:
        pieces = {name: getattr(macros("host.html"), name)(self) for name in HOST_PIECES}
        if self.room.ended:
            pieces |= {"timers": "", "hands": ""} | ({} if self.questions else {"questions": ""})
        return pieces

    def for_projector(self) -> dict[str, str]:
        return {name: getattr(macros("projector.html"), name)(self) for name in ("head", "slide")}

    @cached_property
    def troubles(self) -> dict[int, tables.Trouble]:
        return tables.troubles(self.room, self.tables)

    @property
    def mistakes(self) -> list[tables.Mistake]:
        return tables.mistakes(self.room, self.tables)

    @property
    def hands(self) -> list[tuple[tables.Table, int]]:
        """The longest wait first, with its whole minutes."""
        waits = [(now() - table.hand_raised_at, table) for table in self.tables if table.hand_raised_at]
        waits.sort(key=lambda entry: -entry[0])
        return [(table, max(0, int(wait.total_seconds() // 60))) for wait, table in waits]

    @property
    def removed(self) -> list[seats.Seat]:
        return [seat for seat in seats.in_room(self.room) if seat.removed]

    @property
    def time_left(self) -> str:
        minutes = int((self.room.ends_at - now()).total_seconds() // 60)
        return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes} min"

    @cached_property
    def in_course(self) -> bool:
        return course.current() is not None

    @cached_property
    def columns(self) -> dict[int, str]:
        return {each.id: each.title for each in credit.columns()}

    @cached_property
    def credited(self) -> set[int]:
        return credit.students_seats(self.room)

    def finished(self, part: Part) -> int:
        return sum(table.has_finished(part.key) for table in self.tables)

    def writing(self, part: Part) -> list[tuple[tables.Table, int, str]]:
        return tables.writing(self.tables, part.key)

    def spread(self, question: questions.Question, with_tables: bool = False) -> list[Bar]:
        """`with_tables` says whose each piece of writing is, which only the host may see."""
        options = question.options
        if with_tables and question.works:
            whose = {
                work.id: f"Table {table.number}: " for table in self.tables for work in table.works.values()
            }
            options = [whose.get(work, "") + text for work, text in zip(question.works, options, strict=True)]
        return _bars(options, questions.spread(question))

    def choices(self, part: Choice) -> list[Bar]:
        return _bars([option.text for option in part.options], tables.choices(self.tables, part))

    @staticmethod
    def asking(part: Part) -> str:
        """The Markdown of the paragraph just before a part."""
        return part.prose.rpartition("\n\n")[2]

    def written(self, work_ids: Sequence[Any]) -> dict[int, str]:
        every = (self.writing(part) for part in self.room.document.parts if isinstance(part, Written))
        return {work_id: text for each in every for _, work_id, text in each if work_id in work_ids}

    def slide(self, kind: str, which: int) -> dict[str, Any]:
        """What to store so that the projector shows this. Writing stays as the host saw it."""
        if kind == "writing" and (text := self.written([which]).get(which)):
            return {kind: text}
        choices = [int(part.key) for part in self.room.document.parts if isinstance(part, Choice)]
        if (
            (kind == "question" and which in (question.id for question in self.questions))
            or (kind == "choice" and which in choices)
            or (kind == "mistake" and tables.example(self.room, which))
        ):
            return {kind: which}
        if kind != "join":
            raise InputError("That is no longer there to show.")
        return {}

    def example(self, attempt_id: int) -> Markup:
        """A mistake on its own table's problem, with nothing to say whose it was."""
        if not (found := tables.example(self.room, attempt_id)):
            return Markup()
        problem = found.work.problem
        cell, givens = problem.cell(found.cell), grid_html(problem.givens, on_paper(problem), {})
        html = macros("projector.html").mistake(found, cell, givens, worked(problem, cell).lines)
        return Markup(View(found.work).worded(html))

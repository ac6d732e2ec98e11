"""Work on a choice, a number or a piece of writing, as HTML."""

from collections.abc import Mapping
from typing import Any

from cfcore.course.accounts.people import Person
from cfcore.course.work.work import Work
from cfcore.documents.one_box import ANSWER
from cfcore.documents.parts import Choice, Option, Written
from cfcore.documents.problem_part import ProblemPart
from cfcore.web.lab.view import View
from cfcore.web.templating import macros


def view_of(work: Work) -> View:
    return View(work) if isinstance(work.part, ProblemPart) else AnswerView(work)


def first_page(work: Work, owner: Person) -> dict[str, Any]:
    """All that a browser needs to draw the work. It files unsaved typing under the owner."""
    return view_of(work).page() | {"owner": owner.id}


class AnswerView(View):
    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self.asked, self.box = work.part, work.box(ANSWER)
        self.has_aids = False
        self.is_poll = isinstance(work.part, Choice) and work.part.is_poll
        self.is_written = isinstance(work.part, Written)

    def page(self) -> dict[str, Any]:
        return {"html": macros("answer.html").answer(self), **self.every_box()}

    def every_box(self) -> dict[str, Any]:
        return {
            "code": self.problem.code,
            "saved": {ANSWER: self.box.draft},
            "version": self.work.version,
            "closed": bool(self.rules.closed),
            "status": self.box.status,
            "typed": self.box.typed,
            "feedback": macros("answer.html").feedback(self),
            "notice": self.notice,
        }

    def after_check(self, answers: Mapping[str, str]) -> dict[str, Any]:
        refused = not self.work.is_only_saved and self.box.typed != self.box.draft == answers.get(ANSWER)
        return {"tally": "Not checked: you have no attempt left." if refused else "", **self.every_box()}

    @property
    def notice(self) -> str:
        if self.work.is_only_saved and not self.rules.closed and self.rules.worth < 1:
            return f"This is past its due date. If you change this answer, it earns {self.rules.worth:.0%}."
        return super().notice

    @property
    def chosen(self) -> list[str]:
        return Choice.letters_in(self.box.draft)

    @property
    def commented(self) -> dict[str, Option]:
        """The options whose feedback the student has earned: those checked, or all once solutions are out."""
        if not isinstance(self.asked, Choice) or self.rules.held:
            return {}
        checked = Choice.letters_in(self.box.typed) if self.box.status in ("correct", "wrong") else []
        return {
            letter: option
            for letter, option in self.asked.lettered.items()
            if option.feedback and (letter in checked or self.rules.solutions)
        }

"""A piece of work as HTML: the whole lab, or the parts that a check has changed."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any

from markupsafe import Markup

from cfcore.course.assignments.rules import Rules
from cfcore.course.work import guesses, practice, table_work
from cfcore.course.work.box import Box
from cfcore.course.work.work import Work
from cfcore.documents.parts import Part
from cfcore.documents.problem_part import WHOLE_LAB, ProblemPart
from cfcore.errors import InputError, NotAllowed
from cfcore.explain import hints, tutor
from cfcore.explain.needs import Needs, needs
from cfcore.explain.prose import prose_html
from cfcore.explain.worked import Line, on_paper, worked
from cfcore.grading.key import key_of
from cfcore.grading.messages import RIGHT, SHOW_WORKING
from cfcore.labs.examples import LABS, example
from cfcore.sheet.cell import Cell
from cfcore.sheet.layout import Grid
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import short
from cfcore.sheet.steps import Step, rounding_rule, typed_in_tables
from cfcore.sheet.words import listed
from cfcore.web.http.addresses import prefix
from cfcore.web.lab.summary import summary_of
from cfcore.web.lab.tables import Mirror, grid_html, mirror
from cfcore.web.templating import macros

GIVENS = "ratings"
"""The key of the first table that stays in view."""
SIGNS = {
    "correct": ("✓", "Correct"),
    "carried": ("↷", "Carried forward"),
    "wrong": ("✗", "Wrong"),
    "imprecise": ("≈", "Show us more"),
    "unreadable": ("?", "Could not read it"),
}
_RUNG_NAMES = {hints.HINT: "Hint", hints.BREAKDOWN: "Break it down", hints.SOLUTION: "Show solution"}


def _percent(share: float) -> str:
    return f"{short(100 * share, 1)}%"


class View:
    """What the templates ask of a piece of work."""

    ENDING = "ending"
    """Stands for a step's key, where the family's closing pictures are asked for."""
    NEEDS_SENT = 20
    """The page brings this many boxes' numbers. Hundreds would add megabytes, so the rest are fetched."""

    def __init__(self, work: Work) -> None:
        self.work, self.problem, self.rules = work, work.problem, work.rules
        self.signs = SIGNS
        self.part = work.part if isinstance(work.part, ProblemPart) else WHOLE_LAB
        self.typed_in_tables = {} if self.part.hides else typed_in_tables(self.problem)
        self.verb = "Save" if self.rules.held else "Check"
        # These are drawn from the whole sheet, and so from what a part hides or an exam asks.
        self.has_aids = not (self.part.hides or self.rules.held)

    def worded(self, html: str) -> str:
        """With the author's own nouns."""
        return self.part.nouns.in_html(html, self.problem.position)

    def page(self) -> dict[str, Any]:
        # Unsaved typing outlives a switch to all similarities, but not a change of ratings.
        matrix = self.problem.asking([]).code
        work = self.work
        if work.boxes or work.page not in LABS:
            html = self.html()
        else:
            html = _untouched_html(work.page, work.problem, work.origin, work.rules, work.part, prefix())
        return {"code": self.problem.code, "matrix": matrix, "html": html, **self.changes(())}

    def html(self) -> str:
        return self.worded(macros("page.html").page(self))

    def every_box(self) -> dict[str, Any]:
        """For a page that may have fallen behind another tab, or the clock."""
        return {"code": self.problem.code, **self.changes(self._names)}

    def for_mates(self) -> dict[str, Any]:
        """For the others at a table, who also see the help that one of them has taken."""
        helped = [cell for cell in self.problem.asked if self.work.box(cell).help]
        help_of = macros("box.html").help
        return {"help": {cell.name: self.worded(help_of(self, cell)) for cell in helped}, **self.every_box()}

    @property
    def _names(self) -> list[str]:
        return [*self.problem.ask, *self.work.unmarked]

    def changes(self, names: Iterable[str]) -> dict[str, Any]:
        """The boxes named, as they now stand, and what follows from them elsewhere on the page."""
        parts = macros("box.html")
        asked = dict(zip(self.problem.ask, self.problem.asked, strict=True))
        boxes, summary = {name: self.work.box(name) for name in names}, summary_of(self.work)
        return {
            "boxes": {
                name: {
                    "status": box.status,
                    "typed": box.typed,
                    "rung": box.help,
                    "span": box.span,
                    "sources": box.sources,
                    "feedback": self.worded(parts.feedback(self, name)),
                    "next": self.worded(parts.next_help(self, asked[name])) if name in asked else "",
                    "mirror": mirror(self.work, asked[name])._asdict() if name in asked else None,
                }
                for name, box in boxes.items()
            },
            "saved": {name: self.work.box(name).draft for name in self._names},
            "version": self.work.version,
            "closed": bool(self.rules.closed),
            "notice": self.notice,
            "summary": "" if self.rules.held else self.worded(macros("summary.html").summary(summary)),
            "done": summary.right,
            "known": sum(map(self.work.knows, asked.values())),
        }

    def after_check(self, answers: Mapping[str, str]) -> dict[str, Any]:
        """With a tally to show, and one sentence for a screen reader."""
        names = [name for name, text in answers.items() if text.strip()]
        boxes = [self.work.box(name) for name in names]
        if self.rules.held:
            unread = sum(box.status == "unreadable" for box in boxes)
            said = f"Saved, but {unread} could not be read." if unread else "Saved."
            return {"tally": said, "said": said, "latest": None, **self.changes(names)}
        counts = Counter(self._outcome(self.work.box(name), answers[name]) for name in names)
        tally = ", ".join(f"{count} {outcome}" for outcome, count in counts.items()) + "."
        only = boxes[0] if len(boxes) == 1 and boxes[0].typed == answers[names[0]] else None
        why = f"{self.message(only)} {self.reduction(names[0])}".strip() if only else ""
        followers = [name for name in self.work.affected_by(names) if name not in names]
        if outdated := sum(self.work.box(name).is_outdated for name in followers):
            tally += f" {outdated} later {'answer needs' if outdated == 1 else 'answers need'} updating."
        right = [name for name in names if self.work.box(name).status == "correct"]
        return {
            "tally": tally,
            "said": self.part.nouns.in_text(f"{tally} {why}".strip(), self.problem.position),
            "latest": right[-1] if right else None,
            **self.changes([*followers, *names]),
        }

    def after_help(self, cell: Cell) -> dict[str, Any]:
        helped = [other for other in self.problem.asked if self.work.box(other).help]
        parts = macros("box.html")
        shown = [other for other in helped if other == cell or self.work.box(other).help == hints.SOLUTION]
        return {
            "help": {other.name: self.worded(parts.help(self, other)) for other in shown},
            **self.changes(cell.name for cell in helped),
        }

    def _outcome(self, box: Box, sent: str) -> str:
        if box.draft != sent:
            return "changed by a mate" if self.work.page == table_work.PAGE else "changed in another tab"
        if box.draft != box.typed:
            return "out of attempts"
        return {"imprecise": "needing more detail", "carried": "following from your earlier answers"}.get(
            box.status, box.status
        )

    # The page

    @property
    def notice(self) -> str:
        if self.rules.closed or self.rules.worth == 1:
            return self.rules.closed
        return f"This is past its due date. Right answers from now on earn {_percent(self.rules.worth)}."

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return self.part.steps(self.problem)

    @property
    def authors_solution(self) -> Markup:
        return prose_html(self.part.solution if self.rules.solutions else "")

    @property
    def source(self) -> str | None:
        """Where the ratings were published, if this is a lab's example."""
        page = self.work.page
        return LABS[page].source if page in LABS and self.work.origin == example(page).digest else None

    @property
    def has_example(self) -> bool:
        return self.work.page in LABS and not self.source

    @property
    def rounding_rule(self) -> str:
        return rounding_rule(self.rules.tolerance)

    def all_of(self, step: Step) -> int:
        """How many cells the step has, if the student may ask for them all."""
        every = step.topic.every(self.problem)
        return len(every) if every and practice.may_ask_all(self.work) else 0

    @cached_property
    def references(self) -> dict[str, list[Grid]]:
        """The tables that stay in view: the givens, and those that later steps read from."""
        read = {topic.reads_from(self.problem) for topic in self.problem.family.topics}
        return {GIVENS: self.part.givens(self.problem)} | {
            step.key: [grid for grid in step.grids if grid in (step.grids[0], *self.problem.more_givens)]
            for step in self.steps
            if step.topic in read and step.grids
        }

    @property
    def aided(self) -> tuple[Cell, ...]:
        """The boxes for which the tables in view show just the numbers that are needed."""
        return self.problem.asked if self.has_aids else ()

    def needs(self, cell: Cell) -> Needs:
        return needs(self.problem, cell)

    def needs_html(self, cell: Cell) -> str:
        if cell not in self.aided:
            raise InputError("That box is not on this page. Reload it.")
        return self.worded(macros("page.html").needs(self, cell))

    @cached_property
    def mirrors(self) -> dict[Cell, Mirror]:
        return {cell: mirror(self.work, cell) for cell in self.problem.asked}

    def grid(self, grid: Grid, asked: Iterable[Cell] = ()) -> Markup:
        """A table. Given its step's asked cells, it holds the boxes of those that are typed in it."""
        slots = {
            cell: macros("box.html").slot(self, cell)
            for cell in asked
            if grid.heat and cell in self.typed_in_tables
        }
        return grid_html(grid, on_paper(self.problem), self.mirrors, slots)

    def example(self, cell: Cell) -> tuple[Line, ...]:
        return worked(self.problem, cell, hidden=self.problem.asked).lines

    def pictures(self, key: str, wanted: str) -> list[dict[str, Any]]:
        """A step's pictures, drawn only from cells that are given or already answered."""
        draw = next((step.topic.pictures for step in self.steps if step.key == key), None)
        if key == self.ENDING and self.rules.tutor:
            draw = self.problem.family.ending
        if draw is None or not self.has_aids:
            raise InputError("That step has no picture.")
        return [vars(picture) for picture in draw(key_of(self.problem).exact, self.work.knows, wanted)]

    # What a tutor adds

    def walkthrough(self, step: Step) -> Cell | None:
        return tutor.walkthrough(self.problem, step.topic) if self.rules.tutor and step.asked else None

    def why(self, key: str) -> str:
        """A step's question on why, with its answer once a guess has been made."""
        question = guesses.question(self.work, key)
        return macros("why.html").why(question, guesses.made(self.work, key)) if question else ""

    @property
    def onward(self) -> list[tuple[str, str, str]]:
        """The next lab and the family's other pages: each one's path, title and a sentence."""
        if not (self.rules.tutor and self.rules.practice):
            return []
        later = list(LABS)[list(LABS).index(self.work.page) + 1 :] if self.work.page in LABS else []
        return [
            *((name, LABS[name].title, LABS[name].summary) for name in later[:1]),
            *self.problem.family.onward,
        ]

    # A box

    def message(self, box: Box) -> str:
        return "" if box.message == RIGHT else box.message

    def asks_for_working(self, box: Box) -> bool:
        return box.message.endswith(SHOW_WORKING)

    def reduction(self, name: str) -> str:
        """Why a right answer earns less than its box's whole mark, if it does."""
        box = self.work.box(name)
        if self.rules.practice or name not in self.problem.ask or not box.earned or box.credit == 1:
            return ""
        late = box.credit < self.rules.credit(box.help, worth=1)
        helped = self.rules.cost(box.help) > 0 and box.credit != self.rules.worth
        reasons = " and ".join(reason for reason, holds in (("late", late), ("with help", helped)) if holds)
        earns = f"earns {_percent(box.credit)} of its mark."
        return f"Answered {reasons}, it {earns}" if reasons else f"It {earns}"

    def read_as(self, box: Box) -> str:
        return f"{box.read_as} = {short(box.value, 4)}" if box.read_as else ""

    def placeholder(self, cell: Cell) -> str:
        return self.problem.say(cell.kind.choice.placeholder) if cell.kind.choice else ""

    def hint(self, cell: Cell) -> str:
        return hints.hint(self.problem, cell)

    def parts(self, cell: Cell) -> list[Cell]:
        return [part for part in hints.parts(self.problem, cell) if part.name in self.work.unmarked]

    def solution(self, cell: Cell) -> tuple[Line, ...]:
        shown = self.rules.solutions or self.work.box(cell).help == hints.SOLUTION
        return worked(self.problem, cell).lines if shown else ()

    def may_compare(self, cell: Cell) -> bool:
        """Whoever has it right may read the worked solution without climbing to it, and at no cost."""
        box, rules = self.work.box(cell), self.rules
        return box.status == "correct" and box.help < hints.SOLUTION == rules.help and not rules.solutions

    def working(self, cell: Cell) -> Markup:
        if cell not in self.problem.asked or not self.may_compare(cell):
            raise NotAllowed("That working is not open to you yet.")
        if still_open := self.work.revealed_with(cell):
            return Markup("<p>The working would give away the {}. Get that right first.</p>").format(
                still_open[0].words
            )
        lines = worked(self.problem, cell).lines
        return Markup(self.worded(macros("box.html").solution("Worked solution", lines)))

    def next_help(self, cell: Cell) -> tuple[int, str, str] | None:
        """The next rung, its label, and what to confirm first where it costs marks."""
        rung = self.work.next_rung(cell)
        if (
            rung is None
            or self.rules.closed
            or self.rules.solutions
            or self.work.box(cell).status == "correct"
        ):
            return None
        return rung, _RUNG_NAMES[rung], self._price(cell, rung) if self.rules.cost(rung) else ""

    def _price(self, cell: Cell, rung: int) -> str:
        shown = [cell, *self.work.revealed_with(cell)] if rung == hints.SOLUTION else [cell]
        at_stake = listed([f"the {other.words}" for other in shown if not self.work.box(other).credit])
        return (
            at_stake and f"This help costs {self.rules.cost(rung):.0%} of the mark for {at_stake}. Take it?"
        )


@lru_cache(maxsize=48)
def _untouched_html(
    page: str, problem: Problem, origin: str | None, rules: Rules, part: Part, _prefix: str
) -> str:
    """A hall opens the same few problems, and drawing the page is most of what that costs."""
    return View(Work(0, page, problem, origin, {}, rules, part)).html()

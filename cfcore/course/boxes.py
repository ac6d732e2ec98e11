"""One person's work on one problem, and what checking or asking for help does to it. No database here."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from cfcore.grading.verdict import Status, Verdict
from cfcore.labs.cells import Cell, name_of, read_cell
from cfcore.labs.hints import BREAKDOWN, HINT, SOLUTION, parts
from cfcore.labs.key import TOLERANCE
from cfcore.labs.marking import grade
from cfcore.labs.problem import Problem
from cfcore.labs.steps import warm_up
from cfcore.labs.worked import worked

LONGEST_DRAFT = 1000
_VALUES_REMEMBERED = 20


@dataclass(frozen=True)
class Rules:
    """What a person may do on a piece of work just now. The defaults are for practice."""

    practice: bool = True
    tolerance: float = TOLERANCE
    attempts: int | None = None
    """For each box."""
    help: int = SOLUTION
    """The highest rung allowed."""
    help_costs: tuple[float, float, float] = (0, 0, 0)
    """The share of a box's mark that is lost at each rung."""
    worth: float = 1
    """The share of its mark that a right answer earns now: less when late."""
    closed: str = ""
    """Why nothing can be checked now, if so."""
    solutions: bool = False
    """Whether every worked solution is open to read."""
    kept: float = 0
    """The least that the mark can be: what was earned on a problem since replaced."""

    def cost(self, rung: int) -> float:
        return self.help_costs[rung - 1] if rung else 0

    def credit(self, rung: int, worth: float) -> float:
        """The share of its box's mark that a right answer earns, after this much help."""
        return worth * (1 - self.cost(rung))


class Box(NamedTuple):
    draft: str = ""
    typed: str = ""
    """The text that was last checked, which the verdict below is about."""
    status: Status = "blank"
    mistake: str | None = None
    message: str = ""
    read_as: str = ""
    value: Any = None
    tries: int = 0
    tried: tuple[Any, ...] = ()
    """Values that have cost an attempt. Sending one again costs no more."""
    help: int = 0
    earned: bool = False
    credit: float = 0
    """The best share of this box's mark so far."""
    unaided: bool = False
    """Right at the first try, with no help."""


_UNTOUCHED = Box()


def boxes_from_json(text: str) -> dict[str, Box]:
    return {name: Box(**fields) for name, fields in json.loads(text).items()}


def boxes_to_json(boxes: Mapping[str, Box]) -> str:
    defaults = _UNTOUCHED._asdict()
    changed = {
        name: {field: value for field, value in box._asdict().items() if value != defaults[field]}
        for name, box in boxes.items()
    }
    return json.dumps(changed, separators=(",", ":"))


@dataclass(frozen=True)
class Work:
    id: int
    page: str
    problem: Problem
    origin: str | None
    boxes: Mapping[str, Box]
    rules: Rules

    def box(self, cell: Cell | str) -> Box:
        return self.boxes.get(cell if isinstance(cell, str) else name_of(cell), _UNTOUCHED)

    @property
    def mark(self) -> float:
        """From 0 to 1. Every asked cell is worth the same."""
        earned = sum(self.box(name).credit for name in self.problem.ask) / len(self.problem.ask)
        return max(earned, self.rules.kept)

    @property
    def submitted(self) -> bool:
        """Whether anything that carries marks has been checked."""
        return any(self.box(name).typed for name in self.problem.ask)

    @cached_property
    def unmarked(self) -> set[str]:
        """Boxes that are checked but carry no marks: the warm-up, and the parts of a cell broken down."""
        broken_down = [cell for cell in self.problem.asked if self.box(cell).help >= BREAKDOWN]
        cells = [
            *warm_up(self.problem),
            *(part for cell in broken_down for part in parts(self.problem, cell)),
        ]
        return set(map(name_of, cells)).difference(self.problem.ask)

    def attempts_left(self, name: str) -> int | None:
        if self.rules.attempts is None or name not in self.problem.ask:
            return None
        return max(0, self.rules.attempts - self.box(name).tries)

    def knows(self, cell: Cell) -> bool:
        """Whether showing this cell's value gives nothing away."""
        box = self.box(cell)
        return (
            cell not in self.problem.asked
            or box.status == "correct"
            or box.help == SOLUTION
            or self.rules.solutions
        )

    def next_rung(self, cell: Cell) -> int | None:
        rungs = (HINT, BREAKDOWN, SOLUTION) if parts(self.problem, cell) else (HINT, SOLUTION)
        return next((rung for rung in rungs if self.box(cell).help < rung <= self.rules.help), None)

    def revealed_with(self, cell: Cell) -> list[Cell]:
        """The other open cells that this one's worked solution shows."""
        shown = worked(self.problem, cell).shows
        return [
            other
            for other in self.problem.asked
            if other != cell and other in shown and not self.knows(other)
        ]

    def with_drafts(self, drafts: Mapping[str, str]) -> "Work":
        if any(len(text) > LONGEST_DRAFT for text in drafts.values()):
            raise ValueError(f"An answer can have up to {LONGEST_DRAFT:,} characters.")
        if any(name not in self.problem.ask and name not in self.unmarked for name in drafts):
            raise ValueError("That box is not on this page. Reload it.")
        return self._with({name: self.box(name)._replace(draft=text) for name, text in drafts.items()})

    def checked(self, answers: Mapping[str, str]) -> "Work":
        self._require_open()
        work = self.with_drafts(answers)
        answers = {name: text for name, text in answers.items() if text.strip()}
        asked = {name: text for name, text in answers.items() if name in self.problem.ask}
        # Only answers that were put up for marking carry forward, or one could be made up to fit.
        earlier = {name: typed for name in self.problem.ask if (typed := self.box(name).typed)}
        verdicts = self._grade(asked, earlier)
        if refused := [name for name in asked if self._out_of_attempts(name, verdicts[name])]:
            asked = {name: text for name, text in asked.items() if name not in refused}
            verdicts = self._grade(asked, earlier)
        for name in answers.keys() & self.unmarked:
            verdicts |= self._grade({name: answers[name]}, earlier | asked)
        return work._with({name: self._judged(work.box(name), verdict) for name, verdict in verdicts.items()})

    def with_help(self, name: str, rung: int) -> "Work":
        """Asking again for a rung already reached changes nothing."""
        if name not in self.problem.ask:
            raise ValueError("That box is not on this page. Reload it.")
        cell = read_cell(name, self.problem)
        if rung <= self.box(name).help:
            return self
        self._require_open()
        if rung != self.next_rung(cell):
            raise PermissionError("That help is not open to you here.")
        cells = [cell, *self.revealed_with(cell)] if rung == SOLUTION else [cell]
        return self._with({name_of(helped): self.box(helped)._replace(help=rung) for helped in cells})

    def _require_open(self) -> None:
        if self.rules.closed:
            raise PermissionError(self.rules.closed)

    def _grade(self, answers: Mapping[str, str], earlier: Mapping[str, str]) -> dict[str, Verdict]:
        return (
            grade(self.problem, answers, tolerance=self.rules.tolerance, earlier=earlier) if answers else {}
        )

    def _out_of_attempts(self, name: str, verdict: Verdict) -> bool:
        return self.attempts_left(name) == 0 and verdict.value not in self.box(name).tried

    def _judged(self, box: Box, verdict: Verdict) -> Box:
        if verdict.costs_attempt and verdict.value not in box.tried:
            unaided = box.unaided or (verdict.earns_mark and not box.tries and not box.help)
            tried = (*box.tried[-max(_VALUES_REMEMBERED, self.rules.attempts or 0) :], verdict.value)
            box = box._replace(tries=box.tries + 1, tried=tried, unaided=unaided)
        if verdict.earns_mark:
            credit = self.rules.credit(box.help, self.rules.worth)
            box = box._replace(earned=True, credit=max(box.credit, credit))
        return box._replace(typed=box.draft, **vars(verdict))

    def _with(self, changed: Mapping[str, Box]) -> "Work":
        return replace(self, boxes={**self.boxes, **changed})

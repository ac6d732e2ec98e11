"""One person's work on one problem, and what checking or asking for help does to it. No database here.

Every verdict is about the answers as they now stand. The mark is the best total that the page has had at
any one time, so answering in a clever order cannot earn more than one set of answers does.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from math import fsum, inf

from cfcore.course.assignments.rules import Rules
from cfcore.course.work.box import UNTOUCHED, Box
from cfcore.documents.parts import Part, Written, final
from cfcore.documents.problem_part import WHOLE_LAB
from cfcore.errors import InputError, NotAllowed
from cfcore.explain.hints import BREAKDOWN, HINT, SOLUTION, parts
from cfcore.explain.worked import worked
from cfcore.grading.verdict import Verdict
from cfcore.sheet.cell import Cell
from cfcore.sheet.problem import Problem
from cfcore.sheet.steps import warm_up

_VALUES_REMEMBERED = 20

Seen = Mapping[str, Collection[str]]
"""For each box, the drafts that the sender knows of and may replace. Other boxes are simply written."""


@dataclass(frozen=True)
class Work:
    id: int
    page: str
    problem: Problem
    origin: str | None
    boxes: Mapping[str, Box]
    rules: Rules
    part: Part = WHOLE_LAB
    version: int = 0
    """Goes up with each save, so that a browser can tell which of two reports is the later."""
    carried: Mapping[str, str] = field(default_factory=dict)
    """Answers to earlier parts of an exam, which this part's may follow from."""

    @property
    def is_only_saved(self) -> bool:
        """Whether the typing itself is the answer, with no check."""
        return self.rules.held or isinstance(self.part, Written)

    def box(self, cell: Cell | str) -> Box:
        return self.boxes.get(cell if isinstance(cell, str) else cell.name, UNTOUCHED)

    @property
    def mark(self) -> float:
        """The mark, from 0 to 1. Every asked cell is worth the same."""
        return max(self.best_total, self.rules.kept)

    @property
    def best_total(self) -> float:
        return fsum(self.box(name).counted for name in self.problem.ask) / len(self.problem.ask)

    @property
    def total(self) -> float:
        """What the answers earn as they now stand, from 0 to 1."""
        boxes = [self.box(name) for name in self.problem.ask]
        return fsum(box.credit for box in boxes if box.earned) / len(boxes)

    @property
    def answers(self) -> dict[str, str]:
        """The checked answers that carry marks. No others carry forward, or one could be made up to fit."""
        return {name: typed for name in self.problem.ask if (typed := self.box(name).typed)}

    @property
    def submitted(self) -> bool:
        """Whether anything that carries marks has been checked."""
        return bool(self.answers)

    @cached_property
    def unmarked(self) -> set[str]:
        """Boxes that are checked but carry no marks: the warm-up, and the parts of a cell broken down."""
        broken_down = [cell for cell in self.problem.asked if self.box(cell).help >= BREAKDOWN]
        cells = [
            *warm_up(self.problem),
            *(part for cell in broken_down for part in parts(self.problem, cell)),
        ]
        return {cell.name for cell in cells}.difference(self.problem.ask)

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
        if (self.is_only_saved or self.rules.exam) and any(self.box(n).draft != drafts[n] for n in drafts):
            self._require_open()
        if any(len(text) > self.part.longest_answer for text in drafts.values()):
            raise InputError(f"An answer can have up to {self.part.longest_answer:,} characters.")
        if any(name not in self.problem.ask and name not in self.unmarked for name in drafts):
            raise InputError("That box is not on this page. Reload it.")
        return self.with_boxes({name: self._drafted(self.box(name), text) for name, text in drafts.items()})

    def _drafted(self, box: Box, text: str) -> Box:
        is_late = self.rules.held and self.rules.worth < 1 and not isinstance(self.part, Written)
        if is_late and text != box.draft and box.draft_when_due is None:
            box = box._replace(draft_when_due=box.draft)
        return box._replace(draft=text)

    def sparing_others(self, texts: Mapping[str, str], seen: Seen) -> dict[str, str]:
        """The texts, leaving out any that would overwrite a draft which their sender has not seen."""
        return {
            name: text
            for name, text in texts.items()
            if name not in seen or self.box(name).draft in (text, *seen[name])
        }

    def started_over(self) -> "Work":
        helped = {name: box.help_seen for name, box in self.boxes.items() if box.help_seen}
        return replace(self, boxes={name: Box(earlier_help=rung) for name, rung in helped.items()})

    def judged_again(self) -> "Work":
        """This work with fresh verdicts, for when its answers have changed without a check."""
        return self._answered(self.answers).credited(self.rules.worth)

    def checked(self, answers: Mapping[str, str]) -> "Work":
        self._require_open()
        work = self.with_drafts(answers)
        sent = [name for name, text in answers.items() if text.strip()]
        if self.is_only_saved:
            return work if isinstance(self.part, Written) else work._with_readings(sent)
        # Stage by stage, so that an update is free even when it comes with the change that calls for it.
        for _, names in groupby(sorted(set(sent) - self.unmarked, key=self._stage), self._stage):
            work = work._answered({name: answers[name] for name in names})
        return work._with_parts_checked(sent).credited(self.rules.worth)

    def handed_in(self, worth: float) -> "Work":
        """An exam's typing, marked as it stands. It keeps any better total from an earlier sitting."""
        typed = {name: self.box(name).draft for name in self.problem.ask}
        earlier = self.marked_when_due() if worth < 1 else self
        cleared = {
            name: Box(self.box(name).draft, credit=box.credit, left_out=box.left_out)
            for name, box in earlier.boxes.items()
        }
        rules = replace(self.rules, closed="", held=False, worth=worth)
        return replace(self, boxes=cleared, rules=rules).checked(typed)

    def marked_when_due(self) -> "Work":
        """An exam's typing, marked as it stood at the due date. Going on late costs those answers nothing."""
        changed = {name: box for name, box in self.boxes.items() if box.draft_when_due is not None}
        then = {name: box._replace(draft=box.draft_when_due or "") for name, box in changed.items()}
        return self.with_boxes(then).handed_in(1) if then else self

    def _with_readings(self, names: Collection[str]) -> "Work":
        """In an exam, a student is told only that an answer cannot be read, which owes nothing to the key."""
        boxes = {}
        for name, verdict in self.grade({name: self.box(name).draft for name in names}).items():
            box, unreadable = self.box(name), verdict.status == "unreadable"
            said = Verdict("unreadable", message=verdict.message) if unreadable else Verdict("blank")
            boxes[name] = box._replace(typed=box.draft if unreadable else "").with_verdict(said)
        return self.with_boxes(boxes)

    def affected_by(self, names: Collection[str]) -> list[str]:
        """The checked boxes whose verdicts may depend on these: those of the same stage or a later one."""
        first = min((self._stage(name) for name in names if name in self.problem.ask), default=(inf,))
        # Release 0.1.0 left an answer carried after its slip was mended, so every carried one is included.
        return [
            name
            for name, box in self.boxes.items()
            if box.typed and (self._stage(name) >= first or box.status == "carried")
        ]

    def to_judge(self, sent: Mapping[str, str]) -> dict[str, str]:
        """The answers that need a verdict when these are sent."""
        affected = {name: self.box(name).typed for name in self.affected_by(sent) if name in self.problem.ask}
        return {
            name: text
            for name, text in {**affected, **sent}.items()
            if not (self.box(name).spared and text == self.box(name).typed)
        }

    def credited(self, worth: float) -> "Work":
        """This work with credit for each right box.

        Its total becomes the mark, unless an earlier one was better.
        """
        right = {name: box for name in self.problem.ask if (box := self.box(name)).earned}
        work = self.with_boxes(
            {
                name: box._replace(credit=credit, left_out=box.left_out or not box.credit)
                for name, box in right.items()
                if (credit := self.rules.credit(box.help, worth)) > box.credit
            }
        )
        if work.total < work.best_total:
            return work
        return work.with_boxes(
            {
                name: box._replace(left_out=not box.earned)
                for name, box in work.boxes.items()
                if box.credit and box.left_out == box.earned
            }
        )

    def with_boxes(self, changed: Mapping[str, Box]) -> "Work":
        return replace(self, boxes={**self.boxes, **changed}) if changed else self

    def with_help(self, name: str, rung: int) -> "Work":
        """This work with a rung of help taken. Asking again for the same rung changes nothing."""
        if name not in self.problem.ask:
            raise InputError("That box is not on this page. Reload it.")
        cell = self.problem.cell(name)
        if rung <= self.box(name).help:
            return self
        self._require_open()
        if rung != self.next_rung(cell):
            raise NotAllowed("That help is not open to you here.")
        cells = [cell, *self.revealed_with(cell)] if rung == SOLUTION else [cell]
        return self.with_boxes({helped.name: self.box(helped)._replace(help=rung) for helped in cells})

    def _require_open(self) -> None:
        if self.rules.closed:
            raise NotAllowed(self.rules.closed)

    def grade(self, answers: Mapping[str, str], explain: bool = True) -> dict[str, Verdict]:
        if not answers:
            return {}
        verdicts = self.part.grade(
            self.problem, answers, self.rules.tolerance, {**self.carried, **self.answers}, explain
        )
        return {name: final(each) for name, each in verdicts.items()} if self.rules.exam else verdicts

    def _answered(self, sent: Mapping[str, str]) -> "Work":
        """This work with one stage's answers checked, and the later stages judged again."""
        verdicts = self.grade(self.to_judge(sent))
        new = {name for name, text in sent.items() if text != self.box(name).typed}
        if refused := {name for name in new if self._out_of_attempts(name, verdicts[name])}:
            return self._answered({name: text for name, text in sent.items() if name not in refused})
        boxes = {name: self._judged(name, verdict, name in new) for name, verdict in verdicts.items()}
        corrected = [name for name in new if _is_corrected(self.box(name), boxes[name])]
        for name, box in boxes.items():
            if corrected and name not in new and box.status != "correct" and self._rests_on(name, corrected):
                boxes[name] = box._replace(free_update=True)
        return self.with_boxes(boxes)

    def _with_parts_checked(self, sent: Collection[str]) -> "Work":
        """This work with its unmarked boxes checked. Each is graded alone, since none carries forward."""
        names = self.unmarked.intersection([*sent, *self.affected_by(sent)])
        boxes = {}
        for name in names:
            box = self.box(name)
            text = box.draft if name in sent else box.typed
            boxes[name] = self._judged(name, self.grade({name: text})[name], text != box.typed)
        return self.with_boxes(boxes)

    def _out_of_attempts(self, name: str, verdict: Verdict) -> bool:
        box = self.box(name)
        return self.attempts_left(name) == 0 and not box.free_update and not box.has_tried(verdict)

    def _judged(self, name: str, verdict: Verdict, is_new: bool) -> Box:
        box, remembered = self.box(name), max(_VALUES_REMEMBERED, self.rules.attempts or 0)
        box = box.answered(verdict, remembered) if is_new else box.followed(verdict)
        return box._replace(unaided=True) if box.earned and len(box.tried) <= 1 and not box.help_seen else box

    def _rests_on(self, name: str, others: Collection[str]) -> bool:
        used = (cell.name for cell in worked(self.problem, self.problem.cell(name)).shows)
        return any(other in others and self._stage(other) < self._stage(name) for other in used)

    def _stage(self, name: str) -> tuple[int, int]:
        return self.problem.stage(self.problem.cell(name))


def _is_corrected(before: Box, after: Box) -> bool:
    """Whether a slip has been put right. Going back to a value tried before does not count."""
    return (
        before.status in ("wrong", "carried")
        and after.status == "correct"
        and after.value not in before.tried
    )

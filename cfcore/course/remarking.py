"""One student's recorded attempts, marked again under new terms. No database here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from cfcore.course.boxes import Box, Work
from cfcore.course.history import Attempt
from cfcore.course.terms import Terms
from cfcore.grading.verdict import Status, Verdict
from cfcore.labs.marking import grade


@dataclass(frozen=True)
class Remarked:
    before: Work
    boxes: Mapping[str, Box]
    """Those that differ."""
    verdicts: Sequence[tuple[Attempt, Status]]
    """Likewise."""

    def work(self, lower: bool) -> Work:
        return replace(self.before, boxes={**self.before.boxes, **self._taken(lower)})

    def statuses(self, lower: bool) -> dict[int, Status | None]:
        """By attempt. None is the verdict first given."""
        spared = self.boxes.keys() - self._taken(lower).keys()
        return {
            attempt.id: None if status == attempt.status else status
            for attempt, status in self.verdicts
            if attempt.cell not in spared
        }

    def _taken(self, lower: bool) -> dict[str, Box]:
        """Without `lower`, a box that would lose marks is left as it is."""
        return {
            name: box
            for name, box in self.boxes.items()
            if lower or box.credit >= self.before.box(name).credit
        }


def remarked(work: Work, terms: Terms, attempts: Sequence[Attempt], regrade: bool) -> Remarked | None:
    """None if nothing differs. Attempts spent stay as they are, whatever the new verdicts."""
    credits: dict[str, float] = {}
    latest: dict[str, Verdict] = {}
    differing = []
    verdicts = _graded(work, attempts) if regrade else (Verdict(attempt.counted) for attempt in attempts)
    for attempt, verdict in zip(attempts, verdicts, strict=True):
        latest[attempt.cell] = verdict
        if verdict.status != attempt.counted:
            differing.append((attempt, verdict.status))
        if verdict.earns_mark:
            credit = work.rules.credit(attempt.help, terms.worth(attempt.at))
            credits[attempt.cell] = max(credit, credits.get(attempt.cell, 0))
    boxes = {}
    for name, verdict in latest.items():
        box = work.box(name)._replace(earned=name in credits, credit=credits.get(name, 0))
        if regrade and verdict.status != box.status:
            box = box._replace(**vars(verdict))
        if box != work.box(name):
            boxes[name] = box
    return Remarked(work, boxes, differing) if boxes or differing else None


def _graded(work: Work, attempts: Sequence[Attempt]) -> Iterator[Verdict]:
    """Check by check, so that each answer carries forward only what stood at the time."""
    earlier: dict[str, str] = {}
    for _, check in groupby(attempts, lambda attempt: attempt.at):
        answers = {attempt.cell: attempt.typed for attempt in check}
        yield from grade(work.problem, answers, tolerance=work.rules.tolerance, earlier=earlier).values()
        earlier |= answers

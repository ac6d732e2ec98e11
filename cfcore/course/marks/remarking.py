"""One student's recorded attempts, marked again under new terms. No database here."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from math import fsum
from typing import NamedTuple

from cfcore.course.assignments.terms import Terms
from cfcore.course.work.box import EARNING, Box
from cfcore.course.work.history import Attempt
from cfcore.course.work.work import Work
from cfcore.grading.verdict import Status

UNRECORDED = 0
"""The id of an attempt that a regrade adds, where a box now follows a change that it did not follow then."""

_Check = dict[str, Attempt]
"""The attempts made at one instant, by box."""
_Statuses = Mapping[str, Status]


class _Outcome(NamedTuple):
    work: Work
    attempts: Sequence[Attempt]
    """Those that are new, or that count differently."""


class Remarked(NamedTuple):
    afresh: _Outcome
    gently: _Outcome
    """With no box losing anything."""

    def chosen(self, lower: bool) -> _Outcome:
        return self.afresh if lower else self.gently


class Judge:
    """Gives today's verdicts for one regrade. Answers that several students gave alike are judged once."""

    def __init__(self) -> None:
        self._judged: dict[Hashable, dict[Hashable, _Statuses]] = {}

    def statuses(self, work: Work, checks: Sequence[_Check]) -> Iterator[_Statuses]:
        """For each check, on the answers as they then stood."""
        place, standing = (work.part.key, work.problem, *work.carried.items()), dict[str, str]()
        judged = self._judged.setdefault(place, {})
        for check in checks:
            standing |= {name: attempt.typed for name, attempt in check.items()}
            if (case := (*check, *standing.items())) not in judged:
                page = replace(work, boxes={name: Box(typed=text) for name, text in standing.items()})
                verdicts = page.grade(page.to_judge({name: standing[name] for name in check}), explain=False)
                judged[case] = {name: verdict.status for name, verdict in verdicts.items()}
            yield judged[case]


def remarked(work: Work, terms: Terms, attempts: Sequence[Attempt], judge: Judge | None) -> Remarked | None:
    """None if nothing differs. With no judge, the recorded verdicts stand and are only weighed again.

    Attempts spent stay as they are, whatever the new verdicts.
    """
    checks = _checks(attempts)
    statuses = list(judge.statuses(work, checks)) if judge else None
    afresh = _outcome(work, terms, checks, statuses, lower=True)
    if afresh.work.boxes == work.boxes and not afresh.attempts:
        return None
    return Remarked(afresh, _outcome(work, terms, checks, statuses, lower=False))


def _checks(attempts: Sequence[Attempt]) -> list[_Check]:
    """Oldest first. An attempt that a regrade added joins the check whose time it has."""
    checks: list[_Check] = []
    by_time: dict[datetime, _Check] = {}
    for attempt in attempts:
        if attempt.at not in by_time or attempt.cell in by_time[attempt.at]:
            by_time[attempt.at] = {}
            checks.append(by_time[attempt.at])
        by_time[attempt.at][attempt.cell] = attempt
    return checks


def _time(check: _Check) -> datetime:
    return next(iter(check.values())).at


def _outcome(
    work: Work, terms: Terms, checks: Sequence[_Check], statuses: Sequence[_Statuses] | None, lower: bool
) -> _Outcome:
    if statuses is None:
        return _Outcome(_weighed(work, terms, checks, lower, keeps_page=True), ())
    regraded = list(_regraded(checks, statuses, lower))
    differing = [
        attempt
        for old, new in zip(checks, regraded, strict=True)
        for name, attempt in new.items()
        if attempt is not old.get(name)
    ]
    latest = {name: status for check in statuses for name, status in check.items()}
    work = _rejudged(work, latest, lower)
    return _Outcome(_weighed(work, terms, regraded, lower, keeps_page=not lower), differing)


def _is_spared(was: Status, status: Status, lower: bool) -> bool:
    return not lower and was in EARNING and status not in EARNING


def _regraded(checks: Sequence[_Check], statuses: Sequence[_Statuses], lower: bool) -> Iterator[_Check]:
    recorded: _Check = {}
    standing: dict[str, Status] = {}
    for check, given in zip(checks, statuses, strict=True):
        recorded |= check
        regraded: _Check = {}
        for name, status in given.items():
            attempt = recorded[name]
            if _is_spared(counted := attempt.counted, status, lower):
                status = counted
            if name not in check:
                if status == standing[name]:
                    continue
                attempt = attempt._replace(id=UNRECORDED, at=_time(check))
            if status != counted:
                attempt = attempt._replace(regraded=None if status == attempt.status else status)
            standing[name], regraded[name] = status, attempt
        yield regraded


def _rejudged(work: Work, latest: _Statuses, lower: bool) -> Work:
    """The work with each box's last verdict. Only one that differs needs to be explained."""
    boxes = {}
    for name, status in latest.items():
        box = work.box(name)
        if _is_spared(box.status, status, lower):
            boxes[name] = box._replace(spared=box.status == "correct")
        elif status != box.status:
            verdict, box = work.grade({name: box.typed})[name], box._replace(spared=False)
            boxes[name] = box.followed(verdict) if box.status == "carried" else box._replace(**vars(verdict))
        elif box.spared:
            boxes[name] = box._replace(spared=False)
    return work.with_boxes(boxes)


def _weighed(work: Work, terms: Terms, checks: Sequence[_Check], lower: bool, keeps_page: bool) -> Work:
    """The work with the mark that these checks come to, by the rule of `Work.credited`.

    With `keeps_page`, the boxes in the present mark still count together. Release 0.1.0 added up the best
    of each box, and only a regrade that may lower marks undoes that.
    """
    credits = {} if lower else {name: box.credit for name, box in work.boxes.items()}

    def total(names: Iterable[str]) -> float:
        return fsum(map(credits.__getitem__, names))

    standing: _Check = {}
    best: list[str] = []
    for check in checks:
        standing |= check
        worth = terms.worth(_time(check))
        right = [name for name, attempt in standing.items() if attempt.counted in EARNING]
        for name in check:
            earned = work.rules.credit(check[name].help, worth) if name in right else 0
            credits[name] = max(credits.get(name, 0), earned)
        if total(right) >= total(best):
            best = right
    if keeps_page and total(present := [name for name in credits if work.box(name).counted]) > total(best):
        best = present
    changed = {}
    for name, credit in credits.items():
        box, left_out = work.box(name), credit > 0 and name not in best
        if (box.credit, box.left_out) != (credit, left_out):
            changed[name] = box._replace(credit=credit, left_out=left_out)
    return work.with_boxes(changed)

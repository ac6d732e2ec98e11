"""From typed answers to verdicts."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from cfcore.errors import InputError
from cfcore.grading import carrying, messages
from cfcore.grading.diagnosis import mistakes_giving
from cfcore.grading.final_answer import Asked
from cfcore.grading.key import Answer, Key, key_of, same_answer
from cfcore.grading.line import Line, leads_to
from cfcore.grading.names import read_names
from cfcore.grading.reading import TOO_LARGE, NoValue
from cfcore.grading.typed import Unreadable, read_number
from cfcore.grading.verdict import Verdict
from cfcore.grading.working import Finding, read_working, shows_right_working
from cfcore.grading.zones import Zone, is_cut_short, is_plausible, zone
from cfcore.sheet.cell import Cell
from cfcore.sheet.problem import Problem, Stage
from cfcore.sheet.problem_file import checked_tolerance
from cfcore.sheet.sheet import as_value

GRADER_VERSION = 3
"""Kept with each attempt. Raise it when the same answer could get another verdict."""

MOST_ANSWERS = 5000

_LARGEST_ANSWER = 1e30
"""Later cells square and scale an answer, which must not overflow."""


class Typed(NamedTuple):
    answer: Answer
    decimals: int | None = None
    shown: str = ""
    working: str = ""
    """The whole text, where it is more than a bare number."""


def grade(
    problem: Problem,
    answers: Mapping[str, Any],
    *,
    tolerance: float | None = None,
    earlier: Mapping[str, Any] | None = None,
    explain: bool = True,
) -> dict[str, Verdict]:
    """A verdict for each answer, given as typed. `earlier` answers carry forward without being graded.

    Without `explain`, only each status can be relied on. That spares a regrade the search for causes.
    """
    if not isinstance(answers, Mapping) or len(answers) > MOST_ANSWERS:
        raise InputError(f'The answers must be up to {MOST_ANSWERS:,} pairs such as {{"score(M1)": "1.58"}}.')
    tolerance = problem.tolerance if tolerance is None else checked_tolerance(tolerance)
    cells = {name: problem.cell(name) for name in {**(earlier or {}), **answers}}
    read = {name: _read(problem, cells[name], text) for name, text in {**(earlier or {}), **answers}.items()}
    submission = Submission(
        problem, {cells[name]: typed for name, typed in read.items() if isinstance(typed, Typed)}, tolerance
    )
    mark = submission.mark if explain else partial(submission.judge, explain=False)
    return {
        name: typed if isinstance(typed := read[name], Verdict) else mark(cells[name], typed)
        for name in answers
    }


def _read(problem: Problem, cell: Cell, given: Any) -> Typed | Verdict:
    text = ", ".join(map(str, given)) or "none" if isinstance(given, list | tuple) else str(given)
    if given is None or not text.strip():
        return Verdict("blank", message="Type an answer first.")
    try:
        if not (choice := cell.kind.choice):
            return _read_number(key_of(problem), cell, text)
        names = read_names(text, choice.among(problem, *cell.names))
        if choice.single and len(names) != 1:
            raise Unreadable("Give one name. If several tie, any one of them is right.")
        return Typed(names)
    except NoValue as error:
        # No arithmetic leads to a convention, so whoever finds that there is no value has to be told it.
        return Verdict("unreadable", message=key_of(problem).convention(cell) or str(error))
    except Unreadable as error:
        return Verdict("unreadable", message=str(error))


def _read_number(key: Key, cell: Cell, text: str) -> Typed:
    is_bare = text.strip().lstrip("-−").replace(".", "", 1).isdigit()
    reading = read_number(text) if is_bare else read_number(text, Asked.of(key.problem, cell))
    if not is_bare and reading.decimals in (0, 1) and not same_answer(reading.value, key.exact[cell]):
        # In "4.87 ≈ 5" the answer is 4.87, and the 5 only says how many stars that makes.
        links = Line(text).links
        fuller = (link for link in reversed(links[:-1]) if link.reading.decimals not in (0, 1))
        if (link := next(fuller, None)) and leads_to(link, links[-1]):
            reading = link.reading
    if abs(reading.value) > _LARGEST_ANSWER:
        raise Unreadable(TOO_LARGE)
    return Typed(reading.value, reading.decimals, reading.shown, "" if is_bare else text)


class Submission:
    """One student's readable answers to one problem."""

    def __init__(self, problem: Problem, typed: Mapping[Cell, Typed], tolerance: float) -> None:
        self.problem, self.typed, self.tolerance = problem, typed, tolerance
        self.answers = {cell: given.answer for cell, given in typed.items()}
        self.key = key_of(problem)
        if settled := problem.family.settle(problem, self.answers):
            self.key = self.key.given(settled)
        self._verdicts: dict[tuple[Cell, Typed], Verdict] = {}
        self._stages = {cell: problem.stage(cell) for cell in typed}
        self._carries: dict[Cell, bool] = {}
        self._own_keys: dict[tuple[Stage, tuple[Cell, ...]], list[carrying.OwnKey]] = {}

    def mark(self, cell: Cell, typed: Typed | None = None) -> Verdict:
        """A cell may have been answered under two spellings of its name, so each brings its own text."""
        typed = typed or self.typed[cell]
        if (cell, typed) not in self._verdicts:
            value = as_value(cell, typed.answer)
            self._verdicts[cell, typed] = replace(self.judge(cell, typed), value=value, read_as=typed.shown)
        return self._verdicts[cell, typed]

    def judge(self, cell: Cell, typed: Typed, explain: bool = True) -> Verdict:
        found = self._zone(self.key, cell, typed)
        if found is Zone.RIGHT:
            return Verdict("correct", message=(explain and self.key.convention(cell)) or messages.RIGHT)
        if reason := cell.kind.undecided(self.problem, self.answers, *cell.names):
            return Verdict("imprecise", message=reason)
        if found is Zone.WRONG and _has_too_few_decimals(self.key, cell, typed):
            return messages.TOO_FEW_DECIMALS
        own = []
        for key, following, used in self._following(cell, typed, self._carried(cell)):
            slips = [other for other in used if other in self.wrong]
            # Nothing keeps mistakes apart on a student's own numbers, so those get the benefit of the doubt.
            if following is Zone.RIGHT or (slips and following is Zone.SHARED):
                return self._followed(key, cell, slips)
            if slips:
                own.append(key)
                found = following if found is Zone.WRONG else found
        if any(_has_too_few_decimals(key, cell, typed) for key in (self.key, *own)):
            return messages.TOO_FEW_DECIMALS
        if found is Zone.WRONG and any(is_cut_short(key, cell, typed.answer) for key in (self.key, *own)):
            found = Zone.FREAK
        if found is not Zone.WRONG and not self._shows_a_fault(cell, typed, found, own[:1]):
            plausible = any(is_plausible(key, cell, typed.answer, self.tolerance) for key in (self.key, *own))
            return messages.undecided(found, bool(cell.kind.choice), plausible)
        if not explain:
            return Verdict("wrong")
        return self._follows_from_what_does_not_carry(cell, typed) or self._explained(cell, typed, own[:1])

    def _zone(self, key: Key, cell: Cell, typed: Typed) -> Zone:
        """Right working settles what the number alone leaves in doubt."""
        found = zone(key, cell, typed.answer, self.tolerance)
        in_doubt = found in (Zone.SHARED, Zone.FREAK) and typed.working
        return Zone.RIGHT if in_doubt and shows_right_working(Line(typed.working), cell, key) else found

    # Why it is wrong

    def _finding(self, cell: Cell, typed: Typed, own: list[Key]) -> Finding:
        keys = [*own, self.key]

        def is_right(value: float) -> bool:
            return any(zone(key, cell, value, self.tolerance) is Zone.RIGHT for key in keys)

        with suppress(OverflowError):  # from working such as 9^99 × 9^99, taken apart
            if typed.working:
                return read_working(Line(typed.working), cell, keys, is_right)
        return Finding(None, is_certain=False)

    def _shows_a_fault(self, cell: Cell, typed: Typed, found: Zone, own: list[Key]) -> bool:
        """Whether the working shows that rounding, which might have given this answer, did not."""
        finding = self._finding(cell, typed, own)
        return bool(finding.mistakes) or (found is Zone.FREAK and finding.is_beyond_rounding)

    def _explained(self, cell: Cell, typed: Typed, own: list[Key]) -> Verdict:
        finding = self._finding(cell, typed, own)
        mistakes = finding.mistakes
        if not mistakes and not finding.is_certain:
            mistakes = next(
                filter(None, (mistakes_giving(k, cell, typed.answer) for k in (self.key, *own))), []
            )
        if mistakes:
            verdict, slip = messages.mistaken(self.problem, mistakes), finding.slip
            if slip is None:
                return verdict
            return replace(verdict, span=slip.span, sources=messages.sources(self.key, slip))
        if finding.slip:
            return messages.slipped(self.key, finding)
        return messages.unexplained(self.key, cell, typed.answer, bool(typed.shown or "=" in typed.working))

    # Carrying

    @cached_property
    def wrong(self) -> set[Cell]:
        return {
            cell for cell, typed in self.typed.items() if self._zone(self.key, cell, typed) is not Zone.RIGHT
        }

    def carries(self, cell: Cell) -> bool:
        """A catalogued mistake carries whatever it gives, and so does what follows from one."""
        if cell not in self._carries:
            is_possible = carrying.is_possible(self.problem, cell, self.answers[cell])
            self._carries[cell] = (
                (is_possible and not carrying.is_filler(cell, self.answers))
                or self.mark(cell).mistake is not None
                or self.mark(cell).earns_mark
            )
        return self._carries[cell]

    def _earlier(self, cell: Cell) -> tuple[Cell, ...]:
        own = self._stages[cell]
        return tuple(other for other, stage in self._stages.items() if stage < own)

    def _carried(self, cell: Cell) -> tuple[Cell, ...]:
        return tuple(filter(self.carries, self._earlier(cell)))

    def _following(
        self, cell: Cell, typed: Typed, earlier: tuple[Cell, ...]
    ) -> Iterator[tuple[Key, Zone, list[Cell]]]:
        """Each key that follows from these answers, this answer's zone on it, and the answers it used."""
        stage = self._stages[cell]
        if (stage, earlier) not in self._own_keys:
            answers = {other: self.answers[other] for other in earlier}
            self._own_keys[stage, earlier] = carrying.own_keys(self.key, stage, answers, self.wrong)
        for key in self._own_keys[stage, earlier]:
            yield key, *key.traced(cell, partial(self._zone, cell=cell, typed=typed))

    def _followed(self, key: Key, cell: Cell, slips: list[Cell]) -> Verdict:
        """The verdict on an answer that follows from the student's earlier ones."""
        if not slips:
            return Verdict("correct", message=messages.RIGHT)
        if cell.kind.is_copied(key.exact, self.key.exact, self._are_mistakes(slips), *cell.names):
            return messages.not_carried(slips, is_possible=True)
        origins = self._origins(slips)
        return messages.carried(origins) if origins else Verdict("correct", message=messages.RIGHT)

    def _are_mistakes(self, slips: list[Cell]) -> bool:
        """Whether each is just what some catalogued mistake gives, and so was not picked to save work."""
        return all(
            any(same_answer(value, self.answers[cell]) for _, value in self.key.mistaken(cell))
            if cell.kind.choice
            else self.mark(cell).mistake
            for cell in slips
        )

    def _origins(self, slips: list[Cell]) -> list[Cell]:
        """Go back past answers that themselves only follow from earlier ones."""
        origins = []
        for slip in slips:
            for _, found, used in self._following(slip, self.typed[slip], self._carried(slip)):
                if found is Zone.RIGHT:
                    origins += self._origins([other for other in used if other in self.wrong])
                    break
            else:
                origins.append(slip)
        return list(dict.fromkeys(origins))

    def _follows_from_what_does_not_carry(self, cell: Cell, typed: Typed) -> Verdict | None:
        earlier = self._earlier(cell)
        if all(map(self.carries, earlier)):
            return None
        for _, found, used in self._following(cell, typed, earlier):
            if found is Zone.RIGHT and (causes := [other for other in used if not self.carries(other)]):
                is_possible = carrying.is_possible(self.problem, causes[0], self.answers[causes[0]])
                return messages.not_carried(causes, is_possible)
        return None


def _has_too_few_decimals(key: Key, cell: Cell, typed: Typed) -> bool:
    # A bare 0 or 1 is a guess at a similarity, but a bare 4 is a rounded rating.
    is_short = typed.decimals == 1 or (typed.decimals == 0 and cell.kind.answer == "stars")
    if not is_short or cell.kind.answer == "whole":
        return False
    assert isinstance(typed.answer, float) and typed.decimals is not None
    return any(band.holds(typed.answer, 0.5 / 10**typed.decimals) for band in key.ranges(cell))

"""A part that the engine marks: which problem it is, and how much of the working it shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from cfcore.documents.nouns import Nouns
from cfcore.documents.parts import Part
from cfcore.errors import InputError
from cfcore.explain.prose import prose_html
from cfcore.grading.marking import grade
from cfcore.grading.verdict import Verdict
from cfcore.sheet.family import Topic
from cfcore.sheet.layout import Grid
from cfcore.sheet.problem import Problem
from cfcore.sheet.steps import Step, steps

Showing = Literal["asked", "given", "hidden"]


@dataclass(frozen=True, eq=False, kw_only=True)
class ProblemPart(Part):
    kind = "problem"

    fields: Mapping[str, Any] = field(default_factory=dict)
    """Of a problem file. A drawn problem has only the method, and perhaps what to ask."""
    fixed: Problem | None = None
    draw: Mapping[str, Any] = field(default_factory=dict)
    """The generator's options, where nothing is fixed."""
    drawn_with: str = "1"
    """The key of the first part that has the same drawn givens."""
    showing: Mapping[str, Showing] = field(default_factory=dict)
    """By step."""
    other_steps: Showing = "given"
    """For the steps that are not named there, and ask nothing."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """By step: Markdown in place of its own text."""
    formulas: bool = True
    tolerance: float | None = None
    nouns: Nouns = field(default_factory=Nouns)

    @property
    def source(self) -> object:
        if self.fixed:
            return self.fixed.digest
        return dict(self.fields), dict(self.draw), self.drawn_with, dict(self.showing)

    @property
    def hides(self) -> bool:
        """Whether working is kept from the student. Pictures and worked examples would show it."""
        return self.other_steps == "hidden" or "hidden" in self.showing.values()

    def grade(
        self,
        problem: Problem,
        answers: Mapping[str, str],
        tolerance: float,
        earlier: Mapping[str, str],
        explain: bool = True,
    ) -> dict[str, Verdict]:
        tolerance = tolerance if self.tolerance is None else self.tolerance
        return grade(problem, answers, tolerance=tolerance, earlier=earlier, explain=explain)

    def asking(self, problem: Problem) -> Problem:
        """The problem, with its questions fitted to the steps that are asked, given and hidden."""
        family, listed = problem.family, "ask" in self.fields
        keys = [topic.key for topic in family.topics]
        for setting, named in (("steps", self.showing), ("text", self.texts)):
            if unknown := [key for key in named if key not in keys]:
                raise InputError(f"{setting}: there is no step {unknown[0]!r}. Use {', '.join(keys)}.")

        def step_of(cell: Any) -> str:
            return family.topic_of[cell.kind].key

        cells = list(problem.asked)
        if not listed:
            chosen = "asked" in self.showing.values()
            usual = "hidden" if chosen else "asked"
            cells = [cell for cell in cells if self.showing.get(step_of(cell), usual) == "asked"]
        for key, showing in self.showing.items():
            own = [cell for cell in cells if step_of(cell) == key]
            if own and showing == "hidden":
                raise InputError(f"steps: {key} is hidden, but ask has {own[0].name}.")
            if showing == "asked" and not own:
                if not (own := [cell for cell in family.questions(problem) if step_of(cell) == key]):
                    usual = ", ".join(dict.fromkeys(map(step_of, family.questions(problem))))
                    raise InputError(
                        f"steps: {key} has no usual question here. Name its cells in ask"
                        + (f", or ask a step that has one: {usual}." if usual else ".")
                    )
                cells += own
        if not cells:
            raise InputError("steps: this leaves nothing to ask.")
        return problem.asking(cells)

    def steps(self, problem: Problem) -> tuple[Step, ...]:
        """What a student sees of the problem. Every page and paper gets its steps from here."""
        shown = {step.topic: step for step in steps(problem)}
        for topic in problem.family.topics:
            if self.showing.get(topic.key) == "given" and topic not in shown:
                grids = tuple(topic.grids(problem, []))
                shown[topic] = Step(topic, topic.lesson(problem), grids, (), (), None)
        return tuple(
            self._fitted(problem, shown[topic])
            for topic in problem.family.topics
            if topic in shown and (shown[topic].asked or self._is_given(topic))
        )

    def method_in_words(self, problem: Problem) -> list[str]:
        """The text of the steps that are left out, without which nobody could know the method.

        A step that the author has hidden by name says nothing.
        """
        shown = {step.topic for step in self.steps(problem)}
        left_out = [
            step for step in steps(problem) if step.topic not in shown and step.key not in self.showing
        ]
        return [text for step in left_out if (text := self._fitted(problem, step).lesson.text)]

    def givens(self, problem: Problem) -> list[Grid]:
        """The tables to work from, with any that a hidden step would have printed."""
        printed = {grid for step in self.steps(problem) for grid in step.grids} if self.hides else set()
        more = [grid for grid in problem.more_givens if self.hides and grid not in printed]
        return [problem.givens, *more]

    def _is_given(self, topic: Topic) -> bool:
        return self.showing.get(topic.key, self.other_steps) == "given"

    def _fitted(self, problem: Problem, step: Step) -> Step:
        lesson = step.lesson if self.formulas else replace(step.lesson, formulas=())
        if step.key in self.texts:
            lesson = replace(lesson, text=prose_html(self.texts[step.key], inline=True))
        if not self.hides:
            return replace(step, lesson=lesson)
        grids = [grid for grid in step.grids if self._is_given(step.topic) and self._may_print(problem, grid)]
        return replace(step, lesson=lesson, grids=tuple(grids), warm_up=(), example=None)

    def _may_print(self, problem: Problem, grid: Grid) -> bool:
        return all(
            cell.kind.given or cell in problem.asked or self._is_given(problem.family.topic_of[cell.kind])
            for cell in grid.cells()
        )


WHOLE_LAB = ProblemPart()
"""A problem that no document describes shows every step, in our own words."""

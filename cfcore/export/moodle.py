"""Moodle XML: one cloze question for each problem, in a category to draw a random one from."""

import html
import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from markupsafe import Markup

from cfcore.explain.hints import advice
from cfcore.export import lms
from cfcore.export.lms import add
from cfcore.export.questions import Range, Solved, answer_key, decimal, inward, title
from cfcore.grading.key import key_of
from cfcore.grading.marking import grade
from cfcore.grading.zones import accepts
from cfcore.sheet.band import HALF_A_HUNDREDTH
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import written
from cfcore.sheet.steps import steps

_RIGHT = "That's right."


def moodle_xml(problems: Iterable[Problem]) -> bytes:
    quiz = Element("quiz")
    for number, problem in enumerate(problems, 1):
        if number == 1:
            category = f"$course$/top/CF Lab/{title(problem)} {problem.code}"
            add(add(quiz, "question", type="category"), "category/text", category)
        key = answer_key(problem)
        gaps = {cell: _gap(problem, solved) for cell, solved in key.items()}
        question = add(quiz, "question", type="cloze")
        add(question, "name/text", f"{title(problem)} {number:03} ({problem.code})")
        text = lms.question_html(problem, steps(problem), gaps)
        add(add(question, "questiontext", format="html"), "text", text)
        solution = lms.solution_html(problem, list(key.values()))
        add(add(question, "generalfeedback", format="html"), "text", solution)
        add(question, "idnumber", problem.code)
    return lms.xml_bytes(quiz)


def _gap(problem: Problem, solved: Solved) -> Markup:
    kind, answers = ("MULTICHOICE", _choices) if solved.choices else ("NUMERICAL", _numbers)
    return Markup(f"{{1:{kind}:{'~'.join(answers(problem, solved))}}}")


def _numbers(problem: Problem, solved: Solved) -> Iterator[str]:
    """The first match wins: the right ranges, then the mistakes, then anything else."""
    for ends in solved.ranges:
        yield f"={_around(ends)}#{_RIGHT}"
    slips = [
        (slip.value, slip.range, slip.question)
        for slip in solved.slips
        if slip.range and isinstance(slip.value, float) and not slip.accepted
    ]
    # A likelier mistake's range may cover another's very value. That value comes first, with the lab's words.
    name = solved.cell.name
    for at, (value, _, question) in enumerate(slips):
        if any(low <= value <= high for other, (_, (low, high), _) in enumerate(slips) if other != at):
            said = grade(problem, {name: f"{value:.4f}"})[name]
            feedback = _in_gap(said.message if said.mistake else question)
            yield f"%0%{_around((value - HALF_A_HUNDREDTH, value + HALF_A_HUNDREDTH))}#{feedback}"
    for _, ends, question in slips:
        yield f"%0%{_around(ends)}#{_in_gap(question)}"
    yield f"%0%*#{_in_gap(advice(problem, solved.cell))}"


def _around(ends: Range) -> str:
    low, high = inward(ends, 4)
    return f"{decimal((low + high) / 2)}:{decimal((high - low) / 2)}"


def _choices(problem: Problem, solved: Solved) -> Iterator[str]:
    for names, question in lms.options(problem, solved).items():
        if accepts(key_of(problem), solved.cell, names, problem.tolerance):
            yield f"={_in_gap(written(names))}#{_RIGHT}"
        else:
            feedback = question or advice(problem, solved.cell)
            yield f"%0%{_in_gap(written(names))}#{_in_gap(feedback)}"


def _in_gap(text: str) -> str:
    """Moodle splits a gap at ~, # and }, decodes what is left once, and shows that as HTML."""
    shown = re.sub(r"[&<>{}~#%\\$\[\]@]", lambda sign: f"&#{ord(sign[0])};", text)
    return html.escape(shown, quote=False)

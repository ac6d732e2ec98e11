"""What an author needs in order to see that each part says what they meant."""

from typing import Any

from cfcore.documents.document import Copy, Document
from cfcore.documents.parts import Choice, Part, Written
from cfcore.documents.problem_part import ProblemPart
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import written
from cfcore.sheet.sheet import solve


def outline(document: Document, copy: Copy) -> list[dict[str, Any]]:
    return [
        {"kind": part.kind, "line": part.line, "points": part.points, "key": key_line(part, copy[part.key])}
        for part in document.parts
    ]


def key_line(part: Part, problem: Problem) -> str:
    if isinstance(part, ProblemPart):
        answers = "; ".join(f"{name} = {written(value)}" for name, value in solve(problem).items())
        return answers if part.fixed else f"drawn for each student, such as {answers}"
    if isinstance(part, Written):
        return "marked by staff" if part.by_staff else "any text earns the points"
    if isinstance(part, Choice) and part.is_poll:
        return "a poll, with no option marked [x], so any answer earns the points"
    return part.key_in_words

"""What the studio shows of one problem. A large one's is worked out by a worker, so this has no Streamlit."""

from typing import NamedTuple

from cfcore.export.papers import worksheets
from cfcore.export.printing import papers_and_keys
from cfcore.export.questions import Solved, answer_key
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import written


class Answer(NamedTuple):
    label: str
    prompt: str
    value: str
    accepted: str
    mistakes: list[tuple[str, str]]
    """What each gives, and what the student is then asked."""


def pages(problem: Problem) -> tuple[str, str]:
    return papers_and_keys(worksheets([problem]))


def answers(problem: Problem) -> list[Answer]:
    return [
        Answer(solved.label, solved.cell.prompt, written(solved.value), solved.accepted, _mistakes(solved))
        for solved in answer_key(problem).values()
    ]


def _mistakes(solved: Solved) -> list[tuple[str, str]]:
    values: dict[str, list[str]] = {}
    for slip in solved.slips:
        question = f"Marked right here. {slip.question}" if slip.accepted else slip.question
        values.setdefault(question, []).append(written(slip.value))
    return [(" or ".join(gives), question) for question, gives in values.items()]

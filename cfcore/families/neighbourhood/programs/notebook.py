"""A lab as a Jupyter notebook, in which the student writes its steps as functions and checks each."""

import json
from typing import Any

from cfcore.families.neighbourhood.conventions import recommends
from cfcore.families.neighbourhood.examples import LABS
from cfcore.families.neighbourhood.problem import Problem
from cfcore.families.neighbourhood.programs.calling import ZEROS, arguments, as_code
from cfcore.families.neighbourhood.programs.cases import Case, Task, cases_in, is_prepared
from cfcore.families.neighbourhood.programs.checking import parameters
from cfcore.sheet.problem_file import FORMAT
from cfcore.sheet.rounding import fixed
from cfcore.sheet.steps import steps

_STEPS: dict[Task, tuple[str, ...]] = {
    "similarity": ("similarities",),
    "score": ("neighbours", "scores"),
    "predict": ("means", "residuals", "neighbours", "predictions"),
    "recommend": (),
}
"""The lab's steps whose lessons each function follows."""
_RETURNS = {
    "similarity": "The similarity of two {row}s.",
    "score": "The score of the movie at position `item`.",
    "predict": "The rating that the user at position `user` would give the movie at position `item`.",
    "recommend": "The position of the movie to recommend.",
}


def notebook(lab: str) -> str:
    problem = Problem.from_dict({"format": FORMAT, "method": lab, **LABS[lab].example})
    assert isinstance(problem, Problem)
    cells = _opening(lab, problem)
    tasks: tuple[Task, ...] = (
        "similarity",
        "score" if recommends(problem.method) else "predict",
        "recommend",
    )
    for number, task in enumerate(tasks, 1):
        cells += _exercise(lab, problem, number, task)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    content = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": kernel},
        "cells": [cell | {"id": f"cell-{at}"} for at, cell in enumerate(cells)],
    }
    return json.dumps(content, indent=1)


def _text(*paragraphs: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": "\n\n".join(paragraphs)}


def _code(*lines: str) -> dict[str, Any]:
    source = "\n".join(lines)
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": [], "execution_count": None}


def _opening(lab: str, problem: Problem) -> list[dict[str, Any]]:
    about = LABS[lab]
    given = arguments(cases_in(problem, "recommend")[0], ZEROS)
    held_out = " The lab's held-out ratings are left out." if problem.held_out else ""
    profile = " `profile` has a 1 for each movie that the new user likes." if "profile" in given else ""
    return [
        _text(
            f"# {about.title}: from hand to code",
            f"{about.summary} You did that by hand, and now you write it as three functions.",
            "Under each one, `cfcore.check_function` tries it on fresh problems. If it is wrong, you get "
            "the smallest failing input and, where we know it, the mistake. It all runs on your own "
            "computer, in a Python that has CF Lab installed.",
            f"Here is the lab's example ({about.source}). `ratings` has a row for each movie and a column "
            "for each user, and **0 means unrated**. Positions count from 0, so M1 is row 0."
            f"{held_out}{profile}",
        ),
        _code(
            "import numpy as np\n\nimport cfcore\n",
            *(f"{name} = {as_code(given[name])}" for name in ("ratings", "profile") if name in given),
        ),
    ]


def _exercise(lab: str, problem: Problem, number: int, task: Task) -> list[dict[str, Any]]:
    method = problem.method
    call = f"{task}({', '.join(parameters(method, task))})"
    # A case's problem has no held-out ratings, and so its lessons do not speak of them.
    trained = cases_in(problem, "recommend")[0].problem
    lessons = [step.topic.lesson(trained) for step in steps(problem) if step.key in _STEPS[task]]
    paragraphs = [
        paragraph
        for lesson in lessons
        for paragraph in (f"**{lesson.title}.** {lesson.text}", *(f"$${each}$$" for each in lesson.formulas))
    ]
    return [
        _text(f"## {number}. `{call}`", _brief(problem, task), *paragraphs, *_to_try(problem, task)),
        _code(f"def {call}:", f'    """{problem.say(_RETURNS[task])}"""', "    raise NotImplementedError"),
        _code(f'cfcore.check_function({task}, method="{lab}", unrated=0)'),
    ]


def _brief(problem: Problem, task: Task) -> str:
    method = problem.method
    if task == "similarity":
        held = "residuals, already worked out" if is_prepared(method) else "ratings"
        return problem.say(f"`u` and `v` are two {{row}}s' {held}, with an entry for each {{column}}.")
    if task == "recommend":
        unseen, by = (
            ("are not on the profile", "score") if recommends(method) else ("they have not rated", "predict")
        )
        return f"Among the movies that {unseen}, return the position of the one for which `{by}` is highest."
    if method.values == "residual":
        return (
            "Call your `similarity` on rows of residuals. To fit the biases, give `np.linalg.lstsq` one "
            r"equation for each rating: $b_u + b_i = r_{ui} - \bar{r}$. A residual of exactly 0 would "
            "pass for a blank, so replace it with `1e-9`."
        )
    return "Call your `similarity` for each pair that you need."


def _to_try(problem: Problem, task: Task) -> list[str]:
    """One value from the example, which the lab's page does not ask for."""
    unasked = [
        case
        for case in cases_in(problem, task)
        if case.is_clear
        and case.cell not in problem.asked
        and case.answer not in problem.scale  # not clipped
    ]
    if task == "recommend" or not unasked or (task == "similarity" and is_prepared(problem.method)):
        return []
    return [f"On the example, `{_call(unasked[0], problem, task)}` is about {fixed(unasked[0].answer)}."]


def _call(case: Case, problem: Problem, task: Task) -> str:
    places = [problem.position[name] for name in case.cell.names]
    if task == "similarity":
        across = "" if problem.method.between == "items" else ":, "
        return f"similarity({', '.join(f'ratings[{across}{place}]' for place in places)})"
    return f"{task}(ratings, {'profile, ' if task == 'score' else ''}{', '.join(map(str, places))})"

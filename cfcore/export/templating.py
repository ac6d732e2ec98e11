"""The templates of the HTML exports, and what they may call."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cfcore.explain import mathml
from cfcore.explain.prose import prose_html
from cfcore.explain.worked import Line, on_paper, worked
from cfcore.export import questions
from cfcore.sheet import steps
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import short, written

TEMPLATES = Path(__file__).parent / "templates"


def example_lines(problem: Problem, step: steps.Step) -> tuple[Line, ...]:
    """The step's worked example, which gives no answer away."""
    return worked(problem, step.example, hidden=problem.asked).lines if step.example else ()


def environment(finalize: Callable[[Any], Any] | None = None) -> Environment:
    """The templates' environment, which escapes everything printed after `finalize` has seen it."""
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=finalize,
    )
    helpers = (
        *(questions.labels, questions.title),
        *(mathml.as_html, mathml.as_text, mathml.formula_html),
        *(steps.steps, example_lines, on_paper, worked, prose_html, short, written),
    )
    templates.globals.update({helper.__name__: helper for helper in helpers})
    return templates

"""cflab solve and cflab grade."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from cfcore.sheet.problem import Problem


def _content(path: str) -> bytes:
    from cfcore.sheet.problem_file import MOST_BYTES

    with click.open_file(path, "rb") as file:
        content: bytes = file.read(MOST_BYTES + 1)
    return content


def open_problem(source: str) -> "Problem":
    """A problem file, or the name of a lab for its fixed example."""
    from cfcore.labs.examples import LABS, example
    from cfcore.sheet.problem import Problem

    if source in LABS and not Path(source).is_file():
        return example(source)
    return Problem.from_json(_content(source))


@click.command()
@click.argument("problem")
@click.option(
    "--cell", "cells", multiple=True, help="Solve this cell in place of the asked ones. Repeatable."
)
@click.option("--worked", "show_working", is_flag=True, help="Show the arithmetic.")
@click.option("--json", "as_json", is_flag=True, help="Print exact values as JSON.")
def solve(problem: str, cells: tuple[str, ...], show_working: bool, as_json: bool) -> None:
    """Print the answers to PROBLEM, a problem file or a lab's name."""
    from cfcore.explain.mathml import as_text
    from cfcore.explain.worked import worked
    from cfcore.sheet import sheet
    from cfcore.sheet.rounding import written

    opened = open_problem(problem)
    values = sheet.solve(opened, cells or None)
    if as_json:
        click.echo(json.dumps(values, indent=2))
        return
    for name, value in values.items():
        click.echo(f"{name} = {written(value, 4)}")
        for line in worked(opened, opened.cell(name)).lines if show_working else ():
            click.echo(f"    {as_text(line)}")


@click.command()
@click.argument("problem")
@click.argument("answers")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1),
    help="Added to each side of the accepted range. [default: the problem's own, usually 0.01]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the verdicts as JSON.")
def grade(problem: str, answers: str, tolerance: float | None, as_json: bool) -> None:
    """Mark ANSWERS to PROBLEM.

    ANSWERS is a JSON file such as {"sim(M1,M3)": "22/√735"}, or - for standard input.
    """
    from cfcore.grading import marking
    from cfcore.sheet.problem_file import read_json

    opened = open_problem(problem)
    verdicts = marking.grade(opened, read_json(_content(answers), "The answers file"), tolerance=tolerance)
    if as_json:
        click.echo(json.dumps({name: asdict(verdict) for name, verdict in verdicts.items()}, indent=2))
        return
    for name, verdict in verdicts.items():
        click.echo(f"{name}: {verdict.status}. {verdict.message}")
    earned = {opened.cell(name) for name, verdict in verdicts.items() if verdict.earns_mark}
    click.echo(
        f"{len(earned.intersection(opened.asked))} of {len(opened.asked)} asked cells earn their mark."
    )


commands = [solve, grade]

"""cflab solve, key and grade."""

from dataclasses import asdict

import click

from cfcore.cli.files import JSON, TOLERANCE, content_of, problem_in, report


@click.command()
@click.argument("problem")
@click.option(
    "--cell", "cells", multiple=True, help="Solve this cell in place of the asked ones. Repeatable."
)
@click.option("--worked", "show_working", is_flag=True, help="Show the arithmetic.")
@JSON
def solve(problem: str, cells: tuple[str, ...], show_working: bool, as_json: bool) -> None:
    """Print the answers to PROBLEM, a problem file or a lab's name."""
    from cfcore.explain.mathml import as_text
    from cfcore.explain.worked import worked
    from cfcore.sheet import sheet
    from cfcore.sheet.problem import Problem
    from cfcore.sheet.rounding import written

    opened = Problem.from_json(problem_in(problem))
    values, lines = sheet.solve(opened, cells or None), []
    for name, value in values.items():
        lines.append(f"{name} = {written(value, 4)}")
        if show_working:
            lines += [f"    {as_text(line)}" for line in worked(opened, opened.cell(name)).lines]
    report(values, lines, as_json)


@click.command()
@click.argument("problem")
@TOLERANCE
@JSON
def key(problem: str, tolerance: float | None, as_json: bool) -> None:
    """Print PROBLEM's accepted ranges, and what each mistake gives."""
    from cfcore.export.archives import with_tolerance
    from cfcore.export.questions import answer_key
    from cfcore.sheet.problem import Problem
    from cfcore.sheet.rounding import written

    opened = with_tolerance(Problem.from_json(problem_in(problem)), tolerance)
    solutions, lines = answer_key(opened).values(), []
    for solved in solutions:
        lines.append(f"{solved.label}  {solved.name} = {written(solved.value)}  (accept {solved.accepted})")
        for slip in solved.slips:
            aside = " (accepted too)" if slip.accepted else ""
            lines.append(f"    {written(slip.value):>8}  {slip.name}{aside}")
    report({solved.name: solved.to_dict() for solved in solutions}, lines, as_json)


@click.command()
@click.argument("problem")
@click.argument("answers")
@TOLERANCE
@JSON
def grade(problem: str, answers: str, tolerance: float | None, as_json: bool) -> None:
    """Mark ANSWERS to PROBLEM.

    ANSWERS is a JSON file such as {"sim(M1,M3)": "22/√735"}, or - for standard input.
    """
    from cfcore.grading import marking
    from cfcore.sheet.problem import Problem
    from cfcore.sheet.problem_file import read_json

    opened = Problem.from_json(problem_in(problem))
    verdicts = marking.grade(opened, read_json(content_of(answers), "The answers file"), tolerance=tolerance)
    earned = {opened.cell(name) for name, verdict in verdicts.items() if verdict.earns_mark}
    tally = f"{len(earned.intersection(opened.asked))} of {len(opened.asked)} asked cells earn their mark."
    lines = [f"{name}: {verdict.status}. {verdict.message}" for name, verdict in verdicts.items()]
    report({name: asdict(verdict) for name, verdict in verdicts.items()}, [*lines, tally], as_json)


commands = [solve, key, grade]

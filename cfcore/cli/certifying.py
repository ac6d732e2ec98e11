"""The commands on one problem's fairness and key: matrix, certify and key."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cfcore.cli.files import FORCE, JSON, TOLERANCE, content_of, method_in, save, say
from cfcore.cli.problems import open_problem
from cfcore.cli.reading import reading_options
from cfcore.errors import InputError

if TYPE_CHECKING:
    from cfcore.sheet.problem import Problem
    from cfcore.tables.choices import Choices

_MEND = click.option("--mend", is_flag=True, help="Change the fewest ratings that earn it a certificate.")
_OUT_FILE = click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Save the problem here."
)


@click.command()
@click.argument("file")
@click.option("--method", default="item-cosine", show_default=True, help="A lab's name, or a JSON file.")
@reading_options
@click.option("--like", multiple=True, help="A movie that the new user likes. Repeatable.")
@click.option("--dislike", multiple=True, help="One that they dislike. Repeatable.")
@click.option("--ask", multiple=True, help="A cell to ask for, such as 'sim(M1,M3)'. Repeatable.")
@_MEND
@_OUT_FILE
@FORCE
@JSON
def matrix(
    file: str,
    method: str,
    choices: "Choices",
    like: tuple[str, ...],
    dislike: tuple[str, ...],
    ask: tuple[str, ...],
    **certifying: Any,
) -> None:
    """Make a problem of your own ratings, and certify it.

    FILE is CSV, TSV, xlsx or a Markdown table, or - for standard input.
    """
    from cfcore.families.neighbourhood.conventions import recommends
    from cfcore.labs.matrix import read_matrix
    from cfcore.recommender.method import Method
    from cfcore.sheet.words import listed

    read, chosen = read_matrix(content_of(file), choices), method_in(method)
    if not isinstance(chosen, Method):
        raise InputError(
            f"{method} needs more than a matrix of ratings. Write a problem file, and certify that."
        )
    notes = list(read.notes)
    if both := set(like) & set(dislike):
        raise InputError(f"{min(both)} is both liked and disliked.")
    if recommends(chosen) and not like and not dislike:
        like = tuple(read.usual_likes)
        notes.append(f"The new user likes {listed(like)}. Choose others with --like.")
    profile = dict.fromkeys(like, 1) | dict.fromkeys(dislike, -1)
    _certify(read.problem(chosen, profile, ask=ask or None), notes, **certifying)


@click.command()
@click.argument("problem")
@_MEND
@_OUT_FILE
@FORCE
@JSON
def certify(problem: str, **certifying: Any) -> None:
    """Say what, if anything, makes PROBLEM unfair to mark."""
    _certify(open_problem(problem), [], **certifying)


@click.command()
@click.argument("problem")
@TOLERANCE
@JSON
def key(problem: str, tolerance: float | None, as_json: bool) -> None:
    """Print PROBLEM's accepted ranges, and what each mistake gives."""
    from cfcore.export.archives import with_tolerance
    from cfcore.export.questions import answer_key
    from cfcore.sheet.rounding import written

    solutions = answer_key(with_tolerance(open_problem(problem), tolerance)).values()
    if as_json:
        click.echo(json.dumps({solved.name: solved.to_dict() for solved in solutions}, indent=2))
        return
    for solved in solutions:
        click.echo(f"{solved.label}  {solved.name} = {written(solved.value)}  (accept {solved.accepted})")
        for slip in solved.slips:
            click.echo(
                f"    {written(slip.value):>8}  {slip.name}{' (accepted too)' if slip.accepted else ''}"
            )


def _certify(
    problem: "Problem", notes: list[str], mend: bool, out: Path | None, force: bool, as_json: bool
) -> None:
    from cfcore.export.archives import problem_json
    from cfcore.labs.certificate import weaknesses
    from cfcore.labs.repair import mended

    weak, changes = weaknesses(problem), []
    if weak and mend:
        before, problem = problem, mended(problem)
        changes = before.changes(problem)
    if out:
        save({out: problem_json(problem)}, force)
    if as_json:
        report = {"notes": notes, "weaknesses": weak, "changes": changes, "certified": mend or not weak}
        click.echo(json.dumps(report | {"code": problem.code, "problem": problem.to_dict()}, indent=2))
        return
    for heading, lines in (("How it was read:", notes), ("What is weak:", weak), ("Mended:", changes)):
        for line in [heading, *(f"  {line}" for line in lines)] if lines else ():
            say(line)
    verdict = "is not certified. --mend finds the nearest that is" if weak and not mend else "is certified"
    click.echo(f"Problem {problem.code} {verdict}.{f' Saved as {out}.' if out else ''}")


commands = [matrix, certify, key]

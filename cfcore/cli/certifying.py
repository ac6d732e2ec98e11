"""The commands on one problem's fairness: matrix and certify."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cfcore.cli.files import FORCE, JSON, content_of, method_in, problem_in, report, save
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
    from cfcore.sheet.problem import Problem

    _certify(Problem.from_json(problem_in(problem)), [], **certifying)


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
    lines = []
    for heading, own in (("How it was read:", notes), ("What is weak:", weak), ("Mended:", changes)):
        lines += [heading, *(f"  {line}" for line in own)] if own else []
    verdict = "is not certified. --mend finds the nearest that is" if weak and not mend else "is certified"
    lines.append(f"Problem {problem.code} {verdict}.{f' Saved as {out}.' if out else ''}")
    facts = {"notes": notes, "weaknesses": weak, "changes": changes, "certified": mend or not weak}
    report(facts | {"code": problem.code, "problem": problem.to_dict()}, lines, as_json)


commands = [matrix, certify]

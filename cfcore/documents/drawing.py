"""Drawing one student's givens, so that every part that shares them can be marked fairly."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any

from cfcore.documents.faults import Fault, at_line
from cfcore.documents.problem_part import ProblemPart
from cfcore.errors import InputError
from cfcore.labs.certificate import is_certified, is_fair_to_mark, unfairness
from cfcore.labs.generator import generate, next_for_a_class
from cfcore.sheet import ratings_file
from cfcore.sheet.family import family_for, method_of
from cfcore.sheet.problem import Problem
from cfcore.sheet.problem_file import FORMAT

SAMPLE = "sample"
"""The seed that a document is checked with, and so one that is known to succeed."""

_DRAWS_FOR_THE_SAMPLE, _DRAWS_FOR_A_STUDENT = 15, 80
"""A document that passes its check has fair draws so often that a student is all but sure to get one."""


def drawn_together(parts: Sequence[ProblemPart], seed: str | None) -> dict[str, Problem]:
    """A problem for each part, by its key. A student whose own draws all fail gets the sample's."""
    first, options = parts[0], _options(parts)
    method, faults = first.fields["method"], list[Fault]()
    for own_seed in _seeds(seed or secrets.token_hex(16), first.key):
        with at_line(first.line):
            # A second try needs other blanks, which the class's next problem may not have.
            draw = partial(generate, seed=own_seed) if seed or faults else next_for_a_class
            certified = draw(method, **options)
        try:
            problems = [_on_givens_of(certified, first, part) for part in parts]
        except Fault as fault:  # other blanks may have the cells that are asked
            faults.append(fault)
            continue
        if problems == [certified] or all(map(is_certified, problems)):
            return _by_key(parts, problems)
        for candidate in _refitted(problems, options, Random(own_seed.encode(errors="replace"))):
            if all(map(is_fair_to_mark, candidate)):
                return _by_key(parts, candidate)
        faults.insert(0, _unfair(parts, problems))
    raise faults[0]


def _seeds(seed: str, key: str) -> list[str]:
    draws = {seed: _DRAWS_FOR_A_STUDENT, SAMPLE: _DRAWS_FOR_THE_SAMPLE}
    return [f"{each}/{key}/{number}" for each, count in draws.items() for number in range(1, count + 1)]


def _by_key(parts: Sequence[ProblemPart], problems: Sequence[Problem]) -> dict[str, Problem]:
    return {part.key: problem for part, problem in zip(parts, problems, strict=True)}


def _options(parts: Sequence[ProblemPart]) -> dict[str, Any]:
    """The author's, and where they gave no size, one that suits every part's method."""
    first = parts[0]
    family, methods = family_for(first.fields["method"]), [part.fields["method"] for part in parts]
    kin = [method for method in methods if family_for(method) is family]
    with at_line(first.line):
        return {**family.size_for(kin, first.draw), **first.draw} if kin[1:] else dict(first.draw)


def _refitted(problems: list[Problem], options: Mapping[str, Any], random: Random) -> Iterator[list[Problem]]:
    """The same questions on givens that may be fairer, and last on the givens as they are."""
    for family in dict.fromkeys(problem.family for problem in problems):
        own = [problem for problem in problems if problem.family is family]
        for givens in family.other_givens(own, options, random):
            with suppress(InputError):
                yield [Problem.from_dict({**problem.to_dict(), **givens}) for problem in problems]
    yield problems


def _unfair(parts: Sequence[ProblemPart], problems: Sequence[Problem]) -> Fault:
    weak = [(part, unfairness(problem)) for part, problem in zip(parts, problems, strict=True)]
    part, reasons = max(weak, key=lambda each: len(each[1]))
    return Fault(
        part.line,
        f"No draw was found on which this can be marked fairly. For example: {reasons[0]} "
        "Ask for fewer or other cells, draw a larger matrix, or give this part a draw of its own.",
    )


def _on_givens_of(drawn: Problem, first: ProblemPart, part: ProblemPart) -> Problem:
    with at_line(part.line):
        if method_of(part.fields["method"]) == method_of(first.fields["method"]):
            # The drawn questions are certified, and lead from one step to the next.
            changed = {name: value for name, value in part.fields.items() if name != "method"}
            return part.asking(Problem.from_dict(drawn.to_dict() | changed) if changed else drawn)
        givens = drawn.given_fields()
        try:
            return part.asking(_read({**givens, **part.fields}))
        except InputError:  # the other givens, such as a new user's likes, may not suit this method
            matrix = {name: givens[name] for name in (*ratings_file.REQUIRED, "scale") if name in givens}
            return part.asking(_read({**matrix, **part.fields}))


def _read(fields: Mapping[str, Any]) -> Problem:
    return Problem.from_dict({"format": FORMAT, **fields})

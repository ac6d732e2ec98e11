"""Help short of the solution: what to check, a hint, and the parts that a cell breaks down into."""

from cfcore.labs import rules
from cfcore.labs.cells import Cell
from cfcore.labs.key import key_of
from cfcore.labs.problem import Problem
from cfcore.labs.sheet import Sheet
from cfcore.labs.wording import listed, nouns
from cfcore.recommender.method import Method

HINT, BREAKDOWN, SOLUTION = 1, 2, 3
"""The rungs of help."""


def what_to_check(method: Method, cell: Cell) -> str:
    """For a wrong answer that no catalogued mistake accounts for."""
    row, _ = nouns(method)
    return {
        "liked": "Look again at whether this movie is on the profile.",
        "mean": "Check the sum, and that you counted only the ratings that are there.",
        "bias": "Check the sign of each term, and how many there are.",
        "baseline": "Check that you took this user's bias and this movie's, each with its sign.",
        "residual": "Check the rating and the baseline that you subtracted from it.",
        "dot": "Check that you multiplied entries in the same place, and their signs.",
        "norm": "Check which entries belong in it, and that each is squared.",
        "sim": "Check the dot product and the two norms one at a time.",
        "neighbours": f"List the {row}s to choose from, with their similarities, and rank them again.",
        "score": "Check that each term pairs this movie with one on the profile.",
        "recommend": "Compare the scores of all the candidates again.",
        "predict": "Check the neighbours, then each one's weight and value, with their signs.",
    }.get(cell[0], "Check each term against the table, with its sign.")


def hint(problem: Problem, cell: Cell) -> str:
    """Where to look. It names rows and columns, and holds no worked number."""
    method = problem.method
    match cell:
        case ("mean", name):
            return f"Add up {name}'s ratings, and count them. Skip the blanks."
        case ("mean",):
            which = " that is not held out" if problem.held_out else ""
            return f"Add up every rating{which}, and count them. Totals by movie help."
        case ("bias", name) if method.baseline == "averages":
            return f"Average {name}'s ratings, then subtract the mean of all ratings."
        case ("bias", name) if problem.rated[name]:
            others = listed(list(problem.rated[name]))
            return (
                f"{name} has ratings with {others}. From each rating, subtract the mean and the other bias. "
                + ("Add up, and divide as the formula does." if method.ridge else "Then average.")
            )
        case ("baseline", user, item):
            return f"You need three numbers: the mean, {user}'s bias and {item}'s bias."
        case ("residual", user, item):
            return f"Start from {user}'s rating of {item}, and subtract its baseline."
        case ("sim", a, b):
            return _similarity_hint(problem, a, b)
        case ("neighbours", name, *column):
            standing = listed(list(rules.strengths(key_of(problem).exact, name, *column))) or "none"
            signs = ", ignoring their signs" if method.rank == "absolute" else ""
            return f"The candidates are {standing}. Rank their similarities to {name}{signs}."
        case ("score", item):
            return f"Look along {item}'s row of the similarities, under {listed(list(problem.profile))}."
        case ("recommend",):
            return f"The candidates are {listed(problem.candidates)}. Put their scores in order."
        case ("predict", user, item):
            row, across = problem.row_and_column(user, item)
            return f"For each neighbour of {row}, note its similarity to {row} and its entry for {across}."
        case ("rmse" | "baseline_rmse", _):
            return "Write down the error in each line of the table, and square it. Signs then vanish."
    return "Follow this step's formula, one term at a time."


def _similarity_hint(problem: Problem, a: str, b: str) -> str:
    shared = problem.overlap(a, b)
    if not shared:
        return f"Look for a place where both {a} and {b} have a rating. What does the dot product come to?"
    whole = f"but each norm uses all of its {nouns(problem.method)[0]}'s ratings"
    norms = "and so do the norms" if problem.method.norms == "overlap" else whole
    return f"{a} and {b} overlap at {listed(shared)}. The dot product uses only those, {norms}."


def parts(problem: Problem, cell: Cell) -> tuple[Cell, ...]:
    """Smaller cells that can be checked on the way to this one. They carry no marks."""
    kind, *names = cell
    if kind == "sim":
        return rules.cosine_parts(Sheet(problem), *names)
    if kind == "predict" and problem.method.combine != "sum":
        return ("numerator", *names), ("denominator", *names)
    if kind == "mean":
        return ("total", *names), ("count", *names)
    if kind in ("rmse", "baseline_rmse"):
        return ((kind.replace("rmse", "mse"), *names),)
    return ()

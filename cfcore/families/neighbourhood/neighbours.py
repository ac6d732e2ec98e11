"""The step that chooses each row's neighbours (Chiang, step 4)."""

from collections.abc import Iterable

from cfcore.explain.worked import Page
from cfcore.families.neighbourhood.conventions import chooses_neighbours, has_opposites
from cfcore.families.neighbourhood.problem import PROFILE, Problem, Sheet
from cfcore.families.neighbourhood.similarities import SIM, SIMILARITIES
from cfcore.recommender import formulas
from cfcore.recommender.method import Method
from cfcore.sheet.cell import Cell, Choice, Form, Kind
from cfcore.sheet.contest import Contest
from cfcore.sheet.family import Topic
from cfcore.sheet.layout import Lesson
from cfcore.sheet.mistake import Mistake
from cfcore.sheet.ratings import ANYONE
from cfcore.sheet.words import listed


def standing(problem: Problem, row: str, *column: str) -> list[str]:
    """Who may be a row's neighbour. With a column, only those that have its rating."""
    pool: Iterable[str] = problem.has_rating(*column) if column else problem.peers(row)
    return [other for other in pool if other != row]


def contest(sheet: Sheet, row: str, *column: str) -> Contest:
    problem, rank = sheet.problem, sheet.method.rank
    strengths = {
        other: formulas.strength(sheet[problem.pair(SIM, row, other)], rank)
        for other in sheet.contenders(NEIGHBOURS(row, *column), standing(problem, row, *column))
    }
    by = "|d|" if rank == "absolute" else "similarity"
    return Contest(strengths, sheet.method.neighbours, by, positive_only=rank == "positive")


def neighbours(sheet: Sheet, row: str, *column: str) -> tuple[str, ...]:
    return contest(sheet, row, *column).winners()


def neighbourhood(method: Method, row: str, column: str) -> Cell:
    """The neighbours that a score or a prediction draws on."""
    return NEIGHBOURS(row) if method.pool == "all" else NEIGHBOURS(row, column)


def steps_to_neighbours(problem: Problem) -> list[Topic]:
    return [NEIGHBOURHOODS if chooses_neighbours(problem.method) else SIMILARITIES]


def can_oppose(problem: Problem) -> bool:
    """Whether a sensible neighbour can have a negative similarity."""
    method = problem.method
    if (method.neighbours, method.combine) == (1, "mean"):
        # A lone opposite would predict a negative rating.
        return False
    places = method.neighbours or len(problem.rows)
    if method.rank == "signed" and (places == 1 or len(problem.rows) > 2 * places + 5):
        # The most similar row, or the few most similar of many, are all but never opposites.
        return False
    return has_opposites(method, problem.scale) and method.rank != "positive"


def _words(row: str, column: str) -> str:
    return f"neighbours of {row} for {'the profile' if column == PROFILE else column}"


def _is_row_and_column(problem: Problem, row: str, column: str) -> bool:
    if column == PROFILE:
        return row in problem.items and bool(problem.profile)
    return row in problem.rated and column in problem.across(row)


def _hint(problem: Problem, row: str, *column: str) -> str:
    candidates = listed(standing(problem, row, *column)) or "none"
    signs = ", ignoring their signs" if problem.method.rank == "absolute" else ""
    return f"The candidates are {candidates}. Rank their similarities to {row}{signs}."


def _working(page: Page, row: str, *column: str) -> None:
    shown = {
        other: page[page.problem.pair(SIM, row, other)] for other in standing(page.problem, row, *column)
    }
    page.ranking(NEIGHBOURS(row, *column), shown)


def _uses_neighbours(cell: Cell) -> bool:
    return bool(cell.kind.choice or cell.kind.rests_on)


def _pool_in_words(problem: Problem) -> str:
    if problem.method.pool == "all":
        return problem.say("Look at all the other {row}s, whoever has rated what.")
    is_items = problem.method.between == "items"
    raters = "movies that this user has rated" if is_items else "users who have rated this movie"
    for_new_user = problem.asks("score") or any(
        cell.name == "recommend" or PROFILE in cell.names for cell in problem.asked
    )
    if not for_new_user:
        return f"Look only at the {raters}."
    if any(name in problem.users for cell in problem.asked if _uses_neighbours(cell) for name in cell.names):
        return f"For a score, look only at the movies on the profile, and for a prediction, at the {raters}."
    return "Look only at the movies on the profile."


def _lesson(problem: Problem) -> Lesson:
    method = problem.method
    row = problem.nouns["row"]
    rank = {
        "signed": "Rank them by similarity, with negative ones last.",
        "absolute": "Rank them by |d|, the size of the similarity without its sign.",
        "positive": "Drop any whose similarity is not positive, and rank the rest.",
    }[method.rank]
    keep = {None: "Keep them all.", 1: "Keep the top one."}.get(
        method.neighbours, f"Keep the top {method.neighbours}."
    )
    differences = ["ranks by |d| (so opposites count too)"] if method.rank != "absolute" else []
    if method.pool == "rated":
        differences.append("gives each movie the same neighbours for every user")
    return Lesson(
        "The neighbourhood",
        f"{_pool_in_words(problem)} {rank} {keep}",
        contrast=f"Chiang's Networked Life {listed(differences)}."
        if differences
        else "Mining of Massive Datasets keeps the sign, and chooses only among movies that the user "
        "has rated.",
        idea=f"You would not ask everybody for advice, only the few whose opinion tells you most. A {row}'s "
        "neighbours are those few.",
    )


def _with_itself(sheet: Sheet, row: str, *column: str) -> tuple[str, ...]:
    return (row, *neighbours(sheet, row, *column))[: sheet.method.neighbours]


def _weakest(sheet: Sheet, *names: str) -> tuple[str, ...] | None:
    ranking, places = contest(sheet, *names).ranking(), sheet.method.neighbours
    return tuple(ranking[::-1][:places]) if places and places < len(ranking) else None


def _some_are_left_out(problem: Problem) -> bool:
    method = problem.method
    rivals = len(problem.profile) if problem.profile and method.pool == "rated" else len(problem.rows) - 1
    return (method.neighbours or rivals) < rivals


_MISTAKES = (
    Mistake(
        "signed-neighbours",
        "ranking by signed similarity",
        "Did you rank by d with its sign? An opposite {row} counts too: rank by |d|.",
        "neighbours",
        settings={"rank": "signed"},
        when=lambda method: method.rank == "absolute",
        cells=("neighbours", "predict"),
        public=True,
        can_show=lambda problem: can_oppose(problem) and _some_are_left_out(problem),
    ),
    Mistake(
        "absolute-neighbours",
        "ranking by |d|",
        "Did you rank by |d|? This method wants the most similar, so keep the signs.",
        "neighbours",
        settings={"rank": "absolute"},
        cells=("neighbours", "predict"),
    ),
    Mistake(
        "own-neighbour",
        "counting a row as its own neighbour",
        "Did you count the {row} itself? Nothing is its own neighbour.",
        "neighbours",
        _with_itself,
        fits=lambda sheet, cell, names: cell.names[0] in names,
    ),
    wrong_pool := Mistake(
        "wrong-pool",
        "choosing from the wrong pool",
        "Did you choose a {row} with a blank where the rating is needed? Choose among those that have one.",
        "neighbours",
        lambda sheet, row, *_: neighbours(sheet, row),
        when=lambda method: method.pool == "rated",
        fits=lambda sheet, cell, names: (
            not set(names) <= {cell.names[0], *standing(sheet.problem, *cell.names)}
        ),
    ),
    *(
        Mistake(
            wrong_pool.id,
            wrong_pool.name,
            "Did you choose the neighbours from the wrong {row}s? Check which ones this method looks at.",
            "neighbours",
            settings={"pool": pool},
            cells=("predict",),
        )
        for pool in ("rated", "all")
    ),
    Mistake(
        "lowest-chosen",
        "choosing the weakest",
        "Did you choose the weakest? Neighbours come from the top of the ranking.",
        "neighbours",
        _weakest,
    ),
)

NEIGHBOURS = Kind(
    "neighbours",
    "neighbourhood",
    {ANYONE: "neighbours of {}".format, Form(2, "an item and a user", _is_row_and_column): _words},
    neighbours,
    answer=Choice(contest, lambda problem, row, *_: problem.peers(row), "Names, with commas"),
    mistakes=_MISTAKES,
    hint=_hint,
    advice="List the {row}s to choose from, with their similarities, and rank them again.",
    working=_working,
)
NEIGHBOURHOODS = Topic(
    "neighbours",
    "Choosing neighbours",
    (NEIGHBOURS,),
    _lesson,
    builds_on=lambda problem: [SIMILARITIES],
    reads_from=lambda problem: SIMILARITIES,
)

"""The step that finds the means, and the biases where the method has a baseline (Chiang, step 1)."""

from collections.abc import Sequence

from cfcore.explain.worked import Page
from cfcore.families.neighbourhood.conventions import mean_sides
from cfcore.families.neighbourhood.fitted_biases import FITTED_BIAS, in_spreadsheet, undecided
from cfcore.families.neighbourhood.means import COUNT, MEAN, TOTAL, rating
from cfcore.families.neighbourhood.problem import Problem, Sheet
from cfcore.recommender import formulas
from cfcore.recommender.formulas import Number
from cfcore.sheet.cell import Cell, Kind, Range
from cfcore.sheet.family import Topic
from cfcore.sheet.layout import Grid, Lesson
from cfcore.sheet.mistake import Mistake, afterwards
from cfcore.sheet.ratings import ANYONE
from cfcore.sheet.rounding import short
from cfcore.sheet.words import listed


def bias(sheet: Sheet, name: str) -> Number:
    """Nobody solves the least squares on paper, but one bias is an average once the others are printed."""
    if sheet.method.baseline == "averages":
        return sheet[MEAN(name)] - sheet[MEAN()]
    leftovers = [
        rating(sheet, name, other) - sheet[MEAN()] - sheet[FITTED_BIAS(other)]
        for other in sheet.problem.rated[name]
    ]
    return formulas.bias(leftovers, sheet.method.ridge)


def bias_in_use(sheet: Sheet, name: str) -> Number:
    """The bias as the student has it: worked by hand, or copied from the page."""
    cell = BIAS(name)
    by_hand = sheet.method.baseline == "averages" or cell in sheet.pins or sheet.problem.is_asked(cell)
    return sheet[cell] if by_hand else sheet[FITTED_BIAS(name)]


def difference_range(problem: Problem) -> Range:
    """Of anything that is the difference of two ratings."""
    low, high = problem.scale
    return Range(low - high, high - low)


def _hint(problem: Problem, name: str) -> str:
    if problem.method.baseline == "averages":
        return f"Average {name}'s ratings, then subtract the mean of all ratings."
    if not problem.rated[name]:
        return f"Look for {name}'s ratings. How far from the mean can they be said to lie?"
    last = "Add up, and divide as the formula does." if problem.method.ridge else "Then average."
    verb, other = ("rated", "movie") if name in problem.users else ("was rated by", "user")
    return (
        f"{name} {verb} {listed(list(problem.rated[name]))}. "
        f"From each rating, subtract the mean and that {other}'s bias. {last}"
    )


def _opening(page: Page, name: str) -> None:
    if page.method.baseline == "least-squares" and (others := list(page.problem.rated[name])):
        page.say(f"One term for each of {listed(others)}: rating − mean − bias.")


def has_biases(problem: Problem) -> bool:
    return problem.method.values == "residual" or problem.asks("bias", "baseline", "residual")


def _lesson(problem: Problem) -> Lesson:
    if has_biases(problem):
        return _lesson_on_biases(problem)
    sides = mean_sides(problem.method) or [problem.method.between]
    whose = listed(["each movie's" if side == "items" else "each user's" for side in sides])
    return Lesson(
        "Means",
        f"Average {whose} ratings. Skip the blanks: add up the ratings that are there, and divide by how "
        "many there are.",
        tuple(_MEAN_FORMULAS[side] for side in sides),
        "Chiang's Networked Life goes further, and allows for the user and the movie at once.",
        "Is 3 stars a good rating? From someone who usually gives 2, it is praise. For a movie that usually "
        "gets 5, it is a complaint. So before we compare anything, we find out what is usual.",
    )


_MEAN_FORMULAS = {
    "items": r"\bar{r}_i = \frac{1}{n_i} \sum_u r_{ui}",
    "users": r"\bar{r}_u = \frac{1}{n_u} \sum_i r_{ui}",
}


def _lesson_on_biases(problem: Problem) -> Lesson:
    method = problem.method
    held_out = " Leave out the ones in brackets, which are kept for the test." if problem.held_out else ""
    start = f"First average all the ratings.{held_out}"
    idea = (
        "Some people rate everything highly, and some movies please everybody. Neither fact is about taste, "
        "so we measure both and set them aside. A bias says how far above or below the overall mean a user "
        "tends to rate, or a movie tends to be rated."
    )
    if method.baseline == "averages":
        return Lesson(
            "The mean and the biases",
            f"{start} For a bias, average that user's or that movie's ratings, and subtract the overall "
            f"mean.",
            (r"b_u = \bar{r}_u - \bar{r}", r"b_i = \bar{r}_i - \bar{r}"),
            "Chiang's Networked Life fits all the biases together, by least squares.",
            idea,
        )
    ridge = f" + {short(method.ridge)}" if method.ridge else ""
    average = f"Add up what is left, and divide by the count{ridge}" if ridge else "Average what is left"
    return Lesson(
        "The mean and the biases",
        f"{start} For a user's bias, take each of their ratings, and subtract the mean and that movie's "
        f"bias. {average}. For a movie's bias, do the same with the users' biases.",
        (
            rf"b_u = \frac{{\sum_i (r_{{ui}} - \bar{{r}} - b_i)}}{{n_u{ridge}}}",
            rf"b_i = \frac{{\sum_u (r_{{ui}} - \bar{{r}} - b_u)}}{{n_i{ridge}}}",
        ),
        "The number added to the count is a ridge, which pulls each bias towards 0. Chiang's worked example "
        "in Networked Life has none."
        if ridge
        else "A plain average would call a user harsh just for having watched bad movies. Chiang's Networked "
        "Life avoids that by fitting the users and the movies together.",
        f"{idea} Each bias depends on the others, so a computer has fitted them all at once, by least "
        f"squares.",
    )


def _grids(problem: Problem, _asked: Sequence[Cell]) -> list[Grid]:
    if has_biases(problem):
        return [
            Grid("Mean", ("",), ("All ratings",), ((MEAN(),),)),
            Grid.strip("Users' biases", BIAS, problem.users),
            Grid.strip("Movies' biases", BIAS, problem.items),
        ]
    return [
        Grid.strip("Movies' means", MEAN, problem.items)
        if side == "items"
        else Grid.strip("Users' means", MEAN, problem.users)
        for side in mean_sides(problem.method)
    ]


def _without_mean(sheet: Sheet, name: str) -> Number:
    if sheet.method.baseline == "averages":
        return sheet[MEAN(name)]
    leftovers = [
        rating(sheet, name, other) - sheet[FITTED_BIAS(other)] for other in sheet.problem.rated[name]
    ]
    return formulas.bias(leftovers, sheet.method.ridge)


_MISTAKES = (
    Mistake(
        "mean-left-out",
        "leaving out the mean",
        "Did you leave out the mean of all ratings? A bias is measured from it.",
        "bias",
        _without_mean,
    ),
    Mistake(
        "other-biases-left-out",
        "taking the plain average",
        "Did you take the plain average minus the mean? Subtract the other side's bias as well.",
        "bias",
        settings={"baseline": "averages", "ridge": 0},
    ),
    Mistake(
        "sign-lost",
        "flipping the sign",
        "Did you subtract the wrong way round?",
        "bias",
        afterwards("bias", lambda bias: -bias),
    ),
)

BIAS: Kind = Kind(
    "bias",
    "bias",
    {ANYONE: "bias of {}".format},
    bias,
    mistakes=_MISTAKES,
    range=difference_range,
    undecided=undecided,
    hint=_hint,
    advice="Check the sign of each term, and how many there are.",
    convention=lambda sheet, name: (
        None if sheet.problem.rated[name] else f"{name} has no ratings, so its bias is 0."
    ),
    opening=_opening,
    spreadsheet=lambda book, name: (
        in_spreadsheet(book, name)
        if book.problem.method.baseline == "least-squares" and BIAS(name) not in book.problem.asked
        else None
    ),
)
MEANS = Topic("means", "Means and biases", (TOTAL, COUNT, MEAN, FITTED_BIAS, BIAS), _lesson, _grids)

"""What can be chosen about a generated problem, and what each choice is when left open."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal, NamedTuple, get_args

from cfcore.labs.asking import chooses_neighbours, ladder, recommends
from cfcore.recommender.method import Method, MethodSpec, is_number

Difficulty = Literal["easy", "medium", "hard"]
Labels = Literal["plain", "titles"]
DIFFICULTIES: tuple[str, ...] = get_args(Difficulty)
LABELS: tuple[str, ...] = get_args(Labels)

LIMITS = {"items": (3, 20), "users": (3, 20), "likes": (1, 10), "neighbours": (1, 10), "asked": (1, 40)}
"""The whole-number options. A method and a size narrow these further."""
DENSITIES = (0.2, 1.0)
WIDEST_SCALE = 100


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the method."""

    items: int | None = None
    users: int | None = None
    density: float | None = None
    """The share of the matrix that holds training ratings."""
    scale: tuple[float, float] | None = None
    """Ratings are whole, or go in halves if an end of the scale is a half."""
    likes: int | None = None
    """How many movies are on the new user's profile."""
    neighbours: int | None = None
    """Takes the place of the method's own number."""
    asked: int | None = None
    difficulty: Difficulty = "medium"
    labels: Labels = "plain"

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            number = getattr(self, name)
            if number is not None and not (type(number) is int and least <= number <= most):
                raise ValueError(f"{name} must be a whole number from {least} to {most}.")
        least_dense, most_dense = DENSITIES
        if self.density is not None and not (
            is_number(self.density) and least_dense <= self.density <= most_dense
        ):
            raise ValueError(f"density must be a number from {least_dense:g} to {most_dense:g}.")
        if self.scale is not None:
            object.__setattr__(self, "scale", _checked_scale(self.scale))
        for name, choices in (("difficulty", DIFFICULTIES), ("labels", LABELS)):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}.")

    @staticmethod
    def of(**options: Any) -> "Options":
        names = [field.name for field in fields(Options)]
        for name in options:
            if name not in names:
                raise ValueError(f"{name[:40]!r} is not an option. The options are {', '.join(names)}.")
        return Options(**{name: value for name, value in options.items() if value is not None})


def _checked_scale(scale: Any) -> tuple[float, float]:
    if not (
        isinstance(scale, list | tuple)
        and len(scale) == 2
        and all(is_number(end) and abs(end) <= WIDEST_SCALE and end % 0.5 == 0 for end in scale)
        and scale[1] - scale[0] >= 1
    ):
        raise ValueError(
            "scale must be the lowest and highest rating, such as 1 and 5: "
            f"whole numbers or halves, at least 1 apart and within ±{WIDEST_SCALE}."
        )
    return float(scale[0]), float(scale[1])


class AskedRange(NamedTuple):
    smallest: int
    default: int
    largest: int


@dataclass(frozen=True)
class Recipe:
    """A method and options with every choice made."""

    method: Method
    items: int
    users: int
    density: float
    scale: tuple[float, float]
    likes: int
    """0 where the method predicts ratings."""
    kinds: tuple[str, ...]
    """The kind of each cell to ask for."""
    asked_range: AskedRange
    difficulty: Difficulty
    labels: Labels

    @property
    def shape(self) -> tuple[int, int]:
        """How many rows the method compares, and how long each is."""
        return (self.items, self.users) if self.method.between == "items" else (self.users, self.items)

    @property
    def ratings(self) -> int:
        return round(self.density * self.items * self.users)


def asked_range(method: MethodSpec, **options: Any) -> AskedRange:
    """How few and how many cells a problem can sensibly ask for."""
    return recipe_for(method, Options.of(**options | {"asked": None})).asked_range


def recipe_for(spec: MethodSpec, options: Options) -> Recipe:
    method = Method.of(spec)
    if options.neighbours is not None:
        method = replace(method, neighbours=options.neighbours)
    if method.weights == "learned":
        raise ValueError("Learned weights cannot be worked by hand. Set weights to similarity or equal.")
    if options.likes is not None and not recommends(method):
        raise ValueError("This method predicts ratings and has no new user, so leave likes out.")
    likes = (options.likes or _usual_likes(method, options)) if recommends(method) else 0
    rows, columns = _usual_shape(method, likes, options)
    if options.density:
        # Sparser rows must be longer to share as many ratings.
        sparseness = max(1, _usual_density(method) / options.density)
        columns = min(round(columns * sparseness**2), LIMITS["users"][1])
    items, users = (rows, columns) if method.between == "items" else (columns, rows)
    items, users = options.items or items, options.users or users
    rows = items if method.between == "items" else users
    if likes > items - 2:
        raise ValueError(
            f"{likes} likes among {items} items leave no choice of what to recommend. "
            "Raise items or lower likes."
        )
    if options.neighbours is not None and options.neighbours >= rows:
        raise ValueError(
            f"{rows} {method.between} cannot give {options.neighbours} neighbours. "
            f"Raise {method.between} or lower neighbours."
        )
    essential, usual, further = ladder(method, rows, likes)
    kinds = essential + usual + further
    counts = AskedRange(len(essential), len(essential + usual), len(kinds))
    asked = options.asked or counts.default
    if not counts.smallest <= asked <= counts.largest:
        raise ValueError(
            f"asked must be from {counts.smallest} to {counts.largest} for this method and size."
        )
    recipe = Recipe(
        method,
        items,
        users,
        options.density or max(_usual_density(method), (2 * max(items, users) + 1) / (items * users)),
        options.scale or (1.0, 5.0),
        likes,
        tuple(kinds[:asked]),
        counts,
        options.difficulty,
        options.labels,
    )
    _check_density(recipe)
    return recipe


def _usual_likes(method: Method, options: Options) -> int:
    likes = 3 if options.difficulty == "hard" else 2
    if method.neighbours is not None and method.neighbours <= 4:
        likes = max(3, method.neighbours + 1)
    return min(likes, options.items - 2) if options.items else likes


def _usual_shape(method: Method, likes: int, options: Options) -> tuple[int, int]:
    hard = options.difficulty == "hard"
    if recommends(method):
        return max(6, likes + 4), (4 if method.values == "raw" and method.norms == "all" else 6) + 2 * hard
    # A number of neighbours meant for real data, such as 30, stands for all of them here.
    places = method.neighbours if (method.neighbours or 0) <= LIMITS["neighbours"][1] else None
    rows = max(5, (places or 0) + 3 + (method.pool == "rated" and chooses_neighbours(method)))
    return rows + hard, (7 if method.values in ("binarised", "residual") else 6) + 2 * hard


def _usual_density(method: Method) -> float:
    if method.values == "residual":
        # 25 ratings in 5 × 7, so that the mean has two decimals and loses nothing to rounding.
        return 5 / 7
    return 2 / 3 if recommends(method) and method.values == "raw" else 0.7


def _check_density(recipe: Recipe) -> None:
    rows, columns = recipe.shape
    if recipe.ratings < max(2 * rows, 2 * recipe.items, rows + columns):
        raise ValueError(
            f"{recipe.ratings} ratings are too few to link {recipe.items} items and {recipe.users} users "
            "with two in every row. Raise density."
        )
    if recipe.ratings == rows * columns:
        raise ValueError(
            "A full matrix has no rating to predict, and norms over shared ratings are the same as "
            "norms over all. Lower density."
        )

"""The cosine of the angle between two rows (Chiang, step 3)."""

import math

from cfcore.explain import charts
from cfcore.explain.worked import Equation, Page
from cfcore.explain.worked import vector as written
from cfcore.families.neighbourhood import values
from cfcore.families.neighbourhood.conventions import centres
from cfcore.families.neighbourhood.measures.cosine_mistakes import MISTAKES
from cfcore.families.neighbourhood.measures.cosine_why import why
from cfcore.families.neighbourhood.measures.measure import Measure
from cfcore.families.neighbourhood.problem import Problem, Sheet
from cfcore.families.neighbourhood.values import PAIR_MEAN, vector
from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import EPSILON
from cfcore.recommender.formulas import Number
from cfcore.recommender.measures import COSINE
from cfcore.recommender.method import Method
from cfcore.sheet.cell import Cell, Kind, Range
from cfcore.sheet.layout import Lesson, Picture
from cfcore.sheet.ratings import ANYONE, TWO_OF_A_SORT
from cfcore.sheet.rounding import fixed
from cfcore.sheet.words import listed


def dot(sheet: Sheet, a: str, b: str) -> Number:
    return formulas.dot(vector(sheet, a, b), vector(sheet, b, a))


def norm(sheet: Sheet, row: str, *other: str) -> Number:
    return formulas.norm(vector(sheet, row, *other))


def parts(method: Method, a: str, b: str) -> tuple[Cell, Cell, Cell]:
    if method.norms == "all":
        return DOT(a, b), NORM(a), NORM(b)
    return DOT(a, b), NORM(a, b), NORM(b, a)


def _lesson(problem: Problem) -> Lesson:
    method, column = problem.method, problem.nouns["column"]
    shared = "users who rated both movies" if method.between == "items" else "movies that both users rated"
    which = "only the {row}'s values in C" if method.norms == "overlap" else "all of the {row}'s values"
    return Lesson(
        "Similarities",
        f"Find the {shared}, and call them C. {values.in_words(problem)} For each {column} in C, multiply "
        f"the two values. Add up these products: that is the dot product. For each norm, square "
        f"{problem.say(which)}, add up, and take the square root. Divide the dot product by the product of "
        "the two norms.",
        _formulas(method),
        _contrast(method),
        problem.say(
            "Picture each {row} as an arrow, with one axis for each {column}. Two {row}s are alike if their "
            "arrows point the same way, however long they are. The cosine of the angle measures just that: "
            "1 for the same direction, 0 at right angles, and −1 for opposite directions."
        ),
    )


def _formulas(method: Method) -> tuple[str, ...]:
    a, b, over = ("i", "j", "u") if method.between == "items" else ("u", "v", "i")
    symbol = {"raw": "r", "residual": r"{\tilde{r}}"}.get(method.values, "x")
    x, y = f"{symbol}_{a}", f"{symbol}_{b}"
    own, other = f"{symbol}_{{ui}}", f"{symbol}_{{{'uj' if method.between == 'items' else 'vi'}}}"
    shared = rf"\sum_{{{over} \in C}}"
    centring = {
        "item-centred": [r"x_{ui} = r_{ui} - \bar{r}_i"],
        "user-centred": [r"x_{ui} = r_{ui} - \bar{r}_u"],
        "pair-centred": [
            rf"m_{a} = \frac{{1}}{{\text{{|}}C\text{{|}}}} {shared} r_{{ui}}",
            f"x_{{ui}} = r_{{ui}} - m_{a}",
        ],
    }
    cosine = rf"\frac{{{shared} {own} \, {other}}}{{‖{x}‖ \, ‖{y}‖}}"
    squares = shared if method.norms == "overlap" else rf"\sum_{over}"
    return (
        *centring.get(method.values, []),
        rf"\text{{sim}}({a}, {b}) = d_{{{a}{b}}} = {cosine}",
        rf"‖{x}‖ = \sqrt{{{squares} {own}^2}}",
    )


def _contrast(method: Method) -> str:
    differences = [
        words
        for differs, words in (
            (method.between == "users", "compares movies"),
            (method.values != "residual", "first subtracts a baseline from every rating"),
            (method.norms == "all", "takes the norms over shared ratings only"),
            (method.shrink, "shrinks nothing"),
        )
        if differs
    ]
    if not differences:
        return "Stanford's CS124 lab takes the cosine of the raw ratings, with norms over all of them."
    return f"Books differ here. Chiang's Networked Life {listed(differences)}."


def _hint(problem: Problem, a: str, b: str) -> str:
    shared = problem.overlap(a, b)
    if not shared:
        return f"Look for a place where both {a} and {b} have a rating. What does the dot product come to?"
    whole = f"but each norm uses all of its {problem.nouns['row']}'s ratings"
    norms = "and so do the norms" if problem.method.norms == "overlap" else whole
    return f"{a} and {b} overlap at {listed(shared)}. The dot product uses only those, {norms}."


def _convention(sheet: Sheet, a: str, b: str) -> str | None:
    for length in parts(sheet.method, a, b)[1:]:
        if sheet[length] <= EPSILON:
            row, why = length.names[0], " once centred" if centres(sheet.method) else ""
            return f"{row}'s values are all 0{why}, which leaves no angle, so the similarity counts as 0."
    if len(sheet.problem.overlap(a, b)) == 1 and sheet.method.norms == "overlap":
        return "With one rating in common the cosine is always 1 or −1, which says little."
    return None


def _show_rows(page: Page, a: str, b: str) -> None:
    if shared := page.problem.overlap(a, b):
        page.say(f"{a} and {b} overlap at {listed(shared)}.")
    for length in parts(page.method, a, b)[1:]:
        _show_row(page, *length.names)


def _show_row(page: Page, row: str, *other: str) -> None:
    problem, entries = page.problem, vector(page, row, *other)
    if not entries:
        return
    if page.method.values == "pair-centred":
        page.equation(PAIR_MEAN(row, *other))
        page.say(Equation(row, written(vector(page, row, *other))))
        return
    if not other:
        # With the blanks as zeros, the two rows line up.
        by_column = dict(zip(problem.rated[row], entries, strict=True))
        entries = [by_column.get(column, page.number(0)) for column in problem.across(row)]
    working = written([page.formula(entry.cell) if entry.cell else entry for entry in entries])
    is_worked_out = any(entry.operator for entry in working.operands)
    page.say(Equation(row, working, written(entries)) if is_worked_out else Equation(row, written(entries)))


def _angle(sheet: Sheet, a: str, b: str) -> Picture:
    title = "The angle"
    dot, norm_a, norm_b = (sheet[part] for part in parts(sheet.method, a, b))
    if min(norm_a, norm_b) <= EPSILON:
        return Picture(title, None, "One of these vectors has no length, so there is no angle.")
    cosine = formulas.cosine(dot, norm_a, norm_b)
    angle = math.acos(max(-1, min(1, cosine)))
    # Length plays no part in a cosine, and would give away a norm.
    tips = {a: (1.0, 0.0), b: (math.cos(angle), math.sin(angle))}
    hidden = {"visible": False}
    figure = charts.arrows(
        tips,
        220,
        xaxis=hidden | {"range": [min(0, cosine) - 0.2, 1.2]},
        yaxis=hidden | {"range": [-0.25, 1.2]},
    )
    words = f"{a} and {b} are {math.degrees(angle):.0f}° apart, and the cosine of that is {fixed(cosine)}."
    return Picture(title, figure, words)


DOT = Kind(
    "dot",
    "dot product",
    {TWO_OF_A_SORT: "dot product of {} and {}".format},
    dot,
    symmetric=True,
    advice="Check that you multiplied entries in the same place, and their signs.",
    opening=_show_rows,
    symbol="{0} · {1}",
)
NORM = Kind(
    "norm",
    "norm",
    {ANYONE: "norm of {}".format, TWO_OF_A_SORT: "norm of {} where it overlaps {}".format},
    norm,
    undefined=lambda problem, row, *other: (
        "pair-centred norms belong to a pair, as in norm(A,B)"
        if problem.method.values == "pair-centred" and not other
        else None
    ),
    range=lambda problem: Range(0),
    advice="Check which entries belong in it, and that each is squared.",
    opening=_show_row,
    symbol="‖{0}‖",
)
MEASURE = Measure(
    **vars(COSINE),
    kinds=(DOT, NORM),
    parts=parts,
    range=Range(-1, 1, "A cosine lies between −1 and 1."),
    when_flat="there is no angle",
    mistakes=MISTAKES,
    lesson=_lesson,
    hint=_hint,
    advice="Check the dot product and the two norms one at a time.",
    convention=_convention,
    show_rows=_show_rows,
    picture=_angle,
    why=why,
)

"""Worked solutions. Each line is computed from the numbers that the lines before it display."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from cfcore.grading.rounding import DECIMALS, fixed, rounded, short
from cfcore.labs import rules
from cfcore.labs.cells import PROFILE, Cell, name_of, neighbours_cell
from cfcore.labs.edge_cases import edge_case
from cfcore.labs.expressions import Expr, FormulaSheet
from cfcore.labs.hints import parts
from cfcore.labs.key import Key, key_of
from cfcore.labs.problem import Problem
from cfcore.labs.sheet import Sheet
from cfcore.labs.wording import listed
from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import EPSILON

_SCRATCH_DECIMALS = 3
_IN_WORDS = {
    "total": "sum",
    "count": "count",
    "numerator": "weighted sum",
    "denominator": "total weight",
    "mse": "mean square",
    "baseline_mse": "mean square",
    "rmse": "RMSE",
    "baseline_rmse": "baseline RMSE",
}


@dataclass(frozen=True)
class Equation:
    name: str
    working: Expr
    result: Expr | None = None
    exact: bool = True
    """Whether the result equals the working, or only rounds from it."""


Line = str | Equation


@dataclass(frozen=True)
class Solution:
    lines: tuple[Line, ...]
    shows: frozenset[Cell]
    """Every cell whose value can be read off it."""


def worked(problem: Problem, cell: Cell, hidden: Collection[Cell] = (), key: Key | None = None) -> Solution:
    """How to find one cell. Hidden cells appear by name, and then the result is left out too."""
    key = key or key_of(problem)
    page = _Page(key.exact, hidden)
    page.explain(cell)
    if note := edge_case(key, cell):
        page.lines.append(note)
    shown = {("bias", *other[1:]) if other[0] == "fitted_bias" else other for other in page}
    return Solution(tuple(page.lines), frozenset({cell, *shown} - set(hidden)))


def symbol(cell: Cell) -> str:
    """As a formula writes it: M1 · M3 and ‖M1‖, but sim(M1,M3)."""
    match cell:
        case ("dot", a, b):
            return f"{a} · {b}"
        case ("norm", row, *_):
            return f"‖{row}‖"
    return _IN_WORDS.get(cell[0], name_of(cell))


class _Page(FormulaSheet):
    def __init__(self, exact: Sheet, hidden: Collection[Cell]) -> None:
        super().__init__(exact)
        self.hidden = hidden
        self.lines: list[Line] = []

    def leaf(self, cell: Cell) -> Expr:
        if cell[0] == "value":
            return self._settle(cell, self.formula(cell).value, 6)
        if cell in self.hidden:
            return Expr(self.exact[cell], text=name_of(cell), cell=cell)
        return self._settle(cell, self.exact[cell])

    def _settle(self, cell: Cell, value: float, decimals: int = DECIMALS) -> Expr:
        text = fixed(value) if decimals == DECIMALS else short(value, decimals)
        self[cell] = leaf = Expr(rounded(value, decimals), text=text, cell=cell)
        return leaf

    def equation(self, cell: Cell, working: Expr | None = None, scratch: bool = False) -> None:
        working = working or self.formula(cell)
        if any(other in self for other in self.hidden):
            self.lines.append(Equation(symbol(cell), working))
            return
        result = self._settle(cell, working.value, _SCRATCH_DECIMALS if scratch else DECIMALS)
        if working.operator == "clip" and working.value == working.operands[0].value:
            working = working.operands[0]
        exact = abs(result.value - working.value) <= EPSILON
        self.lines.append(Equation(symbol(cell), working, result if working.operator else None, exact))
        if not scratch and result.value != rounded(self.exact[cell]):
            self.lines.append(f"With no rounding on the way it is {fixed(self.exact[cell])}. Both are right.")

    def explain(self, cell: Cell) -> None:
        match cell:
            case ("sim" | "dot", a, b):
                self._vectors(a, b)
            case ("norm", row, *other):
                self._vector(row, *other)
            case ("neighbours", *_) | ("recommend",):
                self._ranking(cell)
                return
            case ("score", item):
                self._score(item)
                return
            case ("predict" | "numerator" | "denominator", user, item):
                self._neighbourhood(*self.problem.row_and_column(user, item))
                if cell[0] == "predict" and self.method.combine == "sum":
                    self["numerator", user, item] = self.formula(("numerator", user, item))
            case ("rmse" | "baseline_rmse" as kind, part):
                self._rmse(cell, "predict" if kind == "rmse" else "baseline", part)
                return
            case ("bias", name) if self.method.baseline == "least-squares" and self.rated[name]:
                self.lines.append(
                    f"One term for each of {listed(list(self.rated[name]))}: rating − mean − bias."
                )
        for piece in parts(self.problem, cell):
            self.equation(piece, scratch=True)
        self.equation(cell)

    def _vectors(self, a: str, b: str) -> None:
        shared = self.problem.overlap(a, b)
        if shared:
            self.lines.append(f"{a} and {b} overlap at {listed(shared)}.")
        for row, other in ((a, b), (b, a)):
            self._vector(row, *([other] if self.method.norms == "overlap" else []))

    def _vector(self, row: str, *other: str) -> None:
        values = rules.vector(self, row, *other)
        if not values:
            return
        if self.method.values == "pair-centred":
            self.equation(("pair_mean", row, *other))
            self.lines.append(Equation(row, _vector(rules.vector(self, row, *other))))
            return
        if not other:
            # With the blanks as zeros, the two rows line up.
            by_column = dict(zip(self.rated[row], values, strict=True))
            columns = self.problem.users if row in self.problem.items else self.problem.items
            values = [by_column.get(column, self.number(0)) for column in columns]
        working = [self.formula(value.cell) if value.cell else value for value in values]
        centred = any(entry.operator for entry in working)
        self.lines.append(
            Equation(row, _vector(working), _vector(values)) if centred else Equation(row, _vector(values))
        )

    def _ranking(self, cell: Cell) -> None:
        if cell[0] == "recommend":
            by, numbers = "score", rules.scores(self)
            order, chosen = rules.ranked(rules.scores(self.exact)), [self.exact[cell]]
        else:
            by = "|d|" if self.method.rank == "absolute" else "similarity"
            order, chosen = rules.ranked(rules.strengths(self.exact, *cell[1:])), self.exact[cell]
            numbers = {other: self[self.problem.pair("sim", cell[1], other)] for other in order}
        if order:
            self.lines.append(
                f"In order of {by}: {', '.join(f'{name} ({numbers[name].text})' for name in order)}."
            )
        self.lines.append(f"So the answer is {listed(chosen) or 'none'}.")

    def _score(self, item: str) -> None:
        terms = sorted(
            rules.terms(self, item, PROFILE), key=lambda term: self.problem.position[term.neighbour]
        )
        if terms:
            each = "each of " if len(terms) > 1 else ""
            self.lines.append(f"{item} gets one term for {each}{listed([term.neighbour for term in terms])}.")
        all_liked = terms and all(term.value.value == 1 for term in terms)
        self.equation(("score", item), formulas.total(term.weight for term in terms) if all_liked else None)

    def _neighbourhood(self, row: str, column: str) -> None:
        chosen = self[neighbours_cell(self.method, row, column)]
        unrated = [other for other in chosen if other not in self.rated[column]]
        if chosen:
            self.lines.append(f"{row}'s neighbourhood is {listed(chosen)}.")
        if unrated:
            users, items = ([column], unrated) if self.method.between == "items" else (unrated, [column])
            has, drops = "have" if users[1:] else "has", "drop" if unrated[1:] else "drops"
            missing = f"{listed(users)} {has} no rating to use for {listed(items)}"
            self.lines.append(f"{missing}, so {listed(unrated)} {drops} out.")

    def _rmse(self, cell: Cell, predictor: str, part: str) -> None:
        errors = rules.errors(self, predictor, part)
        shown = [replace(self.number(error.value), text=fixed(error.value)) for error in errors]
        self.lines.append(Equation("errors", _vector(errors), _vector(shown)))
        self.equation(parts(self.problem, cell)[0], formulas.mean_square(shown), scratch=True)
        self.equation(cell)


def _vector(entries: list[Expr]) -> Expr:
    return Expr(0, ",", tuple(entries))

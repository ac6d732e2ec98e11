"""A problem's cells as spreadsheet formulas, printed from the arithmetic that the marking itself uses."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from cfcore.grading.key import key_of
from cfcore.recommender.arithmetic import EPSILON
from cfcore.sheet.cell import Cell
from cfcore.sheet.contest import Contest
from cfcore.sheet.formula import Expr, FormulaSheet
from cfcore.sheet.problem import Problem

_LONGEST_INLINE = 110
"""Characters. A longer part gets a line of its own on the working sheet."""
_LONGEST_SUM = 2000
"""Excel refuses a formula of more than 8,192 characters."""
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_FUNCTIONS = {
    "sqrt": "SQRT({})",
    "abs": "ABS({})",
    "clip": "MEDIAN({},{},{})",
    "at least": "IF({}>={},{},{})",
    "if zero": f"IF(ABS({{}})<{EPSILON:G},{{}},{{}})",
}

LAB, WORKING = "Lab", "Working"


@dataclass(frozen=True)
class Formula:
    text: str
    value: Any
    """Stored beside the formula, for viewers that do not calculate."""


Line = tuple[str, list[Formula | str | float]]
"""On the working sheet: a label, and the cells after it."""


class _ChangingSheet(FormulaSheet):
    def may_be_zero(self, number: Expr) -> bool:
        """Always true, since the reader can change any given."""
        return True


class Formulas:
    """Every address names its sheet, as in Lab!B4. The workbook drops the name where it is needless."""

    def __init__(self, problem: Problem, places: dict[Cell, str], givens_range: str) -> None:
        self.problem, self.places, self.givens_range = problem, places, givens_range
        self.exact = key_of(problem).exact
        self.sheet = _ChangingSheet(self.exact)
        self.working: list[Line] = []
        self._givens = set(problem.givens.cells()) - problem.givens.held_out
        self._flags: dict[Cell, dict[str, tuple[str, str]]] = {}
        self._written: dict[Cell, tuple[str, int]] = {}
        self._lines: dict[str, str] = {}

    def of(self, cell: Cell) -> str:
        """The formula of one cell, without its equals sign."""
        return self._open(cell)[0]

    def while_unchanged(self, text: str) -> Formula:
        """Words that hold only for the givens as they were printed, and so vanish when one is changed."""
        givens = [cell for cell in self.places if cell.kind.given]
        changes = self.line_once(
            "Change in each given", lambda: (self.sheet[cell] - self.exact[cell] for cell in givens)
        )
        return Formula(f'IF(SUMSQ({changes})=0,"{text}","")', text)

    def line_once(self, label: str, contents: Callable[[], Iterable[Expr | str | float]]) -> str:
        """For a kind's own formula: the range of a line on the working sheet, which is added if it is new."""
        if label not in self._lines:
            cells = [Formula(self._text(c)[0], c.value) if isinstance(c, Expr) else c for c in contents()]
            self._lines[label], _ = self._line(label, cells)
        return self._lines[label]

    def _open(self, cell: Cell) -> tuple[str, int]:
        kind = cell.kind
        if own := kind.spreadsheet(self, *cell.names):
            return own, _ATOM
        if kind.choice:
            return self._winners(cell), _ATOM
        formula = self.sheet.formula(cell)
        # A cell that only combines other cells follows a change of choice through them.
        if kind.rests_on and not any(leaf.kind.rests_on for leaf in formula.cells()):
            choice = kind.rests_on(self.sheet, *cell.names)
            if not self._contest(choice).takes_all:
                return self._over_winners(cell, choice), _SUM
        return self._text(formula)

    def _refer(self, cell: Cell) -> tuple[str, int]:
        if cell.kind.printed_as:
            printed = self.problem.family.kinds[cell.kind.printed_as](*cell.names)
            if printed in self.places and printed not in self.problem.asked:
                cell = printed
        if cell in self.places:
            return self.places[cell], _ATOM
        if cell not in self._written:
            text, binding = self._open(cell)
            if not cell.kind.in_place and (len(_as_seen(text)) > _LONGEST_INLINE or cell.kind.printed_as):
                (text,), binding = self._line(cell.name, [Formula(text, self.exact[cell])])[1], _ATOM
            self._written[cell] = text, binding
        return self._written[cell]

    def _text(self, expr: Expr) -> tuple[str, int]:
        if expr.cell:
            return self._refer(expr.cell)
        if not expr.operator:
            return f"{expr.value:.15g}", _ATOM if expr.value >= 0 else _SUM
        parts = [self._text(operand) for operand in expr.operands]
        if expr.operator not in _BINDING:
            return _FUNCTIONS[expr.operator].format(*(text for text, _ in parts)), _ATOM
        if expr.operator == "*" and parts[1][0] == "1":
            return parts[0]
        if expr.operator == "+" and len(parts) > 3 and (block := self._block(expr)):
            return f"SUM({block})", _ATOM
        if expr.operator == "+" and sum(len(text) for text, _ in parts) > _LONGEST_SUM:
            terms = [Formula(text, term.value) for (text, _), term in zip(parts, expr.operands, strict=True)]
            return f"SUM({self._line('Terms of a long sum', terms)[0]})", _ATOM
        outer = _BINDING[expr.operator]
        text = expr.operator.join(
            f"({text})" if inner < outer or (inner == outer and at and expr.operator != "+") else text
            for at, (text, inner) in enumerate(parts)
        )
        if expr.operator != "/":
            return text, outer
        if abs(expr.operands[1].value) <= EPSILON:
            return f"IF(ABS({parts[1][0]})<{EPSILON:G},0,{text})", _ATOM
        return (text, outer) if re.fullmatch(r"[1-9]\d*", parts[1][0]) else (f"IFERROR({text},0)", _ATOM)

    def _block(self, total: Expr) -> str | None:
        """The range of the givens, if this sum takes in all of them."""
        return self.givens_range if {term.cell for term in total.operands} == self._givens else None

    def _line(self, label: str, cells: list[Any]) -> tuple[str, list[str]]:
        """Add a line to the working sheet, and give the range of its cells and the address of each."""
        row = len(self.working) + 2
        self.working.append((label, cells))
        addresses = [f"{WORKING}!{xl_rowcol_to_cell(row, 1 + at)}" for at in range(len(cells))]
        return f"{WORKING}!{xl_range(row, 1, row, len(cells))}", addresses

    # Choices

    def _contest(self, cell: Cell) -> Contest:
        assert cell.kind.choice
        return cell.kind.choice.contest(self.sheet, *cell.names)

    def _chosen(self, cell: Cell) -> dict[str, tuple[str, str]]:
        """For each candidate, the address of its name and of a flag that is 1 if it is chosen."""
        contest = self._contest(cell)
        if contest.strengths and cell not in self._flags:
            names, order = list(contest.strengths), contest.ranking()
            rounded = [Formula(f"ROUND({self._text(n)[0]},9)", n.value) for n in contest.strengths.values()]
            _, name_places = self._line(f"{cell.name}: candidates", names)
            everyone, values = self._line(f"    {contest.by}", rounded)
            # A tie goes to the earlier name.
            ranks = [
                Formula(
                    f"RANK({value},{everyone})" + "".join(f"+({value}={earlier})" for earlier in values[:at]),
                    order.index(name) + 1,
                )
                for at, (name, value) in enumerate(zip(names, values, strict=True))
            ]
            flags = []
            for name, value, rank in zip(names, values, self._line("    rank", ranks)[1], strict=True):
                placed = f"{rank}<={contest.places or len(names)}"
                condition = f"AND({placed},{value}>0)" if contest.positive_only else placed
                flags.append(Formula(f"IF({condition},1,0)", int(name in self.exact[cell])))
            addresses = zip(name_places, self._line("    chosen", flags)[1], strict=True)
            self._flags[cell] = dict(zip(names, addresses, strict=True))
        return self._flags.get(cell, {})

    def _winners(self, cell: Cell) -> str:
        chosen = self._chosen(cell).values()
        names = "&".join(f'IF({flag}=1,", "&{name},"")' for name, flag in chosen)
        if not names:
            return '"none"'
        if not self._contest(cell).positive_only:
            return f"MID({names},3,9999)"
        return f'IF({"+".join(flag for _, flag in chosen)}=0,"none",MID({names},3,9999))'

    def _over_winners(self, cell: Cell, choice: Cell) -> str:
        """Every candidate's term times its flag, so that the sum follows a change of winners."""
        terms, chosen = [], self._chosen(choice)
        pulling = cell.kind.pulls(self.exact, list(chosen), *cell.names)
        for name, (_, flag) in chosen.items():
            if name in pulling:
                alone = _ChangingSheet(self.exact)
                alone.pins = {choice: (name,)}
                text, binding = self._text(alone.formula(cell))
                terms.append(f"{flag}*({text})" if binding == _SUM else f"{flag}*{text}")
        return "+".join(terms) or "0"


def _as_seen(text: str) -> str:
    return text.replace(f"{LAB}!", "")

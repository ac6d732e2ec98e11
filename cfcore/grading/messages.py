"""The verdicts on answers that are not simply right, in words that never give a value away."""

from collections.abc import Iterator, Sequence

from cfcore.grading.key import Answer, Key
from cfcore.grading.pieces import Piece
from cfcore.grading.slips import Slip
from cfcore.grading.verdict import Verdict
from cfcore.grading.working import Finding
from cfcore.grading.zones import Zone
from cfcore.sheet.cell import Cell
from cfcore.sheet.formula import FormulaSheet
from cfcore.sheet.mistake import Mistake
from cfcore.sheet.problem import Problem
from cfcore.sheet.words import capitalised, listed

RIGHT = "That is right."
TOO_FEW_DECIMALS = Verdict("imprecise", message="Right so far. Give at least two decimals.")
SHOW_WORKING = "To see where it went wrong, type your working for it."

_MOST_NAMED = 3
_SLIPS = {
    "miscopied": "Look again at the underlined number. It should {be_wanted}.",
    "dropped": "A piece is missing from the underlined part. That piece should {be_wanted}.",
    "added": "The underlined part does not belong here.",
    "sign": "The underlined part has the right size and the wrong sign.",
    "square": "Check the square on the underlined part.",
    "root": "Check the square root on the underlined part.",
    "bracket": "Your numbers are right, but the underlined part needs brackets around it.",
    "arithmetic": "Check the underlined number. It should {be_wanted}.",
    "part": "The underlined part is wrong. It should {be_wanted}.",
}


def undecided(zone: Zone, is_names: bool, plausible: bool) -> Verdict:
    if is_names:
        message = (
            "Only very rough rounding gives this order. Compare the closest ones again, with more decimals."
        )
    elif zone is Zone.SHARED:
        message = (
            "Rounding can give this, but so can a common mistake. Give three decimals, or type your working."
        )
    else:
        message = (
            "This is close, but only very rough rounding gives it. Keep more decimals, or type your working."
        )
    return Verdict("imprecise", message=message, plausible=plausible)


def carried(slips: Sequence[Cell]) -> Verdict:
    return Verdict(
        "carried",
        message=f"It follows from your earlier answers, so it earns the mark. Revisit {_named(slips)}.",
    )


def not_carried(causes: Sequence[Cell], is_possible: bool) -> Verdict:
    reason = (
        "is wrong and leaves nothing to work out here" if is_possible else "is one that no working could give"
    )
    return Verdict(
        "wrong",
        message=f"This follows from your answer for {_named(causes)}. That answer {reason}, "
        "so no credit is carried from it. Correct it first.",
    )


def _named(cells: Sequence[Cell]) -> str:
    return "; and ".join(f"{cell.name}, the {cell.words}" for cell in cells)


def mistaken(problem: Problem, mistakes: Sequence[Mistake]) -> Verdict:
    """Two mistakes can give the same value, and only the student knows which was made."""
    first = problem.say(mistakes[0].question)
    other = next((problem.say(m.question) for m in mistakes if m.id != mistakes[0].id), None)
    return Verdict("wrong", mistake=mistakes[0].id, message=f"{first} Or d{other[1:]}" if other else first)


def unexplained(key: Key, cell: Cell, answer: Answer, has_working: bool) -> Verdict:
    kind, problem = cell.kind, key.problem
    advice = problem.say(kind.advice, *cell.names)
    if isinstance(answer, tuple):
        if key.bands.contest(cell).places == (places := len(key.exact[cell])) != len(answer):
            advice = f"Name {places} for this {kind.noun}. You named {len(answer)}."
        return Verdict("wrong", message=advice)
    low, high, rule = kind.range(problem)
    sentences = [
        "" if low <= answer <= high else rule,
        advice,
        "" if has_working or kind.given else SHOW_WORKING,
    ]
    return Verdict("wrong", message=" ".join(filter(None, sentences)))


def slipped(key: Key, finding: Finding) -> Verdict:
    slip = finding.slip
    assert slip
    if slip.kind == "arithmetic" and not slip.wanted:
        message = "Your working is right as far as the underlined part. The arithmetic slips there."
    else:
        message = _SLIPS[slip.kind].format(be_wanted=_be_wanted(key, slip)) + _right_so_far(finding)
    return Verdict("wrong", message=message, span=slip.span, slip=slip.kind, sources=sources(key, slip))


def _right_so_far(finding: Finding) -> str:
    worked = [p.cell for p in finding.right if p.cell and not (p.cell.kind.given or p.cell.kind.in_place)]
    right = list(dict.fromkeys(filter(None, map(_words, worked))))[:_MOST_NAMED]
    if right[1:]:  # names such as "the similarity of M1 and M3" cannot be joined by "and"
        return f" These are right: {'; '.join(right)}."
    return f" {capitalised(right[0])} is right." if right else ""


def _words(cell: Cell) -> str:
    if not cell.kind.forms:
        return cell.kind.described.format(*cell.names)
    return f"the {cell.words}"


def _be_wanted(key: Key, slip: Slip) -> str:
    """What belongs there, by its name, or else by what it is worked out from."""
    names = [_words(piece.cell) if piece.cell else "" for piece in slip.wanted]
    if len(names) == 1 and names[0]:
        return f"be {names[0]}"
    names = [words for source in _sources(key, slip) if (words := _words(source))]
    if not names or len(names) > _MOST_NAMED:
        return "come from the highlighted entries" if names else "match the formula"
    return f"come from {listed(names)}"


def sources(key: Key, slip: Slip) -> tuple[str, ...]:
    kinds = key.problem.family.kinds
    return tuple(kinds[kind.printed_as or kind.name](*names).name for kind, names in _sources(key, slip))


def _sources(key: Key, slip: Slip) -> list[Cell]:
    """The nearest cells behind the wanted pieces that a student can read off the page."""

    def behind(piece: Piece) -> Iterator[Cell]:
        cell = piece.cell
        if cell and (cell.kind.given or piece.working or cell in key.problem.asked):
            yield cell
        elif cell and not piece.parts:
            yield from FormulaSheet(key.exact).formula(cell).cells()
        else:
            for part in piece.parts:
                yield from behind(part.piece)

    return list(dict.fromkeys(cell for piece in slip.wanted for cell in behind(piece)))

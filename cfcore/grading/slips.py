"""Where a student's arithmetic first differs from the sheet's.

Terms and factors are matched by value, so their order does not matter, and nor does whether a part was worked
out beforehand. What is left over on each side is then compared in the same way, down to single numbers.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Literal, NamedTuple

from cfcore.grading.pieces import Form, Part, Piece, Span, combined, negated
from cfcore.recommender.arithmetic import EPSILON
from cfcore.sheet.band import HALF_A_HUNDREDTH

SlipKind = Literal["miscopied", "dropped", "added", "sign", "square", "root", "bracket", "arithmetic", "part"]
"""A "part" is a wrong stretch of working in which nothing smaller could be blamed."""

_LARGEST_GROUP = 3
"""Of the terms or factors that may have been worked out together as one number."""
_LEEWAY = 0.03
_MOST_TO_GROUP = 8
"""Past this many leftovers, groups would match by chance."""


class Slip(NamedTuple):
    kind: SlipKind
    span: Span
    wanted: Sequence[Piece] = ()
    """The sheet's pieces that belong there."""
    gap: float = float("inf")
    """How far a miscopied number is from the one wanted."""


class Comparison:
    def __init__(self, typed: Piece, wanted: Piece, thorough: bool = False) -> None:
        """A thorough one takes no agreement of values on trust, and looks inside those parts too."""
        self.thorough = thorough
        self.right: list[Piece] = []
        """The sheet's pieces that the student has right, outermost first."""
        self.slips = list(self._compare(typed, wanted))

    def _compare(self, typed: Piece, whole: Piece) -> Iterator[Slip]:
        if typed.form == "number" or _lacks_power(typed, whole):
            if not typed.is_near(whole):
                yield _wrong_number(typed, whole)
            return
        wanted = whole.opened()
        forms = [form for form in dict.fromkeys((wanted.form, typed.form)) if form != "number"]
        for form in forms if wanted.form != "number" else ():
            ours, theirs, matched = self._leftovers(form, _as_parts(typed, form), _as_parts(wanted, form))
            if matched or typed.form == wanted.form or _is_one_term_among_zeros(wanted):
                for our_part, their_part in matched if self.thorough else ():
                    if our_part.piece.is_near(their_part.piece) and our_part.piece is not typed:
                        yield from self._compare(our_part.piece, their_part.piece)
                if form == "sum":
                    yield from self._among_terms(typed, ours, theirs)
                else:
                    yield from self._among_factors(typed, wanted, ours, theirs)
                return
        if not typed.is_near(whole):
            yield Slip("sign" if typed.is_near_in_size(whole) else "part", typed.span, [whole])
        elif self.thorough and not _is_named_number(whole):
            yield Slip("part", typed.span, [whole])

    def _leftovers(
        self, form: Form, ours: list[Part], theirs: list[Part]
    ) -> tuple[list[Part], list[Part], list[tuple[Part, Part]]]:
        """What finds no match on each side, once brackets have been opened as far as helps, and what does."""
        matched: list[tuple[Part, Part]] = []
        while True:
            matched += _take_pairs(form, ours, theirs, same_weight=self.thorough)
            are_numbers = all(part.piece.form == "number" for part in ours)
            # Part against part is as far as it goes: opening them would only blur which is which.
            is_one_pair = len(ours) == len(theirs) == 1 and abs(ours[0].weight) == abs(theirs[0].weight)
            # Unless one divides and the other multiplies, as 1/x and the weight (1/x) do.
            is_turned = is_one_pair and form == "product" and ours[0].weight != theirs[0].weight
            if not is_turned and (is_one_pair or (are_numbers and len(ours) == len(theirs))):
                break
            wider = _spliced(form, ours), _spliced(form, theirs)
            if len(ours) > len(theirs) and wider[1] == theirs:
                wider = wider[0], _spliced(form, theirs, printed_too=True)
            if not (ours and theirs) or wider == (ours, theirs):
                break
            ours, theirs = wider
        # Whoever works a printed number out again may be a digit off, which must not hide a missing term.
        matched += _take_pairs(
            form, ours, theirs, leeway=_LEEWAY if len(ours) != len(theirs) and not self.thorough else 0
        )
        self.right += [their_part.piece for _, their_part in matched]
        matched += _take_groups(form, ours, theirs, lambda piece: piece.form == "number")
        matched += _take_groups(form, theirs, ours, _is_named_number)
        return ours, theirs, matched

    # What is left over

    def _among_terms(self, typed: Piece, ours: list[Part], theirs: list[Part]) -> Iterator[Slip]:
        # Zero terms may be written or left out, but one may also stand where a number was miscopied.
        our_zeros, their_zeros = ([part for part in side if _is_zero(part.piece)] for side in (ours, theirs))
        ours = [part for part in ours if part not in our_zeros]
        theirs = [part for part in theirs if part not in their_zeros]
        if len(ours) == 1 and not theirs:
            likest_first = sorted(their_zeros, key=partial(_likeness, ours[0]), reverse=True)
            theirs = [zero for zero in likest_first[:1] if _is_miscopy_of(ours[0], zero)]
        elif len(theirs) == 1 and not ours and len(our_zeros) == 1:
            ours = [part for part in our_zeros if _likeness(part, theirs[0]) or not part.piece.parts]
        yield from _odd_ones(typed, ours, theirs)
        for our_part, their_part in _paired(ours, theirs):
            yield from self._of_term(our_part, their_part)

    def _of_term(self, ours: Part, theirs: Part) -> Iterator[Slip]:
        typed, wanted = ours.piece, theirs.piece
        if not typed.is_near_in_size(wanted):
            yield from self._compare(
                typed, wanted if ours.weight == theirs.weight or wanted.parts else negated(wanted)
            )
            return
        inside = list(self._compare(typed, wanted)) if ours.weight == theirs.weight and typed.parts else []
        start = typed.span[0] if ours.sign_at is None else ours.sign_at
        is_narrower = len(inside) == 1 and inside[0].span[0] > typed.span[0] + 1
        yield inside[0] if is_narrower else Slip("sign", (start, typed.span[1]), [wanted])

    def _among_factors(
        self, typed: Piece, wanted: Piece, ours: list[Part], theirs: list[Part]
    ) -> Iterator[Slip]:
        if all(map(_is_one, ours + theirs)) and typed.value * wanted.value < 0:
            yield self._wrong_sign(typed, wanted)
        for above in (True, False):
            our_side, their_side = ([p for p in side if (p.weight > 0) == above] for side in (ours, theirs))
            # A factor of 1 may be written or left out, but may also stand where a number was miscopied.
            if len(our_side) != len(their_side):
                our_side, their_side = (
                    [p for p in side if not _is_one(p)] for side in (our_side, their_side)
                )
            yield from _odd_ones(typed, our_side, their_side)
            for our_part, their_part in _paired(our_side, their_side):
                yield from self._of_factor(our_part, their_part)

    def _wrong_sign(self, typed: Piece, wanted: Piece) -> Slip:
        """Every factor has the right size. Blame the one whose sign differs, if it is clear which."""
        ours, theirs = _as_parts(typed, "product"), _as_parts(wanted, "product")
        while (wider := (_spliced_keeping_signs(ours), _spliced_keeping_signs(theirs))) != (ours, theirs):
            ours, theirs = wider
        pairs = (
            (our_part.piece, their_part.piece)
            for our_part, their_part in _take_pairs("product", ours, theirs)
        )
        flipped = [(our, their) for our, their in pairs if our.value * their.value < 0]
        if len(flipped) != 1:
            return Slip("sign", typed.span, [wanted])
        our, their = flipped[0]
        # A sum can come out at minus the right value through one slip inside it.
        inside = list(self._compare(our, their)) if our.form == "sum" else []
        return inside[0] if len(inside) == 1 else Slip("sign", our.span, [their])

    def _of_factor(self, ours: Part, theirs: Part) -> Iterator[Slip]:
        typed, wanted = ours.piece, theirs.piece
        if ours.weight == theirs.weight == 2 and typed.form == wanted.form == "sum":
            # A difference that is squared may be taken either way round.
            turned = combined("sum", [part._replace(weight=-part.weight) for part in wanted.parts])
            yield from min((list(self._compare(typed, each)) for each in (wanted, turned)), key=len)
        elif ours.weight == theirs.weight:
            yield from self._compare(typed, wanted)
        elif typed.is_near_in_size(wanted):
            yield Slip(
                "square" if 2 in (abs(ours.weight), abs(theirs.weight)) else "root", typed.span, [wanted]
            )
        else:
            yield _wrong_group([ours], [theirs])


def _is_zero(piece: Piece) -> bool:
    return abs(piece.value) < HALF_A_HUNDREDTH


def _is_miscopy_of(term: Part, zero: Part) -> bool:
    """Whether a term is this zero term with a number changed, and not merely one term too many."""
    slips = Comparison(term.piece, zero.piece).slips
    return not zero.piece.parts or (_likeness(term, zero) > 0 and all(s.kind != "dropped" for s in slips))


def _is_one(factor: Part) -> bool:
    return abs(abs(factor.piece.value) - 1) <= EPSILON


def _is_one_term_among_zeros(piece: Piece) -> bool:
    zeros = sum(_is_zero(part.piece) for part in piece.parts)
    return piece.form == "sum" and 0 < zeros == len(piece.parts) - 1


def _is_named_number(piece: Piece) -> bool:
    """Whether it is one value to the student, who may still write it as a fraction or work it out afresh."""
    kind = piece.cell and piece.cell.kind
    return bool(kind and (kind.given or kind.in_place or (piece.working and kind.answer != "whole")))


def _lacks_power(typed: Piece, wanted: Piece) -> bool:
    """Whether it is just what should have been squared, or had its root taken."""
    has_power, needs_power = (piece.form == "product" and len(piece.parts) == 1 for piece in (typed, wanted))
    return (
        needs_power
        and not has_power
        and not typed.is_near(wanted)
        and typed.is_near_in_size(wanted.parts[0].piece)
    )


def _odd_ones(typed: Piece, ours: list[Part], theirs: list[Part]) -> Iterator[Slip]:
    """Where the leftovers cannot be paired off."""
    if ours and not theirs:
        yield Slip("added", ours[0].piece.span)
    elif theirs and not ours:
        yield Slip("dropped", typed.span, [part.piece for part in theirs])
    elif len(ours) != len(theirs):
        yield _wrong_group(ours, theirs)


def _as_parts(piece: Piece, form: Form) -> list[Part]:
    return list(piece.parts) if piece.form == form else [Part(piece, 1)]


def _spliced(form: Form, parts: list[Part], printed_too: bool = False) -> list[Part]:
    """With each part that is itself a sum of terms, or a product of factors, replaced by those."""
    wider = []
    for part in parts:
        inner = part.piece.opened() if printed_too else part.piece
        if form == "product" and inner.form == "sum" and len(inner.parts) == 1:
            wider.append(part._replace(piece=inner.parts[0].piece))  # only a sign, and factors match by size
        elif inner.form == form:
            wider += [_under(inner, each)._replace(weight=each.weight * part.weight) for each in inner.parts]
        else:
            wider.append(part)
    return wider


def _under(whole: Piece, part: Part) -> Part:
    """What lies under a root or a square keeps the name of the whole, so that it can be spoken of."""
    if len(whole.parts) > 1 or part.piece.cell or not whole.cell:
        return part
    inner = part.piece
    return part._replace(piece=Piece(inner.value, inner.slack, inner.form, inner.parts, cell=whole.cell))


def _take_pairs(
    form: Form, ours: list[Part], theirs: list[Part], same_weight: bool = False, leeway: float = 0
) -> list[tuple[Part, Part]]:
    """Remove and give the parts that agree. Where several would, those in the same place go together."""
    if not (ours and theirs):
        return []
    our_worths, their_worths = ([combined(form, [part]) for part in side] for side in (ours, theirs))
    places = sorted(
        (abs(at - there), at, there)
        for at, our_worth in enumerate(our_worths)
        for there, their_worth in enumerate(their_worths)
        if our_worth.is_near(their_worth, leeway)
        and not (same_weight and abs(ours[at].weight) != abs(theirs[there].weight))
        and not (form == "product" and _is_one(ours[at]) and ours[at].weight * theirs[there].weight < 0)
    )
    pairs: dict[int, int] = {}
    for _, at, there in places:
        if at not in pairs and there not in pairs.values():
            pairs[at] = there
    matched = [(ours[at], theirs[there]) for at, there in sorted(pairs.items())]
    ours[:] = [part for at, part in enumerate(ours) if at not in pairs]
    theirs[:] = [part for there, part in enumerate(theirs) if there not in pairs.values()]
    return matched


def _take_groups(
    form: Form, singles: list[Part], many: list[Part], may_stand: Callable[[Piece], bool]
) -> list[tuple[Part, Part]]:
    """Remove and give each single part that is several of the others worked out together."""
    if not len(singles) < len(many) <= _MOST_TO_GROUP:
        return []
    matched = []
    for single in [part for part in singles if may_stand(part.piece)]:
        worth, sizes = combined(form, [single]), (*range(2, _LARGEST_GROUP + 1), len(many))
        for group in (group for size in sizes if size > 1 for group in combinations(many, size)):
            if worth.is_near(combined(form, group)):
                matched.append((Part(Piece(worth.value, 0), 1),) * 2)  # there is nothing inside to look at
                singles.remove(single)
                many[:] = [part for part in many if part not in group]
                break
    return matched


def _likeness(ours: Part, theirs: Part) -> int:
    """How many numbers the two have in common."""
    sizes = (
        Counter(round(abs(number.value), 2) for number in part.piece.everything()) for part in (ours, theirs)
    )
    return (next(sizes) & next(sizes)).total()


def _paired(ours: list[Part], theirs: list[Part]) -> Iterator[tuple[Part, Part]]:
    """Each with the one most like it, and failing that in order."""
    left = list(theirs)
    for part in ours if len(ours) == len(theirs) else ():
        partner = left[0] if len(left) == 1 else max(left, key=partial(_likeness, part))
        left.remove(partner)
        yield part, partner


def _wrong_number(typed: Piece, wanted: Piece) -> Slip:
    if typed.is_near_in_size(wanted):
        return Slip("sign", typed.span, [wanted])
    if _lacks_power(typed, wanted):
        return Slip("square" if wanted.parts[0].weight > 1 else "root", typed.span, [wanted])
    kind: SlipKind = "miscopied" if wanted.form == "number" else "arithmetic"
    return Slip(kind, typed.span, [wanted], abs(abs(typed.value) - abs(wanted.value)))


def _wrong_group(ours: list[Part], theirs: list[Part]) -> Slip:
    is_one_number = len(ours) == 1 and ours[0].piece.form == "number"
    return Slip(
        "arithmetic" if is_one_number else "part", combined("sum", ours).span, [p.piece for p in theirs]
    )


def _spliced_keeping_signs(parts: list[Part]) -> list[Part]:
    return [
        each
        for part in parts
        for each in (_spliced("product", [part]) if part.piece.form == "product" else [part])
    ]

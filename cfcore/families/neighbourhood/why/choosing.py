"""Why opposites make good neighbours, and what too few or too many neighbours cost."""

from collections.abc import Iterator

from cfcore.families.neighbourhood.problem import Sheet
from cfcore.families.neighbourhood.why.comparing import printed_similarities
from cfcore.recommender import formulas
from cfcore.sheet.layout import Why
from cfcore.sheet.rounding import fixed, short
from cfcore.sheet.words import listed


def on_neighbours(sheet: Sheet) -> Iterator[Why]:
    method = sheet.method
    if method.rank == "absolute":
        yield from _opposites(sheet)
    if method.combine == "mean":
        yield from _too_few(sheet)
    yield from _too_many(sheet)
    yield from _too_few(sheet)


def _opposites(sheet: Sheet) -> Iterator[Why]:
    for row, similarities in printed_similarities(sheet):
        if len(similarities) < 2:
            continue
        opposite = min(similarities, key=similarities.__getitem__)
        faint = min(similarities, key=lambda other: (similarities[other] <= 0, abs(similarities[other])))
        if -similarities[opposite] > abs(similarities[faint]) + 0.1:
            yield Why(
                f"You want to guess a rating for {row}, and may look at just one other "
                f"{sheet.problem.nouns['row']}: {faint}, with d = {fixed(similarities[faint])}, or "
                f"{opposite}, with d = {fixed(similarities[opposite])}. Which tells you more?",
                {
                    faint: "Its d is the higher, but it is nearer to 0, and 0 means no connection at all.",
                    opposite: f"When {opposite} is above expectation, {row} tends to be below. Turn its "
                    f"advice round.",
                    "Neither helps": "A friend who always disagrees with you is a fine guide: do the "
                    "opposite.",
                },
                opposite,
                f"By |d|, {opposite} wins with {fixed(-similarities[opposite])} against "
                f"{fixed(abs(similarities[faint]))}. The size of d says how far to trust a neighbour, and "
                f"its sign says which way to read it.",
            )


def _too_few(sheet: Sheet) -> Iterator[Why]:
    problem = sheet.problem
    for row, similarities in printed_similarities(sheet):
        for other, d in sorted(similarities.items(), key=lambda entry: entry[1]):
            unrated = [column for column in problem.rated[other] if column not in problem.rated[row]]
            if not (0 < d < 0.9 and unrated):
                continue
            column = max(unrated, key=problem.rated[other].__getitem__)
            stars = problem.rated[other][column]
            user, item = problem.user_and_item(other, column)
            yield Why(
                f"Why not use a single neighbour? Suppose that {row}'s only one were {other}, with a "
                f"similarity of just {fixed(d)}. {user} gave {item} a {short(stars)}. What is the weighted "
                f"average of that one rating?",
                {
                    f"Below {short(stars)}": f"We multiply by {fixed(d)}, but then we divide by the total "
                    f"weight, which is {fixed(d)} too.",
                    f"Exactly {short(stars)}": "A lone weight cancels itself, however weak it is.",
                    f"Above {short(stars)}": "An average never lies beyond the numbers that go into it.",
                },
                f"Exactly {short(stars)}",
                f"{fixed(d)} × {short(stars)} ÷ {fixed(d)} = {short(formulas.weighted_mean(d * stars, d))}. "
                f"With too few neighbours, one odd rating decides everything. With too many, weak matches "
                f"add noise. The best number lies between, and is found by testing.",
            )


def _too_many(sheet: Sheet) -> Iterator[Why]:
    for row, similarities in printed_similarities(sheet):
        strengths = {other: formulas.strength(d, sheet.method.rank) for other, d in similarities.items() if d}
        if len(strengths) < 3:
            continue
        best, *rest = sorted(strengths, key=strengths.__getitem__, reverse=True)
        own, total = abs(similarities[best]), sum(map(abs, similarities.values()))
        share = own / total
        most, half, less = "Nearly all of it", "Half or more", "Less than half"
        yield Why(
            f"Why not let everyone in? Suppose that {row} has the neighbour {best} "
            f"({fixed(similarities[best])}), and we add the poorer matches "
            f"{listed([f'{other} ({fixed(similarities[other])})' for other in rest])}. Each has a say in "
            f"proportion to |d|. How much of the say does {best} keep?",
            {
                most: "That takes others whose weights are all close to 0.",
                half: "That takes a neighbour that outweighs all the others put together.",
                less: "That happens when the poorer matches together outweigh the better one.",
            },
            most if share >= 0.9 else half if share >= 0.5 else less,
            f"{best} keeps {fixed(own)} out of {fixed(total)}, which is {share:.0%}. With "
            f"too many neighbours, poor matches drown the good ones. With too few, one odd rating decides "
            "everything. The best number lies between, and is found by testing.",
        )

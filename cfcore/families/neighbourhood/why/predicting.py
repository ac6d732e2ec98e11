"""Why the prediction's formula has its shape, and what its error shows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from cfcore.explain.charts import signed
from cfcore.explain.tutor import FALLS, RISES, STAYS, trend
from cfcore.families.neighbourhood.errors import RMSE
from cfcore.families.neighbourhood.means import MEAN
from cfcore.families.neighbourhood.neighbours import NEIGHBOURS
from cfcore.families.neighbourhood.problem import Sheet
from cfcore.families.neighbourhood.why.comparing import printed_similarities
from cfcore.recommender import formulas
from cfcore.sheet.layout import Why
from cfcore.sheet.rounding import fixed, rounded, short


def on_predictions(sheet: Sheet) -> Iterator[Why]:
    method = sheet.method
    if method.combine == "offset" and method.rank != "absolute" and method.values != "residual":
        yield from _own_level(sheet)
    if method.combine == "offset" and method.weights != "equal":
        yield from _bars_below_the_line(sheet)
    if method.combine != "sum" and method.weights != "equal":
        yield from _leaning(sheet)
        yield from _halved_weights(sheet)


def _bars_below_the_line(sheet: Sheet) -> Iterator[Why]:
    trios = [
        (row, alike, d, opposite, e)
        for row, similarities in printed_similarities(sheet)
        for (alike, d), (opposite, e) in permutations(similarities.items(), 2)
        if d > 0.05 and e < -0.05 and abs(d + e) > 0.05
    ]
    # The more nearly the weights cancel, the plainer the lesson.
    for row, alike, d, opposite, e in sorted(trios, key=lambda trio: -min(trio[2], -trio[4])):
        pushes = [1.0, -1.0]
        kept, dropped = formulas.dot([d, e], pushes), formulas.dot([d, -e], pushes)
        below = "Only below the line"
        yield Why(
            f"Suppose that {row}'s neighbours are {alike} (d = {fixed(d)}) and its opposite {opposite} "
            f"(d = {fixed(e)}). {alike}'s rating is a star above expectation, and {opposite}'s a star "
            f"below. Both say “one star up”. Where must we write |d| for the formula to say so too?",
            {
                "Nowhere": f"Then the weights cancel below the line, and the push is {fixed(kept)} ÷ "
                f"{fixed(d + e)} = {signed(kept / (d + e))} stars.",
                below: "The sign above the line turns the opposite's advice round. Below it, we only "
                "total how much say there is.",
                "Above and below": "Then the opposite is taken for a lookalike, and the two pull "
                f"against each other: {fixed(dropped)} ÷ {fixed(d - e)} = {signed(dropped / (d - e))}.",
            },
            below,
            f"({fixed(d)} × 1 + ({fixed(e)}) × (−1)) ÷ ({fixed(d)} + {fixed(-e)}) = "
            f"{short(formulas.weighted_mean(kept, d - e))}: one star up, just as both neighbours said.",
        )


def _own_level(sheet: Sheet) -> Iterator[Why]:
    problem = sheet.problem
    means = {row: rounded(sheet[MEAN(row)]) for row in problem.rows if MEAN(row) not in problem.asked}
    for row, other in permutations(sorted(means, key=means.__getitem__), 2):
        for stars in problem.rated[other].values():
            if means[row] + 0.1 < stars < means[other] - 0.1:
                guess = formulas.prediction(means[row], stars - means[other], 1, "offset")
                under, copied = f"Below {fixed(means[row])}", f"Exactly {short(stars)}"
                yield Why(
                    f"{row}'s mean is {fixed(means[row])}, and {other}'s is {fixed(means[other])}. Suppose "
                    f"that {other} is {row}'s only neighbour, a close one, and has a rating of "
                    f"{short(stars)} where {row} has a blank. What do we predict for the blank?",
                    {
                        under: f"For {other}, a {short(stars)} is below par. So we expect below par for "
                        f"{row} too.",
                        f"Between {fixed(means[row])} and {short(stars)}": f"That treats the {short(stars)} "
                        f"as good news. By {other}'s standards it is a disappointment.",
                        copied: f"That copies the stars, and forgets that {other}'s run higher than {row}'s.",
                    },
                    under,
                    f"{fixed(means[row])} + ({short(stars)} − {fixed(means[other])}) = {fixed(guess)}. We "
                    f"borrow a neighbour's ups and downs, and never their level.",
                )


def _leaning(sheet: Sheet) -> Iterator[Why]:
    low, high = sheet.problem.scale
    middle = short((low + high) / 2)
    for row, similarities in printed_similarities(sheet):
        for (strong, d), (weak, e) in permutations(similarities.items(), 2):
            if 0 < e < d - 0.05:
                guess = formulas.weighted_mean(formulas.dot([d, e], [low, high]), d + e)
                yield Why(
                    f"Suppose that {row}'s neighbours are {strong} (d = {fixed(d)}) and {weak} (d = "
                    f"{fixed(e)}), and that they disagree: {strong} brings a {short(low)}, and {weak} a "
                    f"{short(high)}. Where does their weighted average land?",
                    {
                        f"Below {middle}": f"{strong} is the closer match, so its rating pulls harder.",
                        f"At {middle}": "That is the plain average, which trusts both neighbours equally.",
                        f"Above {middle}": "A higher rating does not pull harder. Only a higher similarity "
                        "does.",
                    },
                    f"Below {middle}",
                    f"({fixed(d)} × {short(low)} + {fixed(e)} × {short(high)}) ÷ ({fixed(d)} + {fixed(e)}) = "
                    f"{fixed(guess)}. Dividing by the total weight is what turns the sum back into stars.",
                )


def _halved_weights(sheet: Sheet) -> Iterator[Why]:
    for row, similarities in printed_similarities(sheet):
        for (first, d), (second, e) in permutations(similarities.items(), 2):
            if d and e and not sheet.method.damping:
                before, after = (formulas.weighted_mean(abs(d) * k, (abs(d) + abs(e)) * k) for k in (1, 0.5))
                yield Why(
                    f"Suppose that {row}'s neighbours are {first} (d = {fixed(d)}) and {second} (d = "
                    f"{fixed(e)}). If both similarities were halved, what would happen to {first}'s pull on "
                    f"the prediction?",
                    {
                        RISES: f"{second} weakens, but {first} weakens just as much.",
                        STAYS: "The top and the bottom of the fraction are both halved.",
                        FALLS: "Its weight falls, but so does the total that we divide by.",
                    },
                    trend(before, after),
                    f"It has {before:.0%} of the say before, and {after:.0%} after. Only shares of the "
                    f"weight count, so a prediction from poor neighbours looks as confident as one from "
                    f"good ones.",
                )


def on_errors(sheet: Sheet) -> Iterator[Why]:
    problem = sheet.problem
    if RMSE("test") in problem.asked:
        yield from _how_many_neighbours(sheet)
    count = len(problem.pairs("test") or problem.pairs("train"))
    if count < 2:
        return
    question = (
        f"Two predictors are each one star out in total, over these {count} ratings. One spreads that error "
        "evenly. The other is perfect but for a single miss. Which has the lower"
    )
    if problem.asks("mae"):
        yield Why(
            f"{question} MAE?",
            {
                "The even one": "It would win if the errors were squared, as they are in the RMSE.",
                "The one with a single miss": "It is right more often, but the MAE counts stars, not hits.",
                "They tie": "The MAE only adds up the sizes, however they are spread.",
            },
            "They tie",
            f"Both have an MAE of 1/{count}. Unlike the RMSE, it does not mind one bad miss more than many "
            "small ones.",
        )
    else:
        steady, wild = formulas.rmse([1 / count] * count), formulas.rmse([1.0] + [0.0] * (count - 1))
        yield Why(
            f"{question} RMSE?",
            {
                "The even one": "Squaring shrinks small errors to almost nothing.",
                "The one with a single miss": "It is right more often, but its one miss is squared.",
                "They tie": "They would, if we averaged the errors without squaring them.",
            },
            "The even one",
            f"Their RMSEs are {fixed(steady)} and {fixed(wild)}. RMSE would rather be a little wrong often "
            f"than badly wrong once.",
        )


def _how_many_neighbours(sheet: Sheet) -> Iterator[Why]:
    method, most = sheet.method, len(sheet.problem.rows) - 1
    if not 1 < (method.neighbours or most) < most:
        return
    one, every = (
        rounded(sheet.variant(NEIGHBOURS, replace(method, neighbours=size))[RMSE("test")])
        for size in (1, most)
    )
    few, many = "One neighbour", f"All {most}"
    if one != every:
        yield Why(
            f"We chose {method.neighbours} neighbours. Now try the extremes on the held-out ratings. Which "
            f"gives the lower RMSE here: one neighbour, or all {most}?",
            {
                few: "It uses only the strongest evidence"
                + ("." if one < every else ", but one odd rating then decides a whole prediction."),
                many: "They average out odd ratings"
                + (", but weak neighbours bring more noise than news." if one < every else "."),
            },
            few if one < every else many,
            f"One neighbour gives {fixed(one)}, and all {most} give {fixed(every)}. Compare your own answer. "
            "No formula says which number is best: we try several, on ratings that the predictor has not "
            f"seen.",
        )

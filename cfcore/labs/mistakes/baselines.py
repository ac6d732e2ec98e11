"""Mistakes in means, biases, baselines and residuals."""

from cfcore.labs import rules
from cfcore.labs.mistakes.mistake import Mistake, afterwards
from cfcore.labs.sheet import Sheet
from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import ratio
from cfcore.recommender.formulas import Number


def _mean_with_zeros(sheet: Sheet, *name: str) -> Number:
    problem = sheet.problem
    boxes = len(problem.items) * len(problem.users)
    return ratio(sheet["total", *name], boxes // len(problem.peers(*name)) if name else boxes)


def _mean_with_test(sheet: Sheet, *name: str) -> Number:
    held_out = [pair for pair in sheet.problem.held_out if not name or name[0] in pair]
    return formulas.mean([sheet.rating(*pair) for pair in rules.ratings_of(sheet, *name) + held_out])


MISTAKES = (
    zeros := Mistake(
        "zeros-in-mean",
        "counting blanks as zeros",
        "Did you count the blanks as zeros? Divide by the number of ratings that are there.",
        "mean",
        _mean_with_zeros,
    ),
    zeros.or_by(
        question="Did you count the blanks as zeros when you took the means?",
        when=lambda m: m.values in ("item-centred", "user-centred"),
        cells=("sim",),
    ),
    Mistake(
        "test-in-mean",
        "counting the held-out ratings",
        "Did you count the held-out ratings? They play no part until the test.",
        "mean",
        _mean_with_test,
    ),
    mean_left_out := Mistake(
        "mean-left-out",
        "leaving out the mean",
        "Did you leave out the mean of all ratings? A bias is measured from it.",
        "bias",
        lambda s, name: rules.bias(s, name) + s["mean",],
    ),
    mean_left_out.or_by(
        lambda s, user, item: rules.bias_in_use(s, user) + rules.bias_in_use(s, item),
        question="Did you leave out the mean of all ratings? The biases are added to it.",
        changes="baseline",
    ),
    Mistake(
        "other-biases-left-out",
        "taking the plain average",
        "Did you take the plain average minus the mean? Each rating also sheds the other side's bias.",
        "bias",
        settings={"baseline": "averages", "ridge": 0},
    ),
    Mistake(
        "sign-lost",
        "flipping the sign",
        "Did you subtract the wrong way round?",
        "bias",
        afterwards("bias", lambda b: -b),
    ),
    one_bias := Mistake(
        "one-bias",
        "leaving out a bias",
        "Did you leave out a bias? The baseline adds both the user's and the movie's.",
        "baseline",
        lambda s, user, item: s["mean",] + rules.bias_in_use(s, user),
    ),
    one_bias.or_by(lambda s, user, item: s["mean",] + rules.bias_in_use(s, item)),
    Mistake(
        "not-clipped",
        "not clipping",
        "Did you leave the baseline off the scale? Clip it first.",
        "baseline",
        settings={"clip": False},
        cells=("baseline", "residual"),
        also=("sim", "predict"),
    ),
    Mistake(
        "residual-backwards",
        "subtracting the wrong way round",
        "Did you subtract the wrong way round? It is the rating minus the baseline.",
        "residual",
        afterwards("residual", lambda r: -r),
        also=("predict",),
    ),
)

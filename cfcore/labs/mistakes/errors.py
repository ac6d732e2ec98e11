"""Mistakes in the RMSE."""

from cfcore.labs import rules
from cfcore.labs.mistakes.mistake import Mistake
from cfcore.recommender import formulas


def _mistakes(kind: str, mean_square: str, predictor: str) -> list[Mistake]:
    return [
        Mistake(
            "rmse-no-root",
            "leaving out the square root",
            "Did you stop before the square root?",
            kind,
            lambda s, part: s[mean_square, part],
        ),
        Mistake(
            "rmse-not-averaged",
            "not averaging",
            "Did you take the root of the sum? Divide by the number of ratings first.",
            kind,
            lambda s, part: formulas.norm(rules.errors(s, predictor, part)),
        ),
        Mistake(
            "errors-not-squared",
            "averaging the sizes of the errors",
            "Did you average the sizes of the errors? Square them, average, then take the root.",
            kind,
            lambda s, part: formulas.mean([abs(error) for error in rules.errors(s, predictor, part)]),
        ),
    ]


MISTAKES = (*_mistakes("baseline_rmse", "baseline_mse", "baseline"), *_mistakes("rmse", "mse", "predict"))

"""The dearest things that one guest can ask for."""

from random import Random

from cfcore import Problem, solve


def problem(size=50, asked=246, seed=0):
    """A full-size matrix on which the mean, a bias and many predictions are asked."""
    random = Random(seed)
    items, users = [f"M{n}" for n in range(1, size + 1)], [f"U{n}" for n in range(1, size + 1)]
    ratings = [[random.randint(1, 5) if random.random() < 0.7 else None for _ in users] for _ in items]
    blanks = [
        (u, m)
        for m, row in zip(items, ratings, strict=True)
        for u, r in zip(users, row, strict=True)
        if not r
    ]
    ask = ["mean", "bias(U1)", *(f"predict({u},{m})" for u, m in random.sample(blanks, asked))]
    fields = {"items": items, "users": users, "ratings": ratings, "ask": ask}
    return Problem.from_dict({"format": 1, "method": "neighbourhood", **fields})


def wrong_answers(problem):
    """The two slips, which move every residual and similarity, and then the predictions."""
    random = Random(0)
    slips = {name: f"{value + 0.3:.2f}" for name, value in solve(problem, problem.ask[:2]).items()}
    return slips, {name: f"{random.uniform(1, 5):.3f}" for name in problem.ask[2:]}

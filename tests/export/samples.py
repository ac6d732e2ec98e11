"""Problems that between them use every convention, and names that try to be more than text."""

import cfcore
from cfcore.labs.examples import LABS

AWKWARD_ITEMS = [
    '<img src=x onerror="alert(1)">',
    "=HYPERLINK(A1)",
    r"$$\frac{1}{2}$$ \(x\)",
    "{1:NUMERICAL:=5~6#7}",
    "]]> & &amp; %50%",
    "Amélie, 東京",
]
AWKWARD_USERS = ["@SUM(1)", "+1", "</style><b>", "https://example.edu"]


def awkward():
    data = cfcore.example("item-cosine").to_dict()
    names = {
        "items": AWKWARD_ITEMS,
        "users": AWKWARD_USERS,
        "profile": {AWKWARD_ITEMS[2]: 1, "Amélie, 東京": -1},
    }
    return cfcore.Problem.from_dict(data | names | {"ask": None})


def examples():
    return [cfcore.example(lab) for lab in LABS]


def other_conventions():
    handout, lecture = (
        cfcore.example(lab).to_dict() | {"ask": None} for lab in ("item-cosine", "neighbourhood")
    )
    on_handout = [
        {"values": "binarised"},
        {"values": "item-centred", "neighbours": 1, "pool": "all"},
        {"values": "user-centred", "rank": "positive", "weights": "equal"},
    ]
    on_lecture = [
        "damped",
        {"preset": "neighbourhood", "baseline": "averages", "between": "users", "pool": "rated"},
        {"preset": "user-pearson", "values": "pair-centred", "weights": "equal"},
        {"combine": "mean", "clip": True, "rank": "positive", "values": "item-centred"},
    ]
    return [
        cfcore.Problem.from_dict(data | {"method": method})
        for data, methods in ((handout, on_handout), (lecture, on_lecture))
        for method in methods
    ]

import json

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.linear_model import Ridge
from sklearn.metrics import ndcg_score

from cfcore import Predictor
from cfcore.cli.real_data import evaluate, recommend
from cfcore.errors import InputError
from cfcore.recommender import ease, experiments
from cfcore.recommender.evaluation import split
from cfcore.recommender.likes import lowest_like
from cfcore.recommender.simulated import simulate
from cfcore.recommender.sparse import blocks
from cfcore.recommender.top_lists import Trial

RATINGS = simulate(60, 80, 2000)
TRAIN, TEST = next(split(RATINGS))


def likes_in(table):
    return table[table["rating"] >= 4].groupby("user")["item"].agg(list)


def judged_one_by_one(model):
    """From `recommend`, with scikit-learn's NDCG."""
    profiles, wanted, found = likes_in(TRAIN), likes_in(TEST), []
    for user in profiles.index.intersection(wanted.index):
        ranked = model.recommend(dict.fromkeys(profiles[user], 1), 1000)["item"]
        top = ranked[~ranked.isin(TRAIN["item"][TRAIN["user"] == user])][:10]
        hits = [item in wanted[user] for item in top]
        truth = hits + [True] * (len(wanted[user]) - sum(hits))
        found.append((np.mean(hits), ndcg_score([truth], [-np.arange(len(truth))], k=10)))
    return pytest.approx(tuple(np.mean(found, axis=0)))


@pytest.mark.parametrize(
    "method",
    [
        "item-cosine",
        {"preset": "damped", "neighbours": 3},
        "centred-cosine",
        "neighbourhood",
        {"neighbours": 4, "weights": "equal", "rank": "positive", "values": "item-centred"},
    ],
    ids=str,
)
def test_the_lists_judged_are_those_that_recommend_gives(method, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 20_000)
    monkeypatch.setattr(blocks, "BLOCK_BYTES_PER_RATING", 0)
    model = Predictor(method).fit(TRAIN)
    quality = Trial(TRAIN, TEST, 4).of_method(model)
    assert (quality.precision, quality.ndcg) == judged_one_by_one(model)


@pytest.mark.parametrize("model", [Predictor(), ease.Ease()], ids=["damped", "ease"])
def test_a_list_is_explained_by_its_parts(model):
    profile = dict.fromkeys(TRAIN["item"].value_counts().index[:3], 1)
    picks = model.fit(TRAIN).explained(profile, 5)
    assert [pick.item for pick in picks] == list(model.recommend(profile, 5)["item"])
    for pick in picks:
        assert pick.parts.keys() <= profile.keys() and sum(pick.parts.values()) == pytest.approx(pick.score)


def test_ease_is_a_ridge_regression_on_the_other_items():
    model = ease.Ease().fit(TRAIN, 4)
    liked = TRAIN.pivot(index="user", columns="item", values="rating") >= 4
    target, *others = liked.sum().sort_values().index[::-1]
    weights = Ridge(ease.RIDGE, fit_intercept=False).fit(liked[others], liked[target]).coef_
    profile = {others[0]: 1, others[1]: -1}
    score = model.recommend(profile, 1000).set_index("item")["score"][target]
    assert score == pytest.approx(weights[0] - weights[1], abs=1e-5)
    quality = Trial(TRAIN, TEST, 4).ease
    assert (quality.precision, quality.ndcg) == judged_one_by_one(model)


@pytest.mark.parametrize(("given", "like"), [([0.5, 3.5, 4, 5], 4), ([0, 7, 8, 10], 8), ([1, 1, 1, 1], 1)])
def test_a_like_is_in_the_top_quarter_of_the_scale(given, like):
    ratings = RATINGS[:4].assign(rating=given)
    ratings.attrs = {}
    assert lowest_like(ratings) == like


@pytest.fixture
def run(tmp_path):
    RATINGS.to_csv(path := tmp_path / "simulated.csv", index=False)
    return lambda command, words: CliRunner().invoke(command, [str(path), "--json", *words.split()])


def test_the_commands_on_the_page_give_the_pages_figures(run):
    lecture = json.loads(run(evaluate, "--fold 1 --method neighbourhood --set neighbours=30").stdout)
    curve = experiments.curve(RATINGS, experiments.LECTURE)
    assert (lecture["rmse"], lecture["baseline_rmse"]) == pytest.approx((curve.by_size[30], curve.baseline))
    damped, page = json.loads(run(evaluate, "--fold 1").stdout), experiments.top_tens(RATINGS).by_name
    assert damped["rmse"] == pytest.approx(experiments.curve(RATINGS, experiments.DAMPED).by_size[30])
    for name, there in {"method": "damped", "most_popular": "most_popular", "ease": "ease"}.items():
        assert damped["lists"][name] == pytest.approx(vars(page[there]))


def test_what_cannot_be_measured_is_said(run):
    users = json.loads(run(evaluate, "--method user-pearson --fold 2").stdout)
    assert "method" not in users["lists"] and "compares users" in users["notes"][-1]
    assert "No top tens" in json.loads(run(evaluate, "--liked-from 9 --fold 1").stdout)["notes"][-1]
    assert "from 1 to 5" in str(run(evaluate, "--fold 6").exception)


def test_the_command_recommends_with_ease(run):
    item = RATINGS["item"].mode()[0]
    listed = json.loads(run(recommend, f"--method ease --like {item}").stdout)["recommendations"]
    assert [entry["item"] for entry in listed] == list(ease.Ease().fit(RATINGS).recommend({item: 1})["item"])


@pytest.mark.parametrize("profile", [["1"], {"1": "yes"}, {"1": float("nan")}])
def test_ease_refuses_a_profile_that_the_predictor_refuses(profile):
    with pytest.raises(InputError, match="gives each item a number"):
        ease.Ease().fit(TRAIN).recommend(profile)

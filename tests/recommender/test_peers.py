"""Second opinions from other libraries, and accuracy on real ratings."""

from pathlib import Path

import numpy as np
import pytest

import cfcore
from cfcore.recommender.evaluation import evaluate, split
from cfcore.recommender.simulated import simulate

MOVIELENS = Path(__file__).parents[3] / "shared/data/ml-latest-small"


@pytest.fixture(scope="module")
def ratings():
    return simulate(150, 120, 4000, seed=3)


def test_the_handouts_similarity_is_scikit_learns_cosine(ratings):
    pairwise = pytest.importorskip("sklearn.metrics.pairwise")
    grid = ratings.pivot_table(index="item", columns="user", values="rating", fill_value=0)
    theirs = pairwise.cosine_similarity(grid)
    predictor = cfcore.Predictor("item-cosine").fit(ratings)
    for row, item in list(enumerate(grid.index))[::10]:
        ours = predictor.similar(item)
        assert ours["similarity"].to_numpy() == pytest.approx(
            theirs[row, grid.index.get_indexer(ours["item"])]
        )
        assert ours["co_raters"][0] == (grid.loc[[item, ours["item"][0]]] > 0).all().sum()


@pytest.mark.parametrize(
    ("name", "similarity", "method"),
    [
        ("KNNBaseline", "pearson_baseline", {"values": "residual", "shrink": 100, "neighbours": 10}),
        ("KNNWithMeans", "pearson", {"values": "pair-centred"}),
        ("KNNBasic", "cosine", {"combine": "mean"}),
    ],
)
@pytest.mark.parametrize("between", ["items", "users"])
def test_predictions_are_surprises(ratings, name, similarity, method, between):
    surprise = pytest.importorskip("surprise")
    train, test = next(split(ratings))
    options = {"bsl_options": {"reg_u": 3, "reg_i": 3, "n_epochs": 300}, "verbose": False}
    options["sim_options"] = {"name": similarity, "user_based": between == "users"}
    peer = getattr(surprise, name)(k=method.get("neighbours", 999), **options)
    peer.fit(surprise.Dataset.load_from_df(train, surprise.Reader()).build_full_trainset())
    theirs = [peer.predict(user, item, clip=False) for user, item, _ in test.itertuples(index=False)]

    shared = {"between": between, "norms": "overlap", "rank": "positive", "combine": "offset", "ridge": 3}
    ours = cfcore.Predictor(shared | method).fit(train).predict(test["user"], test["item"])
    possible = np.array([not prediction.details["was_impossible"] for prediction in theirs])
    assert possible.mean() > 0.95
    assert ours[possible] == pytest.approx(
        np.array([prediction.est for prediction in theirs])[possible], abs=1e-6
    )


@pytest.mark.skipif(not MOVIELENS.is_dir(), reason="needs ml-latest-small")
@pytest.mark.parametrize(("weights", "goal"), [("similarity", 0.843), ("learned", 0.840)])
def test_accuracy_on_movielens(weights, goal):
    assert evaluate(cfcore.read_ratings(MOVIELENS), {"preset": "damped", "weights": weights}).rmse <= goal

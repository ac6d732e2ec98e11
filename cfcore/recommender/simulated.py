"""Made-up ratings with the traits of real ones: a few hits, a long tail, tastes, and plenty of noise."""

import numpy as np
import pandas as pd

from cfcore.recommender.matrix import Array

GENRES = {
    "Sci-fi": "Orbit Android Nebula Signal Starship Colony Comet Machine Galaxy Reactor",
    "Romance": "Kiss Wedding Promise Waltz Letter Valentine Embrace Courtship Serenade Sweetheart",
    "Horror": "Crypt Haunting Scream Cellar Curse Phantom Séance Coffin Howling Nightmare",
    "Family": "Puppy Treehouse Dragon Picnic Penguin Balloon Circus Snowman Kitten Sandcastle",
    "Crime": "Heist Alibi Witness Ransom Detective Verdict Getaway Informer Swindle Stakeout",
    "Western": "Saloon Canyon Sheriff Outlaw Stampede Prairie Stagecoach Ranch Frontier Posse",
}
ADJECTIVES = (
    "Last Silent Crimson Midnight Broken Golden Hidden Distant Little Frozen Endless Secret Burning "
    "Forgotten Second Wild Lonely Perfect Restless Silver"
)


def simulate(users: int, items: int, ratings: int, seed: int = 0) -> pd.DataFrame:
    """About `ratings` whole-star ratings. Item n is of genre n modulo the number of genres."""
    rng = np.random.default_rng(seed)
    genre = np.arange(items) % len(GENRES)
    traits = np.eye(len(GENRES))[genre] + rng.normal(0, 0.25, (items, len(GENRES)))
    tastes = rng.normal(0, 0.5, (users, len(GENRES)))
    tastes -= tastes.mean(axis=1, keepdims=True)
    user, item = _who_rates_what(rng, users, items, ratings)
    biases = rng.normal(0, 0.4, users)[user] + rng.normal(0, 0.45, items)[item]
    liking = sum(tastes[user, axis] * traits[item, axis] for axis in range(len(GENRES)))
    stars = np.rint(3.55 + biases + liking + rng.normal(0, 0.75, len(user))).clip(1, 5)
    return pd.DataFrame({"user": _ids(users).take(user), "item": _ids(items).take(item), "rating": stars})


def simulated_titles(items: int) -> dict[str, str]:
    """An invented title for each item, which shows its genre."""
    names = {
        genre: [f"The {adjective} {noun}" for adjective in ADJECTIVES.split() for noun in nouns.split()]
        for genre, nouns in GENRES.items()
    }
    titles = {}
    for number, item in enumerate(_ids(items)):
        place, kind = divmod(number, len(GENRES))
        genre = list(GENRES)[kind]
        sequel, name = divmod(place, len(names[genre]))
        titles[item] = f"{names[genre][name]}{f' {sequel + 1}' if sequel else ''} ({genre})"
    return titles


def _who_rates_what(rng: np.random.Generator, users: int, items: int, ratings: int) -> tuple[Array, Array]:
    activity = rng.lognormal(0, 1, users)
    popularity = rng.permutation((np.arange(items) + items / 40) ** -1.5)
    ratings = min(ratings, users * items // 4)
    pairs = np.empty(0, np.int64)
    while (missing := ratings - len(pairs)) > ratings // 1000:
        user = rng.choice(users, missing, p=activity / activity.sum())
        item = rng.choice(items, missing, p=popularity / popularity.sum())
        pairs = np.sort(np.concatenate([pairs, user * items + item]))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return np.divmod(pairs, items)


def _ids(count: int) -> pd.Index:
    return pd.Index(np.arange(1, count + 1)).astype(str)

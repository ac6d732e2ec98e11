"""Scores for many profiles at once, where only each profile's best few matter.

Choosing neighbours is the slow part of a score, and no choice can beat the sum of all the positive weights.
So they are chosen only for the items whose sum could still reach the list. On ml-latest-small,
measuring the top tens takes 3.2 times as long if they are chosen for every item.
"""

import numpy as np

from cfcore.recommender.arithmetic import EPSILON
from cfcore.recommender.matrix import Array, Sparse, row_sizes
from cfcore.recommender.neighbours import chosen_once, only_the_best, strongest
from cfcore.recommender.similarity import Similarities
from cfcore.recommender.sparse.blocks import blocks

_ROUNDING = 1e-4
"""Single precision may leave a sum this far below the same terms added in another order."""
_FIRST_TRIED = 4
"""How many times the list's length."""


def leading_scores(similarities: Similarities, liked: Sparse, rated: Sparse, length: int) -> Array:
    """A row of scores for each row of likes. An item that is rated, or sure to miss the list, may get −∞."""
    method = similarities.method
    count = method.neighbours
    voters = np.unique(liked.indices)
    profiles, rated = liked[:, voters].sorted_indices(), rated.tocsc()
    choosing = np.flatnonzero(row_sizes(profiles) > count) if count and method.pool == "rated" else ()
    scores, to_beat = np.empty(liked.shape, similarities.dtype), np.full(liked.shape[0], -np.inf)
    for targets, block in blocks(similarities, np.arange(similarities.size)):
        if count and method.pool == "all":
            block = only_the_best(block, chosen_once(block, count, method.rank), count, method.rank)
        d = np.ascontiguousarray(block.take(voters, axis=1).T)
        counts = d > (EPSILON if method.rank == "positive" else -np.inf)
        weights = np.where(counts, d, 0) if method.weights == "similarity" else counts.astype(d.dtype)
        sums = np.where(rated[:, targets].toarray(), -np.inf, profiles @ weights)
        at_most = profiles @ np.maximum(weights, 0) if len(choosing) and weights.min() < 0 else sums
        for user in choosing:
            own = profiles.indices[profiles.indptr[user] : profiles.indptr[user + 1]]
            unrated = np.flatnonzero(np.isfinite(sums[user]))
            bounds = at_most[user, unrated]
            sums[user] = -np.inf
            # The most promising items go first, so that their scores rule out most of the others.
            promising = bounds >= np.sort(bounds)[-_FIRST_TRIED * length :].min(initial=np.inf)
            for batch in (promising, ~promising):
                if len(hopeful := unrated[batch & (bounds >= to_beat[user] - _ROUNDING)]):
                    cells = np.ix_(own, hopeful)
                    owner, place = strongest(d[cells].T, count, method.rank)
                    sums[user, hopeful] = np.bincount(owner, weights[cells][place, owner], len(hopeful))
                if len(hopeful) >= length:
                    to_beat[user] = max(to_beat[user], np.partition(sums[user], -length)[-length])
        scores[:, targets] = sums
    return scores

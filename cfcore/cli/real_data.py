"""`cflab evaluate` and `cflab recommend`: the methods on real ratings."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cfcore.cli.files import JSON, printable, report
from cfcore.cli.reading import reading_options
from cfcore.errors import InputError

if TYPE_CHECKING:
    from cfcore.recommender.method import Method
    from cfcore.tables.choices import Choices

_LISTS = {"method": "This method", "most_popular": "Most popular", "ease": "EASE"}


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    options: list[Callable[..., Any]] = [
        click.argument("path", metavar="RATINGS", type=click.Path(path_type=Path)),
        click.option(
            "--method",
            default="damped",
            show_default=True,
            metavar="NAME",
            help="A preset's name, or settings as JSON.",
        ),
        click.option(
            "--set",
            "settings",
            multiple=True,
            metavar="SETTING=VALUE",
            help="Change one setting of the method, as in neighbours=40 or weights=learned.",
        ),
        reading_options,
        JSON,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@_shared_options
@click.option("--folds", default=5, show_default=True, help="Parts to split the ratings into.")
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0), help="Decides the split.")
@click.option("--fold", type=int, metavar="N", help="Test on this one fold only, counting from 1.")
@click.option("--liked-from", type=float, metavar="RATING", help="The lowest like. Default: 4 of 5 stars.")
@click.option("--lists/--no-lists", default=True, help="Whether to measure top tens, which takes longer.")
def evaluate(
    path: Path,
    method: str,
    settings: tuple[str, ...],
    choices: "Choices",
    as_json: bool,
    folds: int,
    seed: int,
    fold: int | None,
    liked_from: float | None,
    lists: bool,
) -> None:
    """Measure a method's error and its top tens on held-out ratings.

    RATINGS is a CSV, xlsx or MovieLens file, or a zip or folder of them.
    """
    from cfcore.recommender import ease, evaluation, likes, top_lists
    from cfcore.tables.ratings import load_ratings

    if method == ease.NAME:
        raise InputError("EASE predicts no ratings. Its top tens are shown beside those of every method.")
    chosen, ratings = _method(method, settings), load_ratings(path, choices)
    notes = list(ratings.attrs["notes"])
    if chosen.combine == "sum":
        notes.append("This method gives scores for ranking, not ratings. For an RMSE, --set combine=mean.")
    liked_from = likes.lowest_like(ratings) if liked_from is None else liked_from
    if not math.isfinite(liked_from):
        raise InputError("--liked-from must be a rating.")
    result = evaluation.evaluate(ratings, chosen, folds, seed, fold, liked_from if lists else None)
    if lists and not result.lists:
        notes.append(f"No top tens: nobody has ratings from {liked_from:g} up on both sides of a split.")
    elif lists and (reason := top_lists.cannot_rank(chosen)):
        notes.append(f"This method's top tens are not measured: {reason}.")
    spread = "" if fold else f"  ({min(result.fold_rmse):.4f} to {max(result.fold_rmse):.4f})"
    tested = f"fold {fold} of {folds}" if fold else f"{folds} folds"
    sizes = {"ratings": len(ratings), "users": ratings["user"].nunique(), "items": ratings["item"].nunique()}
    lines = [
        f"{', '.join(f'{count:,} {name}' for name, count in sizes.items())}; {tested}",
        f"RMSE      {result.rmse:.4f}{spread}",
        f"MAE       {result.mae:.4f}",
        f"Baseline  {result.baseline_rmse:.4f}  (RMSE with no neighbours)",
    ]
    if columns := ratings.attrs["columns"]:
        lines.append(f"Columns   {', '.join(f'{name} ({role})' for name, role in columns.items())}")
    if result.lists:
        lines += ["", f"Top 10        Precision  NDCG    (liked is {liked_from:g} and up)"]
        lines += [
            f"{_LISTS[name]:14}{top.precision:<11.4f}{top.ndcg:.4f}" for name, top in result.lists.items()
        ]
    asked = {"method": chosen.to_spec(), "folds": folds, "fold": fold, "liked_from": liked_from}
    _report(asked | {"columns": columns, **sizes, **asdict(result)}, lines, notes, as_json)


@click.command()
@_shared_options
@click.option("--like", "likes", multiple=True, required=True, metavar="TITLE", help="Repeat for more.")
@click.option("--dislike", "dislikes", multiple=True, metavar="TITLE", help="Repeat for more.")
@click.option("-n", "--count", default=10, show_default=True, type=click.IntRange(1), help="How many.")
@click.argument("more_likes", metavar="", nargs=-1)
def recommend(
    path: Path,
    method: str,
    settings: tuple[str, ...],
    choices: "Choices",
    as_json: bool,
    likes: tuple[str, ...],
    dislikes: tuple[str, ...],
    count: int,
    more_likes: tuple[str, ...],
) -> None:
    """Recommend items to someone who likes some others.

    RATINGS is a CSV, xlsx or MovieLens file, or a zip or folder of them. A TITLE may lack its year, be part
    of a title, or be an id. Besides the presets there is --method ease, which ranks best.
    """
    from cfcore.recommender import ease
    from cfcore.recommender.predictor import Predictor
    from cfcore.tables.ratings import load_ratings
    from cfcore.tables.title_search import find_items
    from cfcore.tables.titles import titles_of

    if more_likes and dislikes:
        raise InputError(
            f"Is “{more_likes[0]}” liked or disliked? Put --like or --dislike before each title."
        )
    if method == ease.NAME and settings:
        raise InputError("EASE has no settings.")
    chosen = None if method == ease.NAME else _method(method, settings)
    ratings = load_ratings(path, choices)
    titles, likes = titles_of(ratings), likes + more_likes
    items = find_items(likes + dislikes, titles)
    liked, disliked = items[: len(likes)], items[len(likes) :]
    if both := set(liked) & set(disliked):
        raise InputError(f"“{titles[min(both)]}” is both liked and disliked.")
    profile = dict.fromkeys(liked, 1) | dict.fromkeys(disliked, -1)
    model = Predictor(chosen).fit(ratings) if chosen else ease.Ease().fit(ratings)
    best = model.recommend(profile, count)
    notes = list(ratings.attrs["notes"])
    if not (best["score"] > 0).any():
        notes.append(
            "Nothing scores above 0, so the order means nothing. Like more, or try another --method."
        )
    found = [
        {"item": item, "title": titles[item], "score": score}
        for item, score in zip(best["item"], best["score"], strict=True)
    ]
    lines = [f"{entry['score']:7.3f}  {entry['title']}" for entry in found]
    likings = [{"item": item, "title": titles[item], "value": value} for item, value in profile.items()]
    spec = chosen.to_spec() if chosen else ease.NAME
    _report({"method": spec, "profile": likings, "recommendations": found}, lines, notes, as_json)


def _method(name: str, settings: tuple[str, ...]) -> "Method":
    from cfcore.recommender.method import Method

    spec = _value(name)
    if isinstance(spec, str) and spec.startswith("{"):
        raise InputError("--method is not valid JSON. To change a setting, try --set neighbours=40.")
    changes = {key.strip(): _value(value) for key, _, value in (pair.partition("=") for pair in settings)}
    return Method.of({**(spec if isinstance(spec, dict) else {"preset": spec}), **changes})


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text.strip()


def _report(result: dict[str, Any], lines: list[str], notes: list[str], as_json: bool) -> None:
    for note in notes:
        click.echo(printable(f"Note: {note}"), err=True)
    report({**result, "notes": notes}, lines, as_json)


commands = [evaluate, recommend]

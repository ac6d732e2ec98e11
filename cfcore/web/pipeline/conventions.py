"""Why answers differ: one pair and one prediction under the course's three conventions."""

from dataclasses import replace
from typing import Any

from cfcore.families.neighbourhood import pipeline
from cfcore.families.neighbourhood.neighbours import neighbourhood
from cfcore.families.neighbourhood.predictions import PREDICT, off_the_scale
from cfcore.families.neighbourhood.problem import Sheet
from cfcore.families.neighbourhood.similarities import SIM
from cfcore.recommender.method import PRESETS
from cfcore.sheet.cell import Cell
from cfcore.sheet.rounding import fixed
from cfcore.sheet.words import listed
from cfcore.web.pipeline.choices import Choices
from cfcore.web.pipeline.heatmap import Tile, heatmap

_METHODS = {"Raw": "item-cosine", "Centred": "centred-cosine", "Residual": "neighbourhood"}
_RULES = {
    "Cosine of": ("raw ratings", "ratings minus the movie's mean", "ratings minus the baseline"),
    "Norms over": ("all ratings", "co-raters", "co-raters"),
    "Chooses": (
        "every movie that the user rated",
        "top 2 of those, by d",
        "top 2 of all movies, by |d|",
    ),
    "Combines": ("Σd·r", "Σd·r / Σ|d|", "r̂ + Σd·r̃ / Σ|d|, clipped"),
}
_MOST_NAMED = 4


def compared(chosen: Choices) -> dict[str, Any]:
    matrix = chosen.matrix
    sheets = {title: Sheet(replace(matrix, method=PRESETS[name])) for title, name in _METHODS.items()}
    user, item = chosen.among("compared_user", matrix.users), chosen.among("compared_item", matrix.items)
    others = [movie for movie in matrix.items if movie != item]
    other = chosen.among("compared_other", others)
    cells = {"similarity": matrix.pair(SIM, item, other), "prediction": PREDICT(user, item)}
    pair, prediction = cells.values()
    rules = {title: [Tile(text, mark="words") for text in texts] for title, texts in _RULES.items()}
    table = {
        "Cosine of": rules["Cosine of"],
        "Norms over": rules["Norms over"],
        "Similarity": [Tile(fixed(sheet[pair]), 0.4, "result") for sheet in sheets.values()],
        "Chooses": rules["Chooses"],
        "Neighbours": [Tile(_neighbours(sheet, user, item), mark="words") for sheet in sheets.values()],
        "Combines": rules["Combines"],
        "Prediction": [Tile(_outcome(sheet, prediction), 0.4, "result") for sheet in sheets.values()],
    }
    caption = f"{item} with {other}, and {user}'s rating of {item}"
    return {
        "problem": matrix,
        "others": others,
        "table": heatmap(caption, list(table), list(sheets), list(table.values())),
        "notes": [
            f"{title}: {note}"
            for title, sheet in sheets.items()
            for note in _notes(sheet, pair, prediction)
            if note
        ],
        "worked": [
            pipeline.arithmetic(sheet, {f"{title}: {name}": [cell] for name, cell in cells.items()})
            for title, sheet in sheets.items()
            if chosen.arithmetic_open
        ],
    }


def _notes(sheet: Sheet, pair: Cell, prediction: Cell) -> list[str | None]:
    notes = [cell.kind.convention(sheet, *cell.names) for cell in (pair, prediction)]
    is_score = sheet.method.combine == "sum"
    return notes if is_score else [*notes, off_the_scale(sheet.problem, [sheet[prediction]])]


def _outcome(sheet: Sheet, prediction: Cell) -> str:
    return ("score " if sheet.method.combine == "sum" else "") + fixed(sheet[prediction])


def _neighbours(sheet: Sheet, user: str, item: str) -> str:
    names = sheet[neighbourhood(sheet.method, item, user)]
    return f"{len(names)} movies" if len(names) > _MOST_NAMED else listed(names) or "none"

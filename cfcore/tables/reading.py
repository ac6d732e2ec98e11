"""The one reader of ratings, in a list or a grid. Each row and column is used, or named in a note."""

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore.errors import InputError
from cfcore.recommender.scale import Scale
from cfcore.tables.cells import Table
from cfcore.tables.choices import Choices, Unclear
from cfcore.tables.columns import Coded, coded, read_columns
from cfcore.tables.contents import SIDES, UNRATED, rating_in
from cfcore.tables.grids import read_grid
from cfcore.tables.layout import Layout, find_layout
from cfcore.tables.roles import FEW_ROWS
from cfcore.tables.scales import scale_of, unrated_marks

MOST_COMPARED = 2_000
"""Names typed by hand are few, and only those are mistyped."""
RATINGS_SHEET = re.compile(r"ratings?", re.IGNORECASE)


@dataclass
class Reading:
    """A user, an item and a cell for each rating. The texts of `users` and `items` include the unrated."""

    layout: Layout
    users: Coded
    items: Coded
    cells: Coded
    values: NDArray[Any]
    scale: Scale
    titles: dict[str, str]


def read(
    table: Table, choices: Choices, *, refuse_slips: bool = False, most_names: float = math.inf
) -> Reading:
    """A slip is a cell that is no number, or is off the scale. It is left out, with a note, or refused."""
    layout = _sheet_layout(table, choices)
    with shown_with(layout):
        if layout.doubt:
            raise layout.doubt
        users, items, cells, titles = (
            _read_list(table, layout)
            if layout.is_list
            else (*read_grid(table, layout, choices, most_names), {})
        )
        kept, values, scale = _usable(layout, users, items, cells, choices, refuse_slips)
    layout.notes += [note for side in (users, items) for note in _notes_on_names(side, kept, layout.is_list)]
    users, items, cells = (column.where(kept) for column in (users, items, cells))
    return Reading(layout, users, items, cells, values[kept], scale, titles)


def _notes_on_names(side: Coded, kept: NDArray[Any], is_list: bool) -> Iterator[str]:
    names = side.texts[:MOST_COMPARED]
    spelt = {unicodedata.normalize("NFKC", name).casefold().rstrip("."): name for name in names}
    if others := set(names) - set(spelt.values()):
        yield f"“{min(others)[:40]}” is also written in another case or spelling, and counts as two."
    if not is_list and len(idle := np.flatnonzero(np.bincount(side.codes, kept) == 0)):
        yield f"There is no rating for {', '.join(side.texts[code] for code in idle)[:200]}."


@contextmanager
def shown_with(layout: Layout) -> Iterator[None]:
    """Give any refusal the table's layout, so that a page can offer another reading."""
    try:
        yield
    except InputError as error:
        asked = error if isinstance(error, Unclear) else Unclear(str(error))
        raise Unclear(asked.question, asked.options, layout) from None


def _sheet_layout(table: Table, choices: Choices) -> Layout:
    """Of the sheet that was chosen, or is called Ratings, or is the only one to hold any."""
    named = choices.sheet or next(filter(RATINGS_SHEET.fullmatch, table.sheets), None)
    layouts = []
    for sheet in table.each_sheet() if not named and len(table.sheets) > 1 else ():
        with suppress(InputError):
            layouts.append(find_layout(sheet, choices))
    # A grid that raises a question still holds ratings. Any other table passes for a doubtful list.
    layouts = [
        each for each in layouts if not each.doubt or (each.doubt.options and not each.is_list)
    ] or layouts
    if len(layouts) > 1:
        names = ", ".join(f"“{layout.sheet}”" for layout in layouts)
        raise Unclear(f"Which sheet holds the ratings: {names}?", "--sheet NAME", layouts[0])
    return find_layout(next(table.each_sheet(layouts[0].sheet if layouts else named)), choices)


def _read_list(table: Table, layout: Layout) -> tuple[Coded, Coded, Coded, dict[str, str]]:
    places = sorted(layout.roles)
    columns = dict(zip(places, read_columns(table, places, layout.start, layout.width), strict=True))
    users, items, cells = (
        reduce(_joined, [columns[at] for at in layout.places(role)]) for role in (*SIDES, "rating")
    )
    if layout.is_guessed and FEW_ROWS <= len(cells.codes) <= min(len(users.texts), len(items.texts)):
        raise Unclear(
            "No user and no item comes twice, so this may not be a list of ratings. Which column holds each?",
            "--column user=HEADING --column item=HEADING --column rating=HEADING",
        )
    titles: dict[str, str] = {}
    for column in (columns[at] for at in layout.places("title")):
        pairs = np.unique((items.codes.astype(np.int64) << 32 | column.codes)[~column.blank()])
        titles = {items.texts[pair >> 32]: column.texts[pair & 0xFFFFFFFF] for pair in pairs.tolist()}
    return users, items, cells, titles


def _joined(first: Coded, last: Coded) -> Coded:
    return coded([" ".join(halves).strip() for halves in zip(first.written(), last.written(), strict=True)])


def _usable(
    layout: Layout, users: Coded, items: Coded, cells: Coded, choices: Choices, refuse_slips: bool
) -> tuple[NDArray[Any], NDArray[Any], Scale]:
    """Which cells are ratings, every cell's number, and the scale. The layout gets a note on the rest."""
    notes = layout.notes
    if {"5", "10"} <= {text.partition("/")[2].strip() for text in cells.texts if rating_in(text)}:
        raise InputError("Some ratings are out of 5, and some out of 10. Put them on one scale.")
    values = np.array([rating_in(text) for text in cells.texts], float)[cells.codes]
    said = choices.mark.casefold()
    is_blank = [bool(UNRATED.fullmatch(text)) or text.casefold() == said for text in cells.texts]
    blank, kept = np.array(is_blank, bool)[cells.codes], np.ones(len(values), bool)

    def leave_out(faulty: NDArray[Any], reason: str, fault: str = "", options: str = "") -> None:
        if count := int((faulty := faulty & kept).sum()):
            first = faulty.argmax()
            user, item, cell = (column.texts[column.codes[first]][:40] for column in (users, items, cells))
            what = f"{count:,} {'row' if layout.is_list else 'cell'}{'s' if count > 1 else ''}"
            notes.append(f"Left out {what} {reason} (first: user “{user}”, item “{item}”, rating “{cell}”).")
            if fault and refuse_slips:
                raise Unclear(f"{user}'s rating of {item} is “{cell}”, {fault}", options)
            kept[faulty] = False

    if layout.is_list:
        leave_out(blank, "with no rating")
    kept &= ~blank
    fault = "which is not a number. Has a spreadsheet made a date of it, or does it mean unrated?"
    leave_out(np.isnan(values), "whose rating is not a number", fault, "--unrated MARK")
    leave_out(users.blank() | items.blank(), "with no user or no item")
    for mark in unrated_marks(values[kept], choices, is_list=layout.is_list, blanks=sum(is_blank)):
        notes.append(f"{mark:g} counts as unrated. If it is a rating, give a scale that includes it.")
        kept &= values != mark
    if not kept.any():
        raise InputError(" ".join(["No ratings were found.", *notes]))
    low, high = choices.scale or scale_of(values[kept])
    off = f"off the scale of {low:g} to {high:g}"
    fault = f"{off}. Is it a slip, or is the scale wider?"
    leave_out((values < low) | (values > high), f"with a rating {off}", fault, "--scale LOW HIGH")
    pairs = users.codes.astype(np.int64) << 32 | items.codes
    if layout.is_list and not np.diff(np.sort(pairs[kept])).all():  # far quicker than finding them
        backwards = np.flatnonzero(kept)[::-1]
        repeated = kept.copy()
        repeated[backwards[np.unique(pairs[backwards], return_index=True)[1]]] = False
        leave_out(repeated, "with a user and item that are repeated further down; the last rating counts")
    return kept, values, (low, high)

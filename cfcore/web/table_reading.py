"""Shows how someone's table of ratings was read, and lets them say otherwise."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from cfcore.errors import InputError
from cfcore.recommender.scale import Scale
from cfcore.tables.cells import TITLE_ROWS, read_decimal
from cfcore.tables.choices import Choices, Unclear
from cfcore.tables.layout import Layout
from cfcore.web.ui import tables
from cfcore.web.ui.widgets import plain

Read = TypeVar("Read")

MOST_COLUMNS_SHOWN = 60
_AUTOMATIC, _ANOTHER = "Work it out", "Another scale"
_ROWS = {_AUTOMATIC: None, "A movie": "items", "A user": "users", "One rating": "ratings"}
_HEADER = {_AUTOMATIC: None, "There are none": 0} | {f"Row {at}": at for at in range(1, TITLE_ROWS + 1)}
_SCALES = [(1, 5), (0, 5), (0.5, 5), (1, 7), (1, 10), (0, 10), (-10, 10), (0, 100)]
_ROLES = {"user": "User", "item": "Movie", "rating": "Rating", "title": "Title", "ignore": "Left out"}


def read_and_show(
    key: str,
    read: Callable[[Choices], tuple[Read, Layout, str]],
    *,
    scale: Scale | None = None,
    folded: bool = False,
) -> Read | None:
    """`read` gives its result, the layout and a sentence to show. None if the table was refused.

    The box for the scale starts at `scale`. With `folded`, the controls stay shut until they are needed.
    """
    controls = _Controls(key, scale)
    result, layout, account = None, None, ""
    try:
        result, layout, account = read(controls.choices())
    except Unclear as unclear:
        layout = unclear.layout
        if unclear.options:
            st.warning(f"{plain(unclear.question)} Say so below.")
        else:
            st.error(plain(unclear.question))
    except InputError as error:
        st.error(plain(error))
    if layout:
        controls.follow(layout)
    with st.expander("How it was read", expanded=result is None) if folded else st.container():
        if layout:
            _show_table(layout)
        if account:
            st.caption(account)
        controls.draw()
    return result


def _show_table(layout: Layout) -> None:
    places = range(min(len(layout.headings), MOST_COLUMNS_SHOWN))
    unsaid = "Left out" if layout.roles else "?"
    roles = [(_ROLES | {"name": "Names"}).get(layout.roles.get(at, ""), unsaid) for at in places]
    rows = [layout.headings] * any(layout.headings) + layout.first_rows
    cells = [[row[at][:30] for at in places] for row in rows]
    tables.sample("The first rows, under each column's role", roles, cells)


class _Controls:
    """The table is read before its boxes are drawn, since its sheets and columns are among them."""

    def __init__(self, key: str, scale: Scale | None) -> None:
        self.key = key
        self.scales = {
            f"{low:g} to {high:g}": (low, high) for low, high in [*_SCALES, *filter(None, [scale])]
        }
        self.starts = {"low": "0", "high": "100", "unrated": ""}
        self.starts |= {"scale": "{:g} to {:g}".format(*scale)} if scale else {}
        self.sheets: list[str]
        self.headings: list[str]
        self.sheets, self.headings = st.session_state.get(f"{key}-offered", ([], []))

    def _value(self, name: str) -> Any:
        return st.session_state.get(f"{self.key}-{name}", self.starts.get(name, _AUTOMATIC))

    def _box(self, name: str) -> dict[str, Any]:
        return {"key": f"{self.key}-{name}", "persist_state": "session"}

    # A choice of sheet or of a column's role lasts as long as the sheets or the headings do.
    def _sheet_box(self) -> str:
        return f"sheet-{hash(tuple(self.sheets))}"

    def _role_box(self, place: int) -> str:
        return f"role-{place}-{hash(tuple(self.headings))}"

    def _of_this_table(self) -> tuple[str | None, dict[str | int, str]]:
        sheet = self._value(self._sheet_box())
        roles = {at + 1: self._value(self._role_box(at)) for at in range(len(self.headings))}
        return sheet if sheet in self.sheets else None, {at: r for at, r in roles.items() if r in _ROLES}

    def choices(self) -> Choices:
        scale: Any = self.scales.get(self._value("scale"))
        if self._value("scale") == _ANOTHER:
            scale = read_decimal(self._value("low")), read_decimal(self._value("high"))
            if None in scale:
                raise InputError("The lowest and the highest rating must be numbers.")
        sheet, columns = self._of_this_table()
        rows: Any = _ROWS[self._value("rows")]
        return Choices(
            sheet, _HEADER[self._value("header")], rows, columns, scale, self._value("unrated") or None
        )

    def follow(self, layout: Layout) -> None:
        used = self._of_this_table()
        self.sheets, self.headings = layout.sheets, layout.headings[:MOST_COLUMNS_SHOWN]
        st.session_state[f"{self.key}-offered"] = self.sheets, self.headings
        if self._of_this_table() != used:
            st.rerun()

    def draw(self) -> None:
        def select(label: str, name: str, options: list[str], **more: Any) -> None:
            start = options.index(self.starts.get(name, _AUTOMATIC))
            st.selectbox(label, options, start, filter_mode=None, width=150, **more, **self._box(name))

        def type_in(label: str, name: str, **more: Any) -> None:
            st.text_input(
                label, self.starts[name], 40, autocomplete="off", width=150, **more, **self._box(name)
            )

        with st.container(horizontal=True):
            if len(self.sheets) > 1:
                select("Sheet", self._sheet_box(), [_AUTOMATIC, *self.sheets])
            select("Each row is", "rows", list(_ROWS))
            select("Scale", "scale", [_AUTOMATIC, *self.scales, _ANOTHER])
            if self._value("scale") == _ANOTHER:
                type_in("Lowest rating", "low")
                type_in("Highest rating", "high")
            type_in("Mark for unrated", "unrated", placeholder="Such as 0 or 99")
        with st.expander("Headings and columns"), st.container(horizontal=True, vertical_alignment="bottom"):
            select("Headings", "header", list(_HEADER))
            for at, heading in enumerate(self.headings):
                label = plain(f"Column {at + 1}: {heading[:30]}".removesuffix(": "))
                roles = [_AUTOMATIC, *_ROLES]
                select(label, self._role_box(at), roles, format_func=lambda role: _ROLES.get(role, role))

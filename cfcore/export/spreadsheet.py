"""What every xlsx file here shares: its looks, and cells in which text stays text."""

import io
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import xlsxwriter

_BOXED = {"border": 1, "border_color": "#B9BECE", "align": "center"}
_LOOKS: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 16},
    "step": {"bold": True, "font_size": 12, "font_color": "#4338CA", "bottom": 2, "bottom_color": "#4338CA"},
    "prose": {"text_wrap": True},
    "note": {"font_color": "#555B6E"},
    "aside": {"font_color": "#555B6E", "indent": 1},
    "label": {"bold": True, "text_wrap": True},
    "heading": {**_BOXED, "bold": True, "bg_color": "#EEEEFB", "text_wrap": True},
    "rating": _BOXED,
    "held out": {**_BOXED, "num_format": "(General)", "font_color": "#555B6E"},
    "number": {**_BOXED, "num_format": "0.00"},
    "echo": {**_BOXED, "num_format": "0.00", "font_color": "#4338CA", "bold": True, "bg_color": "#FFF8DC"},
    "answer": {
        **_BOXED,
        "num_format": "0.00",
        "bold": True,
        "bg_color": "#FFF0B3",
        "border_color": "#1B1E2B",
    },
    "working": {"num_format": "0.0000", "align": "right"},
    "count": {"align": "right"},
    # Or a spreadsheet turns 3/4 into a date, and 0.80 into 0.8.
    "typed": {"num_format": "@"},
}


class Book:
    def __init__(self) -> None:
        self._file = io.BytesIO()
        self._workbook = workbook = xlsxwriter.Workbook(self._file, {"in_memory": True})
        # With a fixed date, the same cells give the same file.
        workbook.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC), "author": "CF Lab"})
        self.looks = {
            name: workbook.add_format({"valign": "vcenter", **look}) for name, look in _LOOKS.items()
        }

    def finished(self) -> bytes:
        self._workbook.close()
        return self._file.getvalue()

    def sheet(self, name: str) -> Any:
        sheet = self._workbook.add_worksheet(name)
        sheet.fit_to_pages(1, 0)
        return sheet

    def put(self, sheet: Any, row: int, column: int, value: object, look: str = "plain") -> None:
        """Write one cell. Text never becomes a formula or a link, whatever it starts with."""
        if isinstance(value, str) and value:
            sheet.write_string(row, column, value, self.looks[look])
        else:
            sheet.write(row, column, value, self.looks[look])


def tables_xlsx(tables: Mapping[str, Iterable[Sequence[object]]], look: str = "plain") -> bytes:
    """A sheet for each table, whose first row is its headings."""
    made = Book()
    for name, table in tables.items():
        sheet, (headings, *rows) = made.sheet(name), table
        sheet.freeze_panes(1, 0)
        sheet.set_landscape()
        for column, heading in enumerate(headings):
            longest = max(len(str(row[column])) for row in [headings, *rows[:200]])
            width = 24 if heading == "Student" else min(max(longest + 3, 10), 70)
            sheet.set_column(column, column, width, made.looks[look])
            made.put(sheet, 0, column, heading, "heading")
        for at, row in enumerate(rows, 1):
            for column, value in enumerate(row):
                made.put(sheet, at, column, value, look)
    return made.finished()

"""CSV files that a spreadsheet opens as text, whatever people typed."""

import csv
import io
from collections.abc import Iterable

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe. Pass numbers as numbers."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def csv_bytes(rows: Iterable[Iterable[object]], *, quote_all: bool = False) -> bytes:
    """UTF-8, with the byte-order mark that Excel needs to read it so."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows(map(inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")

"""Long lists and tables, which cross in parts."""

from __future__ import annotations

import decimal
import re
from collections.abc import Iterator
from typing import Any

from .packed import Message

ITEMS_A_PIECE = 2000
STORED_CELL = re.compile(r'(?:((?:"[^"]*")+)|([^,\r]*))(,|\r\n)')
WRITTEN_WHOLE = 1e21


def take_pieces(whole: object) -> Iterator[Message]:
    """Takes the long lists out of a result, as pieces.ts does."""
    if not isinstance(whole, dict):
        return
    for key, value in whole.items():
        if not isinstance(value, list) or len(value) <= ITEMS_A_PIECE:
            continue
        for at in range(0, len(value), ITEMS_A_PIECE):
            yield piece_of(key, value[at : at + ITEMS_A_PIECE])
        value.clear()


def piece_of(key: str, items: list[Any]) -> Message:
    columns = list(items[0]) if isinstance(items[0], dict) else []
    if all(isinstance(item, dict) and list(item) == columns for item in items):
        return {"key": key, "columns": columns, "rows": [list(item.values()) for item in items]}
    return {"key": key, "items": items}


def stored_rows(text: str) -> Iterator[list[str]]:
    """Every row ends in CRLF, and a cell that holds a quote, a comma or a line break is quoted."""
    cells: list[str] = []
    for quoted, plain, ending in STORED_CELL.findall(text):
        cells.append(quoted[1:-1].replace('""', '"') if quoted else plain)
        if ending != ",":
            yield cells
            cells = []


def cell_value(cell: str, kind: str) -> object:
    if not cell:
        return None
    if kind != "number":
        return cell == "true" if kind == "boolean" else cell
    value = float(cell)
    # As JavaScript would write it in JSON.
    return int(decimal.Decimal(repr(value))) if value.is_integer() and abs(value) < WRITTEN_WHOLE else value


class TableReader:
    """Makes a script's rows from stored text, as in pieces.ts."""

    def __init__(self) -> None:
        self.rows: list[Message] = []
        self._columns: list[str] = []

    def add(self, part: Message) -> None:
        rows = stored_rows(part["csv"])
        self._columns = self._columns or next(rows, [])
        kinds = {column["name"]: column.get("type", "string") for column in part["declared"]}
        typed = [(name, kinds[name]) for name in self._columns if kinds.get(name, "string") != "string"]
        for cells in rows:
            row: Message = dict(zip(self._columns, cells))
            for name, kind in typed:
                row[name] = cell_value(row[name], kind)
            self.rows.append(row)

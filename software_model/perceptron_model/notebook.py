"""The tables that a notebook shows for a result."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

ROWS_SHOWN = 20
COLUMNS_SHOWN = 24


def html_table(header: Iterable[object], rows: Iterable[Iterable[object]], caption: str) -> str:
    """Write an HTML table, with every cell escaped. The middle of a wide table is left out."""

    def line(tag: str, row: Iterable[object]) -> str:
        cells = list(row)
        if len(cells) > COLUMNS_SHOWN:
            cells[COLUMNS_SHOWN - 3 : -2] = ["…"]
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    return (
        f"<table><caption>{escape(caption)}</caption>"
        f"<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    )

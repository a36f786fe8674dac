"""Lays a table of data out as rows of text, in which each value stays in its column."""

from dataclasses import dataclass

MAX_COLUMNS = 60
MAX_CELL_CHARS = 400  # A table with longer cells lays out a page, and holds no data.


@dataclass(frozen=True)
class Cell:
    text: str
    columns: int
    rows: int


def as_lines(rows: list[list[Cell]]) -> list[str] | None:
    """Returns None for a table that is better read as running text."""
    filled = [row for row in rows if any(cell.text for cell in row)]
    if not any(sum(bool(cell.text) for cell in row) > 1 for row in filled):
        return None
    if any(len(cell.text) > MAX_CELL_CHARS for row in filled for cell in row):
        return None
    grid: list[dict[int, str]] = []
    taken_until: dict[int, int] = {}  # A cell that spans rows takes its columns in those below.
    for number, row in enumerate(rows):
        placed, column = {}, 0
        for cell in row:
            while taken_until.get(column, 0) > number:
                column += 1
            if column + cell.columns > MAX_COLUMNS:
                return None
            placed[column] = cell.text
            taken_until |= dict.fromkeys(range(column, column + cell.columns), number + cell.rows)
            column += cell.columns
        grid.append(placed)
    used = sorted({column for row in grid for column, text in row.items() if text})
    if len(filled) == 1:  # With no other row to compare, an empty cell may still be a value.
        used = list(range(used[0], used[-1] + 1))
    lines = (
        " | ".join(row.get(column, "") for column in used) for row in grid if any(row.values())
    )
    return [" ".join(line.rstrip(" |").split()) for line in lines]

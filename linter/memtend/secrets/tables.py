"""Read markdown tables, where a name labels the cell to its right or the column below it."""

from collections.abc import Iterator

from memtend.secrets.keywords import Haystack, compiled

_CELL = r" {0,80}+`?([^\s|`]{6,2000}+)`? {0,80}+(?:\||\r?\n|\Z)"
_RULE = r"[^\n]{0,300}+\n[ >]{0,20}\|[ :|-]{3,2000}+\r?\n"
_ROW = r"[ >]{0,20}\|(?![ :|-]++\r?\n)[^\n]*\n?"  # another rule starts another table


def labelled_cells(haystack: Haystack, at: int) -> Iterator[tuple[int, int]]:
    """The one-word cells that belong to the name whose own cell closes at `at`."""
    text, before = haystack.text, haystack.before(at)
    if not before.lstrip(" >").startswith("|"):
        return
    if cell := compiled(_CELL).match(text, at):
        yield cell.span(1)
    column = before.count("|") - 1
    row = compiled(_RULE).match(text, at)
    while row and (row := compiled(_ROW).match(text, row.end())):
        cells = row[0].split("|", column)
        if len(cells) > column and (cell := compiled(_CELL).match(text, row.end() - len(cells[-1]))):
            yield cell.span(1)

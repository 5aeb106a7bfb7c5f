import re

from flat_odf import Cell, sheets
from judging import Files, require, require_equal, require_files, take

FILE = "Documents/supplies.fods"
TOTALS = {2: 90, 3: 122, 4: 6, 5: 26, 6: 16.5}


def require_formula(cell: Cell | None, address: str, value: float, *inputs: set[str]) -> None:
    """Any formula will do that has the right result, and names all cells of one of the `inputs`."""
    require(cell and cell.formula, f"{address} has no formula")
    assert cell and cell.formula
    require_equal(address, round(cell.value, 6) if isinstance(cell.value, float) else cell.value, value)
    named = set(re.findall(r"[A-Z]+\d+", cell.formula.replace("$", "")))
    require(
        any(needed <= named for needed in inputs), f"{address} is not computed from the right cells: {cell.formula}"
    )


def check(before: Files, after: Files) -> None:
    book = sheets(take(after, FILE))
    order = book.get("Order", {})
    for row, total in TOTALS.items():
        require_formula(order.pop(f"E{row}", None), f"E{row}", total, {f"C{row}", f"D{row}"})
    require_formula(order.pop("E7", None), "E7", sum(TOTALS.values()), {"E2", "E6"}, {"E1", "E6"}, {"C2", "D6"})
    require_equal("the other cells", list(book.items()), list(sheets(take(before, FILE)).items()))
    require_files(after, before)

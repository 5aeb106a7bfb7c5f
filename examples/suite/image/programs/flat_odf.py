"""Reads what the checkers compare from LibreOffice's flat formats, .fods and .fodt."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from judging import Wrong, require

MAX_ROWS, MAX_COLUMNS = 1000, 26


class Cell(NamedTuple):
    value: str | float
    formula: str | None = None


class Paragraph(NamedTuple):
    style: str
    text: str
    # Each run of text that is formatted directly, with the names of its formats.
    marked: list[tuple[str, set[str]]]


def parse(text: str) -> Element:
    """With the namespaces taken out of all names."""
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise Wrong(f"the document is not flat ODF: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
    return root


def number(element: Element, attribute: str) -> float:
    try:
        return float(element.get(attribute, "1"))
    except ValueError:
        raise Wrong(f"the document's {attribute} is not a number") from None


def repeats(element: Element, attribute: str) -> int:
    count = number(element, attribute)
    require(1 <= count < 2**31, f"the document's {attribute} is out of range")
    return int(count)


def sheets(text: str) -> dict[str, dict[str, Cell]]:
    """Each sheet's cells that are not blank, by address."""
    return {table.get("name", ""): dict(cells(table)) for table in parse(text).iterfind("body/spreadsheet/table")}


def cells(table: Element) -> Iterator[tuple[str, Cell]]:
    top = 1
    for row in table.iter("table-row"):
        left, bottom = 0, top + repeats(row, "number-rows-repeated")
        for cell in row:
            right = left + repeats(cell, "number-columns-repeated")
            words = "\n".join("".join(line.itertext()) for line in cell.iter("p"))
            if words or "value" in cell.attrib or "formula" in cell.attrib:
                require(bottom <= MAX_ROWS and right <= MAX_COLUMNS, "a cell far outside the table is filled")
                content = Cell(number(cell, "value") if "value" in cell.attrib else words, cell.get("formula"))
                for y in range(top, bottom):
                    yield from ((f"{chr(ord('A') + x)}{y}", content) for x in range(left, right))
            left = right
        top = bottom


def paragraphs(text: str) -> list[Paragraph]:
    root = parse(text)
    direct = {style.get("name"): style for style in root.iterfind("automatic-styles/style")}

    def formats(element: Element) -> set[str]:
        style = direct.get(element.get("style-name"), Element("style"))
        # LibreOffice numbers each edit with an rsid, and repeats a format for other scripts.
        ignored = ("rsid", "-asian", "-complex")
        return {f"{name}={value}" for part in style for name, value in part.items() if not name.endswith(ignored)}

    def read(paragraph: Element) -> Paragraph:
        name = paragraph.get("style-name", "")
        style = direct[name].get("parent-style-name", "") if name in direct else name
        for space in paragraph.iter():
            if space.tag in ("s", "tab", "line-break"):
                space.text = {"s": " ", "tab": "\t", "line-break": "\n"}[space.tag]
        marked: list[tuple[str, set[str]]] = []
        for run in [paragraph, *paragraph.iter("span")]:
            if found := formats(run):
                marked.append(("".join(run.itertext()), found))
        return Paragraph(style.replace("_20_", " "), "".join(paragraph.itertext()), marked)

    return [read(element) for element in root.iterfind("body/text//*") if element.tag in ("p", "h")]

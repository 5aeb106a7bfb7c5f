from flat_odf import paragraphs
from judging import Files, require, require_equal, require_files, take

FILE = "Documents/report.fodt"
TITLES = ["Summary", "Costs", "Next steps"]
DATE = "12 February 2027"


def check(before: Files, after: Files) -> None:
    original, found = paragraphs(take(before, FILE)), paragraphs(take(after, FILE))
    expected = [("Heading 1" if it.text in TITLES else it.style, it.text) for it in original]
    require_equal("the paragraphs", [(it.style, it.text) for it in found], expected)
    marked = [run for it in found for run in it.marked]
    require(all(formats == {"font-weight=bold"} for _, formats in marked), f"other formats were changed: {marked}")
    # A selection by mouse easily takes in the space or the full stop beside the date.
    require_equal("the bold text", "".join(text for text, _ in marked).strip(" ."), DATE)
    require_files(after, before)

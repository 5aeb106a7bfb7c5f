from judging import Files, require_files

INVOICES = ["invoice-2026-01-hosting.txt", "invoice-2026-03-printer.txt", "phone-invoice-2026-04.txt"]


def check(before: Files, after: Files) -> None:
    moved = {f"Documents/Invoices/2026/{name}": before.pop(f"Downloads/{name}") for name in INVOICES}
    require_files(after, before | {"Documents/Invoices/2026": None} | moved)

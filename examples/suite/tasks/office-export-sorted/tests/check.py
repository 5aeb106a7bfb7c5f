from judging import Files, require_equal, require_files, take_csv

SORTED = [
    ["Donor", "Month", "Amount"],
    ["Fern Florists", "April", "1500"],
    ["Ivy Tailors", "September", "610"],
    ["Kiln Pottery", "November", "250"],
    ["Birch Cycles", "January", "120"],
    ["Cedar Books", "February", "95"],
    ["Granite Gym", "June", "40"],
]


def check(before: Files, after: Files) -> None:
    require_equal("the rows", take_csv(after, "Documents/top-donors.csv"), SORTED)
    require_files(after, before)

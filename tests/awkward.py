"""Class, image and model names that something might run, link, format or merge."""

import csv

NAMES = [
    "background",
    "1",
    "<b>x</b>",
    "[a](b)",
    "$x$",
    "=1+1",
    "<img src=x onerror=alert(1)>",
    "</script>:smile: www.a.org",
]
MODELS = ("$m$ [a](b)", "=2+2 __b__")


def write_awkward_files(folder):
    """A truth and two models in which every class is found, missed and taken for the next."""
    truth, found = [], []
    for index, name in enumerate(NAMES):
        image, following = f"<i>{index}<i>.jpg", NAMES[(index + 1) % len(NAMES)]
        truth += [[image, name, x, 0, x + 40, 40] for x in (0, 100, 200, 300)]
        found += [
            [image, label, x, 0, x + 40, 40, 0.9 - x / 400 - index / 99]
            for label, x in ((name, 0), (following, 100), (name, 200))
        ]
    header = ["image", "label", "x1", "y1", "x2", "y2", "score"]
    tables = {"truth": [header[:-1], *truth], MODELS[0]: [header, *found], MODELS[1]: [header, *found[2:]]}
    paths = [folder / f"{name}.csv" for name in tables]
    for path, rows in zip(paths, tables.values(), strict=True):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return paths

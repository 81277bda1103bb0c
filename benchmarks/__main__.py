"""Run the comparisons side by side: `python -m benchmarks [NAME ...]`."""

import argparse
import os
import platform
from importlib import import_module

NAMES = (
    "engine",
    "readers",
    "scale",
    "masks",
    "boundaries",
    "shapes",
    "tracking",
    "segmentation",
    "accumulator",
    "bootstrap",
    "coverage",
    "slices",
    "audit",
    "classification",
    "large",
    "waits",
    "live",
    "pages",
    "classroom",
    "uploads",
    "store",
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)}; all by default")
names = parser.parse_args().names or NAMES
if unknown := set(names).difference(NAMES):
    parser.error(f"There is no benchmark named {min(unknown)}.")

# Otherwise every timed process would compile NumPy afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for name in names:
    print(f"\n== {name} ==", flush=True)
    import_module(f"benchmarks.{name}").main()

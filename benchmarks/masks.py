"""The twelve COCO numbers of 500,000 masks, beside three other tools."""

from benchmarks.shapes import beside_peers
from benchmarks.workloads import STANDARD


def main() -> None:
    beside_peers(STANDARD, "mask")

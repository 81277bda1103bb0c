"""`boxscore samples`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dashboard.cli.output import printable
from dashboard.state.startup import sample_files


def samples(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]", help="Where sample_data goes.")] = Path(),
) -> None:
    """Copy the synthetic samples to sample_data, for the manual's examples. No file is overwritten."""
    files = sample_files()
    absent = {folder / name: source for name, source in files.items() if not (folder / name).exists()}
    for path, source in absent.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source.read_bytes())
    print(printable(f"Wrote {len(absent)} of {len(files)} files to {folder / 'sample_data'}"))
